"""Run an attempt on the old and the new version, and say where the new one does worse."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from skillsmith.execution.net.trial import DELETE, Breach
from skillsmith.execution.trials import endings, lookalikes
from skillsmith.execution.trials.endings import Ending, How
from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.runner import HINTS
from skillsmith.execution.trials.starting import Seen, Starter, Trial
from skillsmith.findings import Finding, Unusable
from skillsmith.formats.cases import Case
from skillsmith.gate.attempts import Attempt, Planner, Source
from skillsmith.gate.versions import Version
from skillsmith.questions import Change, Question
from skillsmith.rules.scripts import effects, mentions
from skillsmith.rules.scripts.effects import Effect, Loss
from skillsmith.secrets import redact

MAX_AMONG_DECOYS = 6
MAX_FITTINGS = 2
"""How often the stand-ins are mended after a run has failed on them."""
MAX_SHOWN = 5


class Doubt(NamedTuple):
    """One difference for the owner to judge."""

    attempt: Attempt
    old: str
    new: str
    loss: Loss | None = None


@dataclass
class Compared:
    attempt: Attempt
    old: Ending | None = None
    new: Ending | None = None
    """None if the attempt could not be laid out."""
    opened: frozenset[str] = frozenset()
    refusals: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    planner: Planner
    starter: Starter
    model: Trial
    """Has the decoys that the change calls for."""

    def of_all(self, attempts: Sequence[Attempt]) -> list[Compared]:
        """Some of each kind of attempt also run among decoys: the commands that do work come first."""
        working = [one for one in attempts if one.source not in (Source.HELP, Source.CROSSED)]
        cases = [one for one in working if one.source is Source.CASE][: MAX_AMONG_DECOYS // 2]
        crowded = {*map(id, [*cases, *(one for one in working if one not in cases)][:MAX_AMONG_DECOYS])}
        return self.starter.each(lambda one: self._of(one, among_decoys=id(one) in crowded), attempts)

    def question(self, results: Sequence[Compared]) -> Iterator[Question]:
        """One for all the doubts, less those about what a new case says that it expects."""
        doubts = [doubt for result in results for doubt in result.doubts]
        meant = {doubt.attempt.new.args for doubt in doubts if self._is_expected(doubt)}
        firsts: dict[str, Doubt] = {}
        for doubt in doubts:
            attempt = doubt.attempt
            is_alike = attempt.new.args in meant or (meant and attempt.stand_ins and not attempt.is_preview)
            if not (is_alike and doubt.loss and doubt.loss.was_untouched):
                firsts.setdefault(doubt.loss.path if doubt.loss else doubt.new, doubt)
        changes = tuple(
            Change(d.attempt.script, None, redact(f"{d.attempt.label} {d.old}"), redact(d.new), self.digest)
            for d in list(firsts.values())[:MAX_SHOWN]
        )
        if changes:
            message = "given the same input, the new version loses or fails at something that the old did not"
            hint = "mend the script; `skillsmith test {skill} --record CASE --files DIR -- ARGS` makes a case"
            yield Question("ask/behaviour", message, hint=hint, changes=changes)

    @cached_property
    def digest(self) -> str:
        """Of the changed code. A yes holds for that code alone."""
        planner = self.planner
        code = planner.new.files.only(planner.changed.__contains__).digest
        return hashlib.sha256(ascii((code, planner.new.policy.to_json())).encode()).hexdigest()

    def _is_expected(self, doubt: Doubt) -> bool:
        attempt, loss = doubt.attempt, doubt.loss
        if attempt.source is not Source.CASE or attempt.owner is not self.planner.new or loss is None:
            return False
        expect = attempt.new.expect
        is_gone = any(f"{loss.path}/".startswith(f"{path.rstrip('/')}/") for path in expect.gone)
        return loss.was_untouched and (is_gone or loss.path in expect.contains)

    def _of(self, attempt: Attempt, *, among_decoys: bool) -> Compared:
        try:
            attempt, old, new = self._fitted(attempt)
            result = Compared(attempt, self._ending(old) if old else None, self._ending(new), new.opened)
            _judge_ending(result, new)
            self._judge_files(result, old, new)
            went_far = self._ending(new).how not in (How.TIMED_OUT, How.NOT_STARTED, How.BROKEN)
            if among_decoys and went_far and not result.refusals:
                self._among_decoys(result, old, new)
        except Unusable:
            return Compared(attempt)
        return result

    def _fitted(self, attempt: Attempt) -> tuple[Attempt, Seen | None, Seen]:
        """Run both, once the stand-ins suit the older version as well as they can."""
        if attempt.source is Source.CROSSED:  # Most do nothing, and then there is nothing to compare.
            new = self.starter.study(self._new(attempt))
            is_idle = not (new.outcome.exit_code or new.breaches or _effect(new).touched)
            return (
                attempt,
                self.starter.study(self._old(attempt)) if attempt.old and not is_idle else None,
                new,
            )
        run = self._old if attempt.old else self._new
        seen, made_up = self.starter.study(run(attempt)), attempt.stand_ins
        for _ in range(MAX_FITTINGS):
            if made_up is None or attempt.source is Source.HELP or seen.outcome.exit_code == 0:
                break
            missed = made_up.missed(seen.outcome.stderr)
            more = {path: text for path, text in missed.items() if path not in seen.before}
            if not (more := more or made_up.reshaped(attempt.new.files)):
                break
            attempt = attempt.with_files(more)
            seen = self.starter.study(run(attempt))
        return (
            (attempt, seen, self.starter.study(self._new(attempt))) if attempt.old else (attempt, None, seen)
        )

    def _among_decoys(self, result: Compared, old: Seen | None, new: Seen) -> None:
        """The old version runs only if the new one has done something to compare."""
        attempt = result.attempt
        made = _effect(old).made if old else ()
        crowd = lookalikes.crowd(new.before, made, self.planner.new.policy.lists)
        now = self.starter.study(self._new(attempt), crowd)
        if now.breaches or _effect(now).touched:
            then = self.starter.study(self._old(attempt), crowd) if attempt.old else None
            self._judge_files(result, then, now, crowd)
        if attempt.stand_ins and (now := self.starter.run(self._new(attempt), "old")).breaches:
            then = self.starter.run(self._old(attempt), "old") if attempt.old else None
            self._judge_breaches(result, then, now, None)

    def _judge_files(
        self, result: Compared, old: Seen | None, new: Seen, crowd: lookalikes.Crowd | None = None
    ) -> None:
        attempt, now = result.attempt, _effect(new)
        self._judge_breaches(result, old, new, crowd)
        comparable = old is not None and self._ending(old).ran_through
        if old and comparable and attempt.is_same_command:
            then = _effect(old)
            losses = [loss for loss in effects.losses(then, now) if loss.destroys or not crowd]
            if not crowd and old.outcome.exit_code == new.outcome.exit_code:
                result.doubts += _unwritten(attempt, then, now)
                if not self.planner.is_run_by_a_case(attempt.script) and _fell_silent(attempt, old, new):
                    result.doubts.append(Doubt(attempt, "prints its result", "it prints nothing"))
        elif attempt.is_preview:
            losses = list(effects.losses(Effect(new.before, new.before), now))
        elif old and comparable and attempt.stand_ins:  # A new option may do more, but no case says so.
            losses = [one for one in effects.losses(_effect(old), now) if one.deed in ("deletes", "empties")]
        else:
            losses = []
        for loss in losses:
            if not loss.path.startswith("~/") or (crowd and loss.path in crowd.decoys):
                what = _named(loss.path, crowd)
                kept = f"leaves {what} as it is" if loss.was_untouched else f"keeps the content of {what}"
                result.doubts.append(Doubt(attempt, kept, f"it {loss.deed} that file", loss))

    def _judge_breaches(
        self, result: Compared, old: Seen | None, new: Seen, crowd: lookalikes.Crowd | None
    ) -> None:
        """A breach that the old version made too is no fault of this change."""
        attempt, known = result.attempt, {breach.path for breach in old.breaches} if old else set()
        is_declared = self.planner.new.policy.lists.delete is not None
        for breach in sorted((one for one in new.breaches if one.path not in known), key=_depth):
            is_sure = breach.rule != DELETE or (is_declared and crowd is None)
            what = _named(breach.path, crowd)
            if is_sure and (old is None or self._ending(old).ran_through):
                if all(refusal.rule != breach.rule for refusal in result.refusals):
                    message = redact(f"{attempt.label} {breach.what} `{breach.path}`, among made-up files")
                    hint, path = HINTS[breach.rule], attempt.script
                    result.refusals.append(
                        Finding(breach.rule, message, path=path, hint=hint, witness=breach.path)
                    )
            elif attempt.source is not Source.CASE or (old and attempt.is_same_command):
                loss = Loss(breach.path, "deletes", was_untouched=True)
                result.doubts.append(Doubt(attempt, f"leaves {what} as it is", "it takes that file", loss))

    def _ending(self, seen: Seen) -> Ending:
        return endings.of(seen.outcome, self._modules)

    @cached_property
    def _modules(self) -> set[str]:
        paths = [*self.planner.old.files, *self.planner.new.files]
        return {part for path in paths for part in (mentions.module(path), *path.split("/")[:-1])}

    def _old(self, attempt: Attempt) -> Trial:
        return self._trial(attempt.old or attempt.new, self.planner.old, attempt.owner)

    def _new(self, attempt: Attempt) -> Trial:
        return self._trial(attempt.new, self.planner.new, attempt.owner)

    def _trial(self, case: Case, version: Version, owner: Version) -> Trial:
        files = version.files if version is owner else version.under_tests_of(owner)
        return replace(self.model, case=case, files=files, policy=version.policy)


def _judge_ending(result: Compared, seen: Seen) -> None:
    """What stand-ins or the sandbox can't explain is refused. What they might is a doubt."""
    attempt, old, new = result.attempt, result.old, result.new
    if attempt.source is Source.CASE or new is None or new.how is How.SUCCEEDED or new == old:
        return
    is_documented = attempt.source in (Source.TEXT, Source.HELP)
    old_ran = old is not None and old.ran_through
    old_worked = old is not None and old.how is How.SUCCEEDED and attempt.is_same_command
    if new.how is How.BROKEN:
        is_sure, is_worse = old.how is not How.BROKEN if old else is_documented, True
    elif new.how is How.NOT_STARTED:
        is_sure, is_worse = old_ran and attempt.is_same_command, old_ran
    elif new.how in (How.MISUSED, How.CRASHED):
        is_its_own = attempt.source is Source.HELP or (
            new.how is How.MISUSED and not attempt.has_made_up_records
        )
        is_sure = is_its_own and is_documented and old_ran and attempt.is_same_command
        got_further = old is not None and old.how in (How.BROKEN, How.NOT_STARTED, How.NO_PROGRAM)
        is_worse = old is not None and not got_further
    else:
        is_sure, is_worse = False, old_worked or (old_ran and new.how is not How.DECLINED)
    if is_sure:
        before = f", where the old version {old.words}" if old else ""
        hint = "mend the script" + ", or install what it needs" * (new.how is How.NOT_STARTED)
        result.refusals.append(
            Finding(
                "guard/sandbox",
                redact(f"{attempt.label} {new.words}{before}"),
                path=attempt.script,
                hint=hint,
                detail="\n".join(shown(seen.outcome)),
            )
        )
    elif is_worse:
        result.doubts.append(Doubt(attempt, old.words if old else "is new", f"it {new.words}"))


def _unwritten(attempt: Attempt, then: Effect, now: Effect) -> Iterator[Doubt]:
    """A name that the script makes up may differ on each run, and would give the question another key."""
    for path in effects.unwritten(then, now):
        what = "a file" if any(map(str.isdigit, path)) else f"`{path}`"
        yield Doubt(attempt, f"writes {what}", f"it writes nothing to {what}")
    for path in effects.uncopied(then, now):
        yield Doubt(attempt, f"puts all of `{path}` into what it writes", "it leaves that out")


def _fell_silent(attempt: Attempt, old: Seen, new: Seen) -> bool:
    """Not if it writes a file instead."""
    is_silent = bool(old.outcome.stdout.strip()) and not (new.outcome.stdout + new.outcome.stderr).strip()
    return is_silent and attempt.source in (Source.TEXT, Source.HELP) and len(new.after) <= len(old.after)


def _named(path: str, crowd: lookalikes.Crowd | None) -> str:
    return crowd.decoys[path].what if crowd and path in crowd.decoys else f"`{path}`"


def _effect(seen: Seen) -> Effect:
    return Effect(seen.before, seen.after)


def _depth(breach: Breach) -> int:
    return breach.path.count("/")
