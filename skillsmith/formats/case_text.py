"""The text of tests/cases.yaml: taking cases out of one, and adding them to another."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Mapping

from skillsmith.findings import Unusable
from skillsmith.formats import markdown, yaml_text
from skillsmith.formats.yaml_text import one_line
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
            is_item = written.startswith("- ") and "\n..." not in written  # Three dots end a document.
            stands_alone = is_item and _reads_as(written, source) == [case]
            items.append(written if stands_alone else f"- {one_line(case)}\n")
    return "".join(items)


def item(case: Mapping[str, object]) -> str:
    """A case as an item of the list, with a line for each key that has a value."""
    return "-" + "".join(_lines(case, "  "))[1:]


def followed_by(text: str, items: str) -> str:
    """A file's text with more items. It stays as it is written, unless its list can't simply go on."""
    source = yaml_text.Source("cases/invalid", CASES)
    earlier = (yaml_text.load(text, source).data if text else None) or []
    if not (earlier and isinstance(earlier, list)):
        return "".join(line.rstrip() + "\n" for line in markdown.lines(text) if line.startswith("#")) + items
    ending = "\r\n" if "\r\n" in text else "\n"
    joined = text + ending * (not text.endswith("\n")) + items.replace("\n", ending)
    if _reads_as(joined, source) == [*earlier, *yaml_text.load(items, source).data]:
        return joined
    return excerpt(text, [case["name"] for case in earlier]) + items


def _lines(keys: Mapping[str, object], indent: str) -> list[str]:
    lines = []
    for key, value in ((key, value) for key, value in keys.items() if value):
        if not isinstance(value, Mapping):
            lines.append(f"{indent}{key}: {one_line(value)}\n")
        elif key != "expect":
            lines += [
                f"{indent}{key}:\n",
                *(f"{indent}  {one_line(k)}: {one_line(value[k])}\n" for k in sorted(value)),
            ]
        elif inner := _lines(value, f"{indent}  "):
            lines += [f"{indent}{key}:\n", *inner]
    return lines


def _reads_as(text: str, source: yaml_text.Source) -> object:
    try:
        return yaml_text.load(text, source).data
    except Unusable:  # It leans on an anchor elsewhere in its file.
        return None
