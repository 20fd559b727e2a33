"""A log file as numbered lines: where its headings, tables, list items and code are, and edits by line.

Indexes count from 0. markdown-it finds the blocks, but is shown table rows and conflict markers as blank
lines: a long ledger then parses fast, and a row that a merge left under a bullet is still a row.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from skillsmith.formats import markdown
from skillsmith.frozen import Frozen
from skillsmith.logs import inline, table
from skillsmith.logs.sameness import wording

if TYPE_CHECKING:
    from markdown_it.token import Token

_STARTS_WITH_ID = re.compile(r"\|?\s*[ORor][0-9]++[-\w]*\s*\|")
_OTHER_BLOCK = re.compile(r"\s*(?:[-+*] |#+ |[><]|```|~~~)")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: .*)?|={7}")
_SYNTAX = re.compile(r"^(?:\s*(?:>|(?:[-+*]|[0-9]+[.)]|#+)(?=\s)))*|(?<=\s)#+$")
_RULER = re.compile(r"[-=*_\s]*|(?:```+|~~~+)[^`]*")
_TITLE = re.compile(
    r"(\ufeff?# (?:Learnings[^:\n]*|Changelog|经验台账[^：\n]*|变更日志)[:：] ?)[^\s]+(?=\s*$)", re.MULTILINE
)
_LEAVES = ("paragraph_open", "heading_open", "fence", "code_block", "html_block")
_MAX_UNCLOSED = 20


class Heading(Frozen):
    span: range
    level: int
    title: str


class Passage(Frozen):
    """A block of free text, as its words alone."""

    span: range
    words: str
    lines: tuple[str, ...]
    """The words of each line, the same whatever block the line is in."""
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

    @property
    def open_fence(self) -> str | None:
        """What must close the page's last block of code before anything can follow it."""
        last = self._tokens[-1] if self._tokens else None
        return last.markup if last and last.type == "fence" and _is_unclosed(last) else None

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
        for start, line in enumerate(self.lines):
            if start < stop or start in owned or start in conflicts:
                continue
            leaf = leaves.get(start)
            # A table's header runs on to its delimiter, and a link's label to its address.
            runs_on = (start in rows and self.heads_table(start)) or line.rstrip().endswith("]:")
            limit, stop = _span(leaf).stop if leaf else min(start + 1 + runs_on, len(self.lines)), start + 1
            while stop < limit and stop not in owned:
                stop += 1
            sources = (_source(self.lines[at], at in rows, at == start) for at in range(start, stop))
            if title := start == 0 and _TITLE.match(line):  # The name in it may change.
                stem, whole = (_words(_source(part, False, True)) for part in (title[1], line))
                found.append(Passage(range(1), stem, (whole,), True))
            elif words := _words(" ".join(sources)):
                alone = (_source(line, line.lstrip()[:1] == "|", True) for line in self.lines[start:stop])
                lines = tuple(_words(source) for source in alone if source)
                is_heading = leaf is not None and leaf.type == "heading_open"
                found.append(Passage(range(start, stop), words, lines, is_heading))
        return found

    def is_blank(self, index: int) -> bool:
        return not 0 <= index < len(self.lines) or not self.lines[index].strip()

    def end_before(self, index: int) -> int:
        """The index just past the last line with text on it that comes before this one."""
        while index > 0 and self.is_blank(index - 1):
            index -= 1
        return index

    def heads_table(self, index: int) -> bool:
        return index + 1 < len(self.lines) and table.is_delimiter(self.lines[index + 1])

    @cached_property
    def _conflicts(self) -> list[int]:
        return conflict_markers(self.lines)

    @cached_property
    def _rows(self) -> list[int]:
        rows: list[int] = []
        conflicts = set(self._conflicts)
        for index, line in enumerate(self.lines):
            if "|" in line and index not in conflicts and self._is_row(index, rows[-1:] == [index - 1]):
                rows.append(index)
        return rows

    def _is_row(self, index: int, follows_row: bool) -> bool:
        line = self.lines[index].strip()
        if follows_row or self.heads_table(index):
            return table.is_delimiter(line) or not _OTHER_BLOCK.match(line)
        if line.startswith("|") and (
            self.is_blank(index - 1) or (line.endswith("|") and line.count("|") > 3)
        ):
            return True  # anything less, below text, is that text wrapped at a pipe
        return _STARTS_WITH_ID.match(line) is not None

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
        """A fence or comment that is never closed counts as text, so that it hides nothing of ours."""
        skeleton = list(self._skeleton)
        ours = "<!-- skillsmith" in self.text or any(map(_STARTS_WITH_ID.match, self.lines))
        for _ in range(_MAX_UNCLOSED):
            tokens = markdown.blocks("".join(skeleton))
            unclosed = next((token for token in tokens if token.level == 0 and _is_unclosed(token)), None)
            if unclosed is None or (unclosed.type == "fence" and not ours):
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
        if before == len(self.page.lines) and not earlier and self.page.open_fence:
            self.insert(before, [self.page.open_fence])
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


def _source(line: str, is_row: bool, is_first: bool) -> str:
    """A line without the signs that give it its place in a list, quote, heading or table."""
    if is_row:
        return "" if table.is_delimiter(line) else " | ".join(table.split(line)).strip(" |")
    line = _SYNTAX.sub("", line.strip()) if is_first else line.lstrip("> \t")
    return "" if _RULER.fullmatch(line := line.strip().removesuffix("\\")) else line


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


def retitled(text: str, name: str) -> str:
    """A log with another skill's name in the title that we gave it."""
    title = _TITLE.match(text)
    return title[1] + name + text[title.end() :] if title else text
