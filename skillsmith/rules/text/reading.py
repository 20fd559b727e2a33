"""Markdown as the sentences and commands that an agent reads in it, and what stands over each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from skillsmith.rules.text import cues, words

Markup = Literal["prose", "heading", "code"]
Stance = Literal["do", "dont", "lapsed"]
Piece = tuple[str, int, Markup, Stance, str, int]
"""A `Sentence` without its path. Its lines count from the start of its section."""

MAX_SENTENCE = 1000
"""Longer runs are cut into pieces, so that comparing two sentences takes bounded time."""

COMMENTS = ("#", "//", "-- ")

_SECTION = re.compile(r"\n\n(?=#)")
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
_COLONS = (":", "：")
_PROSE_FENCES = ("markdown", "md")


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


class _Context(NamedTuple):
    """All that the text before a blank line means for the text after it."""

    headings: tuple[_Lead, ...] = ()
    leads: tuple[_Lead, ...] = ()
    fence: _Fence | None = None
    samples: tuple[_Fence, ...] = ()
    """The fences of the samples of Markdown that are open."""


def sections(text: str) -> Iterator[tuple[int, list[Piece]]]:
    """Each section's first line, and its pieces. One that two versions share is read once."""
    if "<!--" in text or "~~" in text:
        text = _HIDDEN.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text)
    line, context = 1, _Context()
    for section in _SECTION.split(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")):
        pieces, context = _read(section, context)
        yield line, pieces
        line += section.count("\n") + 2


@lru_cache(maxsize=1 << 13)
def _read(section: str, context: _Context) -> tuple[list[Piece], _Context]:
    reader = _Reader(f"{section}\n", context)
    return [piece for block in reader.blocks for piece in _split(block)], reader.context


class _Reader:
    """Reads by lines, as an agent does: a sample of Markdown is text, and "1、" starts an item."""

    def __init__(self, text: str, context: _Context) -> None:
        self.blocks: list[_Block] = []
        self._headings, self._leads, self._fence, self._samples = context
        self._open: _Block | None = None
        self._indent, self._comment = 0, ""
        for number, line in enumerate(text.split("\n")):
            if not self._fence:
                self._prose(number, line)
            elif self._fence.mark in line and self._fence.is_closed_by(line):
                self._fence = self._open = None
            elif "skill-policy" not in self._fence.language:
                self._code(number, line.strip())

    @property
    def context(self) -> _Context:
        return _Context(self._headings, self._leads, self._fence, self._samples)

    def _code(self, number: int, line: str) -> None:
        if not line:
            self._open, self._comment = None, ""
        else:
            if line.startswith(COMMENTS):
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
            self._samples += (fence,)
        elif self._samples and self._samples[-1].is_closed_by(line):
            self._samples = self._samples[:-1]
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


def _split(block: _Block) -> Iterator[Piece]:
    text, line, start = "\n".join(block.lines), block.line, 0
    ends = [end.end() for end in _END.finditer(text) if end[1] is not None] if block.kind == "prose" else []
    for end in (*ends, len(text)):
        for at in range(start, end, MAX_SENTENCE):
            piece = text[at : min(end, at + MAX_SENTENCE)]
            label = _LABEL.match(piece) if piece[0] in "*_Ss第" else None
            if shown := " ".join(piece[label.end() if label else 0 :].split()):
                yield shown, line, block.kind, block.stance, block.lead, block.line
            line += piece.count("\n")
        start = end
