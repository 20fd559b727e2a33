"""A short cut for the plain YAML that nearly all frontmatter is, fifty times as fast as the parser.

It never rejects anything. At the first doubt it gives up, and the parser decides.
"""

from __future__ import annotations

import re
from typing import Any

Keys = tuple[str | int, ...]

_MAX_INDENT = 12
_NULLS = ("~", "null", "Null", "NULL")
_ENTRY = re.compile(r"([A-Za-z_][A-Za-z0-9_-]{0,99}):(?: +|$)")
_QUOTED = re.compile(r""""((?:[^"\\]++|\\["\\])*+)"|'((?:[^']++|'')*+)'""")
_FLOW_ITEM = re.compile(r""" *("[^"\\]*"|'[^']*'|[A-Za-z0-9_][A-Za-z0-9_ ./-]*+) *(?:,(?=.)|$)""")


class _Doubt(Exception):
    pass


def read(text: str) -> tuple[dict[str, Any], dict[Keys, int]] | None:
    """A mapping and the line of each key and item in it, counted from 0; or None."""
    text = text.replace("\r\n", "\n")
    if not (text.endswith("\n") and text.replace("\n", "").isprintable()):
        return None
    reader = _Reader(text.split("\n")[:-1])
    try:
        return (reader.mapping(0, ()), reader.places) if reader.next_indent() == 0 else None
    except _Doubt:
        return None


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.at = 0
        self.places: dict[Keys, int] = {}

    def next_indent(self) -> int:
        """Pass blank lines and comments. The next line's indent, or -1 at the end."""
        while self.at < len(self.lines):
            content = self.lines[self.at].lstrip(" ")
            if content and content[0] != "#":
                return len(self.lines[self.at]) - len(content)
            self.at += 1
        return -1

    def mapping(self, indent: int, keys: Keys) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while (found := self.next_indent()) >= indent:
            entry = _ENTRY.match(self.lines[self.at], indent)
            if found > indent or indent > _MAX_INDENT or not entry or entry[1] in values:
                raise _Doubt
            place = (*keys, entry[1])
            values[entry[1]] = self.value(self.take(place, entry.end()), indent, place)
        return values

    def take(self, place: Keys, column: int) -> str:
        self.places[place] = self.at
        self.at += 1
        return self.lines[self.at - 1][column:].strip(" ")

    def value(self, text: str, indent: int, place: Keys) -> Any:
        if text in (">", ">-", "|", "|-"):
            return self.block_text(text, indent)
        if text.startswith("[") and text.endswith("]"):
            return self.flow_list(text[1:-1], place)
        if text:
            return _scalar(text)
        inner = self.next_indent()
        if inner >= indent and self.lines[self.at].startswith("- ", inner):
            return self.block_list(inner, place)
        return self.mapping(inner, place) if inner > indent else None

    def block_list(self, indent: int, place: Keys) -> list[str | None]:
        items: list[str | None] = []
        while self.next_indent() == indent and self.lines[self.at].startswith("- ", indent):
            items.append(_scalar(self.take((*place, len(items)), indent + 2)))
        return items

    def flow_list(self, text: str, place: Keys) -> list[str | None]:
        items: list[str | None] = []
        column = 0
        while column < len(text):
            if not (item := _FLOW_ITEM.match(text, column)):
                raise _Doubt
            self.places[*place, len(items)] = self.at - 1
            items.append(_scalar(item[1].rstrip(" ")))
            column = item.end()
        return items

    def block_text(self, style: str, indent: int) -> str:
        """Text under `>` or `|` whose lines all have one indent, with no blank line among them."""
        margin, start = " " * (indent + 1), self.at
        while self.at < len(self.lines) and self.lines[self.at].startswith(margin):
            self.at += 1
        written = self.lines[start : self.at]
        lines = [line.lstrip(" ") for line in written]
        indents = {len(line) - len(bare) for line, bare in zip(written, lines, strict=True)}
        may_go_on = self.at < len(self.lines) and not _ENTRY.match(self.lines[self.at].lstrip(" "))
        if len(indents) != 1 or not all(lines) or may_go_on:
            raise _Doubt
        return (" " if style[0] == ">" else "\n").join(lines) + ("" if style.endswith("-") else "\n")


def _scalar(text: str) -> str | None:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2].replace("''", "'") if quoted[1] is None else re.sub(r"\\(.)", r"\1", quoted[1])
    if text[:1] in "-?:,[]{}#&*!|>'\"%@`" or ": " in text or " #" in text or text.endswith(":"):
        raise _Doubt
    return None if text in _NULLS else text
