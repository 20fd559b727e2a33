"""Merging two edits of one passage word by word, whatever way each side has wrapped it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from skillsmith.rules.merge.alignment import regions

_HAN = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"(\s*+)([^\W{_HAN}]+(?:[-./'’][^\W{_HAN}]+)*|\S)")
_SENTENCE_ENDS = frozenset(".!?。！？")


class _Words(NamedTuple):
    words: list[str]
    spaces: list[str]
    """What stands before each word."""

    @classmethod
    def of(cls, lines: Sequence[str]) -> _Words:
        tokens = _TOKEN.findall("\n".join(lines).rstrip())
        return cls([word for _, word in tokens], [space for space, _ in tokens])

    def part(self, span: slice) -> list[tuple[str, str]]:
        return list(zip(self.spaces[span], self.words[span], strict=True))


def merge_words(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """Their lines with our words in them. None where both changed the same words, or neighbouring ones.

    Whole sentences that we added at the end stay there, whatever became of the rest.
    """
    old, mine, new = _Words.of(base), _Words.of(ours), _Words.of(theirs)
    if added := _added(old, mine):
        is_there = f" {' '.join(mine.words[len(old.words) :])} " in f" {' '.join(new.words)} "
        return list(theirs) if is_there else _lines([*new.part(slice(None)), *added], new)
    merged: list[tuple[str, str]] = []
    done = 0
    for region in regions(old.words, mine.words, new.words):
        was = old.words[region.base]
        if mine.words[region.ours] in (was, new.words[region.theirs]):
            continue
        if new.words[region.theirs] != was:
            return None
        if was and mine.spaces[region.ours][:1] == old.spaces[region.base][:1]:
            mine.spaces[region.ours.start] = new.spaces[region.theirs.start]  # As they have wrapped it.
        merged += [*new.part(slice(done, region.theirs.start)), *mine.part(region.ours)]
        done = region.theirs.stop
        if done < len(new.words) and region.ours.stop < len(mine.words):
            new.spaces[done] = _space_after(old, mine, new, region.base.stop, region.ours.stop, done)
    return _lines([*merged, *new.part(slice(done, None))], _Words.of(theirs))


def _space_after(old: _Words, mine: _Words, new: _Words, was: int, ours: int, theirs: int) -> str:
    """The space between our words and the next of theirs: ours if we changed it, as in "a" to "(a"."""
    return mine.spaces[ours] if old.spaces[was : was + 1] != [mine.spaces[ours]] else new.spaces[theirs]


def sentences_added(base: Sequence[str], ours: Sequence[str]) -> list[str]:
    """The lines of whole sentences that we added at the end, if that is all that we did."""
    return _lines(_added(_Words.of(base), _Words.of(ours)), _Words([], []))


def _added(old: _Words, mine: _Words) -> list[tuple[str, str]]:
    size = len(old.words)
    is_added = (
        old.words and mine.words[:size] == old.words and {old.words[-1], mine.words[-1]} <= _SENTENCE_ENDS
    )
    return mine.part(slice(size, None)) if is_added else []


def _lines(tokens: list[tuple[str, str]], theirs: _Words) -> list[str]:
    """With the indentation that their first line has."""
    text = "".join(space + word for space, word in tokens).lstrip()
    return ("".join(theirs.spaces[:1]) + text).split("\n") if text else []
