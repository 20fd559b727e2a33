"""Guardrail 5: what a revision writes into the ledger and the changelog."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillsmith.findings import some_of
from skillsmith.formats.skill_md import SkillMd
from skillsmith.gate import doubts, folding, script_cases
from skillsmith.gate.lessons import Outcome
from skillsmith.gate.proposal import Basis, Proposal
from skillsmith.gate.script_cases import CaseReport
from skillsmith.gate.steps import Gate
from skillsmith.logs.changelog import Changelog, Entry
from skillsmith.logs.origin import Origin
from skillsmith.logs.rows import CLEAR, PLANNED, Mark, Observation, Rule, Run, Status
from skillsmith.logs.seal import Seal, new_lineage
from skillsmith.rules import triage
from skillsmith.snapshot import Snapshot
from skillsmith.store import ledgers, new_rows
from skillsmith.store.baseline import Baseline


def notes(gate: Gate, closes: dict[str, Status], lessons: Outcome) -> Iterator[str]:
    """The lines that follow the message, in the changelog and in the commit."""
    intent = gate.intent
    if intent.rolls_back_to:
        yield f"Rolled back to: {intent.rolls_back_to}"
    elif intent.commits:
        yield f"Seals: {some_of(intent.commits, 20)}, committed without the gate"
    elif intent.planned:
        yield "Planned: the owner's own change"
    if gate.change.authors is not None:
        yield "Updated: merges the author's new version"
    if closes:
        yield f"Closes: {', '.join(f'{id} ({status})' for id, status in closes.items())}"
    if intent.amends:
        yield from intent.amends.notes
    if reopens := reopened(gate, lessons):
        yield f"Reopens: {', '.join(reopens)}"
    if lessons.drops:
        yield f"Drops: {', '.join(lessons.drops)}"
    if intent.retired:
        yield f"Retired cases: {', '.join(intent.retired)}"
    if len(gate.baseline.tips) > 1:
        yield f"Merges: {' and '.join(tip.version for tip in gate.baseline.tips)}"
    if gate.lost_baseline:
        instead = "an earlier version stood in for them" if gate.olds else "their cases were not run"
        yield f"Sealed again: the sealed files were not in git, so {instead}"
    reports = gate.tested.reports
    yield f"Tested: {_tested(reports)}" if reports else "No case to run"
    yield from gate.tested.notes
    if reading := doubts.kept(gate.baseline.skill, gate.follows, gate.change):
        yield f"Reviewer: {reading.reviewer}"


def lessons_of(gate: Gate, version: str) -> Outcome:
    covered = {
        id for case in gate.new.cases if not case.prompt for id in script_cases.covered(case, gate.ledger)
    }
    return gate.text.outcome(version, covered) if gate.text else Outcome()


def reopened(gate: Gate, lessons: Outcome) -> list[str]:
    return list(dict.fromkeys([*gate.intent.reopens, *lessons.reopens]))


def _tested(reports: Sequence[CaseReport]) -> str:
    passed = [report.name for report in reports if report.passed and not report.as_it_was]
    level = [report.name for report in reports if not report.passed]
    proofs = [report.name for report in reports if report.passed and report.passed_before is False]
    parts = [
        f"{len(passed)} {'case' if len(passed) == 1 else 'cases'} passed in the sandbox" if passed else "",
        f"{', '.join(proofs)} failed before the change" if proofs else "",
        f"{', '.join(level)} no worse than before" if level else "",
    ]
    return "; ".join(filter(None, parts))


def ledger_rows(edit: ledgers.LedgerEdit, proposal: Proposal) -> Iterator[Observation | Run | Rule]:
    today, intent = datetime.date.today(), proposal.basis.intent
    for row in triage.left_due(edit.baseline.observations, proposal.closes):
        yield row.moved_on(Mark(today, "left-due", proposal.version), row.status, row.review_by)
    for id, status in proposal.closes.items():
        row = edit.ledger.observation(id)
        if intent.amends and row.status == status and intent.amends.entry.seal.version == proposal.version:
            continue
        review_by = row.review_by if status == "revised" else triage.review_date("yellow", today)
        yield row.moved_on(Mark(today, "revised", proposal.version), status, review_by)
    rules = folding.rules_after(edit.ledger, intent.closes, proposal.basis.lessons.sealed)
    yield from (rule for rule in rules if rule.archived or intent.amends)
    for id in proposal.reopens:
        row = replace(edit.ledger.observation(id), archived=False)
        cause = "rolled back" if id in intent.reopens else "its lesson was undone"
        mark = Mark(today, "reopened", f"{cause} in {proposal.version}")
        yield row.moved_on(mark, "watching", triage.review_date(row.signal, today))
    for id in proposal.basis.lessons.drops:
        row = edit.ledger.observation(id)
        mark = Mark(today, "dropped", f"overruled by {', '.join(proposal.closes)} in {proposal.version}")
        yield replace(row.moved_on(mark, "dropped", row.review_by), archived=True)
    if intent.planned:
        trigger = f"{PLANNED}, back to {intent.rolls_back_to}" if intent.rolls_back_to else PLANNED
        run = new_rows.new_run(edit, trigger, intent.message.partition("\n")[0])
        yield replace(run, version=proposal.version, reflection=CLEAR)


def changelog(baseline: Baseline, proposal: Proposal) -> str:
    sealed, succeeds = proposal.basis.files, proposal.basis.intent.succeeds
    seal = Seal(
        skill=new_lineage() if succeeds else baseline.newest.skill,
        succeeds=baseline.newest.skill if succeeds else None,
        version=proposal.version,
        digest=sealed.digest,
        lists=SkillMd.of(sealed).policy.lists,
        after=tuple(tip.digest for tip in baseline.tips),
        closes=tuple(proposal.closes),
        stored=baseline.skill.stored_digest(sealed),
        lessons=proposal.basis.lessons.sealed or None,
        origin=_origin(baseline, sealed, proposal.basis),
    )
    kind = "Fixed" if proposal.closes else "Changed"
    entry = Entry(seal, datetime.date.today(), proposal.message, tuple(proposal.notes), kind)
    return Changelog.of(baseline.logs).with_entry(entry).text


def _origin(baseline: Baseline, sealed: Snapshot, basis: Basis) -> Origin | None:
    """From the author's version that the change takes, or that the revision which it amends took."""
    from skillsmith.store.author import base  # It loads the rules for merging, which a dry run never needs.

    authors, amended = basis.change.authors, basis.intent.amends
    if authors is None and amended:
        authors = base.taken_by(amended.entry.seal, basis.skill.in_commit(amended.commit).without_logs())
    return base.origin_of(baseline, sealed, authors)
