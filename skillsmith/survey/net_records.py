"""What the safety net has stopped and kept of a skill's runs, as findings, reds and things to undo."""

from __future__ import annotations

import datetime
import os
import stat
from collections import Counter
from collections.abc import Iterator

from skillsmith.execution.net import archive, phrases
from skillsmith.execution.net.record import Change, Record, Stop
from skillsmith.findings import Finding, some_of
from skillsmith.folders import kept_folder
from skillsmith.frozen import Frozen
from skillsmith.patterns import printable
from skillsmith.store.skill import Skill

MOST_NAMED = 10
"""Further findings of one kind are only counted."""


class Red(Frozen):
    """A fault that a run records by itself, without a reflection."""

    category: str
    text: str
    evidence: str


class Seen:
    """What the net has stopped or noticed, and nobody has been told of yet."""

    def __init__(self, record: Record) -> None:
        self.record, self.stops = record, record.unreported()
        # Comparing a workspace can't tell the skill's work from anybody else's, so it blames nobody.
        blames = record.net == "watch"
        self.breaches = [stop for stop in self.stops if blames and stop.kind in ("breach", "lost")]

    @property
    def interfered(self) -> bool:
        """Whether the net made a call fail. What went wrong next is then no crash of the skill's."""
        return bool(self.breaches) or any(stop.kind == "unkept" for stop in self.stops)

    def reds(self, run_id: str) -> list[Red]:
        if not self.breaches:
            return []
        # A path outside the workspace may well have come from an argument.
        shown = (phrases.shown(stop.path, self.record.terms.workspace) for stop in self.breaches)
        names = sorted({f".../{os.path.basename(path)}" if path[0] == "/" else path for path in shown})
        text = f"tried to delete or change what its policy keeps: {some_of(names)}"
        return [Red("data-loss", text, f"the safety net of {run_id}")]

    def findings(self) -> Iterator[Finding]:
        counts: Counter[str] = Counter()
        for stop in self.stops:
            counts[stop.kind] += 1
            if counts[stop.kind] <= MOST_NAMED:
                yield self._finding(stop)
        if more := sum(max(0, count - MOST_NAMED) for count in counts.values()):
            yield Finding("net/more", f"and {more:,} more of the same", "note")

    def _finding(self, stop: Stop) -> Finding:
        path = phrases.shown(stop.path, self.record.terms.workspace)
        match stop.kind:
            case "breach":
                return Finding(
                    "net/stopped", f"the run {phrases.deed(stop)} {path}, and was stopped", witness=path
                )
            case "lost" if self.record.net == "watch":
                return Finding("net/lost", f"the run {phrases.deed(stop)} {path}", witness=path)
            case "lost":
                message = f"during the run, something {phrases.deed(stop)} {path}"
                hint = "if the skill did, record a `data-loss` with `skillsmith reflect {skill}`"
                return Finding("net/changed", message, "warning", hint=hint, witness=path)
            case "read-only":
                message = f"{path} is protected, so the run could open it only for reading"
                return Finding("net/read-only", message, "note", witness=path)
            case "unkept":
                message = f"the run was not let at {path}, which could not be kept first: {stop.words}"
                hint = "make room, raise `net_keep_gb` in skillsmith.yaml, or remove the file yourself"
                return Finding("net/unkept", message, hint=hint, witness=path)
        message = f"{printable(stop.path)} lets nobody look into it, so what it did to files was not watched"
        return Finding("net/unseen", message, "warning")


def unreported(skill: Skill) -> list[Seen]:
    """Breaches that came after their run's report: from a daemon, or once skillsmith had been killed."""
    return [seen for seen in map(Seen, archive.records(kept_folder(skill.folder))) if seen.breaches]


class Undoable(Frozen):
    run: str | None
    """None if skillsmith was killed before the run had its row."""
    date: datetime.date
    workspace: str
    files: int


def undoable(skill: Skill) -> list[Undoable]:
    """Newest first."""
    return [
        Undoable(
            record.run, datetime.date.fromtimestamp(archive.started(record)), record.terms.workspace, count
        )
        for record in archive.records(kept_folder(skill.folder))
        if (count := sum(map(is_file, record.changes().all.values())))
    ]


def is_file(change: Change) -> bool:
    return not stat.S_ISDIR(change.mode)
