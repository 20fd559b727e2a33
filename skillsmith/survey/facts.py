"""What `check`, `audit` and `list` need to know of a skill. The cache holds these values."""

from __future__ import annotations

import copyreg
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from skillsmith.findings import Finding
from skillsmith.logs.rows import Activity, Observation, Run


def _pickle_as_arguments(kind: type[Any]) -> None:
    """Left to itself, a frozen dataclass with slots looks its fields up for each value, both ways."""
    values = attrgetter(*(field.name for field in fields(kind)))
    copyreg.pickle(kind, lambda value: (kind, values(value)))


for _kind in (Finding, Observation, Run):
    _pickle_as_arguments(_kind)


class Text(NamedTuple):
    """What a skill's own files say."""

    faults: list[Finding]
    main: str
    description: str
    offer: str
    """What a host lists for an agent to pick it by."""
    stems: str
    """Those of the offer's words, by which twins are found."""
    version: str | None
    nearby: dict[str, bool]
    """The paths outside its files that the rules asked about, and whether they exist."""


class Standing(NamedTuple):
    """A skill against its past."""

    faults: list[Finding]
    version: str | None = None
    """None unless it is governed."""
    sealed: bool = False
    activity: Activity | None = None
    """None unless it is governed, and its logs can be read."""
    lineage: str = ""
    """What its seals call it, under any name."""


class Facts(NamedTuple):
    text: Text
    standing: Standing

    @property
    def faults(self) -> list[Finding]:
        return without_repeats([*self.text.faults, *self.standing.faults])


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Several checks report the same unreadable file."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        kept.setdefault((finding.path, finding.line, finding.message), finding)
    return list(kept.values())
