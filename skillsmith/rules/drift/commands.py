"""Is a cited script being run here, and with which arguments?"""

from __future__ import annotations

import re
from typing import NamedTuple

from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import SHELLS, Page

_MAX_LENGTH = 4000
_INTERPRETER = re.compile(
    r"(?:(?<![\w.-])(?:python[\d.]*(?:\.exe)?|py|bash|sh|zsh|node|bun|tsx|ts-node|ruby|perl|Rscript|pwsh"
    r"|(?:uv|bun|deno|pipx|poetry) run)|\$\{?PYTHON\w*\}?\"?)"
    r"(?: +(?:--(?:with|python|project) \S+|--(?!check)[\w=.-]+|-[uABIOex3]|-File))* +[\"']?$"
)
_LINE_START = re.compile(r"(?:^\s*(?:[$>] |[Uu]sage: )?|(?:&&|\$\() *)(?:[A-Z_]+=\S* +)*[\"']?$")
_TOKEN = re.compile(
    r"""(?>(?:[ \t]|(?<=[ ])`\n|\\[ \t]*(?:\#[^\n]*)?\n)*)
    (?P<word>(?![\#>;&|)]|\d>|<[\s<(])
      (?>(?:"(?>(?:[^"\\]|\\.)*)" | (?<!\w)'[^']*+' | \$\([^()]*+\) | <[^<>\n]*+> | \[[^\[\]\n]*+\]
        | \([^()\n]*+\) | \|(?=[\w-]) | \\\S | [^\s"'\\;&|<>`()])+)
    )""",
    re.X | re.S,
)


class Word(NamedTuple):
    at: int
    text: str


def is_run(page: Page, citation: Citation) -> bool:
    """Whether the path stands where a shell takes a program, and not as a word about one."""
    before = page.before(citation.start)
    if citation.form == "command" or _INTERPRETER.search(before[-80:]):
        return True
    if fence := page.fence(citation.start):
        return fence.language in SHELLS and bool(_LINE_START.search(before)) and _looks_run(page, citation)
    if span := page.code_span(citation.start):
        return _LINE_START.search(span[0]) is not None and _looks_run(page, citation)
    return before.lower().endswith("run ") and page.text.startswith(" --", citation.end)


def _looks_run(page: Page, citation: Citation) -> bool:
    """With no interpreter, a command differs from a line in a listing by `./`, a variable or arguments."""
    if re.search(r"\.(?!(?:py|sh|bash|zsh|js|mjs|ts|rb|pl|ps1)$)\w+$", citation.written):
        return False
    if page.line_above(citation.start).endswith("\\"):
        return False  # an argument on a continued line
    has_arguments = re.match(r"[\"']? (?:[\w\"'<\[./$\\]|--?\w)", page.after(citation.end))
    return citation.written.startswith(("./", "$", "{")) or has_arguments is not None


def arguments(page: Page, citation: Citation) -> list[Word]:
    """The words after the script, through continued lines, up to a pipe, a comment or a bare `--`."""
    at = citation.end + (page.text[citation.end] in "\"'")
    end, before, in_sentence = at + _MAX_LENGTH, page.before(at), False
    if fence := page.fence(at):
        end = min(end, fence.end)
    elif span := page.code_span(at):
        end, before = at + len(span[1]), span[0]
    else:
        in_sentence = not re.fullmatch(r"\s*(?:\$ )?[a-z]\S*(?: run)? +\S+", before)
    for quote in "\"'":  # the whole command may be a string in a program or a settings file
        if before.count(quote) % 2 and (closing := page.text.find(quote, at, end)) >= 0:
            end = closing
    words: list[Word] = []
    while (token := _TOKEN.match(page.text, at, end)) and token["word"] not in ("--", "→", "->", "—"):
        follows_flag = bool(words) and words[-1].text.startswith("-")
        if in_sentence and not (follows_flag or token["word"].startswith("-")):
            break  # only flags and their values: nothing marks where the sentence goes on
        words.append(Word(token.start("word"), token["word"]))
        at = token.end()
    return words
