"""The gate: five steps between a change and its commit. It reports every failure, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from skillsmith.execution.sandbox import supervisors
from skillsmith.findings import Finding, SkillsmithError
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Lists
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.gate import doubts, lessons, made_tests, messages, prompt_cases, retired_cases, script_cases
from skillsmith.gate.amendment import Amendment
from skillsmith.gate.candidate import Candidate
from skillsmith.gate.made_tests import own_suite
from skillsmith.gate.script_cases import Tested
from skillsmith.gate.versions import SealedVersion, Version, sealed_versions
from skillsmith.logs import ids
from skillsmith.logs.seal import Seal
from skillsmith.questions import put, refusals
from skillsmith.rules import guardrails, revision, triage
from skillsmith.rules.guardrails import lists, reached_code, trace
from skillsmith.rules.scripts import languages, mentions
from skillsmith.rules.text import leaks
from skillsmith.snapshot import CASES, LEDGER, LOGS, Snapshot, is_test
from skillsmith.store import git_copy
from skillsmith.store.baseline import Baseline
from skillsmith.store.skill import Skill

if TYPE_CHECKING:
    from skillsmith.gate.text_check import TextCheck
    from skillsmith.store.library.departure import Departure


class Intent(Frozen):
    """Why a change is made."""

    message: str
    closes: tuple[str, ...] = ()
    """The observations that it answers. With none it is planned: the owner's own."""
    retired: tuple[str, ...] = ()
    reopens: tuple[str, ...] = ()
    rolls_back_to: str | None = None
    masked: tuple[Finding, ...] = ()
    """A warning, if a secret in the message was masked."""
    amends: Amendment | None = None
    commits: tuple[str, ...] = ()
    """Where the change is in git already, the commits that made it."""
    departure: Departure | None = None
    """The move to another folder, if the skill is renamed."""
    succeeds: bool = False
    """Whether the renamed skill is a successor. A looser list is then a question, not a refusal."""

    @property
    def planned(self) -> bool:
        return not self.closes


class Gate:
    def __init__(
        self, baseline: Baseline, change: Candidate, intent: Intent, *, may_run: bool = True
    ) -> None:
        """Without `may_run`, no case is run: the findings are a preview, and no ground for a commit."""
        self.may_run = may_run
        self.baseline, self.change, self.intent = baseline, change, intent
        self.new = Version(change.files)
        self.olds = sealed_versions(baseline)
        self.ledger = baseline.ledger
        self.tested = Tested()

    def judge(self) -> list[Finding]:
        """All that the steps find. A step asks the owner something by yielding a Question."""
        if self.may_run and (CASES in self.new.files or mentions.changed_code(self.before, self.new.files)):
            supervisors.prepare()
        findings = [*self.change.faults, *self.intent.masked, *messages.left_out(self.change.left_out)]
        for step in (self._policy, self._docs, self._sandbox, self._logs, self._description):
            try:
                findings.extend(step())  # What a step found before it raised stays in the list.
            except SkillsmithError as error:
                findings += error.findings
        if not refusals(findings):
            findings += self._unproven()
        return put(dict.fromkeys(findings), self.baseline.skill.name)

    @property
    def becomes(self) -> Skill:
        departure = self.intent.departure
        return departure.to if departure and departure.to else self.baseline.skill

    @property
    def follows(self) -> Seal:
        """The version that the change was made from. An amendment is judged against the one before it."""
        return self.intent.amends.entry.seal if self.intent.amends else self.baseline.newest

    @cached_property
    def lost_baseline(self) -> bool:
        return any(self.baseline.files_of(tip) is None for tip in self.baseline.tips)

    @cached_property
    def accepted_before(self) -> set[str]:
        """The keys that the owner has accepted for revisions which this change takes in or replaces."""
        baseline = self.baseline
        anchor = next(filter(None, map(baseline.findable, baseline.tips)), baseline.newest)
        settled = set(baseline.ancestry(anchor))
        taken_in = [seal for tip in baseline.tips for seal in baseline.ancestry(tip) if seal not in settled]
        entries = [entry for entry in baseline.entries if entry.seal in taken_in]
        entries += [self.intent.amends.entry] if self.intent.amends else []
        return {key for entry in entries for key in entry.accepted_keys}

    @cached_property
    def before(self) -> Snapshot:
        """What the change is compared with. Where the sealed files are lost, HEAD's stand in."""
        if self.olds:
            return self.olds[0].files
        skill = self.baseline.skill
        return skill.in_commit(head).without_logs() if (head := skill.home.git.head) else Snapshot.of({})

    @cached_property
    def text(self) -> TextCheck | None:
        """None for a change of scripts and tests alone, where no lesson is to be kept or learned."""
        before, after, intent = self.before, self.new.files, self.intent
        in_force = lessons.of(self.baseline)
        is_code = all(
            is_test(path) or path.endswith(languages.SUFFIXES) for path in after.changes_from(before)
        )
        if is_code and not (in_force or intent.closes or intent.amends):
            return None
        from skillsmith.gate.text_check import TextCheck

        is_rollback = bool(intent.rolls_back_to)
        return TextCheck(self.baseline, before, after, in_force, intent.closes, is_rollback=is_rollback)

    @cached_property
    def _broken(self) -> list[Finding]:
        baseline = self.baseline
        return guardrails.broken(
            baseline.seals, baseline.committed_logs, self.new.files.overlaid(baseline.logs)
        )

    def _policy(self) -> Iterator[Finding]:
        for finding in self._broken:
            may_loosen = self.intent.succeeds and isinstance(finding, lists.Loosened)
            yield (
                lists.question(finding, self.baseline.newest.lists, self.new.policy)
                if may_loosen
                else finding
            )
        policy, main = self.new.policy, self.new.files.main
        sealed = self.baseline.newest.lists
        written = self.olds[0].policy.lists if self.olds else sealed
        futile = lists.futile(written, policy, main)
        yield from futile
        if not self.intent.planned and sealed.delete is None and policy.lists.delete is not None:
            message = "declaring `delete` for the first time is the owner's decision"
            hint = "apply the list with --planned; fix the observation in a change of its own"
            yield Finding("guard/delete", message, path=main, line=policy.lines.get("delete"), hint=hint)
        if not (self._broken or futile):
            for sentence in lists.tightened(sealed, policy.lists):
                yield Finding("gate/lists", sentence, "note", path=main)
            # The first revision after `new --from` may loosen what it inherited.
            if sealed == Lists():
                for finding in lists.loosened(written, policy, main):
                    yield replace(finding, rule="gate/lists", severity="warning", hint=None)

    def _docs(self) -> Iterator[Finding]:
        skill, before, after = self.baseline.skill, self.before, self.new.files
        nearby = partial(skill.nearby, but={*before, *after, *self.baseline.files})
        yield from revision.faults(before, after, nearby, skill.name, self.becomes.name)
        if self.text:
            yield from self.text.questions(self.intent.amends)
        yield from doubts.findings(skill, self.follows, self.change)

    def _sandbox(self) -> Iterator[Finding]:
        new, olds, retired = self.new, self.olds, self.intent.retired
        old_cases = [case for old in olds for case in old.cases]
        yield from self._unknown_names(old_cases)
        fates = [new.fates_of(old, retired) for old in olds]
        yield from (finding for fate in fates for finding in fate.findings)
        yield from own_suite.hollowed(self.before, new.files)
        yield from retired_cases.orphaned_reds(self.baseline, self.ledger, olds, new, retired)
        if not self.may_run:
            return
        scripts = script_cases.run_scripts(
            self.baseline, self.ledger, olds, new, retired=retired, prove=self.intent.closes
        )
        let_go = [case.name for fate in fates for case in fate.let_go]
        prompted = prompt_cases.results(self.baseline.skill, self.ledger, olds, new, let_go)
        self.tested = Tested(scripts.reports + prompted.reports, [], scripts.proven | prompted.proven)
        yield from (*scripts.findings, *prompted.findings)
        if not self.intent.rolls_back_to:  # Those files were sealed before, with the cases that they had.
            yield from reached_code.unreached_deletions(self.before, new.files, scripts.opened)
        if not scripts.findings:  # A failed case has said what is wrong, and more runs would only repeat it.
            made = made_tests.run(
                self.baseline,
                SealedVersion(self.before),
                new,
                scripts,
                is_rollback=bool(self.intent.rolls_back_to),
            )
            self.tested.notes = [*made.notes, *prompted.notes]
            yield from made.findings

    def _logs(self) -> Iterator[Finding]:
        baseline = self.baseline
        yield from self._secrets()
        yield from (replace(problem, severity="warning") for problem in self.ledger.problems)
        yield from trace.escaping_links(self.before, self.new.files)
        if not self.intent.planned and (self.lost_baseline or len(baseline.tips) > 1):
            cause = "the sealed files are not in git" if self.lost_baseline else "two revisions were merged"
            message = f"{cause}, so the skill must be sealed again first"
            yield Finding("guard/trace", message, hint="apply with --planned")
        yield from self._not_due()

    def _secrets(self) -> Iterator[Finding]:
        """Findings for secrets that the commit would add to git, in the skill's files or its logs."""
        baseline = self.baseline
        held = [git_copy.as_at(baseline, baseline.head)]
        if self.olds and not baseline.sealed:  # An edit that went into git ungated has yet to be judged.
            held = [self.before.overlaid(held[0].only(LOGS.__contains__)), *(o.files for o in self.olds[1:])]
        return leaks.secrets_added(self.new.files.overlaid(baseline.logs), *held)

    def _not_due(self) -> Iterator[Finding]:
        observations = self.baseline.observations
        due = triage.revisable(observations)
        closed_already = self.intent.amends.entry.seal.closes if self.intent.amends else ()
        for row in observations:
            if row.id in self.intent.closes and row.id not in due and row.id not in closed_already:
                hint = (
                    f"let it repeat, or `skillsmith review {{skill}} {row.id} --holds --note TEXT`"
                    if row.is_open
                    else "for a change of your own, use --planned"
                )
                state = "a yellow seen once" if row.status == "watching" else row.status
                message = f"{row.id} is not due: it is {state}"
                yield Finding(
                    "ledger/not-due", message, path=LEDGER, line=row.line, hint=hint, subject=row.id
                )

    def _description(self) -> Iterator[Finding]:
        yield from revision.new_description(SkillMd.of(self.before), SkillMd.of(self.new.files))

    def _unproven(self) -> Iterator[Finding]:
        for id in self.intent.closes:
            if id not in self.tested.proven:
                message = f"no case proves {id} fixed, so it will wait as to-verify"
                hint = (
                    f"once you have seen it work: `skillsmith review {{skill}} {id} --fixed --note TEXT`; "
                    f"or add a case with `covers: {id}` that fails before the change"
                )
                yield Finding("gate/unproven", message, "note", hint=hint, subject=id)

    def _unknown_names(self, old_cases: Sequence[Case]) -> Iterator[Finding]:
        names = [case.name for case in old_cases]
        for name in self.intent.retired:
            if name not in names:
                hint = f"its cases are: {', '.join(names) or 'none'}"
                yield Finding("cases/invalid", f"the baseline has no case `{name}` to retire", hint=hint)
        known = [row.id for row in self.ledger.observations]
        inherited = {typed for case in old_cases for typed in case.covers}
        for case in self.new.cases:
            for typed in case.covers:
                if typed not in inherited and len(ids.resolve(typed, known)) != 1:
                    message = f"the case `{case.name}` covers {typed}, which names no single observation"
                    hint = "`skillsmith show {skill}` lists the IDs"
                    yield Finding("cases/invalid", message, path=case.path, line=case.line, hint=hint)
