"""Making a witness look like a real file name.

The shortest one seldom does: this turns `core.` into `core.md`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from skillsmith.patterns.syntax import FOLDERS, Step

_STEMS = (b"notes", b"report", b"2027", b"Draft")
_SUFFIXES = (b"md", b"txt", b"py", b"4711")
_FOLDERS = (b"docs/", b"archive/", b"docs/old/")


def recognisable(pieces: Sequence[tuple[Step, bytes]], is_witness: Callable[[bytes], bool]) -> bytes:
    """Join what each step of a pattern took, with words for its wildcards while that stays a witness."""
    parts = [taken for _, taken in pieces]
    for index, (step, taken) in enumerate(pieces):
        if step.repeats:
            before, after = b"".join(parts[:index]), b"".join(parts[index + 1 :])
            words = _folders(taken) if step is FOLDERS else _fillings(before, taken, after)
            parts[index] = next((word for word in words if is_witness(before + word + after)), taken)
    return b"".join(parts)


def _folders(taken: bytes) -> Iterator[bytes]:
    if any(len(name) == 1 for name in taken.split(b"/")):
        yield from _FOLDERS


def _fillings(before: bytes, taken: bytes, after: bytes) -> Iterator[bytes]:
    """What a wildcard might stand for: a word, else a word beside what the search found it must hold."""
    words = _words(before.rpartition(b"/")[2], after)
    yield from words
    if taken:
        folder, slash, name = taken.rpartition(b"/")
        for place in (*_folders(folder + slash), folder + slash) if slash else (b"",):
            yield from (place + word for word in words)
            yield from (place + stem + name for stem in _STEMS[:1] if name.startswith(b"."))
            yield from (place + name + word for word in _words(name, after))


def _words(name_so_far: bytes, after: bytes) -> Sequence[bytes]:
    if after:
        if after[:1].isalnum() or name_so_far[-1:] not in (b"", b".", b"-", b"_"):
            return (b"",)
        return (b"archive", *_STEMS) if after.startswith(b"/") else _STEMS
    if not name_so_far or name_so_far.endswith((b"-", b"_")):
        return [stem + b"." + suffix for stem in _STEMS[:2] for suffix in _SUFFIXES[:3]] + list(_STEMS)
    if name_so_far.endswith(b"."):
        return _STEMS if name_so_far == b"." else _SUFFIXES
    if name_so_far[-1:].isdigit():
        return (b"234", b"")
    return (b"",) if b"." in name_so_far else (b".md", b".txt", b"")
