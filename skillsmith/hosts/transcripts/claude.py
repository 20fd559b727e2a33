"""Claude Code's transcripts: a record for each message, where tools' results are the user's messages too."""

from skillsmith.hosts.transcripts.lines import field, has, items, text, texts
from skillsmith.hosts.transcripts.reader import Reader

_LOADED = "Base directory for this skill: "
_REJECTED = "The user doesn't want to "
_SAID = "the user said:"
_NOTE = "\n\nNote: The user's next message may contain"
"""Starts what the host adds after the user's words."""
_INTERRUPTED = "[Request interrupted by user"
_TYPED_COMMAND = ("<command-message>", "<command-name>")
_NOT_TYPED = ("<local-command-", "<bash-", "<task-notification>", "<ide_", "<system-reminder>", "<teammate-")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_HEAD = 1000
"""A record's type stands within this many bytes of its start. Where it doesn't, the line just costs more."""
_PROGRESS = b'"type":"progress"'


def _is_output(line: bytes) -> bool:
    """Tools' results and reports of progress are most of a transcript, and hold no load and no prompt."""
    head = line[:_HEAD]
    return b'"type":"tool_result"' in head or _PROGRESS in head


class ClaudeReader(Reader):
    @staticmethod
    def stored(user_folder: str) -> list[str]:
        return [f"{user_folder}/projects"]

    @staticmethod
    def recognises(record: object) -> bool:
        kind = text(record, "type")
        if kind in ("user", "assistant"):
            return field(record, "message", "content") is not None
        return kind in _BOOKKEEPING or bool(kind and text(record, "sessionId"))

    @staticmethod
    def project(record: object, path: str) -> str:
        return text(record, "cwd")

    @staticmethod
    def is_delegated(record: object) -> bool:
        return field(record, "isSidechain") is True

    def may_load(self, line: bytes) -> bool:
        return not _is_output(line) and (b'"Skill"' in line or b'"Base directory for this skill: ' in line)

    def may_be_friction(self, line: bytes) -> bool:
        if _PROGRESS in line[:_HEAD]:
            return False
        return has(line, b'"is_error":', b"true") or b'"[Request interrupted by user' in line

    def may_be_prompt(self, line: bytes) -> bool:
        return not _is_output(line) and has(line, b'"type":', b'"user"')

    def take(self, record: object) -> None:
        kind, time = text(record, "type"), text(record, "timestamp")
        blocks = items(record, "message", "content")
        if kind == "assistant":
            for call in blocks:
                if text(call, "name") == "Skill":
                    self.found.loaded(text(call, "id"), time, text(call, "input", "skill").removeprefix("/"))
        elif kind == "user":
            results = [block for block in blocks if text(block, "type") == "tool_result"]
            for result in results:
                if field(result, "is_error") is True:
                    self._error(record, result)
            self._message(record, is_typed=not results)

    def _message(self, record: object, *, is_typed: bool) -> None:
        time = text(record, "timestamp")
        key = text(record, "uuid") or self.fingerprint()
        parts = texts(field(record, "message", "content"))
        if field(record, "isMeta") is True:
            if parts and parts[0].startswith(_LOADED):
                self._load(record, key, parts[0].removeprefix(_LOADED).partition("\n")[0].rstrip("/\r"))
        elif any(part.startswith(_INTERRUPTED) for part in parts):
            self.found.interrupted(key, time)
        elif is_typed and not field(record, "isCompactSummary") and not self.is_delegated(record):
            typed = "\n".join(part for part in parts if not part.startswith(_NOT_TYPED))
            if typed.startswith(_TYPED_COMMAND) or field(record, "planContent"):
                self.found.prompted(key, "")
            elif typed:
                self.found.prompted(key, typed)

    def _load(self, record: object, key: str, folder: str) -> None:
        """The skill's text follows either the model's call or the user's `/name`, which has its full name."""
        call = text(record, "sourceToolUseID")
        parent = None if call else next(self.lines.earlier("uuid", text(record, "parentUuid")), None)
        typed = "".join(texts(field(parent, "message", "content")))
        name = typed.partition("<command-name>")[2].partition("</command-name>")[0].removeprefix("/")
        name = _in_plugin(folder) or (name if typed.startswith(_TYPED_COMMAND) else "")
        self.found.loaded(call or key, text(record, "timestamp"), name, folder)

    def _error(self, record: object, result: object) -> None:
        key, time = text(result, "tool_use_id"), text(record, "timestamp")
        message = "\n".join(texts(field(result, "content")))
        if message.startswith(_INTERRUPTED):
            self.found.interrupted(key, time)
            return
        calls = (call for one in self.lines.earlier("id", key) for call in items(one, "message", "content"))
        call = next((call for call in calls if text(call, "id") == key), None)
        tool, command = text(call, "name"), text(call, "input", "command")
        if message.startswith(_REJECTED):
            what = command or text(call, "input", "file_path") or text(call, "input", "skill")
            said = message.partition(_SAID)[2].partition(_NOTE)[0]
            self.found.rejected(key, time, f"{tool} {what}", said)
        else:
            has_run = tool == "Bash" and not message.startswith(("<tool_use_error>", "Permission "))
            self.found.failed(key, time, command if has_run else "", text(record, "cwd"))


def _in_plugin(folder: str) -> str:
    """`plugin:skill` for a folder in the plugins' cache. Such a skill can be started by its bare name too."""
    parts = folder.partition("/plugins/cache/")[2].split("/")
    return f"{parts[1]}:{parts[-1]}" if len(parts) > 3 else ""
