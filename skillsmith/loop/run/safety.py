"""The safety net as `run` uses it: setting it up, and counting what the run lost."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from skillsmith.execution.net import archive
from skillsmith.execution.net.record import Record
from skillsmith.execution.net.start import Net, obstacle
from skillsmith.execution.net.terms import Rank, Terms
from skillsmith.findings import Finding, some_of
from skillsmith.folders import cache_folder, kept_folder, state_folder
from skillsmith.formats.policy import Policy
from skillsmith.loop.run.runners import Runner
from skillsmith.patterns import printable
from skillsmith.store.git.repository import find_root
from skillsmith.store.skill import Skill


def set_up(skill: Skill, policy: Policy, workspace: Path, runner: Runner) -> Net:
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


def close(net: Net) -> None:
    """Finish the net's record once the run is over, and discard it if it is empty."""
    net.settle()
    if not (net.record.changes().all or net.record.stops()):
        archive.discard(net.record)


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
