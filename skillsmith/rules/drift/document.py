"""One Markdown document, and what surrounds any offset in it.

Most documents have nothing to report, so all is worked out on demand.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

REACH = 400
"""How far along a line any check looks, so that the work stays linear in a file of one long line."""

SHELLS = frozenset(
    {"", "bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "pwsh", "cmd", "text", "txt"}
)

_FENCE = re.compile(r"\n[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) +)?(```+|~~~+)([^\n`]*+)(?=\n)")
_HEADING = re.compile(r"\n(#{1,6}) ([^\n]*)")
_TICKS = re.compile(r"`+")
_BLOCK_START = re.compile(r"\n[ \t>]*+(?:[-*+] |\d{1,3}[.)] |[|#\n]|```)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?][*_]*\s|[。！？]")
_QUOTATION = (
    r"""(?<![A-Za-z0-9=\\])(?:"(?=\S)[^"]*+(?<=\S)\""""
    r"""|'(?=\S)(?>(?:[^']|(?<=\w)'(?=\w))*)(?<=\S)')(?![A-Za-z0-9])"""
    r"|“[^“”]*+”|‘(?>(?:[^‘’]|(?<=\w)’(?=[a-z]))*)’|「[^「」]*+」|『[^『』]*+』|«[^«»]*+»"
)
_TEMPLATE = r"(?i)(?:^|/)(?:assets|examples?|samples?|fixtures?)/|template"


class Fence(NamedTuple):
    """A fenced block, from its opening line to the start of its closing one."""

    start: int
    end: int
    language: str


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    title: str


class Page:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        # With a line end on both sides, patterns can start with "\n", which is far faster than `^`.
        self.text = "".join(("\n", text.removeprefix("\ufeff"), "\n"))

    def line_number(self, at: int) -> int:
        return bisect_right(self._line_starts, at)

    def before(self, at: int) -> str:
        """The line up to `at`."""
        return self.text[max(0, at - REACH) : at].rpartition("\n")[2]

    def after(self, at: int) -> str:
        """The line from `at` on."""
        return self.text[at : at + REACH].partition("\n")[0]

    def line_above(self, at: int) -> str:
        return self.before(at - len(self.before(at)) - 1)

    def table_row(self, at: int) -> list[tuple[str, str]]:
        """The cells of the table row at `at`, each after its column's title; none outside a table."""
        if not self.before(at).lstrip().startswith("|"):
            return []
        above, header = self.text[max(0, at - 20 * REACH) : at].split("\n")[:-1], ""
        while above and above[-1].lstrip().startswith("|"):
            header = above.pop()
        titles, cells = (re.split(r"(?<!\\)\|", row) for row in (header, self.before(at) + self.after(at)))
        if len(titles) != len(cells):
            return []
        return [(title.strip(" *"), cell.strip()) for title, cell in zip(titles, cells, strict=True)][1:]

    def fence(self, at: int) -> Fence | None:
        index = bisect_left(self._fences, (at,)) - 1
        return self._fences[index] if index >= 0 and at < self._fences[index].end else None

    def code_span(self, at: int) -> tuple[str, str] | None:
        """The inline code around `at`: what is before that offset, and what is from there on."""
        before, opened = self.before(at), None
        for ticks in _TICKS.finditer(before):
            if opened is None or ticks[0] == opened[0]:
                opened = None if opened else ticks
        return opened and (before[opened.end() :], self.after(at).partition(opened[0])[0])

    def in_quotation(self, start: int, end: int) -> bool:
        """Whether this is part of a phrase that the prose quotes, such as what a user might say.

        Quotes in code don't count, nor do those around a path alone.
        """
        before, after = self._block_around(start, end)
        block = before + self.text[start:end] + after
        prose = re.sub(r"`[^`\n]*`", lambda code: re.sub(r"[\"']", "_", code[0]), block)
        for quote in re.finditer(_QUOTATION, prose):
            if quote.start() < len(before) < quote.end() and not self.fence(start):
                words = block[quote.start() : len(before)] + block[len(before) + end - start : quote.end()]
                return re.search(r"\w", words) is not None
        return False

    def in_comment(self, at: int) -> bool:
        index = bisect_left(self._comments, (at,)) - 1
        return index >= 0 and at < self._comments[index][1]

    def sentence(self, start: int, end: int) -> tuple[str, str]:
        """The words before `start` and after `end`, within one sentence of one paragraph, item or row."""
        before, after = self._block_around(start, end)
        return _SENTENCE_END.split(before)[-1].lstrip("\n"), _SENTENCE_END.split(after, 1)[0]

    def _block_around(self, start: int, end: int) -> tuple[str, str]:
        before, after = self.text[max(0, start - REACH) : start], self.text[end : end + REACH]
        before = before[max((block.start() for block in _BLOCK_START.finditer(before)), default=0) :]
        return before, _BLOCK_START.split(after, 1)[0]

    def lead_in(self, at: int) -> str:
        """The line that introduces the fenced block, list or table at `at`; else the line above."""
        fence = self.fence(at)
        end = fence.start if fence else at - len(self.before(at))
        lines = (line.strip() for line in reversed(self.text[max(0, end - 4 * REACH) : end].split("\n")))
        return next(
            (line for line in lines if line and (fence or not re.match(r"[-*+] |\||\d+[.)] `", line))), ""
        )

    def headings(self, at: int) -> list[Heading]:
        """The heading over `at`, then the one over that, and so on."""
        index = bisect_left(self._headings, at, key=lambda chain: chain[0].start) - 1
        return self._headings[index] if index >= 0 else []

    def section(self, at: int) -> tuple[int, int]:
        """The offsets of the headings on either side of `at`."""
        index = bisect_left(self._headings, at, key=lambda chain: chain[0].start)
        start = self._headings[index - 1][0].start if index else 0
        return start, self._headings[index][0].start if index < len(self._headings) else len(self.text)

    @cached_property
    def is_template(self) -> bool:
        """Whether the page is there to be copied or to show output, so that its paths are another place's."""
        return re.search(_TEMPLATE, self.path) is not None

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.text.split("\n")))

    @cached_property
    def _fences(self) -> list[Fence]:
        """Fences as the author meant them: one in a Markdown sample nests, though CommonMark says not."""
        fences = self._scan_fences(nesting=("markdown", "md"))
        is_left_open = fences and fences[-1].end == len(self.text)
        return self._scan_fences(nesting=()) if is_left_open else fences

    def _scan_fences(self, nesting: tuple[str, ...]) -> list[Fence]:
        fences, depth = [], 0
        start, marker, language = 0, "", ""
        for line in _FENCE.finditer(self.text):
            info = line[2].strip().lower()
            if not depth:
                start, marker, language, depth = line.start(), line[1], info.partition(" ")[0], 1
            elif line[1] == marker and info and language in nesting:
                depth += 1
            elif line[1].startswith(marker) and not info and not (depth := depth - 1):
                fences.append(Fence(start, line.start() + 1, language))
        return [*fences, Fence(start, len(self.text), language)] if depth else fences

    @cached_property
    def _comments(self) -> list[tuple[int, int]]:
        found = re.finditer(r"<!--(?:(?!<!--).)*?-->", self.text, re.S)
        return [comment.span() for comment in found]

    @cached_property
    def _headings(self) -> list[list[Heading]]:
        chains: list[list[Heading]] = []
        for line in _HEADING.finditer(self.text):
            if not self.fence(line.end(1)):
                heading = Heading(line.start(), line.end(), len(line[1]), line[2][:REACH])
                above = [other for other in chains[-1] if other.level < heading.level] if chains else []
                chains.append([heading, *above])
        return chains
