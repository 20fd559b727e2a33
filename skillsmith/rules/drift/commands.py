"""Is a cited script being run here, and with which arguments?"""

from __future__ import annotations

import re
from typing import NamedTuple

from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.page import SHELLS, Page

_MAX_LENGTH = 4000
_INTERPRETER = re.compile(
    r"(?:(?<![\w.-])(?:python[\d.]*(?:\.exe)?|py|bash|sh|zsh|node|bun|tsx|ts-node|ruby|perl|Rscript|pwsh"
    r"|(?:uv|bun|deno|pipx|poetry) run)|\$\{?PYTHON\w*\}?\"?)"
    r"(?: +(?:--(?:with|python|project) \S+|--(?!check)[\w=.-]+|-[uBIOex3]|-File))* +[\"']?$"
)
_LINE_START = re.compile(r"(?:^\s*(?:[$>] |[Uu]sage: |run: )?|(?:&&|\$\() *)(?:[A-Z_]+=\S* +)*[\"']?$")
_TOKEN = re.compile(
    r"""(?:[ \t]|\\[ \t]*(?:\#[^\n]*)?\n)*+
    (?P<word>(?![\#>;&|)]|\d>|<[\s<(])
      (?:"(?:[^"\\]|\\.)*+" | '[^']*+' | \$\([^()]*+\) | <[^<>\n]*+> | \[[^\[\]\n]*+\] | \([^()\n]*+\)
        | \|(?=[\w-]) | \\\S | [^\s"'\\;&|<>`()])++
    )""",
    re.X | re.S,
)


class Word(NamedTuple):
    at: int
    text: str


def is_run(page: Page, citation: Citation) -> bool:
    """Whether the path stands where a shell takes a program, and not as a word about one."""
    before = page.before(citation.start)
    if _INTERPRETER.search(before[-80:]):
        return True
    if fence := page.fence(citation.start):
        runs = fence.language in SHELLS or fence.language.startswith(("yaml", "yml"))
        return runs and _LINE_START.search(before) is not None and _looks_run(page, citation)
    span = page.code_span(citation.start)
    return span is not None and _LINE_START.search(span[0]) is not None and _looks_run(page, citation)


def _looks_run(page: Page, citation: Citation) -> bool:
    """With no interpreter, a command differs from a line in a listing by `./`, a variable or arguments."""
    if re.search(r"\.(?!(?:py|sh|bash|zsh|js|mjs|ts|rb|pl|ps1)$)\w+$", citation.written):
        return False
    has_arguments = re.match(r"[\"']? (?:[\w\"'<\[./$\\]|--?\w)", page.after(citation.end))
    return citation.written.startswith(("./", "$", "{")) or has_arguments is not None


def arguments(page: Page, citation: Citation) -> list[Word]:
    """The words after the script, through continued lines, up to a pipe, a comment or a bare `--`."""
    at = citation.end + (page.text[citation.end] in "\"'")
    end = at + _MAX_LENGTH
    if fence := page.fence(at):
        end = min(end, fence.end)
    elif span := page.code_span(at):
        end = at + len(span[1])
    elif not re.fullmatch(r"\s*(?:\$ )?\S+(?: run)? +[\"']?", page.before(citation.start)):
        return []  # in a sentence, nothing marks where the command stops
    words = []
    while (token := _TOKEN.match(page.text, at, end)) and token["word"] not in ("--", "→", "->", "—"):
        words.append(Word(token.start("word"), token["word"]))
        at = token.end()
    return words
