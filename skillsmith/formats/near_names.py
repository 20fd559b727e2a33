"""File names that were probably meant to be one that we read."""

from __future__ import annotations

import re

_SUFFIXES = (".txt", ".yaml", ".yml", ".json", ".toml")


def resembles(path: str, wanted: str) -> bool:
    """Whether a path is `wanted` but for case, punctuation, a data file's suffix, or a letter or two.

    A name with another part, such as `.bak` or `.example`, is a copy that was put aside on purpose.
    """
    ours, theirs = _stem(wanted), _stem(path)
    if re.search(r"\w\.", theirs):
        return False
    ours, theirs = (re.sub(r"[\W_]", "", stem) for stem in (ours, theirs))
    if abs(len(ours) - len(theirs)) > 2 or len(set(ours) ^ set(theirs)) > 2:
        return False
    from difflib import SequenceMatcher

    return SequenceMatcher(None, ours, theirs).ratio() >= 0.85


def _stem(path: str) -> str:
    stem = path.strip().lower()
    while stem.endswith(_SUFFIXES):
        stem = stem.rpartition(".")[0]
    return stem
