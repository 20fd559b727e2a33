"""The safety net as `run` uses it: spreading it, and turning what it saw into findings and reds."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillsmith.execution.net import archive, wording
from skillsmith.execution.net.record import Record, Stop
from skillsmith.execution.net.spread import Net, obstacle
from skillsmith.execution.net.terms import Rank, Terms
from skillsmith.findings import Finding, some_of
from skillsmith.formats.policy import Policy
from skillsmith.loop.runners import Runner
from skillsmith.patterns import printable
from skillsmith.store.folders import cache_folder, kept_folder, state_folder
from skillsmith.store.git import find_root
from skillsmith.store.skill import Skill

MOST_NAMED = 10
"""Further findings of one kind are only counted."""


@dataclass(frozen=True)
class Red:
    """What needs no reflection to be seen."""

    category: str
    text: str
    evidence: str


def spread(skill: Skill, policy: Policy, workspace: Path, runner: Runner) -> Net:
    settings, lists, kept = skill.home.settings, policy.lists, kept_folder(skill.folder)
    room, root = int(settings.net_keep_gb * 2**30), find_root(workspace)
    archive.prune(kept.parent, room)
    places = [f"{os.path.realpath(folder)}/" for folder in (cache_folder().parent, state_folder())]
    terms = Terms(
        str(workspace),
        lists.protect,
        lists.append_only,
        lists.delete,
        repository=str(root) if root else None,
        housekeeping=[*places, *runner.own_paths(skill)],
        room=room,
    )
    words = (word.partition("=")[2] if word.startswith("-") else word for word in runner.arguments())
    named = [os.path.realpath(workspace / word) for word in words if os.path.exists(workspace / word)]
    wanted = policy.net or settings.net
    return Net(archive.new_folder(kept), terms, wanted, named=named, max_files=settings.net_max_files)


def take_in(net: Net) -> None:
    """The run is over. A record with nothing in it goes at once."""
    net.settle()
    if not (net.record.changes().all or net.record.stops()):
        archive.discard(net.record)


class Seen:
    """What the net has stopped or noticed, and nobody has been told of yet."""

    def __init__(self, record: Record) -> None:
        self.record, self.stops = record, record.unreported()
        # Comparing a workspace can't tell the skill's work from anybody else's, so it blames nobody.
        blames = record.net == "watch"
        self.breaches = [stop for stop in self.stops if blames and stop.kind in ("breach", "lost")]

    @property
    def interfered(self) -> bool:
        """A call failed on our account, so whatever went wrong next is no crash of the skill's."""
        return bool(self.breaches) or any(stop.kind == "unkept" for stop in self.stops)

    def reds(self, run_id: str) -> list[Red]:
        if not self.breaches:
            return []
        # A path outside the workspace may well have come from an argument.
        shown = (wording.shown(stop.path, self.record.terms.workspace) for stop in self.breaches)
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
        path = wording.shown(stop.path, self.record.terms.workspace)
        match stop.kind:
            case "breach":
                return Finding(
                    "net/stopped", f"the run {wording.deed(stop)} {path}, and was stopped", witness=path
                )
            case "lost" if self.record.net == "watch":
                return Finding("net/lost", f"the run {wording.deed(stop)} {path}", witness=path)
            case "lost":
                message = f"during the run, something {wording.deed(stop)} {path}"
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


def remarks(net: Net, stderr: str) -> Iterator[Finding]:
    if net.kind == "copies":
        why = obstacle() or "`net: copies` is set"
        yield Finding("net/copies", f"the net could stop nothing, and only kept copies: {why}", "note")
    elif '"no new privileges"' in stderr:
        hint = "put `net: copies` in the skill's policy"
        yield Finding("net/privileges", "a watched run can't use sudo", "warning", hint=hint)


def losses(record: Record) -> dict[str, int]:
    """How many files the run deleted, changed and moved, but for those that `delete` let go."""
    counts = Counter(
        change.verb
        for change in record.changes().all.values()
        if not (stat.S_ISDIR(change.mode) or (change.rank == Rank.DELETABLE and change.place is None))
    )
    return {verb: counts[verb] for verb in ("deleted", "changed", "moved") if counts[verb]}


def listed(paths: Sequence[str]) -> str:
    return some_of([printable(path) for path in paths])
