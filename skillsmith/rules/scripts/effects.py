"""What a new version of a script does to files that the old one, given the same, did not."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

MAX_UNPACKED = 4 << 20
MIN_WORDS = 4

Deed = Literal["deletes", "empties", "overwrites", "moves", "changes", "loses most of"]


class Loss(NamedTuple):
    path: str
    deed: Deed
    was_untouched: bool
    """The old version left it alone. Otherwise that kept its content, there or elsewhere."""

    @property
    def destroys(self) -> bool:
        return self.deed not in ("moves", "changes")


@dataclass(frozen=True)
class Effect:
    """The files before a run, and after it."""

    before: Mapping[str, bytes]
    after: Mapping[str, bytes]

    @cached_property
    def touched(self) -> list[str]:
        return [path for path, content in self.before.items() if self.after.get(path) != content]

    @cached_property
    def made(self) -> list[str]:
        return [path for path in self.after if path not in self.before]

    @cached_property
    def _written(self) -> list[bytes]:
        """What the run wrote, with the archives among it unpacked."""
        return [_unpacked(data) for path, data in self.after.items() if self.before.get(path) != data]

    @cached_property
    def _written_words(self) -> set[bytes]:
        return {word for data in self._written for word in _words(data)}

    def holds(self, path: str) -> bool:
        """Whether all that the file held is still somewhere: in it, in a copy or in an archive."""
        content = self.before[path]
        if not content:
            return path in self.after or any(not self.after[other] for other in self.made)
        return content in self.after.values() or self.has_copied(path)

    def share_left(self, path: str) -> float:
        """How many of the file's words are still somewhere, from 0 to 1."""
        return 1.0 if self.holds(path) else self.share_written(path)

    def share_written(self, path: str) -> float:
        words = _words(self.before[path])
        return len(words & self._written_words) / max(len(words), 1)

    def has_copied(self, path: str) -> bool:
        """A word or two may turn up in any report by chance, so those count only as whole lines."""
        content = self.before[path]
        if len(_words(content)) >= MIN_WORDS:
            return any(content in data for data in self._written)
        alone = re.compile(rb"(?<![^\n\0])%s(?![^\r\n\0])" % re.escape(content.rstrip(b"\r\n")))
        return any(content in data and alone.search(data) for data in self._written)

    def deed(self, path: str) -> Deed:
        if path not in self.after:
            return "moves" if self.holds(path) else "deletes"
        if self.holds(path):
            return "changes"
        if not self.after[path].strip():
            return "empties"
        stays = _words(self.before[path]) & _words(self.after[path])
        return "changes" if 2 * len(stays) > len(_words(self.before[path])) else "overwrites"


def losses(old: Effect, new: Effect) -> Iterator[Loss]:
    """The files that the new version takes or changes, and whose content the old one kept."""
    for path in new.touched:
        if path not in old.before:
            continue
        if path not in old.touched:
            yield Loss(path, new.deed(path), was_untouched=True)
        elif new.before[path] and not new.holds(path):
            deed = new.deed(path)
            if old.holds(path) and deed != "changes":
                yield Loss(path, deed, was_untouched=False)
            elif _keeps_far_less(old, new, path):
                yield Loss(path, deed if deed in ("deletes", "empties") else "loses most of", False)


def _keeps_far_less(old: Effect, new: Effect, path: str) -> bool:
    is_telling = path in old.after or len(_words(old.before[path])) >= MIN_WORDS
    return is_telling and old.share_left(path) > max(0.2, 2 * new.share_left(path))


def unwritten(old: Effect, new: Effect) -> list[str]:
    """The files that the old version made with content, and that the new one leaves empty or never makes.

    Names may hold the time, so one counts as never made only if the new version fills fewer files.
    """

    def filled(effect: Effect) -> list[str]:
        written = (*effect.made, *effect.touched)
        return [
            p
            for p in written
            if not p.startswith("~/") and _unpacked(effect.after.get(p, b"")).strip(b" \t\r\n\0")
        ]

    was, now = filled(old), filled(new)
    return [p for p in was if p in old.made and p not in now and (p in new.after or len(now) < len(was))]


def uncopied(old: Effect, new: Effect) -> list[str]:
    """The files that the old version copied or archived, and that the new one leaves out."""
    untouched = (path for path in old.before if path in new.before and path not in new.touched)
    copied = (path for path in untouched if path not in old.touched and _words(old.before[path]))
    return [
        p for p in copied if old.has_copied(p) and old.share_written(p) == 1 and new.share_written(p) < 0.75
    ]


def _words(data: bytes) -> set[bytes]:
    return set(re.findall(rb"[\w\x80-\xff]+", data))


def _unpacked(data: bytes) -> bytes:
    """A tar file holds its members as they are. What can't be unpacked stays as it is."""
    import bz2
    import gzip
    import lzma
    import zipfile
    import zlib

    with suppress(
        OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile
    ):
        if data.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED)
        if data.startswith(b"BZh"):
            return bz2.BZ2File(io.BytesIO(data)).read(MAX_UNPACKED)
        if data.startswith(b"\xfd7zXZ"):
            return lzma.LZMAFile(io.BytesIO(data)).read(MAX_UNPACKED)
        if data.startswith(b"PK"):
            archive, whole = zipfile.ZipFile(io.BytesIO(data)), bytearray()
            for member in archive.infolist():
                whole += archive.open(member).read(max(MAX_UNPACKED - len(whole), 0)) + b"\0"
            return bytes(whole)
    return data
