"""Where a page describes options, outside of commands, and the script that each description is about."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import SHELLS, Page
from skillsmith.rules.drift.scripts import Script, may_be_read
from skillsmith.rules.drift.stated import speaks_of_default

_FLAG = r"--?[A-Za-z][\w-]*+"
_ALIASES = rf"({_FLAG}(?>(?:`?(?: [A-Z_]++)?(?:, ?| ?/ ?| or | \| )`?{_FLAG})*))"
_ENTRY = re.compile(rf"\n[ \t]*+(?:\|[^|\n`-]*+(?=\| `-))?(?:[-*+|#] ++)?[*`]*+{_ALIASES}", re.A)
_IN_SENTENCE = re.compile(r"--(?<=[`\s(]--)[A-Za-z][\w-]*+", re.A)
_ANOTHER_PROGRAM = r"(?i)\b(?:run|call|to|for) `[a-z]+`(?: with)?[:：]$"


class Entry(NamedTuple):
    at: int
    end: int
    flags: list[str]


class OptionList(NamedTuple):
    script: Script
    entries: list[Entry]
    named: bool
    """Whether a heading, or text above the entries, names this script and no other."""


def listed(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[OptionList]:
    """Options that head the items of a list, the rows of a table or the lines of a help text."""
    if cited := [citation for citation in citations if may_be_read(citation.file)]:
        entries = (
            Entry(line.start(1), line.end(), re.findall(rf"(?<![\w-]){_FLAG}", line[1]))
            for line in _ENTRY.finditer(page.text)
            if _describes(page, line)
        )
        yield from _attributed(bundle, page, cited, entries)


def beside_default(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[OptionList]:
    """Options in a sentence that speaks of a default."""
    if cited := [citation for citation in citations if may_be_read(citation.file)]:
        entries = (
            Entry(flag.start(), flag.end(), [flag[0]])
            for flag in _IN_SENTENCE.finditer(page.text)
            if not page.fence(flag.start())
            and speaks_of_default(page.before(flag.start()) + page.after(flag.end()))
            and not _heads_an_entry(page, flag)
        )
        yield from _attributed(bundle, page, cited, entries)


def _heads_an_entry(page: Page, flag: re.Match[str]) -> bool:
    line = _ENTRY.match(page.text, flag.end() - len(page.before(flag.end())) - 1, flag.end())
    return line is not None and _describes(page, line)


def _describes(page: Page, line: re.Match[str]) -> bool:
    """Not a continued command, a sample of code, or a sentence that happens to wrap before a flag."""
    above = page.before(line.start()).rstrip()
    if above.endswith("\\"):
        return False
    if fence := page.fence(line.end()):
        return fence.language in SHELLS and not above.endswith(" `")
    return line[0].lstrip().startswith(("- ", "* ", "+ ", "| ")) or line[0].startswith("\n    ")


def _attributed(
    bundle: Bundle, page: Page, cited: list[Citation], entries: Iterable[Entry]
) -> Iterator[OptionList]:
    def between(start: int, end: int) -> set[str]:
        first, last = (bisect_left(cited, (at,)) for at in (start, end))
        return {citation.file for citation in cited[first:last] if citation.file}

    def scope(entry: Entry) -> int:
        """Where to look back to: a usage line in the same block, or else the heading."""
        index, fence = bisect_left(cited, (entry.at,)) - 1, page.fence(entry.at)
        in_block = fence and index >= 0 and cited[index].start > fence.start
        return cited[index].start if in_block else page.section(entry.at)[0]

    anywhere = between(0, len(page.text))
    for start, group in groupby(entries, key=scope):
        found = list(group)
        if re.search(_ANOTHER_PROGRAM, page.lead_in(found[0].at)):
            continue
        titled = (between(heading.start, heading.end) for heading in page.headings(found[0].at))
        named = (
            between(start, found[-1].at) if between(start, found[0].at) else next(filter(None, titled), None)
        )
        if named and len(named) == 1:
            yield OptionList(bundle.scripts[named.pop()], found, True)
        elif len(found) > 1 or len(named or anywhere) == 1:
            scripts = (bundle.scripts[path] for path in named or anywhere)
            fitting = [script for script in scripts if all(script.mentions(entry.flags) for entry in found)]
            if len(fitting) == 1:
                yield OptionList(fitting[0], found, False)
