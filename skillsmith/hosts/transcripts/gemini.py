"""Gemini CLI's chats: a header, and then each message again whenever it changes.

`$set` may restate all messages, and so does the older format, which is one JSON object. `$patch` only
shortens what was said and returned, so it is of no account here.
"""

import os

from skillsmith.hosts.transcripts.lines import field, has, items, opened, parsed, text, texts
from skillsmith.hosts.transcripts.reader import Reader

_INTERRUPTED = "Request cancelled."
_NOT_TYPED = ("<session_context>", "<hook_context>", "<state_snapshot>", "System: Please continue.")
_NOT_ZERO = tuple(bytes([first]) for first in b"123456789")
_MAX_REGISTRY_BYTES = 2**20


class GeminiReader(Reader):
    suffixes = (".jsonl", ".json")
    names_project = False

    @staticmethod
    def stored(user_folder: str) -> list[str]:
        top = f"{user_folder}/tmp"
        return [f"{top}/{name}/chats" for name in sorted(os.listdir(top))] if os.path.isdir(top) else []

    @staticmethod
    def recognises(record: object) -> bool:
        is_header = text(record, "sessionId") and (text(record, "projectHash") or items(record, "messages"))
        return bool(is_header) or text(record, "type") == "gemini"

    @staticmethod
    def project(record: object, path: str) -> str:
        """The transcript does not say, but two files tell which project its folder stands for."""
        own = path.rpartition("/chats/")[0]
        registry = parsed(_small_file(f"{os.path.dirname(os.path.dirname(own))}/projects.json"))
        projects = field(registry, "projects")
        for project, name in projects.items() if isinstance(projects, dict) else ():
            if name == os.path.basename(own):
                return str(project)
        return os.fsdecode(_small_file(f"{own}/.project_root")).strip()

    @staticmethod
    def is_delegated(record: object) -> bool:
        return text(record, "kind") == "subagent"

    def may_load(self, line: bytes) -> bool:
        return b'"activate_skill"' in line

    def may_be_friction(self, line: bytes) -> bool:
        return (
            has(line, b'"status":', b'"cancelled"', b'"error"')
            or has(line, b"Exit Code:", *_NOT_ZERO)
            or b'"Request cancelled."' in line
        )

    def may_be_prompt(self, line: bytes) -> bool:
        return has(line, b'"type":', b'"user"') or b'"$rewindTo"' in line

    def take(self, record: object) -> None:
        if target := text(record, "$rewindTo"):
            self.found.rewound(target)
        elif restated := items(record, "$set", "messages") or items(record, "messages"):
            self._restated(restated)
        else:
            self._message(record)

    def _restated(self, messages: list[object]) -> None:
        """What came before the first load was not looked at, and must not count as coming after it."""
        if not self.found.follows_load:
            since = self.found.uses[0].time if self.found.uses else ""
            for message in messages:
                if text(message, "timestamp") >= since:
                    self._message(message)

    def _message(self, message: object) -> None:
        kind, time = text(message, "type"), text(message, "timestamp")
        key = text(message, "id") or time
        parts = texts(field(message, "displayContent") or field(message, "content"))
        if kind == "user" and not any(field(part, "functionResponse") for part in items(message, "content")):
            if typed := "\n".join(part for part in parts if not part.startswith(_NOT_TYPED)):
                self.found.prompted(key, typed)
        elif kind == "info" and parts == [_INTERRUPTED]:
            self.found.interrupted(key, time)
        for call in items(message, "toolCalls"):
            self._call(call, text(call, "id") or key, time)

    def _call(self, call: object, key: str, time: str) -> None:
        tool, status, command = text(call, "name"), text(call, "status"), text(call, "args", "command")
        if status == "cancelled":
            what = command or text(call, "args", "file_path") or text(call, "args", "name")
            self.found.rejected(key, time, f"{tool} {what}")
        elif tool == "activate_skill" and status == "success":
            said = text(call, "resultDisplay").partition("\n")[0]
            folder = said.partition("loaded from `")[2].removesuffix("`:")
            self.found.loaded(key, time, text(call, "args", "name"), folder)
        elif tool == "run_shell_command" and (status == "error" or _has_failed(call)):
            self.found.failed(key, time, command, text(call, "args", "dir_path"))


def _has_failed(call: object) -> bool:
    """A command that exits with an error is still a `success`. Its exit code follows its output."""
    output = "".join(text(part, "functionResponse", "response", "output") for part in items(call, "result"))
    last = output.rsplit("\n", 6)[1:]
    codes = [line.removeprefix("Exit Code: ") for line in last if line.startswith("Exit Code: ")]
    return bool(codes) and codes[-1].isdigit() and codes[-1] != "0"


def _small_file(path: str) -> bytes:
    try:
        with opened(path) as file:
            return file.read(_MAX_REGISTRY_BYTES)
    except OSError:
        return b""
