"""Options that a script picks out of its arguments itself, by comparisons in any language."""

from __future__ import annotations

import re

from skillsmith.rules.drift.parsers.interface import Option

MAX_LINE = 1000
FLAG = r"--?[A-Za-z][\w-]*"
_COMPARED = (
    rf"(?:[=!]==?|\bcase|\.(?:includes|indexOf|has|index|startsWith|startswith)\()\s*[\"']({FLAG})=?[\"']"
    rf"|[\"']({FLAG})[\"'] (?:not )?in (?:sys\.)?arg"
)
_ARGUMENT = re.compile(r"(?i)arg|\bcase\b|\$\{?\d")


def compared(source: str) -> list[Option]:
    """The flags that the source compares an argument with."""
    return [
        Option((found[1] or found[2],), number)
        for number, line in enumerate(source.split("\n"), 1)
        if "-" in line and len(line) < MAX_LINE and _ARGUMENT.search(line)
        for found in re.finditer(_COMPARED, line)
    ]
