"""Suggestions for a misspelt path or flag."""

from __future__ import annotations

from collections.abc import Iterable
from posixpath import basename, dirname, splitext


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """The known path or flag whose last part is most like that of `wrong`, if any is much like it."""
    from difflib import get_close_matches

    by_stem: dict[str, list[str]] = {}
    for name in known:
        if _could_be(wrong, name):
            by_stem.setdefault(_stem(name), []).append(name)
    stems = [_stem(wrong)] if _stem(wrong) in by_stem else get_close_matches(_stem(wrong), by_stem, 1, 0.75)
    return get_close_matches(wrong, by_stem[stems[0]], 1, 0)[0] if stems else None


def _could_be(wrong: str, name: str) -> bool:
    """A file may have moved or changed its suffix, but hardly both."""
    return dirname(wrong) == dirname(name) or splitext(wrong)[1] == splitext(name)[1]


def _stem(name: str) -> str:
    return splitext(basename(name))[0].lstrip("-").lower().replace("_", "-")
