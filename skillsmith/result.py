"""What every operation returns."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from skillsmith.findings import Finding, errors

Progress = Callable[[Sequence[Any]], Iterable[Any]]
"""Wraps a long loop over skills, for a front end that shows how far it has come."""


@dataclass(kw_only=True)
class Result:
    findings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors(self.findings)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Fields that are kept out of the repr are kept out of this too."""
        return {"ok": self.ok, **_fields(self)}


def plain(value: Any) -> Any:
    """The value as dicts, lists and scalars, ready for `json.dumps`."""
    if isinstance(value, Finding):
        return value.to_json()
    if is_dataclass(value):
        return _fields(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, datetime.date | Path) else value


def _fields(value: Any) -> dict[str, Any]:
    return {item.name: plain(getattr(value, item.name)) for item in fields(value) if item.repr}
