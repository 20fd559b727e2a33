"""Run an attempt on the old and the new version, and say where the new one does worse."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from skillsmith.execution.net.trial import DELETE, Breach
from skillsmith.execution.trials import lookalikes
from skillsmith.execution.trials.endings import How
from skillsmith.execution.trials.runner import HINTS
from skillsmith.execution.trials.starting import Seen
from skillsmith.findings import Finding, Unusable
from skillsmith.frozen import Frozen
from skillsmith.gate.made_tests import differences
from skillsmith.gate.made_tests.attempts import Attempt, Source
from skillsmith.gate.made_tests.both_versions import BothVersions
from skillsmith.gate.made_tests.differences import Compared, Doubt
from skillsmith.gate.made_tests.fitting import fitted
from skillsmith.gate.made_tests.follow_ups import FollowUps
from skillsmith.gate.made_tests.planner import Planner, sets_itself_up
from skillsmith.questions import Change, Question
from skillsmith.rules.scripts import effects
from skillsmith.rules.scripts.effects import Effect, Loss
from skillsmith.secrets import redact

MAX_AMONG_DECOYS = 6
MAX_SHOWN = 5


class ScriptComparison(Frozen):
    runs: BothVersions

    @property
    def planner(self) -> Planner:
        return self.runs.planner

    def of_all(self, attempts: Sequence[Attempt]) -> list[Compared]:
        """Compare the versions on each attempt.

        A few also run among decoys, first those that do real work.
        """
        cases = [one for one in attempts if one.source is Source.CASE]
        cases.sort(key=lambda one: one.is_preview or one.new.expect.exit != 0)
        made = [one for one in attempts if one.source in (Source.TEXT, Source.GUESS) and not one.has_spaces]
        crowded = {*map(id, [*cases[: MAX_AMONG_DECOYS // 2], *made][:MAX_AMONG_DECOYS])}
        return self.runs.starter.each(lambda one: self._of(one, among_decoys=id(one) in crowded), attempts)

    def question(self, results: Sequence[Compared]) -> Iterator[Question]:
        """One question for all the doubts, except those about behaviour that a new case expects."""
        doubts = [doubt for result in results for doubt in result.doubts]
        meant = {doubt.attempt.new.args for doubt in doubts if self._is_expected(doubt)}
        firsts: dict[str, Doubt] = {}
        for doubt in doubts:
            attempt = doubt.attempt
            if doubt.is_partial and self.planner.is_on_new_files(attempt):
                continue
            is_alike = attempt.new.args in meant or (meant and attempt.stand_ins and not attempt.is_preview)
            if not (self._is_expected(doubt) or (is_alike and doubt.loss and doubt.loss.was_untouched)):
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
        """A hash of the changed code and the policy, so that a yes holds for those alone."""
        planner = self.planner
        code = planner.new.files.only(planner.changed.__contains__).digest
        return hashlib.sha256(ascii((code, planner.new.policy.to_json())).encode()).hexdigest()

    def _is_expected(self, doubt: Doubt) -> bool:
        """Whether the case says so, and did not say so of the old version too."""
        attempt, loss = doubt.attempt, doubt.loss
        if attempt.source is not Source.CASE or attempt.owner is not self.planner.new:
            return False
        if loss is None or doubt.is_of_decoy:
            return False
        expect = attempt.new.expect
        if any(f"{loss.path}/".startswith(f"{path.rstrip('/')}/") for path in expect.gone):
            return loss.was_untouched
        earlier = (case for case in self.planner.old.cases if case.files == attempt.new.files)
        is_news = all(
            case.expect.contains.get(loss.path) != expect.contains.get(loss.path) for case in earlier
        )
        return (
            loss.path in expect.contains and is_news and (loss.was_untouched or loss.deed == "loses part of")
        )

    def _of(self, attempt: Attempt, *, among_decoys: bool) -> Compared:
        try:
            attempt, old, new = self._fitted(
                attempt, may_repeat=among_decoys and not sets_itself_up(attempt.new)
            )
            result = Compared(
                attempt, self.runs.ending(old) if old else None, self.runs.ending(new), new.opened
            )
            differences.judge_ending(result, new)
            self._judge_files(result, old, new)
            went_far = self.runs.ending(new).how not in (How.TIMED_OUT, How.NOT_STARTED, How.BROKEN)
            if among_decoys and went_far and not result.refusals:
                self._among_decoys(result, old, new)
        except Unusable:
            return Compared(attempt)
        return result

    def _fitted(self, attempt: Attempt, *, may_repeat: bool) -> tuple[Attempt, Seen | None, Seen]:
        """Run both, on stand-ins that suit the older version if that knows the command.

        The old version is spared where the new one leaves nothing to compare.
        """
        runs = self.runs
        if attempt.is_same_command and attempt.source not in (Source.CROSSED, Source.HELP):
            attempt, then = fitted(attempt, runs.old)

            def leaves_traces(now: Seen) -> bool:
                has_left = now.made_more or now.effect.touched or len(_made(now)) > len(_made(then))
                return may_repeat and bool(has_left) and then.outcome.exit_code == now.outcome.exit_code == 0

            return (attempt, then, runs.new_and_again(attempt, leaves_traces))
        attempt, now = fitted(attempt, runs.new)
        is_idle = self.runs.ending(now).how is How.SUCCEEDED and not (now.breaches or now.effect.touched)
        has_answered = attempt.source is Source.CROSSED or (
            attempt.source is Source.HELP and now.outcome.stdout.strip()
        )
        return attempt, runs.old(attempt) if attempt.old and not (is_idle and has_answered) else None, now

    def _among_decoys(self, result: Compared, old: Seen | None, new: Seen) -> None:
        attempt, lists = result.attempt, self.planner.new.policy.lists
        was, now = (_made(seen) if seen else {} for seen in (old, new))
        # A version that gave each run's file a name of its own never wrote over the last run's.
        renamed = {
            p: now[p] for p in now.keys() - was.keys() if effects.may_hold_the_time(was.keys() - now.keys())
        }
        crowd = lookalikes.crowd(new.before, was | renamed, lists)
        found, among = self._in_crowd(attempt, new, crowd)
        if found.doubts and effects.may_hold_the_time(was):  # Such a name may be hit by chance.
            time.sleep(1 - time.time() % 1)
            later = self.runs.old(attempt, crowd)
            if renamed and not set(was).isdisjoint(later.effect.touched):  # Its names were no more unique.
                found, among = self._in_crowd(attempt, new, lookalikes.crowd(new.before, was, lists))
            else:
                found, among = self._in_crowd(attempt, new, crowd, later)
        result.refusals += found.refusals
        result.doubts += found.doubts
        if old and attempt.is_same_command and old.outcome.exit_code == new.outcome.exit_code == 0:
            follow_ups, has_tripped = FollowUps(self.runs, attempt, old, new), among.outcome.exit_code != 0
            if new.again or (has_tripped and not sets_itself_up(attempt.new)):
                result.doubts += follow_ups.second_run()
            if has_tripped and not result.doubts:
                result.doubts += follow_ups.tripped(lookalikes.crowd(new.before, {}, lists))
            if self.planner.uses_a_shell(attempt.script) and not new.outcome.stderr:
                result.doubts += follow_ups.tripped(lookalikes.with_spaces(new.before))
            if not sets_itself_up(attempt.new):
                with suppress(Unusable):  # The case's own files leave no room for the further ones.
                    result.doubts += follow_ups.after_the_old_version()
                    result.doubts += follow_ups.in_subfolders()
                    result.doubts += follow_ups.on_damaged_data()
        had_decoys = self.planner.is_run_by_a_case(attempt.script) and not among.effect.touched
        if (
            attempt.stand_ins
            and not had_decoys
            and (among_old := self.runs.starter.run(self.runs.new_trial(attempt), "old")).breaches
        ):
            then = self.runs.starter.run(self.runs.old_trial(attempt), "old") if attempt.old else None
            self._judge_breaches(result, then, among_old, None)

    def _in_crowd(
        self, attempt: Attempt, alone: Seen, crowd: lookalikes.Crowd, old: Seen | None = None
    ) -> tuple[Compared, Seen]:
        """The old version runs only if the new one takes something that it did not take `alone`."""
        found, new = Compared(attempt), self.runs.new(attempt, crowd)
        effect = new.effect
        further = set(effect.touched) - set(alone.effect.touched)
        is_harmless = not attempt.is_preview and all(effect.deed(p) == "moves" for p in further)
        if new.breaches or (further and not is_harmless):
            old = old or (self.runs.old(attempt, crowd) if attempt.old else None)
            self._judge_files(found, old, new, crowd)
        return found, new

    def _judge_files(
        self, result: Compared, old: Seen | None, new: Seen, crowd: lookalikes.Crowd | None = None
    ) -> None:
        attempt, now = result.attempt, new.effect
        self._judge_breaches(result, old, new, crowd)
        comparable = old is not None and self.runs.ending(old).ran_through
        if old and comparable and attempt.is_same_command:
            then = old.effect
            losses = list(_losses_among(crowd, then, now) if crowd else effects.losses(then, now))
            if not crowd and old.outcome.exit_code == new.outcome.exit_code:
                result.doubts += differences.unwritten(attempt, then, now)
                if not self.planner.is_run_by_a_case(attempt.script):
                    result.doubts += differences.unprinted(attempt, old, new)
                if attempt.source is not Source.HELP and not self.planner.expects_other_results:
                    result.doubts += differences.let_through(attempt, then, now)
                    result.doubts += FollowUps(self.runs, attempt, old, new).with_other_figures()
        elif attempt.is_preview:
            losses = list(effects.losses(Effect(new.before, new.before), now))
        elif old and comparable and attempt.stand_ins:  # A new option may do more, but no case says so.
            losses = [one for one in effects.losses(old.effect, now) if one.deed in ("deletes", "empties")]
        else:
            losses = []
        for loss in losses:
            if attempt.has_spaces and loss.was_untouched:
                continue
            if not loss.path.startswith("~/") or (crowd and loss.path in crowd.decoys):
                what = _named(loss.path, crowd)
                kept = f"leaves {what} as it is" if loss.was_untouched else f"keeps the content of {what}"
                deed, is_partial = f"it {loss.deed} that file", loss.deed == "loses part of"
                result.doubts.append(Doubt(attempt, kept, deed, loss, bool(crowd), is_partial))

    def _judge_breaches(
        self, result: Compared, old: Seen | None, new: Seen, crowd: lookalikes.Crowd | None
    ) -> None:
        """A breach that the old version made too is no fault of this change."""
        attempt, known = result.attempt, {breach.path for breach in old.breaches} if old else set()
        is_declared = self.planner.new.policy.lists.delete is not None
        for breach in sorted((one for one in new.breaches if one.path not in known), key=_depth):
            is_sure = breach.rule != DELETE or (is_declared and crowd is None)
            what = _named(breach.path, crowd)
            if is_sure and (old is None or self.runs.ending(old).ran_through):
                if all(refusal.rule != breach.rule for refusal in result.refusals):
                    message = redact(f"{attempt.label} {breach.what} `{breach.path}`, among made-up files")
                    hint, path = HINTS[breach.rule], attempt.script
                    result.refusals.append(
                        Finding(breach.rule, message, path=path, hint=hint, witness=breach.path)
                    )
            elif attempt.has_spaces:
                continue
            elif attempt.source is not Source.CASE or (old and attempt.is_same_command):
                loss = Loss(breach.path, "deletes", was_untouched=True)
                result.doubts.append(
                    Doubt(attempt, f"leaves {what} as it is", "it takes that file", loss, bool(crowd))
                )


def _losses_among(crowd: lookalikes.Crowd, then: Effect, now: Effect) -> Iterator[Loss]:
    """Only what is destroyed counts: a script may well move or edit a lookalike as it does the file."""
    marks = {path: decoy.mark for path, decoy in crowd.decoys.items() if decoy.mark and path in now.before}
    for loss in effects.losses(then, now):
        if loss.deed == "garbles" or (loss.destroys and loss.path not in marks):
            yield loss
    for path, mark in marks.items():
        if then.still_has(path, mark) and not now.still_has(path, mark):
            yield Loss(path, "overwrites" if path in now.after else "deletes", path not in then.touched)


def _named(path: str, crowd: lookalikes.Crowd | None) -> str:
    return crowd.decoys[path].what if crowd and path in crowd.decoys else f"`{path}`"


def _made(seen: Seen) -> dict[str, bytes]:
    return {path: seen.after[path] for path in seen.effect.made}


def _depth(breach: Breach) -> int:
    return breach.path.count("/")
