"""Suggestions for a misspelt path or flag."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from posixpath import basename, dirname, splitext


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """The known path or flag whose last part is most like that of `wrong`, if any is much like it."""
    from difflib import get_close_matches

    by_stem: dict[str, list[str]] = {}
    folder, suffix = dirname(wrong), splitext(wrong)[1]
    for name in known:
        # A file may have moved or changed its suffix, but hardly both.
        if (name.endswith(suffix) and splitext(name)[1] == suffix) or dirname(name) == folder:
            by_stem.setdefault(_stem(name), []).append(name)
    stems = [_stem(wrong)] if _stem(wrong) in by_stem else get_close_matches(_stem(wrong), by_stem, 1, 0.75)
    return get_close_matches(wrong, by_stem[stems[0]], 1, 0)[0] if stems else None


@lru_cache(maxsize=1024)
def _stem(name: str) -> str:
    return splitext(basename(name))[0].lstrip("-").lower().replace("_", "-")
