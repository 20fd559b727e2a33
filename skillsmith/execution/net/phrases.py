"""A stopped call in words, the same for a real run and for a case."""

from __future__ import annotations

from skillsmith.execution.net.record import Stop
from skillsmith.execution.net.terms import Rank
from skillsmith.patterns import printable

_NOUNS = {Rank.PROTECTED: "the protected file", Rank.APPEND_ONLY: "the append-only file"}


def deed(stop: Stop) -> str:
    """Words to go before the path, such as "tried to delete the protected file"."""
    noun = _NOUNS.get(stop.rank, "the off-limits file")
    return f"tried to {stop.words} {noun}" if stop.kind == "breach" else f"{stop.words} {noun}"


def shown(path: str, workspace: str) -> str:
    return printable(path.removeprefix(f"{workspace.rstrip('/')}/"))
