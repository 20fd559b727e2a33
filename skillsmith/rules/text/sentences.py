"""A document as sentences and commands. Line breaks, list markers and numbering are no part of them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.reading import COMMENTS, Markup, Stance, sections

_SPAN = re.compile(r"`([^`]+)`")
_CLAUSE = re.compile(r"[,;:]\s|[，；：—–()（）|]|\s-+\s|\s(?=but\s)|\.\s|。")
_Value = TypeVar("_Value")


class _Once(Generic[_Value]):
    """A `cached_property` without the lock that Python 3.11 takes, which costs more than most of these."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, owner: object, _: type | None = None) -> _Value:
        value = owner.__dict__[self._name] = self._compute(owner)
        return value


@dataclass(unsafe_hash=True)  # It is never changed, and a frozen one takes four times as long to make.
class Sentence:
    """A sentence, a heading, a table's row, or one line of a code block with its continuations."""

    text: str
    path: str = ""
    line: int = 0
    kind: Markup = "prose"
    stance: Stance = "do"
    """What its heading, or the line that introduces its list or block, makes of it."""
    lead: str = ""
    """The sentence that introduces its list, if that ends in a colon."""
    block: int = 0
    """The line on which its paragraph or list item starts."""

    @_Once
    def words(self) -> tuple[str, ...]:
        return words.words(self._marked)

    @_Once
    def plain(self) -> str:
        """Its words as they are meant: under "Never:", it starts with "never"."""
        return words.spelled(self.meant)

    @_Once
    def meant(self) -> tuple[str, ...]:
        if self.stance == "do" or (
            self.stance == "dont" and cues.PROHIBITION.search(words.spelled(self.words))
        ):
            return self.words
        return ("never" if self.stance == "dont" else "optionally", *self.words)

    @_Once
    def terms(self) -> frozenset[str]:
        return words.terms(self.words)

    @_Once
    def facts(self) -> frozenset[str]:
        is_command = self.kind == "code" and not self.is_comment
        return frozenset(self.words) if is_command else words.facts(self.text, self.words)

    @_Once
    def clauses(self) -> list[tuple[str, ...]]:
        """`meant`, in the pieces that punctuation makes."""
        found = [run for part in _CLAUSE.split(self._marked) if (run := words.words(part))] or [()]
        return [(*self.meant[: len(self.meant) - len(self.words)], *found[0]), *found[1:]]

    @_Once
    def code(self) -> list[str]:
        """Its code spans, or the command that it is, without quotes and a comment at the end."""
        spans = _SPAN.findall(self.text) if self.kind != "code" else [self.text] * (not self.is_comment)
        return [re.sub(r"\s#\s.*|[\"']", "", span).strip() for span in spans]

    @property
    def is_comment(self) -> bool:
        return self.kind == "code" and self.text.startswith(COMMENTS)

    @property
    def _marked(self) -> str:
        return f"`{self.text}`" if self.kind == "code" else self.text


def sentences(text: str, path: str = "") -> list[Sentence]:
    """What a reader is told. Comments, struck-out words and the policy block are left out."""
    return [
        Sentence(said, path, first + line, kind, stance, lead, first + block)
        for first, pieces in sections(text)
        for said, line, kind, stance, lead, block in pieces
    ]
