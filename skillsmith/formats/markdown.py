"""Markdown's block structure, with lines counted as markdown-it counts them."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HTML_ENDS = {"<!--": "-->", "<?": "?>", "<![cdata[": "]]>", "<!": ">"}
_HTML_START = r"(?i)\s*(?:(<!--|<\?|<!\[cdata\[|<!)|<(pre|script|style|textarea)(?=[\s>]|$))"


def lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def newline(text: str) -> str:
    """The line end that the text uses, for whatever is spliced into it."""
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def blocks(text: str) -> list[Token]:
    """Block tokens, tables included. Inline content is left unparsed, which halves the time."""
    return _parser().parse(text.removeprefix("\ufeff"))


def closer(block: Token) -> str:
    """The line that a fence or an HTML block lacks, where it was left open and would swallow what follows."""
    if block.type == "fence" and block.map:
        is_open = block.map[1] - block.map[0] - 1 == len(lines(block.content))
        return f"{block.markup}\n" if is_open else ""
    if block.type == "html_block" and (start := re.match(_HTML_START, block.content)):
        end = _HTML_ENDS[start[1].lower()] if start[1] else f"</{start[2].lower()}>"
        return "" if end in block.content.lower() else f"{end}\n"
    return ""


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
