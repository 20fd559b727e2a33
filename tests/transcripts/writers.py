"""One story, written down as each host would. A step is a method's name and its arguments."""

import json

REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def folder_of(name):
    return f"/home/me/.agents/skills/{name}"


class Writer:
    def __init__(self, cwd="/code/shop", session="one"):
        self.cwd, self.session, self.records, self.count = str(cwd), session, [], 0
        self.start()

    def start(self):
        pass

    def play(self, *steps):
        for name, *arguments in steps:
            getattr(self, name)(*arguments)
        return self

    def id(self):
        self.count += 1
        return f"{self.session}-{self.count}"

    @property
    def time(self):
        return f"2027-01-05T12:00:00.{self.count:06}Z"

    def bytes(self, *, spaced=False):
        form = {} if spaced else {"separators": (",", ":"), "ensure_ascii": False}
        return "".join(f"{json.dumps(record, **form)}\n" for record in self.records).encode()

    def save(self, path, **form):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes(**form))
        return path


class Claude(Writer):
    def add(self, kind, content, **more):
        parent = self.records[-1]["uuid"] if self.records else None
        head = {"parentUuid": parent, "cwd": self.cwd, "sessionId": self.session, "type": kind}
        body = {"message": {"role": kind, "content": content}, "uuid": self.id(), "timestamp": self.time}
        self.records.append(head | body | more)

    def call(self, tool, given, result, *, failed=False):
        call = self.id()
        self.add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        self.add(
            "user", [{"type": "tool_result", "content": result, "is_error": failed, "tool_use_id": call}]
        )
        return call

    def body(self, name, **more):
        text = f"Base directory for this skill: {folder_of(name.rpartition(':')[2])}\n\n# Steps"
        self.add("user", [{"type": "text", "text": text}], isMeta=True, **more)

    def prompt(self, words):
        self.add("user", words)

    def load(self, name):
        self.body(name, sourceToolUseID=self.call("Skill", {"skill": name}, f"Launching skill: {name}"))

    def type(self, name):
        self.prompt(f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>")
        self.body(name)

    def miss(self, name):
        self.call("Skill", {"skill": name}, "<tool_use_error>Unknown skill</tool_use_error>", failed=True)

    def run(self, command, code=0, output=""):
        self.call(
            "Bash", {"command": command}, f"Exit code {code}\n" * bool(code) + output, failed=bool(code)
        )

    def reject(self, command, said=""):
        rest = f"To tell you how to proceed, the user said:\n{said}" if said else "STOP what you are doing."
        self.call("Bash", {"command": command}, REJECTION + rest, failed=True)
        if not said:
            self.interrupt(" for tool use")

    def interrupt(self, why=""):
        self.add("user", [{"type": "text", "text": f"[Request interrupted by user{why}]"}])


class Codex(Writer):
    def start(self):
        self.add("session_meta", id=self.session, cwd=self.cwd)

    def add(self, kind, **payload):
        self.id()
        self.records.append({"timestamp": self.time, "type": kind, "payload": payload})

    def message(self, text):
        self.add("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])

    def call(self, command, output):
        call, given = self.id(), json.dumps({"cmd": command, "workdir": self.cwd})
        self.add("response_item", type="function_call", name="exec_command", arguments=given, call_id=call)
        self.add("response_item", type="function_call_output", call_id=call, output=output)
        return call

    def prompt(self, words):
        self.message(words)
        self.add("event_msg", type="user_message", message=words)

    def load(self, name):
        self.run(f"sed -n '1,200p' {folder_of(name)}/SKILL.md")

    def type(self, name):
        self.prompt("")
        self.message(f"<skill>\n<name>{name}</name>\n<path>{folder_of(name)}/SKILL.md</path>\n</skill>")

    def miss(self, name):
        self.run(f"cat /nowhere/{name}/SKILL.md", 1)

    def run(self, command, code=0, output=""):
        self.call(command, f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}")

    def reject(self, command):
        self.call(command, "exec command rejected by user")
        self.interrupt()

    def interrupt(self):
        self.add("event_msg", type="turn_aborted", turn_id=self.id(), reason="interrupted")


class CodexWithItems(Codex):
    """Later versions record prompts as items, and each command a second time."""

    def item(self, kind, **item):
        self.add("event_msg", type="item_completed", item={"type": kind, **item})

    def prompt(self, words):
        self.message(words)
        self.item("UserMessage", id=self.id(), content=[{"type": "text", "text": words}])

    def run(self, command, code=0, output=""):
        super().run(command, code, output)
        ran = {"command": ["/bin/zsh", "-lc", command], "cwd": f"file://{self.cwd}", "exit_code": code}
        self.item("CommandExecution", id=self.records[-1]["payload"]["call_id"], stdout=output, **ran)


class Gemini(Writer):
    def start(self):
        self.records.append({"sessionId": self.session, "projectHash": "0" * 64})

    def add(self, kind, content="", **more):
        self.records.append(
            {"id": self.id(), "timestamp": self.time, "type": kind, "content": content} | more
        )

    def call(self, tool, given, status="success", output="", **more):
        result = [{"functionResponse": {"name": tool, "response": {"output": output}}}]
        call = {"id": self.id(), "name": tool, "args": given, "result": result, "status": status}
        self.add("gemini", toolCalls=[call | more])
        self.records += [{"$set": {"lastUpdated": self.time}}, self.records[-1] | {"tokens": {"total": 9}}]
        self.add("user", result)

    def prompt(self, words):
        self.add("user", [{"text": words}])

    def load(self, name):
        shown = f"Skill **{name}** activated. Resources loaded from `{folder_of(name)}`:\n\nSKILL.md"
        self.call("activate_skill", {"name": name}, resultDisplay=shown)

    def miss(self, name):
        self.call("activate_skill", {"name": name}, "error")

    def run(self, command, code=0, output=""):
        ending = f"\nExit Code: {code}\nProcess Group PGID: 7"
        self.call("run_shell_command", {"command": command}, output=f"Output: {output}{ending}")

    def reject(self, command):
        self.call("run_shell_command", {"command": command}, "cancelled")
        self.interrupt()

    def interrupt(self):
        self.add("info", "Request cancelled.")

    def messages(self):
        return list({record["id"]: record for record in self.records if "id" in record}.values())


WRITERS = [("claude", Claude), ("codex", Codex), ("codex", CodexWithItems), ("gemini", Gemini)]
