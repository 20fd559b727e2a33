"""A log file as numbered lines: where its headings, tables, list items and code are, and edits by line.

Indexes count from 0. markdown-it finds the blocks, but is shown table rows and conflict markers as blank
lines: a long ledger then parses fast, and a row that a merge left under a bullet is still a row.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from skillsmith.formats import inline, markdown, table
from skillsmith.formats.wording import wording

if TYPE_CHECKING:
    from markdown_it.token import Token

_ROW = re.compile(r"\s*(?:\||[ORor][0-9]+[-\w]*\s*\|)")
_OTHER_BLOCK = re.compile(r"\s*(?:[-+*] |#+ |[><]|```|~~~)")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: .*)?|={7}")
_SYNTAX = re.compile(r"^(?:\s*(?:>|(?:[-+*]|[0-9]+[.)]|#+)(?=\s)))*|(?<=\s)#+$")
_RULER = re.compile(r"[-=*_\s]*|(?:```+|~~~+)[^`]*")
_LEAVES = ("paragraph_open", "heading_open", "fence", "code_block", "html_block")
_MAX_UNCLOSED = 20


@dataclass(frozen=True, slots=True)
class Heading:
    span: range
    level: int
    title: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A block of free text, as its words alone."""

    span: range
    words: str
    lines: tuple[str, ...]
    is_heading: bool


def conflict_markers(lines: list[str]) -> list[int]:
    """The lines that git wrote around a conflict. Outside one, `=======` underlines a heading."""
    found, inside = [], False
    for index, line in enumerate(lines):
        if line[0] in "<>|=" and _CONFLICT.fullmatch(line.rstrip()) and (inside or line[0] in "<>"):
            found.append(index)
            inside = line[0] != ">"
    return found


class Page:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = markdown.lines(text.removeprefix("\ufeff"))

    @cached_property
    def conflicts(self) -> list[int]:
        return [index for index in self._conflicts if index not in self.quoted]

    @cached_property
    def rows(self) -> list[int]:
        """The lines of all tables, headers included, and rows that have strayed from one."""
        return [index for index in self._rows if index not in self.quoted]

    @cached_property
    def quoted(self) -> set[int]:
        """The lines inside code or an HTML comment: examples, not content."""
        lines = {
            index
            for token in self._tokens
            if token.type in ("fence", "code_block") or _is_comment(token)
            for index in _span(token)
        }
        for index in self._rows:
            if index - 1 in lines and self.lines[index].startswith(("    ", "\t")):
                lines.add(index)
        return lines

    @cached_property
    def headings(self) -> list[Heading]:
        return [
            Heading(_span(token), int(token.tag[1]), self._tokens[position + 1].content)
            for position, token in enumerate(self._tokens)
            if token.type == "heading_open" and token.level == 0
        ]

    def comments(self) -> Iterator[tuple[int, str]]:
        return ((_span(token).start, token.content) for token in self._tokens if _is_comment(token))

    def items(self) -> Iterator[tuple[range, range, str]]:
        """For each outermost list item: its lines, the lines of its first paragraph, and that paragraph."""
        for position, token in enumerate(self._tokens):
            if token.type == "list_item_open" and token.level == 1:
                first = self._tokens[position + 1]
                if first.type == "paragraph_open":
                    stop = _span(token).stop
                    while not self._skeleton[stop - 1].strip():
                        stop -= 1
                    source = " ".join(map(str.strip, self._tokens[position + 2].content.split("\n")))
                    yield range(_span(token).start, stop), _span(first), source

    def passages(self, owned: Container[int]) -> list[Passage]:
        """All the text outside the `owned` lines."""
        leaves = {_span(token).start: token for token in self._tokens if token.type in _LEAVES}
        rows, conflicts = set(self.rows), set(self.conflicts)
        found, stop = [], 0
        for start in range(len(self.lines)):
            if start < stop or start in owned or start in conflicts:
                continue
            leaf = leaves.get(start)
            limit, stop = _span(leaf).stop if leaf else start + 1, start + 1
            while stop < limit and stop not in owned:
                stop += 1
            if start in rows and stop in rows and table.is_delimiter(self.lines[stop]):
                stop += 1
            lines = [source for index in range(start, stop) if (source := self._source(index, index in rows))]
            if words := _words(" ".join(lines)):
                is_heading = leaf is not None and leaf.type == "heading_open"
                found.append(Passage(range(start, stop), words, tuple(map(_words, lines)), is_heading))
        return found

    def is_blank(self, index: int) -> bool:
        return not 0 <= index < len(self.lines) or not self.lines[index].strip()

    def end_before(self, index: int) -> int:
        """The index just past the last line with text on it that comes before this one."""
        while index > 0 and self.is_blank(index - 1):
            index -= 1
        return index

    def _source(self, index: int, is_row: bool) -> str:
        line = self.lines[index].strip()
        if is_row:
            return "" if table.is_delimiter(line) else " | ".join(table.split(line)).strip(" |")
        line = _SYNTAX.sub("", line).strip()
        return "" if _RULER.fullmatch(line) else line

    @cached_property
    def _conflicts(self) -> list[int]:
        return conflict_markers(self.lines)

    @cached_property
    def _rows(self) -> list[int]:
        rows: list[int] = []
        conflicts = set(self._conflicts)
        for index, line in enumerate(self.lines):
            if "|" not in line or index in conflicts:
                continue
            follows_row = rows[-1:] == [index - 1]
            if (
                _ROW.match(line)
                or (
                    not _OTHER_BLOCK.match(line)
                    and (follows_row or table.is_delimiter("".join(self.lines[index + 1 : index + 2])))
                )
                or (follows_row and table.is_delimiter(line))
            ):
                rows.append(index)
        return rows

    @cached_property
    def _skeleton(self) -> list[str]:
        skeleton = [line.rstrip("\r\n") + "\n" for line in self.lines]
        for index in (*self._rows, *self._conflicts):
            line = skeleton[index]
            may_be_code = line.startswith(("    ", "\t")) and self.is_blank(index - 1)
            if not may_be_code:
                skeleton[index] = "-->\n" if line.endswith("-->\n") else "\n"
        return skeleton

    @cached_property
    def _tokens(self) -> list[Token]:
        """A fence or comment that is never closed counts as text, so that it hides nothing after it."""
        skeleton = list(self._skeleton)
        for _ in range(_MAX_UNCLOSED):
            tokens = markdown.blocks("".join(skeleton))
            unclosed = next((token for token in tokens if token.level == 0 and _is_unclosed(token)), None)
            if unclosed is None:
                break
            skeleton[_span(unclosed).start] = "text\n"
        return tokens


class Edits:
    """Changes to a page, all by its original line numbers, and made in one pass."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._newline = markdown.newline(page.text)
        self._changed: dict[int, str] = {}
        self._inserted: defaultdict[int, list[str]] = defaultdict(list)

    def line(self, index: int) -> str:
        return self._changed.get(index, self.page.lines[index])

    def change(self, index: int, line: str) -> None:
        self._changed[index] = line

    def delete(self, indexes: Iterable[int]) -> None:
        self._changed.update(dict.fromkeys(indexes, ""))

    def insert(self, before: int, lines: Iterable[str]) -> None:
        self._inserted[before] += (line.rstrip("\r\n") + self._newline for line in lines)

    def insert_block(self, before: int, lines: Iterable[str]) -> None:
        """Insert lines with a blank line between them and their neighbours."""
        earlier = self._inserted[before]
        crowded = earlier[-1].strip() if earlier else not self.page.is_blank(before - 1)
        self.insert(before, [*[""] * bool(crowded), *lines, *[""] * (not self.page.is_blank(before))])

    def text(self) -> str:
        lines: list[str] = []
        for index in range(len(self.page.lines) + 1):
            if inserted := self._inserted.get(index):
                if lines and not lines[-1].endswith(("\n", "\r")):
                    lines[-1] += self._newline
                lines += inserted
            if index < len(self.page.lines) and (line := self.line(index)):
                lines.append(line)
        return "\ufeff" * self.page.text.startswith("\ufeff") + "".join(lines)


def _span(token: Token) -> range:
    return range(*token.map or (0, 0))


def _words(source: str) -> str:
    return wording(inline.unescape(source))


def _is_comment(token: Token) -> bool:
    return token.type == "html_block" and token.content.lstrip().startswith("<!--")


def _is_unclosed(token: Token) -> bool:
    if token.type == "fence":
        return token.content.count("\n") == len(_span(token)) - 1
    if _is_comment(token):
        return "-->" not in token.content or "\n<!--" in token.content
    raw = token.type == "html_block" and re.match(r"(?i)\s*<(pre|script|style|textarea)\b", token.content)
    return bool(raw and f"</{raw[1].lower()}>" not in token.content.lower())
