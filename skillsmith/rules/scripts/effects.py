"""What a new version of a script does to files that the old one, given the same, did not."""

from __future__ import annotations

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

from skillsmith.frozen import Frozen

MAX_UNPACKED = 4 << 20
MIN_WORDS = 4
MAX_TRACED = 2000
"""How many of a file's lines are looked for in what a run wrote."""
_LEFT_OVER = (".part", ".partial", ".tmp", ".lock")
"""A run that fails may leave such a file, and one that clears it away loses nothing."""

Deed = Literal[
    "deletes", "empties", "overwrites", "moves", "changes", "loses most of", "loses part of", "garbles"
]


class Loss(NamedTuple):
    path: str
    deed: Deed
    was_untouched: bool
    """True if the old version left the file alone; false if it changed or moved it but kept its content."""

    @property
    def destroys(self) -> bool:
        return self.deed not in ("moves", "changes")


class Effect(Frozen):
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
    def written(self) -> list[str]:
        return [path for path, data in self.after.items() if self.before.get(path) != data]

    @cached_property
    def copied(self) -> list[str]:
        """The files that it left alone, and put whole into a copy or an archive."""
        untouched = (p for p, data in self.before.items() if self.after.get(p) == data and _words(data))
        return [path for path in untouched if self.has_copied(path) and self.share_written(path) == 1]

    @cached_property
    def _written(self) -> list[bytes]:
        """What the run wrote, with the archives among it unpacked."""
        return [_unpacked(self.after[path]) for path in self.written]

    @cached_property
    def _written_words(self) -> set[bytes]:
        return {word for data in self._written for word in _words(data)}

    @cached_property
    def terms_written(self) -> set[str]:
        return {term for data in self._written for term in terms(data)}

    def holds(self, path: str) -> bool:
        """Whether all that the file held is still somewhere: in it, in a copy or in an archive."""
        content = self.before[path]
        if not content:
            return path in self.after or any(not self.after[other] for other in self.made)
        return content in self.after.values() or self.has_copied(path)

    def still_has(self, path: str, mark: bytes) -> bool:
        """Whether a mark that only this file held is still somewhere."""
        return path not in self.touched or any(mark in data for data in self._written)

    def share_left(self, path: str) -> float:
        """How many of the file's words are still somewhere, from 0 to 1."""
        return 1.0 if self.holds(path) else self.share_written(path)

    def share_written(self, path: str) -> float:
        words = _words(self.before[path])
        return len(words & self._written_words) / max(len(words), 1)

    def has_copied(self, path: str) -> bool:
        """Whether the run wrote this file's content elsewhere. A word or two counts only as a whole line."""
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
        elif is_garbled(old, new, path):
            yield Loss(path, "garbles", was_untouched=False)
        elif old.after.get(path, b"").strip() and not new.after.get(path, b"?").strip():
            yield Loss(path, "empties", was_untouched=False)
        elif new.before[path] and not new.holds(path):
            deed = new.deed(path)
            if old.holds(path) and deed != "changes":
                yield Loss(path, deed, was_untouched=False)
            elif _keeps_far_less(old, new, path):
                yield Loss(path, deed if deed in ("deletes", "empties") else "loses most of", False)
            elif path in old.after and _edits_out_more(old, new, path):
                yield Loss(path, "loses part of", was_untouched=False)


def is_garbled(old: Effect, new: Effect, path: str) -> bool:
    """Whether the old version leaves JSON in a file of that suffix, and the new one something else."""
    now = new.after.get(path, b"").strip()
    return path.endswith(".json") and bool(now) and _is_json(old.after.get(path, b"")) and not _is_json(now)


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True


def _edits_out_more(old: Effect, new: Effect, path: str) -> bool:
    """Not if the old version wrote the file anew: a few of its words are then there by chance."""
    found = terms(old.before[path])
    kept = found & old.terms_written
    return 3 * len(kept) > 2 * len(found) and not kept <= new.terms_written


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
            if not (p.startswith("~/") or p.endswith(_LEFT_OVER))
            and _unpacked(effect.after.get(p, b"")).strip(b" \t\r\n\0")
        ]

    was, now = filled(old), filled(new)
    return [p for p in was if p in old.made and p not in now and (p in new.after or len(now) < len(was))]


def uncopied(old: Effect, new: Effect) -> list[str]:
    """The files that the old version copied or archived, and that the new one leaves out."""
    return [p for p in old.copied if p in new.before and p not in new.touched and new.share_written(p) < 0.75]


def may_hold_the_time(names: Iterable[str]) -> bool:
    return any(character.isdigit() for name in names for character in name)


def lines(data: bytes) -> Counter[bytes]:
    """How often a text has each line, or each piece between tags. Numbers, such as the time, are left out."""
    pieces = re.split(rb"[\r\n<>]", data.translate(None, b"0123456789")) if b"\0" not in data else ()
    return Counter(piece.strip() for piece in pieces if re.search(rb"[A-Za-z\x80-\xff]", piece))


def thinned(inputs: Mapping[str, bytes], was: set[str], now: set[str]) -> list[str]:
    """The inputs with a line that shows in the old output, whose terms are `was`, and not at all in the new.

    A line is known by the terms that no other line or name has. So a lost record counts, and no lost column.
    """
    lines = [(path, terms(line)) for path, data in inputs.items() for line in data.splitlines()[:MAX_TRACED]]
    count = Counter(term for _, found in lines for term in found)
    count.update(term for path in inputs for term in terms(path.encode(errors="replace")))
    own = ((path, {term for term in found if count[term] == 1}) for path, found in lines)
    return list(dict.fromkeys(path for path, marks in own if marks & was and not marks & now))


def terms(data: bytes) -> set[str]:
    """The words that outlast a change of format: no numbers, no capitals, and JSON's escapes undone."""
    text = re.sub(r"\\u([0-9a-f]{4})|\\[nrt]", _unescaped, data.decode(errors="replace"))
    return set(re.findall(r"[^\W\d_][^\W_]{2,}", text.casefold()))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else " "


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
        if data.startswith(b"PK") or data[-22:].startswith(b"PK\5\6"):
            archive, whole = zipfile.ZipFile(io.BytesIO(data)), bytearray()
            for member in archive.infolist():
                whole += archive.open(member).read(max(MAX_UNPACKED - len(whole), 0)) + b"\0"
            return bytes(whole)
    return data
