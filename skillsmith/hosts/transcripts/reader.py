"""What a host's reader must know, and the loop that they share."""

import time

from skillsmith.hosts.transcripts.conversation import Conversation
from skillsmith.hosts.transcripts.lines import Lines, records

_ENDS = (b"}\n", b"}\r\n")


class Reader:
    """Most of a transcript is tools' output, so a line is parsed only if a `may_` method says yes.

    They see its bytes, and may be wrong in saying yes. Until a skill is loaded only `may_load` is asked.
    """

    suffixes: tuple[str, ...] = (".jsonl",)
    """The endings of transcripts' names. The host's folders hold other files too."""
    names_project = True
    """Whether some record names the project, so that it pays to look past the first."""

    def __init__(self, lines: Lines, found: Conversation) -> None:
        self.lines = lines
        self.found = found
        self._line = b""

    @staticmethod
    def stored(user_folder: str) -> list[str]:
        """The folders that hold the host's transcripts. They need not exist."""
        raise NotImplementedError

    @staticmethod
    def recognises(record: object) -> bool:
        """Whether this record, one of a file's first, is in the host's format."""
        raise NotImplementedError

    @staticmethod
    def project(record: object, path: str) -> str:
        """The folder that the conversation began in, if one of its first records tells."""
        raise NotImplementedError

    @staticmethod
    def is_delegated(record: object) -> bool:
        """Whether one of its first records says that the conversation is a subagent's."""
        raise NotImplementedError

    def may_load(self, line: bytes) -> bool:
        raise NotImplementedError

    def may_be_friction(self, line: bytes) -> bool:
        raise NotImplementedError

    def may_be_prompt(self, line: bytes) -> bool:
        raise NotImplementedError

    def take(self, record: object) -> None:
        """Report what the record holds to `found`."""
        raise NotImplementedError

    def fingerprint(self) -> str:
        """A key for the current record, if the host gives it no ID."""
        from zlib import crc32

        return f"{crc32(self._line):x}"

    def read(self, until: float | None = None) -> None:
        """Read on from `found.offset`. A last line that is still being written is read again next time."""
        found, lines = self.found, self.lines
        for line in lines.after(found.offset):
            is_whole, found.offset = lines.end > found.offset, lines.end
            if line is None:
                found.unread += is_whole
            elif self._matters(line):
                found.unread += not self._take(line) and is_whole
            elif is_whole and not (line.endswith(_ENDS) and line.startswith(b"{")):
                found.unread += not (line.isspace() or records(line))
            if until is not None and time.monotonic() > until:
                return

    def read_document(self) -> None:
        """Read a file that is one JSON object over many lines."""
        data = self.lines.whole()
        self.found.offset = self.lines.end
        self.found.unread += data is None or (self.may_load(data) and not self._take(data))

    def _matters(self, line: bytes) -> bool:
        return (
            self.may_load(line)
            or (self.found.wants_friction and self.may_be_friction(line))
            or (self.found.wants_prompts and self.may_be_prompt(line))
        )

    def _take(self, line: bytes) -> bool:
        self._line, found = line, records(line)
        try:
            for record in found:
                self.take(record)
        except (ValueError, RecursionError):  # As from a path with a null byte in a command.
            return False
        return bool(found)
