"""JSON Lines that another program is still writing, read in bounded memory."""

import os
import stat
from io import BufferedReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_RECORD_BYTES = 8 * 2**20
"""A longer record is passed over."""
_BUFFER_BYTES = 2**18
_LOOK_BACKS = (2**15, 2**21)
"""How far a tool's call is looked for before its result: nearby first, and then further."""


def opened(path: str) -> BufferedReader:
    """Raises OSError unless it is an ordinary file. A named pipe does not make it wait."""
    file = open(path, "rb", _BUFFER_BYTES, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))  # noqa: SIM115
    if isinstance(file, BufferedReader) and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return file
    file.close()
    raise OSError(None, "Not an ordinary file", path)


class Lines:
    def __init__(self, file: BufferedReader) -> None:
        self._file = file
        self._start = 0
        self.end = 0
        """Where the last line that was handed out ends, if it has its line break; or else where it starts."""

    def after(self, offset: int) -> "Iterator[bytes | None]":
        """The lines from the one that `offset` lies in. None stands for one that is too long."""
        self.end = self._file.seek(self._start_of_line(offset))
        readline = self._file.readline
        while line := readline(MAX_RECORD_BYTES):
            self._start, size = self.end, len(line)
            is_too_long = size == MAX_RECORD_BYTES and not line.endswith(b"\n")
            while is_too_long and line and not line.endswith(b"\n"):
                size += len(line := readline(_BUFFER_BYTES))
            if not (has_ended := line.endswith(b"\n")):
                size = 0
            self.end += size
            yield None if is_too_long else line
            if not has_ended:  # What is read next would be the rest of this line.
                return

    def whole(self) -> bytes | None:
        """The file as one record, unless it is too long for that."""
        self.end = os.fstat(self._file.fileno()).st_size
        return os.pread(self._file.fileno(), self.end, 0) if self.end <= MAX_RECORD_BYTES else None

    def earlier(self, key: str, value: str) -> "Iterator[object]":
        """The records shortly before the current line in which `key` has this value, the nearest first."""
        if not value:
            return
        pairs = [f'"{key}":{gap}"{value}"'.encode(errors="replace") for gap in ("", " ")]
        for reach in _LOOK_BACKS:
            start = max(self._start - reach, 0)
            data = os.pread(self._file.fileno(), self._start - start, start)
            for pair in pairs:
                end = len(data)
                while (at := data.rfind(pair, 0, end)) >= 0:
                    end = data.rfind(b"\n", 0, at) + 1
                    yield from records(data[end : data.find(b"\n", at)])
            if not start:
                return

    def _start_of_line(self, offset: int) -> int:
        for reach in (1, *_LOOK_BACKS):
            start = max(offset - reach, 0)
            at = os.pread(self._file.fileno(), offset - start, start).rfind(b"\n")
            if at >= 0 or not start:
                return start + at + 1
        return offset


def parsed(line: bytes) -> object:
    """None if it is no JSON."""
    import json

    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def records(line: bytes) -> list[object]:
    """Usually one. But Claude Code at times leaves out a line break, and a line that is cut off has none."""
    import json

    found, decoder = [], json.JSONDecoder()
    source, at = line.lstrip().decode("utf-8-sig", "replace"), 0
    try:
        while source.startswith("{", at):
            record, at = decoder.raw_decode(source, at)
            found.append(record)
    except (ValueError, RecursionError):
        pass
    return found


def has(line: bytes, key: bytes, *starts: bytes) -> bool:
    """Whether `key` is somewhere followed by one of `starts`, with or without a space between."""
    at = line.find(key)
    while at >= 0:
        at += len(key)
        if line.startswith(starts, at + line.startswith(b" ", at)):
            return True
        at = line.find(key, at)
    return False


def field(record: object, *keys: str) -> object:
    """None if it is missing. Hosts change their formats, so no shape is taken for granted."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def text(record: object, *keys: str) -> str:
    value = field(record, *keys)
    return value if isinstance(value, str) else ""


def items(record: object, *keys: str) -> list[object]:
    value = field(record, *keys)
    return value if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """The text of a message, which every host gives either as a string or as a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    return list(filter(None, (text(block) or text(block, "text") for block in blocks)))
