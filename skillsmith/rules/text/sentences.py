"""A document as sentences and commands. Line breaks, list markers and numbering are no part of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from skillsmith.rules.text import cues, words

Markup = Literal["prose", "heading", "code"]
Stance = Literal["do", "dont", "lapsed"]

MAX_SENTENCE = 1000
"""Longer runs are cut into pieces, so that comparing two sentences takes bounded time."""

_FENCE = re.compile(r"(```+|~~~+)([^`]*)$")
_MARKERS = re.compile(
    r"[\s>]*+(?P<item>(?:(?:[-*+•]|\d{1,3}[.)]|[a-z]\))\s+|\d{1,3}、|[(（]\d{1,3}[)）])(?:\[[ xX]\]\s+)?)?"
    r"(?P<heading>#{1,6}\s+(?:\d[\d.]*[.)、]?\s+)?)?"
)
_LABEL = re.compile(r"(?i)[*_]*(?:step \d+|第.{1,3}步)[*_]*\s*[:：.、，-][*_]*\s*")
_RULE = re.compile(r"[-=*_|:\s]*$")
_HIDDEN = re.compile(r"`[^`\n]*`|(<!--(?:(?!<!--).)*?-->|(?<!~)~~[^~\n]+~~)", re.S)
_END = re.compile(
    r"[`.!?。！？](?:(?<=`)[^`]*`|((?<=[.!?])(?<!e\.g.|i\.e.|.\bvs.|\betc.)[*_\"”)]*\s+|(?<=[。！？])[*_”）]*))"
)
_SPAN = re.compile(r"`([^`]+)`")
_CLAUSE = re.compile(r"[,;:]\s|[，；：—–()（）|]|\s-+\s|\s(?=but\s)|\.\s|。")
_COMMENTS = ("#", "//", "-- ")
_COLONS = (":", "：")
_PROSE_FENCES = ("markdown", "md")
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
        return self.kind == "code" and self.text.startswith(_COMMENTS)

    @property
    def _marked(self) -> str:
        return f"`{self.text}`" if self.kind == "code" else self.text


@dataclass(slots=True)
class _Block:
    kind: Markup
    line: int
    lines: list[str]
    stance: Stance
    lead: str


class _Lead(NamedTuple):
    """A heading and its level, or the line that introduces a list and the least indent of its items."""

    depth: int
    text: str


class _Fence(NamedTuple):
    column: int
    mark: str
    language: str

    def is_closed_by(self, line: str) -> bool:
        """A fence that is indented four more is part of what this one shows."""
        rest = line.lstrip("> \t")
        is_bare = rest.startswith(self.mark) and not rest.strip("`~ \t")
        return is_bare and len(line) - len(rest) < self.column + 4


def sentences(text: str, path: str = "") -> list[Sentence]:
    """What a reader is told. Comments, struck-out words and the policy block are left out."""
    return [sentence for block in _Reader(text).blocks for sentence in _split(block, path)]


class _Reader:
    """Reads by lines, as an agent does: a sample of Markdown is text, and "1、" starts an item."""

    def __init__(self, text: str) -> None:
        self.blocks: list[_Block] = []
        self._open: _Block | None = None
        self._headings: tuple[_Lead, ...] = ()
        self._leads: tuple[_Lead, ...] = ()
        self._indent = 0
        self._fence: _Fence | None = None
        self._samples: list[_Fence] = []
        """The fences of the samples of Markdown that are open."""
        self._comment = ""
        if "<!--" in text or "~~" in text:
            text = _HIDDEN.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text)
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for number, line in enumerate(lines, 1):
            if not self._fence:
                self._prose(number, line)
            elif self._fence.mark in line and self._fence.is_closed_by(line):
                self._fence = self._open = None
            elif "skill-policy" not in self._fence.language:
                self._code(number, line.strip())

    def _code(self, number: int, line: str) -> None:
        if not line:
            self._open, self._comment = None, ""
        else:
            if line.startswith(_COMMENTS):
                self._comment = line if _stance_of(line) else self._comment
            if not self._open:
                self._start("code", number, is_listed=True)
            self.blocks[-1].lines.append(line.removeprefix("$ ").removesuffix("\\"))
            self._open = self.blocks[-1] if line.endswith("\\") else None

    def _prose(self, number: int, line: str) -> None:
        if not line:
            self._close()
            return
        markers = _MARKERS.match(line)
        assert markers
        rest, indent = line[markers.end() :].rstrip(), len(line) - len(line.lstrip())
        fence, is_rule, is_row = _FENCE.match(rest), _RULE.match(rest), rest.startswith("|")
        if fence or is_row or is_rule or markers.lastindex:
            self._close()
        if fence:
            self._at_fence(_Fence(markers.end(), fence[1], fence[2].strip().lower()), line)
        elif markers["heading"]:
            level = markers["heading"].count("#")
            self._headings = tuple(above for above in self._headings if above.depth < level)
            self._leads = ()
            self._start("heading", number).lines.append(rest.rstrip("# "))
            self._headings += (_Lead(level, rest if level > 1 else ""),)
        elif not is_rule:
            if not self._open:
                is_item = bool(markers["item"] or is_row)
                if self._leads:
                    self._leads = tuple(
                        one for one in self._leads if one.depth <= indent and (is_item or indent)
                    )
                self._open = self._start("prose", number, is_listed=bool(markers["item"]) and rest[0] != "✅")
                self._indent = indent + bool(markers["item"])
            self._open.lines.append(rest)
            if is_row:
                self._open = None

    def _at_fence(self, fence: _Fence, line: str) -> None:
        if fence.language in _PROSE_FENCES:
            self._samples.append(fence)
        elif self._samples and self._samples[-1].is_closed_by(line):
            self._samples.pop()
        else:
            self._fence, self._comment = fence, ""

    def _close(self) -> None:
        if self._open:
            last = self._open.lines[-1]
            if last.rstrip("*_").endswith(_COLONS) or (last.startswith("**") and last.endswith("**")):
                ending = re.split(r"[.!?]\s|[。！？]", last)[-1]
                outer = (lead for lead in self._leads if lead.depth < self._indent)
                self._leads = (*outer, _Lead(self._indent, ending[-200:]))
        self._open = None

    def _start(self, kind: Markup, number: int, *, is_listed: bool = False) -> _Block:
        """The nearest lead that takes a stance decides. A paragraph says for itself what not to do."""
        stance, lead = _under(self._headings, self._leads, self._comment if kind == "code" else "")
        self.blocks.append(_Block(kind, number, [], stance if is_listed or stance != "dont" else "do", lead))
        return self.blocks[-1]


@lru_cache(maxsize=1 << 12)
def _under(headings: tuple[_Lead, ...], leads: tuple[_Lead, ...], comment: str) -> tuple[Stance, str]:
    """The stance of what follows these, and its `Sentence.lead`."""
    nearest_first = (comment, *(lead.text for lead in reversed((*headings, *leads))))
    lead = leads[-1].text if leads else ""
    return next(filter(None, map(_stance_of, nearest_first)), "do"), lead * lead.rstrip("*_").endswith(
        _COLONS
    )


@lru_cache(maxsize=1 << 12)
def _stance_of(lead: str) -> Stance | None:
    """Only a short lead, or one that ends in the cue, is about the list as a whole."""
    run = words.words(lead[-MAX_SENTENCE:])
    plain = words.spelled(run if len(run) <= 7 else run[-4:])
    if "following" in run[:7] or "these" in run[:7]:
        plain = f"{words.spelled(run[:7])} {plain}"
    if cues.FORBIDDING_LEAD.search(plain) and not re.search(r"^dos? and|and (?:anti|do)", plain):
        return "dont"
    if cues.LAPSED_LEAD.search(plain):
        return "lapsed"
    return "do" if cues.ORDERING_LEAD.search(plain) else None


def _split(block: _Block, path: str) -> Iterator[Sentence]:
    text, line, start = "\n".join(block.lines), block.line, 0
    ends = [end.end() for end in _END.finditer(text) if end[1] is not None] if block.kind == "prose" else []
    for end in (*ends, len(text)):
        for at in range(start, end, MAX_SENTENCE):
            piece = text[at : min(end, at + MAX_SENTENCE)]
            label = _LABEL.match(piece) if piece[0] in "*_Ss第" else None
            if shown := " ".join(piece[label.end() if label else 0 :].split()):
                yield Sentence(shown, path, line, block.kind, block.stance, block.lead, block.line)
            line += piece.count("\n")
        start = end
