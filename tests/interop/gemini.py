"""The real Gemini CLI, with a model that the test scripts.

    with Gemini(home, tmp_path / "gemini", trusted=[project.root]) as gemini:
        gemini.script(call("read_file", file_path="notes.md"), "That is all.")
        gemini.prompt("Read the notes.", cwd=project.root)
        assert "the notes' text" in gemini.requests[-1].news

`gemini.command` is a program that any process may start, with any of the CLI's options, such as `--acp`.
It is called `gemini`, so a PATH that has its folder finds it. It drops the environment, SKILLSMITH_* aside,
and enters a network namespace that has only loopback. There it opens the model's port, hands the socket to
the test's process and becomes the CLI. Where the system gives no namespaces, proxies that lead nowhere
stand in for one.
"""

import functools
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CLI = Path(__file__).parents[2] / "build/interop/node_modules/.bin/gemini"
MODEL = "gemini-2.5-flash"
UNSHARE = ["unshare", "--map-root-user", "--net"]
USAGE = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
"""What each of the model's turns is said to cost."""
SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


_LOOPBACK_UP = (
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(port := socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"  # SIOCSIFFLAGS, IFF_UP
    "os.execv(sys.argv[1], sys.argv[1:])"
)


def offline():
    """The words that start a program in a network namespace with only loopback, where there are any."""
    if not _has_namespaces():
        return []
    return [shutil.which(UNSHARE[0]), *UNSHARE[1:], sys.executable, "-I", "-c", _LOOPBACK_UP]


def call(tool, /, **args):
    """A turn in which the model calls a tool."""
    return {"functionCall": {"name": tool, "args": args}}


@dataclass
class Request:
    """What the CLI sent to the model."""

    body: dict

    @property
    def news(self):
        """The text that came after the model's last turn: a prompt, or what its tools answered."""
        texts = []
        for content in self.body["contents"]:
            texts = [] if content["role"] == "model" else [*texts, *_strings(content["parts"])]
        return "\n".join(texts)

    @property
    def tools(self):
        groups = self.body.get("tools", ())
        return [tool["name"] for group in groups for tool in group.get("functionDeclarations", ())]


class Gemini:
    def __init__(self, home, folder, *, trusted=(), sandboxed=False):
        """No namespace can be made in our sandbox: if `sandboxed`, start skillsmith itself `offline()`."""
        assert CLI.exists(), "install the Gemini CLI with `make build/interop/.installed`"
        self.home = Path(home)
        self.command = Path(folder) / "gemini"
        self.requests = []
        self.turns = []
        """What the model has yet to say."""
        self._trusted = {str(path): "TRUST_FOLDER" for path in trusted}
        self._servers = []
        self._isolation = [] if sandboxed else offline()

    def script(self, *turns):
        """Each turn is a text, a `call`, a list of these, or a function from the Request to one of them."""
        self.turns += turns

    def prompt(self, text, *options, cwd):
        """One conversation without a terminal, in which every tool call is approved."""
        argv = [self.command, "--approval-mode", "yolo", *options, "--prompt", text]
        done = subprocess.run(argv, cwd=cwd, input="", capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr + done.stdout
        return done

    def __enter__(self):
        (self.home / ".gemini").mkdir(parents=True, exist_ok=True)
        (self.home / ".gemini/settings.json").write_text(json.dumps(SETTINGS))
        (self.home / ".gemini/trustedFolders.json").write_text(json.dumps(self._trusted))
        self._short = tempfile.TemporaryDirectory()  # A socket's path is limited to about 100 bytes.
        self._door = socket.create_server(f"{self._short.name}/door", family=socket.AF_UNIX)
        self._doorman = threading.Thread(target=self._serve_each_launch, daemon=True)
        self._doorman.start()
        isolated = bool(self._isolation)
        launch = [sys.executable, "-I", __file__, self._door.getsockname(), str(self.home), str(isolated)]
        self.command.parent.mkdir(parents=True, exist_ok=True)
        self.command.write_text(
            f'#!/bin/sh\nexec {shlex.join([*self._isolation, *launch, shutil.which("node")])} "$@"\n'
        )
        self.command.chmod(0o755)
        return self

    def __exit__(self, *_):
        with socket.socket(socket.AF_UNIX) as knock:
            knock.connect(self._door.getsockname())
        self._doorman.join()
        self._door.close()
        self._short.cleanup()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def _serve_each_launch(self):
        while True:
            with self._door.accept()[0] as launcher:
                handed = socket.recv_fds(launcher, 1, 1)[1]
            if not handed:
                return
            server = ThreadingHTTPServer(None, _Model, bind_and_activate=False)
            server.socket.close()
            server.socket, server.answer = socket.socket(fileno=handed[0]), self._answer
            self._servers.append(server)
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def _answer(self, request):
        self.requests.append(request)
        turn = self.turns.pop(0) if self.turns else "The script has run out."
        turn = turn(request) if callable(turn) else turn
        parts = turn if isinstance(turn, list) else [turn]
        return [{"text": part} if isinstance(part, str) else part for part in parts]


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if ":streamGenerateContent" in self.path:
            self._send("text/event-stream", f"data: {_reply(self.server.answer(Request(body)))}\n\n")
        elif ":countTokens" in self.path:
            self._send("application/json", json.dumps({"totalTokens": USAGE["promptTokenCount"]}))
        else:  # The CLI's own side questions, which are no part of the conversation.
            self._send("application/json", _reply([{"text": "{}"}]))

    def _send(self, kind, text):
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _reply(parts):
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return json.dumps({"candidates": [candidate], "usageMetadata": USAGE})


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@functools.cache
def _has_namespaces():
    return bool(shutil.which(UNSHARE[0])) and not subprocess.call(
        [*UNSHARE, "true"], stderr=subprocess.DEVNULL
    )


def _launch(door, home, isolated, node, *args):
    path = [os.path.dirname(sys.executable), os.path.dirname(node), os.defpath]
    env = {name: value for name, value in os.environ.items() if name.startswith("SKILLSMITH_")}
    env |= {
        "HOME": home,
        "PATH": os.pathsep.join(path),
        "GEMINI_API_KEY": "scripted",
        "GEMINI_MODEL": MODEL,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    port = socket.socket()
    port.bind(("127.0.0.1", 0))
    port.listen()
    if isolated != "True":
        closed = socket.socket()  # Ours for as long as the CLI lives, and never listened on.
        closed.bind(("127.0.0.1", 0))
        closed.set_inheritable(True)
        env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{closed.getsockname()[1]}")
        env["NO_PROXY"] = "127.0.0.1"
    env["GOOGLE_GEMINI_BASE_URL"] = f"http://127.0.0.1:{port.getsockname()[1]}"
    with socket.socket(socket.AF_UNIX) as test:
        test.connect(door)
        socket.send_fds(test, [b"."], [port.fileno()])
    os.execve(node, [node, CLI, *args], env)


if __name__ == "__main__":
    _launch(*sys.argv[1:])
