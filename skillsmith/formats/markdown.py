"""Markdown's block structure, with lines counted as markdown-it counts them."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def newline(text: str) -> str:
    """The line end that the text uses, for whatever is spliced into it."""
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def blocks(text: str) -> list[Token]:
    """Block tokens, tables included. Inline content is left unparsed, which halves the time."""
    return _parser().parse(text.removeprefix("\ufeff"))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
