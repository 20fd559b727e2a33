"""The cells under a heading such as "Password", in a Markdown table, CSV or TSV."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.secrets import literals
from skillsmith.secrets.literals import Literal

MAX_ROW = 1000


def below(text: str, start: int, end: int) -> Iterator[Literal]:
    """The values under `text[start:end]` if that heads a column, for as long as each cell is one value."""
    if not (closing := re.compile(rf"[\"* ]{{0,40}}+([|,\t]|\r?\n)[^\n]{{0,{MAX_ROW}}}+").match(text, end)):
        return
    before = text[max(0, start - MAX_ROW) : start].rpartition("\n")[2]
    separator = "," if closing[1].endswith("\n") else closing[1]
    if separator == "," and (", " in before or not re.fullmatch(r"[\w\" ,]*", before)):
        return
    column = before.count(separator)
    position = end + len(closing[0].partition("\n")[0]) + 1
    cell = re.compile(
        rf"(?:[^\n{separator}]{{0,{MAX_ROW}}}+[{separator}]){{{column}}}([^\n{separator}]{{0,{MAX_ROW}}}+)"
    )
    while (row := cell.match(text, position)) and (
        column or separator in text[position : position + MAX_ROW].partition("\n")[0]
    ):
        if row[1].strip(" :-"):
            value = literals.at(text, row.start(1), stop=row.end(1))
            if not value or text[value.end : row.end(1)].strip("`\"'* \r"):
                return
            yield value
        if not (position := text.find("\n", row.end(), row.end() + MAX_ROW) + 1):
            return
