"""Taking cases out of one tests/cases.yaml to put them into another."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Collection

from skillsmith.findings import Unusable
from skillsmith.formats import markdown, yaml_text
from skillsmith.snapshot import CASES


def excerpt(text: str, names: Collection[str]) -> str:
    """The named cases, as items that can be joined with other such. They stay as written if they can."""
    source = yaml_text.Source("cases/invalid", CASES)
    if not (names and text):
        return ""
    document, lines = yaml_text.load(text, source), markdown.lines(text.removeprefix("\ufeff"))
    starts = [document.line(index) - 1 for index in range(len(document.data))]
    items = []
    for case, start, end in zip(document.data, starts, [*starts[1:], len(lines)], strict=True):
        if case["name"] in names:
            written = textwrap.dedent("".join(lines[start:end])).rstrip() + "\n"
            stands_alone = written.startswith("- ") and _reads_as(written, source) == [case]
            items.append(written if stands_alone else f"- {json.dumps(case, ensure_ascii=False)}\n")
    return "".join(items)


def _reads_as(text: str, source: yaml_text.Source) -> object:
    try:
        return yaml_text.load(text, source).data
    except Unusable:  # It leans on an anchor elsewhere in its file.
        return None
