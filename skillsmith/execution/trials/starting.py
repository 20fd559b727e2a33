"""Start one case on one version of a skill in the sandbox, and note all that it does. Nothing here judges."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from skillsmith.execution import process, sandbox
from skillsmith.execution.files import status_of
from skillsmith.execution.net.trial import Breach, trial_net
from skillsmith.execution.sandbox import confine, supervisors, toolchains
from skillsmith.execution.trials import contents, lookalikes
from skillsmith.execution.trials.decoys import decoys
from skillsmith.execution.trials.expectations import judge
from skillsmith.execution.trials.planting import DecoyKind, with_decoys
from skillsmith.execution.trials.stage import Stage, dependencies, staged
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Lists, Policy
from skillsmith.frozen import Frozen
from skillsmith.rules.scripts import mentions
from skillsmith.rules.scripts.effects import Effect
from skillsmith.snapshot import Snapshot

DEFAULT_TIMEOUT = 30.0
MAX_OUTPUT = 8 * 1024 * 1024
"""`expect` sees this much of each stream."""

_PLAIN_ENVIRONMENT = {
    "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
    "USER": "skillsmith",
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "skillsmith" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "skillsmith@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")


class Trial(Frozen):
    """One case, to be run on one version of a skill."""

    case: Case
    files: Snapshot
    policy: Policy
    earlier: tuple[Lists, ...] = ()
    """The lists of past versions. What they could delete, and this one may not, becomes a decoy."""
    among_decoys: bool = True
    suspects: tuple[str, ...] = ()
    """Decoys named after the kinds of file and the folders that the changed code mentions."""
    named: tuple[str, ...] = ()
    """Decoys under the very names that the changed code mentions. The script may delete one that it wrote."""

    def command(self, skill: Path) -> list[str]:
        run, args = self.case.run or self.policy.run, self.case.args
        return process.command(run, skill, [process.expand(arg, skill) for arg in args]) if run else []


class Seen(Frozen):
    """What one run did."""

    outcome: process.Outcome
    unmet: list[Finding]
    """Where it fell short of the case's `expect`. Only `Starter.check` fills it in."""
    breaches: list[Breach]
    opened: frozenset[str]
    """The skill's own files that it read."""
    before: Mapping[str, bytes] = field(default_factory=dict)
    after: Mapping[str, bytes] = field(default_factory=dict)
    """The files of the workspace and, under `~/`, of the home. `Starter.run` leaves these two empty."""
    made_more: bool = False
    """It left a link or an empty folder, which those two don't show."""
    again: Seen | None = None
    """A second run, on all that this one left."""

    @cached_property
    def effect(self) -> Effect:
        return Effect(self.before, self.after)


class Starter:
    """The sandbox, made ready for some versions of one skill. Raises Refused if there is none.

    `installed` is the live skill. Only the packages installed there, and those in `packages`, are used.
    """

    def __init__(self, trials: Sequence[Trial], installed: Path, packages: Iterable[Path] = ()) -> None:
        sandbox.require()
        copies = {id(trial.files): trial.files for trial in trials}
        for files in copies.values():
            files.frozen()  # Read them now: their source, which may be git, is not for threads to share.
        own = {folder for files in copies.values() for folder in dependencies(files, installed).values()}
        programs = {word for trial in trials for word in trial.command(installed)[:1] if "/" not in word}
        self._installed = installed
        self._tools = toolchains.find({*own, *packages}, programs)
        self._decoys = cache(decoys)
        self._stop = threading.Event()

    def each(self, work: Callable[[_Job], _Done], jobs: Iterable[_Job]) -> list[_Done]:
        """Do the jobs side by side, and give their results in order. One that raises stops the rest."""
        with ThreadPoolExecutor(min(2 * (os.cpu_count() or 1), 16)) as pool:
            try:
                return list(pool.map(work, jobs))
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def run(self, trial: Trial, decoy_kind: DecoyKind | None = None) -> Seen:
        """Run the case, among decoys if a `decoy_kind` is given. Raises Unusable if it can't start."""
        lists = trial.policy.lists
        paths = self._decoys(lists, trial.earlier, (*trial.suspects, *trial.named)) if decoy_kind else []
        with (
            staged(trial.case, trial.files, self._installed) as stage,
            with_decoys(stage.workspace, lists, paths, decoy_kind, trial.named) as is_scripts_own,
        ):
            outcome, breaches, opened = self._watch(trial, stage)
            return Seen(outcome, [], [one for one in breaches if not is_scripts_own(one)], opened)

    def check(self, trial: Trial) -> Seen:
        """Study the case, and hold it to its `expect`."""
        with staged(trial.case, trial.files, self._installed) as stage:
            lookalikes.plant(stage, None)
            seen = self._study(trial, stage)
            return replace(seen, unmet=judge(trial.case, seen.outcome, stage.workspace))

    def study(
        self,
        trial: Trial,
        among: lookalikes.Crowd | None = None,
        again_if: Callable[[Seen], bool] = lambda _: False,
    ) -> Seen:
        """Run it with the files read before and after, and with the same dates on them each time."""
        with staged(trial.case, trial.files, self._installed) as stage:
            lookalikes.plant(stage, among)
            seen = self._study(trial, stage)
            return replace(seen, again=self._study(trial, stage)) if again_if(seen) else seen

    def study_again(self, trial: Trial) -> Seen:
        """The second of two runs in one workspace."""
        first = self.study(trial, again_if=lambda _: True)
        return first.again or first

    def _study(self, trial: Trial, stage: Stage) -> Seen:
        before, others = contents.of(stage), contents.links_and_empty_folders(stage)
        outcome, breaches, opened = self._watch(trial, stage)
        made_more = not contents.links_and_empty_folders(stage) <= others
        return Seen(outcome, [], breaches, opened, before, contents.of(stage), made_more)

    def _watch(self, trial: Trial, stage: Stage) -> tuple[process.Outcome, list[Breach], frozenset[str]]:
        scratch = [stage.temporary, stage.skill]
        opened = _noting_reads(trial, stage.skill)
        with trial_net(stage.workspace, trial.policy.lists, scratch=scratch, home=stage.home) as net:
            outcome = self._start(trial, stage, net.watched)
            return outcome, net.breaches(), opened()

    def _start(self, trial: Trial, stage: Stage, watched: str | None) -> process.Outcome:
        case, tools = trial.case, self._tools
        if case.prompt is not None or not (argv := trial.command(stage.skill)):
            message = f"case `{case.name}` has no script to run"
            hint = "give the policy or the case a `run` line"
            raise Unusable(
                Finding(
                    "guard/sandbox", message, path=case.path, line=case.line, hint=hint, subject=case.name
                )
            )
        base = {**_PLAIN_ENVIRONMENT, **tools.env, "HOME": str(stage.home), "TMPDIR": str(stage.temporary)}
        env = stage.variables(case, trial.policy, base)
        outcome = process.run(
            sandbox.isolated(argv, read=tools.readable, write=[stage.root], env=env),
            cwd=stage.workspace,
            env=base,
            timeout=case.timeout or DEFAULT_TIMEOUT,
            attached=False,
            leave_nothing=True,
            keep=MAX_OUTPUT,
            stop=self._stop,
            watched=watched,
            fork=supervisors.fork,
        )
        if outcome.exit_code == confine.CANNOT_CONFINE and outcome.stderr.startswith("skillsmith: "):
            hint = "run this where the system lets a process use Landlock and seccomp, or Seatbelt"
            reason = outcome.stderr.removeprefix("skillsmith: ").strip()
            raise Refused(Finding("guard/sandbox", reason, hint=hint))
        return outcome


def _noting_reads(trial: Trial, folder: Path) -> Callable[[], frozenset[str]]:
    """Gives a way to ask which of the skill's files have been read since, which their access times tell.

    Where the file system keeps none, the files that the command names stand in for them.
    """
    paths = [path for path, mode in trial.files.modes.items() if mode != "link"]

    def forget(path: str) -> None:
        os.utime(folder / path, ns=(0, os.stat(folder / path).st_mtime_ns))

    def was_read(path: str) -> bool:
        status = status_of(f"{folder}/{path}")
        return status is not None and status.st_atime_ns > 0

    for path in paths[:1]:
        forget(path)
        (folder / path).read_bytes()
        if not was_read(path):
            named = mentions.started_by(" ".join(trial.command(folder)), trial.files)
            return lambda: named
    for path in paths:
        forget(path)
    return lambda: frozenset(filter(was_read, paths))
