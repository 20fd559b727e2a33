"""The files in a drawing of the skill's own folder, as `tree` prints it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import Page

_MAX_DEPTH = 20
_BRANCH = re.compile(r"([│| ]*+)[├└]─+ (\S+)[^\n]*\n|[│| ]++\n")


def find(page: Page, name: str) -> Iterator[Citation]:
    """A drawing counts if its root has the skill's name and it holds SKILL.md."""
    root = re.search(rf"(?<![\w-]){re.escape(name)}/?\n(?= *[├└])", page.text)
    found = list(_entries(page.text, root.end())) if root else []
    if any(citation.written == "SKILL.md" for citation in found):
        yield from (citation for citation in found if "/" in citation.written)


def _entries(text: str, at: int) -> Iterator[Citation]:
    above: list[tuple[int, str]] = []
    while (branch := _BRANCH.match(text, at)) and len(above) < _MAX_DEPTH:
        at = branch.end()
        if branch[2]:
            indent = len(branch[1])
            if above and indent < above[0][0]:
                return  # the drawing goes on outside the skill
            above = [*(entry for entry in above if entry[0] < indent), (indent, branch[2].rstrip("/"))]
            if re.search(r"\w\.\w+$", branch[2]):
                yield Citation(*branch.span(2), "/".join(part for _, part in above), "tree")
