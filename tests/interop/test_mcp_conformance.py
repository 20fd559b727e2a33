"""The official conformance suite's scenarios that call for no made-up tool, prompt or resource."""

import os
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.mcp.clients import listening

pytestmark = pytest.mark.interop

PROGRAMS = Path(__file__).parents[2] / "build/interop/node_modules/.bin"
SCENARIOS = (
    *("server-initialize", "ping", "logging-set-level", "completion-complete"),
    *("tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams"),
)


@contextmanager
def bearing(token, url):
    """The suite cannot send a header. This relay adds the token to each request, and changes nothing else."""
    request_line = b" /mcp HTTP/1.1\r\n"

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(
                    data.replace(request_line, request_line + f"Authorization: Bearer {token}\r\n".encode())
                )
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as server:
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}/mcp"
        finally:
            relay.shutdown()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_generic_scenario_passes(project, home, tmp_path, scenario):
    project.adopt()
    env = {"HOME": str(home), "PATH": os.pathsep.join([os.path.dirname(shutil.which("node")), os.defpath])}
    with listening(project, "--profile", "full") as (url, token), bearing(token, url) as relayed:
        argv = [PROGRAMS / "conformance", "server", "--url", relayed, "--scenario", scenario]
        done = subprocess.run(
            argv, cwd=tmp_path, env=env, input="", capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 failed, 0 warnings" in done.stdout and "Passed: 0/" not in done.stdout, done.stdout
