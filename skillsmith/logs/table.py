"""One line of a Markdown table. A cell is inline Markdown: `inline.escape` makes one of any text.

Lines are split here and not by markdown-it, which drops surplus cells and forgets the padding.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

_PIPE = re.compile(r"(?<!\\)\|")
_DELIMITER = re.compile(r"[\s|:]*+-[\s|:-]*")


def split(line: str) -> list[str]:
    """All the line's cells, however many its header has."""
    return [cell.strip().replace("\\|", "|") for cell in _padded_cells(line)]


def join(cells: Iterable[str]) -> str:
    return "|" + "".join(f"{_pad(cell)}|" for cell in cells)


def with_cells(line: str, cells: Mapping[int, str]) -> str:
    """The line with these cells set, by position. The other cells keep their bytes."""
    padded = _padded_cells(line)
    padded += [_pad("")] * (max(cells, default=-1) + 1 - len(padded))
    for position, cell in cells.items():
        padded[position] = _pad(cell)
    indent, end = line[: len(line) - len(line.lstrip())], line[len(line.rstrip()) :]
    last = " " if padded[-1].endswith("\\") else ""
    return f"{indent}|{'|'.join(padded)}{last}|{end}"


def is_delimiter(line: str) -> bool:
    """Whether this is the `| --- | --- |` under a header."""
    return "|" in line and _DELIMITER.fullmatch(line) is not None


def _pad(cell: str) -> str:
    return " " + cell.replace("|", "\\|") + " "


def _padded_cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    return cells if cells[-1] or len(cells) == 1 else cells[:-1]
