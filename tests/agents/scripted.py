"""An ACP agent that does what a test tells it, in plain JSON-RPC so that it starts at once.

    agent = Scripted(project, "bot", timeout=5)
    agent.will([tool("edit", "Write a.txt", shell="echo hi > a.txt"), "Done."], [reflect(CLEAR)])

Each `will` is one start of the agent, and each of its arguments the steps of one turn. A text is said.
Once its starts are used up, it repeats the last.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def tool(kind, title, *, shell=None, asks=True, offers=("allow_always", "allow_once", "reject_once"), **more):
    """Use a tool. It runs `shell` if it is allowed to, or if it never `asks`."""
    call = {"kind": kind, "title": title, **more}
    return {"do": "tool", "call": call, "shell": shell, "asks": asks, "offers": offers}


def shell(line):
    """Run a command without a word."""
    return {"do": "shell", "line": line}


def put(path, text):
    return shell(
        f"mkdir -p $(dirname {shlex.quote(path)}); printf %s {shlex.quote(text)} > {shlex.quote(path)}"
    )


def step(do, **how):
    return {"do": do, **how}


def reflect(answers):
    return step("reflect", answers=answers)


def verdict(**answer):
    return f"Here it is:\n```json\n{json.dumps(answer)}\n```\nWarning: {{something}} of the host's own"


def modes(current, *others):
    """Its modes, as keys of the answer to `new`."""
    offered = [{"id": mode, "name": mode} for mode in (current, *others)]
    return {"modes": {"currentModeId": current, "availableModes": offered}}


def option(name, current, *others, **more):
    """One of its `configOptions`."""
    if isinstance(current, bool):
        return {"id": name, "name": name, "type": "boolean", "currentValue": current}
    offered = [{"value": value, "name": value} for value in (current, *others)]
    return {"id": name, "name": name, "type": "select", "currentValue": current, "options": offered, **more}


LISTEN = step("listen")
"""Take one request in the middle of a turn."""
HANG = step("hang", deaf=False)
"""Do nothing until the turn is cancelled."""
FREEZE = step("hang", deaf=True)
"""Do nothing, whatever comes, SIGTERM included."""
DAEMON = step("daemon")


class Scripted:
    def __init__(self, project, name="bot", **settings):
        self.name, self.folder, self._starts = name, project.root.parent / f"agent-{name}", []
        self.folder.mkdir()
        command = shlex.join([sys.executable, "-I", "-S", __file__, str(self.folder)])
        entry = {"command": command, "writes": [str(self.folder)], "timeout": 60, **settings}
        agents = configure(project).get("agents", {})
        configure(project, agents={**agents, name: entry})

    def will(self, *turns, **opening):
        """`opening` replaces its answer to `initialize` or `new`, by a step or by keys to add.

        `set` is the steps that it takes when told to change a mode, in place of obeying. With `locked`, it
        opens no session before `authenticate`.
        """
        self._starts.append({"turns": turns, **opening})
        (self.folder / "script").write_text(json.dumps(self._starts))
        return self

    def noted(self, what):
        return _noted(self.folder, what)

    def heard(self, method):
        return [message["params"] for message in self.noted("heard") if message.get("method") == method]

    @property
    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.heard("session/prompt")]

    @property
    def starts(self):
        return len(self.noted("env"))

    @property
    def survivors(self):
        alive = []
        for pid in self.noted("pid"):
            with suppress(ProcessLookupError):
                os.kill(pid, 0)
                alive.append(pid)
        return alive


def configure(project, **settings):
    path = project.root / "skillsmith.yaml"
    merged = (json.loads(path.read_text()) if path.exists() else {}) | settings
    path.write_text(json.dumps(merged))
    return merged


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def _noted(folder, what):
    lines = (folder / what).read_text().split("\n")[:-1] if (folder / what).exists() else []
    return [json.loads(line) for line in lines]


class _Agent:
    def __init__(self, folder):
        self.folder, self.count = folder, 0
        starts = json.loads((folder / "script").read_text())
        self.script = starts[min(len(_noted(folder, "env")), len(starts) - 1)]
        self.note("pid", os.getpid())
        self.note("env", dict(os.environ))

    def note(self, what, value):
        with (self.folder / what).open("a") as file:
            file.write(json.dumps(value) + "\n")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def hear(self):
        message = json.loads(sys.stdin.readline() or sys.exit())
        self.note("heard", message)
        return message

    def update(self, what, **fields):
        self.send(
            method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": what, **fields}}
        )

    def serve(self):
        while message := self.hear():
            self.id, self.ended = message.get("id"), False
            match message.get("method"):
                case "initialize":
                    self.open("initialize", {"protocolVersion": 1})
                case "authenticate":
                    self.script["locked"] = False
                    self.open("authenticate", {})
                case "logout":
                    self.open("logout", {})
                case "session/new" if self.script.get("locked"):
                    self.do_error(-32000, "Authentication required")
                case "session/new":
                    self.servers = message["params"]["mcpServers"]
                    self.open("new", {"sessionId": "s"})
                case "session/set_mode" | "session/set_config_option":
                    self.set(message)
                case "session/prompt":
                    for one in [*(self.script["turns"].pop(0) if self.script["turns"] else ()), step("end")]:
                        if not self.ended:
                            self.take(one)

    def open(self, stage, result):
        given = self.script.get(stage, {})
        self.take(given) if "do" in given else self.send(id=self.id, result=result | given)

    def set(self, message):
        turn, self.id, params = (self.id, self.ended), message["id"], message["params"]
        options = self.script.get("new", {}).get("configOptions", [])
        now = [
            one | {"currentValue": params["value"]} for one in options if one["id"] == params.get("configId")
        ]
        for one in self.script.get("set", [step("result", configOptions=now)]):
            self.take(dict(one))
        self.id, self.ended = turn

    def do_result(self, **result):
        self.send(id=self.id, result=result)

    def do_update(self, what, **fields):
        self.update(what, **fields)

    def do_listen(self):
        self.set(self.hear())

    def take(self, one):
        if isinstance(one, str):
            self.update("agent_message_chunk", content={"type": "text", "text": one})
        else:
            getattr(self, f"do_{one.pop('do')}")(**one)

    def do_end(self, reason="end_turn", tokens=100):
        usage = {"usage": {"totalTokens": tokens}} if tokens else {}
        self.send(id=self.id, result={"stopReason": reason, **usage})
        self.ended = True

    def do_error(self, code, message):
        self.send(id=self.id, error={"code": code, "message": message})
        self.ended = True

    def do_die(self, code, stderr=""):
        print(stderr, file=sys.stderr)
        sys.exit(code)

    def do_raw(self, text, times=1):
        for _ in range(times):
            sys.stdout.buffer.write(text.encode("latin-1"))
        sys.stdout.flush()

    def do_context(self, used):
        self.update("usage_update", used=used, size=10**6)

    def do_hang(self, deaf):
        self.note("hanging", True)
        if deaf:
            import signal

            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(600)
        while self.hear().get("method") != "session/cancel":
            pass
        self.do_end("cancelled", tokens=None)

    def do_daemon(self):
        self.note("pid", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)

    def do_shell(self, line):
        done = subprocess.run(["/bin/sh", "-c", line], input="", capture_output=True, text=True)
        self.note("shell", {"exit": done.returncode, "output": done.stdout + done.stderr})

    def do_tool(self, call, shell, asks, offers):
        self.count += 1
        which, allowed = {"toolCallId": f"call-{self.count}"}, True
        self.update("tool_call", **which, **call, status="pending")
        if asks:  # As thin as real agents make it: the kind and the title came before.
            options = [{"optionId": kind, "name": kind, "kind": kind} for kind in offers]
            params = {"sessionId": "s", "toolCall": which, "options": options}
            self.send(id="ask", method="session/request_permission", params=params)
            while (answer := self.hear()).get("id") != "ask":
                pass
            choice = answer["result"]["outcome"].get("optionId", "cancelled")
            self.note("answers", choice)
            allowed = choice.startswith("allow")
        if allowed and shell:
            self.do_shell(shell)
        self.update("tool_call_update", **which, status="completed" if allowed else "failed")

    def do_reflect(self, answers):
        server = self.servers[0]
        self.do_tool(
            **{k: v for k, v in tool("other", f"mcp__{server['name']}__reflect").items() if k != "do"}
        )
        env = {variable["name"]: variable["value"] for variable in server["env"]}
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([server["command"], *server["args"]], env=env, **pipes) as mcp:
            for message in (
                {"id": 1, "method": "initialize", "params": hello},
                {"method": "notifications/initialized"},
                {
                    "id": 2,
                    "method": "tools/call",
                    "params": {"name": "reflect", "arguments": {"answers": answers}},
                },
            ):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=mcp.stdin, flush=True)
                if "id" in message:
                    self.note("mcp", json.loads(mcp.stdout.readline()))


if __name__ == "__main__":
    _Agent(Path(sys.argv[1])).serve()
