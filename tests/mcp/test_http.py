import socket

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.harness import SWEEPER
from tests.mcp.clients import ERAS, Person, connected, listening

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def test_a_request_needs_the_token_and_a_local_origin(project):
    with listening(project) as (url, token), httpx2.Client(trust_env=False) as client:

        def status(**headers):
            body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
            accept = {"accept": "application/json, text/event-stream"}
            return client.post(url, json=body, headers={**accept, **headers}).status_code

        bearer = f"Bearer {token}"
        assert url.startswith("http://127.0.0.1:")
        assert (
            status(authorization=bearer) == status(authorization=bearer, origin="http://localhost:1") == 200
        )
        assert status() == status(authorization=bearer[:-1]) == status(authorization=token) == 401
        assert status(authorization=b"Bearer \xe9") == client.get(url).status_code == 401
        assert status(authorization=bearer, origin="https://example.com") == 403
        assert status(authorization=bearer, origin="null") == 403
        assert status(authorization=bearer, host="example.com") == 421


@pytest.mark.parametrize("era", ERAS)
def test_the_person_is_asked_over_http_and_a_skill_never_sees_the_token(project, era):
    project.adopt(
        files={**SWEEPER, "scripts/sweep.py": "import os; print('SKILLSMITH_MCP_TOKEN' in os.environ)"}
    )
    token, person = "0123456789abcdef", Person()
    with listening(project, "--profile", "full", env={"SKILLSMITH_MCP_TOKEN": token}) as (url, printed):
        http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, trust_env=False, timeout=60)
        with connected(streamable_http_client(url, http_client=http), person, era) as agent:
            assert agent.call("run", name="sweeper")["stdout"] == "False\n"
    assert (printed, len(person.asked)) == ("$SKILLSMITH_MCP_TOKEN", 1)


def test_a_weak_token_or_a_taken_port_is_a_clear_error(project):
    weak = project.cli("mcp", "--http", 0, env={"SKILLSMITH_MCP_TOKEN": "secret"})
    assert weak.returncode == 2 and "16 or more" in weak.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = project.cli("mcp", "--http", taken.getsockname()[1])
    assert busy.returncode == 2 and "already in use" in busy.stderr
