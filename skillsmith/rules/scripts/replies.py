"""A stand-in for the network, which the sandbox lacks. Without one, the code after a request never runs."""

from __future__ import annotations

import json
import re
import shlex

from skillsmith.formats.cases import NODE_PRELOAD, PYTHON_PRELOAD, Stub

_PROGRAM = """\
file=
while [ $# -gt 0 ]; do
  case $1 in -o|--output) file=$2;; *'%{http_code}'*) code=200;; esac
  shift
done
if [ -n "$file" ] && [ "$file" != - ]; then echo REPLY > "$file"; else echo REPLY; fi
printf %s "${code:-}"
"""
_URLLIB = """\
import http.client, io, types, urllib.request

def urlopen(*args, **options):
    head = "HTTP/1.1 200 OK\\r\\nContent-Type: application/json\\r\\n\\r\\n"
    wire = io.BytesIO((head + REPLY).encode())
    response = http.client.HTTPResponse(types.SimpleNamespace(makefile=lambda *_: wire))
    response.begin()
    return response

urllib.request.urlopen = urlopen
"""
_REQUESTS = """\
import io, requests

def send(self, request, **options):
    response = requests.Response()
    response.status_code, response.url, response.raw = 200, request.url, io.BytesIO(REPLY.encode())
    return response

requests.adapters.HTTPAdapter.send = send
"""
_FETCH = "globalThis.fetch = async () => new Response(REPLY);\n"


def stubs(source: str, reply: str) -> dict[str, Stub]:
    """Each way of making a request that `source` names gets `reply` at once."""
    words, literal = set(re.findall(r"\w+", source)), json.dumps(reply)
    program = Stub(_PROGRAM.replace("REPLY", shlex.quote(reply)))
    found = {name: program for name in ("curl", "wget", "gh") if name in words}
    if python := _URLLIB * ("urlopen" in words) + _REQUESTS * bool(
        re.search(r"(?:import|from) requests", source)
    ):
        found[PYTHON_PRELOAD] = Stub(f"#!python\n{python}".replace("REPLY", literal))
    if "fetch(" in source and "await" in words:
        found[NODE_PRELOAD] = Stub(f"#!node\n{_FETCH}".replace("REPLY", literal))
    return found
