"""A transcript as a file: whose it is, told from its content, and reading on where we left off."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedReader
from itertools import islice
from zlib import crc32

from skillsmith.hosts.transcripts import READERS
from skillsmith.hosts.transcripts.conversation import Conversation
from skillsmith.hosts.transcripts.lines import Lines, opened, parsed

MAX_UNPACKED_BYTES = 2**30
_FIRST_RECORDS = 100
_SAMPLE_BYTES = 4096
_ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass
class Transcript:
    """What we know of one file. Both `identify` and `read` raise OSError if it can't be read."""

    path: str
    host: str | None = None
    project: str = ""
    """The folder that the conversation began in, if that is known."""
    modified: float = 0
    found: Conversation = field(default_factory=Conversation)
    _is_document: bool = False
    _sample: int = 0
    """A checksum of both ends of what was read. While it holds, the file has only grown."""

    def identify(self) -> None:
        """Set `modified`, and `host` and `project` from the first records."""
        self.host, self.project, is_delegated = None, "", False
        self.modified = os.path.getmtime(self.path)
        with _unpacked(self.path) as file:
            start = file.peek(_SAMPLE_BYTES)[:_SAMPLE_BYTES]
            if b"\0" in start and not start.startswith(b"{"):
                return
            self._is_document = start.removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0].strip() == b"{"
            lines = Lines(file)
            for line in [lines.whole()] if self._is_document else islice(lines.after(0), _FIRST_RECORDS):
                record = parsed(line or b"")
                hosts = (name for name, reader in READERS.items() if reader.recognises(record))
                if host := self.host or next(hosts, None):
                    self.host, self.project = host, READERS[host].project(record, self.path)
                    is_delegated = is_delegated or READERS[host].is_delegated(record)
                    if self.project or not READERS[host].names_project:
                        break
        self.found.is_delegated = is_delegated

    def read(self) -> int:
        """Bring `found` up to date, and return how many bytes that took."""
        assert self.host
        with _unpacked(self.path) as file:
            if self._is_document or self._sample != self._sampled(file):
                self.found, is_delegated = Conversation(), self.found.is_delegated
                self.found.is_delegated = is_delegated
            start, reader = self.found.offset, READERS[self.host](Lines(file), self.found)
            reader.read_document() if self._is_document else reader.read()
            self._sample = self._sampled(file)
            return max(file.tell(), self.found.offset) - start

    def _sampled(self, file: BufferedReader) -> int:
        size = min(self.found.offset, _SAMPLE_BYTES)
        ends = (os.pread(file.fileno(), size, start) for start in (0, self.found.offset - size))
        return crc32(b"".join(ends))


@contextmanager
def _unpacked(path: str) -> Iterator[BufferedReader]:
    """Open a transcript. One that Codex has compressed goes to a temporary file, since readers seek."""
    with opened(path) as file:
        if os.pread(file.fileno(), len(_ZSTD), 0) != _ZSTD:
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        with tempfile.TemporaryFile(buffering=0) as plain, zstd.open(file) as packed:
            try:
                while data := packed.read1(2**18):
                    plain.write(data)
                    if plain.tell() > MAX_UNPACKED_BYTES:
                        raise OSError(None, "It unpacks to more than 1 GiB", path)
            except EOFError:
                pass  # It is cut off, and what came before counts.
            except zstd.ZstdError as error:
                raise OSError(None, str(error), path) from None
            plain.seek(0)
            yield BufferedReader(plain)
