"""Codex's rollouts: `{timestamp, type, payload}`. A command is recorded in up to three ways, under one ID."""

import os

from skillsmith.hosts.transcripts.lines import field, has, items, parsed, text, texts
from skillsmith.hosts.transcripts.reader import Reader

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_CALLS = ("function_call", "local_shell_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_REJECTED = ("exec command rejected by user", "patch rejected by user", "rejected by user")
_EXITS = ("Exit code: ", "Process exited with code ")
_NOT_ZERO = tuple(bytes([first]) for first in b"-123456789")


class CodexReader(Reader):
    suffixes = (".jsonl", ".jsonl.zst")

    @staticmethod
    def stored(user_folder: str) -> list[str]:
        return [f"{user_folder}/sessions", f"{user_folder}/archived_sessions"]

    @staticmethod
    def recognises(record: object) -> bool:
        return text(record, "type") in _TYPES and isinstance(field(record, "payload"), dict)

    @staticmethod
    def project(record: object, path: str) -> str:
        return text(record, "payload", "cwd")

    @staticmethod
    def is_delegated(record: object) -> bool:
        return field(record, "payload", "source", "subagent") is not None

    def may_load(self, line: bytes) -> bool:
        return b'"<skill>' in line or b"SKILL.md" in line

    def may_be_friction(self, line: bytes) -> bool:
        return (
            has(line, b" code", *_NOT_ZERO)
            or any(has(line, key, *_NOT_ZERO) for key in (b"Exit code:", b'_code":', b'_code\\":'))
            or any(mark in line for mark in (b'"turn_aborted"', b"rejected by user", b'"declined"'))
        )

    def may_be_prompt(self, line: bytes) -> bool:
        return b'"user_message"' in line or b'"UserMessage"' in line

    def take(self, record: object) -> None:
        payload, time = field(record, "payload"), text(record, "timestamp")
        kind = text(payload, "type")
        if kind == "item_completed":
            payload = field(payload, "item")
            kind = text(payload, "type")
        key = text(payload, "call_id") or text(payload, "id") or self.fingerprint()
        if kind in ("user_message", "UserMessage"):
            words = text(payload, "message") or "\n".join(texts(field(payload, "content")))
            self.found.prompted(key, words)
        elif kind == "message" and text(payload, "role") == "user":
            for part in texts(field(payload, "content")):
                if part.startswith("<skill>"):
                    self.found.loaded(key, time, _tag(part, "name"), os.path.dirname(_tag(part, "path")))
        elif kind == "turn_aborted" and text(payload, "reason") in ("interrupted", ""):
            self.found.interrupted(text(payload, "turn_id") or key, time)
        elif kind in _CALLS:
            self._loads(key, time, *_command(payload))
        elif kind in _OUTPUTS:
            self._output(key, time, "\n".join(texts(field(payload, "output"))))
        elif kind in ("exec_command_end", "CommandExecution"):
            command, cwd = _command(payload)
            if text(payload, "status") == "declined":
                self.found.rejected(key, time, command)
            elif field(payload, "exit_code"):
                self.found.failed(key, time, command, cwd)
            else:
                self._loads(key, time, command, cwd)
        elif kind in ("patch_apply_end", "FileChange") and text(payload, "status") == "declined":
            self.found.rejected(key, time, "apply_patch")

    def _loads(self, key: str, time: str, command: str, cwd: str) -> None:
        if "SKILL.md" in command:
            from skillsmith.hosts.shell import skills_read

            for folder in skills_read(command, cwd):
                if os.path.basename(folder := os.path.normpath(folder)).strip("."):
                    self.found.loaded(key, time, "", folder)

    def _output(self, key: str, time: str, output: str) -> None:
        head = output.partition("\nOutput:")[0]
        is_rejected = head in _REJECTED or any(f'Rejected(\\"{words}' in head for words in _REJECTED)
        if is_rejected or _has_failed(head):
            earlier = (field(record, "payload") for record in self.lines.earlier("call_id", key))
            call = next((payload for payload in earlier if text(payload, "type") in _CALLS), None)
            command, cwd = _command(call)
            if is_rejected:
                self.found.rejected(key, time, command or text(call, "name"))
            else:
                self.found.failed(key, time, command, cwd)


def _command(payload: object) -> tuple[str, str]:
    """The command line of a call or of its end, and the folder that it ran in. Empty for other tools."""
    arguments = text(payload, "arguments")
    given = parsed(arguments.encode(errors="replace")) if arguments else field(payload, "action") or payload
    words = [word for word in items(given, "command") if isinstance(word, str)]
    line = text(given, "cmd") or text(given, "command")
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        line = words[2]
    elif words:
        from skillsmith.hosts.shell import as_line

        line = as_line(words)
    cwd = text(given, "workdir") or text(given, "working_directory") or text(given, "cwd")
    return line, cwd.removeprefix("file://")


def _has_failed(head: str) -> bool:
    """The exit code stands above the output, or in older versions beside it in a JSON object."""
    if head.startswith("{"):
        return bool(field(parsed(head.encode(errors="replace")), "metadata", "exit_code"))
    return any(line.startswith(_EXITS) and not line.endswith(" 0") for line in head.split("\n", 8)[:8])


def _tag(part: str, name: str) -> str:
    return part.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
