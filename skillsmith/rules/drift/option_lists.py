"""Lists, tables and help texts that describe options one to a line, and the script that each is about."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.page import SHELLS, Page
from skillsmith.rules.drift.scripts import Script, may_be_read

_ENTRY = re.compile(
    r"\n[ \t]*+(?:[-*+|#] ++)?[*`]*+"
    r"(--?[A-Za-z][\w-]*+(?:`?(?: [A-Z_]++)?(?:, ?| ?/ ?| or | \| )`?--?[A-Za-z][\w-]*+)*+)"
)


class Entry(NamedTuple):
    at: int
    end: int
    flags: list[str]


class OptionList(NamedTuple):
    script: Script
    entries: list[Entry]
    named: bool
    """Whether a heading or a usage line says that the list is this script's."""


def find(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[OptionList]:
    cited = [citation for citation in citations if may_be_read(citation.file)]
    if not cited:
        return
    entries = (
        Entry(line.start(1), line.end(), re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", line[1]))
        for line in _ENTRY.finditer(page.text)
        if _describes(page, line)
    )
    only = cited[0].file if len({citation.file for citation in cited}) == 1 else None
    for (start, end), group in groupby(entries, key=lambda entry: page.section(entry.at)):
        listed = list(group)
        titled = (
            _between(cited, heading.start, heading.start + heading.level + len(heading.title) + 2)
            for heading in page.headings(listed[0].at)
        )
        named = next((paths for paths in titled if paths), set())
        above = _between(cited, start, listed[0].at)
        paths = named | _between(cited, start, listed[-1].at) or _between(cited, start, end) or {only}
        if len(paths) == 1 and (path := paths.pop()):
            yield OptionList(bundle.scripts[path], listed, bool(named or above))


def _describes(page: Page, line: re.Match[str]) -> bool:
    """Not a continued command, a sample of code, or a sentence that happens to wrap before a flag."""
    if page.text[max(0, line.start() - 3) : line.start()].rstrip().endswith(("\\", "`")) and page.fence(
        line.end()
    ):
        return False
    if fence := page.fence(line.end()):
        return fence.language in SHELLS or fence.language in ("text", "txt")
    return line[0].lstrip().startswith(("- ", "* ", "+ ", "| ")) or line[0].startswith("\n  ")


def _between(cited: list[Citation], start: int, end: int) -> set[str | None]:
    first, last = (bisect_left(cited, at, key=lambda citation: citation.start) for at in (start, end))
    return {citation.file for citation in cited[first:last]}
