"""File names that were probably meant to be one that we read."""

from __future__ import annotations

import re
from functools import lru_cache

_SUFFIXES = (".txt", ".yaml", ".yml", ".json", ".toml")
_ANOTHER_PART = re.compile(r"\w\.")
_PUNCTUATION = re.compile(r"[\W_]")


@lru_cache(maxsize=1024)
def resembles(path: str, wanted: str) -> bool:
    """Whether a path is `wanted` but for case, punctuation, a data file's suffix, or a letter or two."""
    ours = _letters(wanted)
    if len(set(ours).difference(path.lower())) > 2 or has_another_part(path):
        return False
    theirs = _letters(path)
    if abs(len(ours) - len(theirs)) > 2 or len(set(ours) ^ set(theirs)) > 2:
        return False
    from difflib import SequenceMatcher

    return SequenceMatcher(None, ours, theirs).ratio() >= 0.85


def has_another_part(path: str) -> bool:
    """With `.md` it is no data file, and with `.bak` or `.example` a copy that was put aside on purpose."""
    return _ANOTHER_PART.search(_stem(path)) is not None


@lru_cache
def _letters(path: str) -> str:
    return _PUNCTUATION.sub("", _stem(path))


def _stem(path: str) -> str:
    stem = path.strip().lower()
    while stem.endswith(_SUFFIXES):
        stem = stem.rpartition(".")[0]
    return stem
