"""`apply`: `propose` takes a change through the gate, the front end asks, and `commit` writes it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats.diff import diff
from skillsmith.formats.skill_md import SEMANTIC_VERSION, SkillMd
from skillsmith.gate import amendment, folding, log_entry, messages
from skillsmith.gate.candidate import Candidate, candidate
from skillsmith.gate.proposal import Basis, Proposal
from skillsmith.gate.steps import Gate, Intent
from skillsmith.logs.lines import retitled
from skillsmith.logs.rows import Status
from skillsmith.loop.shared import naming
from skillsmith.questions import answer, refusals
from skillsmith.rules import guardrails, revision
from skillsmith.rules.guardrails import history
from skillsmith.rules.text import leaks
from skillsmith.secrets import masking_report
from skillsmith.snapshot import CHANGELOG, LOGS, Snapshot
from skillsmith.store import files, ledgers, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.store.uses.rows import file_counts


def propose(
    library: Library,
    name: str,
    message: str,
    *,
    closes: Sequence[str] = (),
    planned: bool = False,
    version: str | None = None,
    retire: Sequence[str] = (),
    accept: Sequence[str] = (),
) -> Proposal:
    """Take the draft, or with none the edits made in place, through the gate.

    `accept` has the keys of the questions that the owner says yes to. Raises Refused, which is Unanswered
    where other questions are all that is left.
    """
    if bool(closes) == planned:
        hint = "give --for ID for an observation that is due, or --planned for a change of your own"
        raise Unusable(Finding("usage/options", "a change is either for observations or planned", hint=hint))
    if retire and not planned:
        hint = "retire the case in a --planned change of its own"
        raise Refused(Finding("guard/sandbox", "only a planned change may retire a case", hint=hint))
    skill = library.find(name)
    with opened(skill) as baseline:
        ledger = baseline.ledger
        ids = tuple(dict.fromkeys(ledger.observation(id).id for id in closes))
        masked = tuple(masking_report("the message", message))
        intent = Intent(messages.clean_message(message), ids, tuple(dict.fromkeys(retire)), masked=masked)
        return through_gate(baseline, candidate(baseline), intent, version, accept)


def through_gate(
    baseline: Baseline,
    change: Candidate,
    intent: Intent,
    version: str | None = None,
    accept: Sequence[str] = (),
) -> Proposal:
    skill = baseline.skill
    if intent.closes and change.authors is not None:
        message = "the draft holds the author's new version, which would all be sealed as a lesson"
        hint = "apply it with --planned; fix the observation in a change of its own"
        raise Refused(Finding("update/planned", message, hint=hint))
    skill.home.git  # noqa: B018 (without a repository there is no point in testing)
    against = intent.amends.without_it(baseline) if intent.amends else baseline
    used = [seal.version for seal in against.seals]
    _require_newer(version, used)
    gate = Gate(against, change, intent)
    if not intent.amends and _changes_nothing(gate):
        unchanged = [_unchanged(gate), *messages.left_out(change.left_out)]
        raise Refused(*skill.place(change.faults or unchanged, change.draft))
    findings = skill.place(gate.judge(), change.draft)
    if refusals(findings):
        raise Refused(*answer(findings, accept)[0])
    skill_md = SkillMd.of(change.files)
    version = version or revision.next_version(used, skill_md.version)
    stamped = change.files.replacing({skill_md.path: skill_md.with_version(version).text})
    closes: dict[str, Status] = {
        id: "revised" if id in gate.tested.proven else "to-verify" for id in intent.closes
    }
    lessons = log_entry.lessons_of(gate, version)
    findings += skill.place(folding.notes(gate.ledger, intent.closes, lessons.sealed))
    proposal = Proposal(
        skill=gate.becomes.name,
        version=version,
        previous=against.newest.version,
        message=intent.message,
        closes=closes,
        reopens=log_entry.reopened(gate, lessons),
        notes=list(log_entry.notes(gate, closes, lessons)),
        cases=gate.tested.reports,
        changed=stamped.changes_from(gate.before),
        diff=diff(gate.before, stamped),
        findings=findings,
        basis=Basis(
            skill, baseline.seals, baseline.files.digest, baseline.logs, change, intent, stamped, lessons
        ),
    )
    again = [question.key for question in proposal.questions if question.key in gate.accepted_before]
    return proposal.accepting([*accept, *again]).require_answers()


def commit(proposal: Proposal) -> Proposal:
    """Write the change and both logs, as one commit. Returns the proposal with its `commit`."""
    proposal.require_answers()
    basis, skill = proposal.basis, proposal.basis.skill
    with opened(skill, to_write=True) as baseline:
        _require_unmoved(baseline, basis)
        intent = basis.intent
        follows = intent.amends.without_it(baseline) if intent.amends else baseline
        edit = ledgers.LedgerEdit(baseline)
        file_counts(edit)
        edit.put(*log_entry.ledger_rows(edit, proposal))
        logs = {**ledgers.as_files(edit.ledger), CHANGELOG: log_entry.changelog(follows, proposal)}
        kind = "revert" if intent.rolls_back_to else "feat" if intent.planned else "fix"
        notes = [f"Version: {proposal.version}", *proposal.notes]
        message = messages.commit_message(kind, proposal.skill, intent.message, notes)
        findings = _set_aside_uncommitted(baseline, basis)
        draft = Draft(skill)
        keeps_draft = any(not files.is_junk(path) for path in basis.change.left_out)
        new, removed = _paths(baseline, basis, basis.files.replacing(logs))
        try:
            made = transaction.commit(
                skill.home,
                new,
                message,
                removed=removed,
                spent=[draft.folder] if basis.change.draft and not keeps_draft else [],
                amend=intent.amends is not None,
            )
        except transaction.Reformatted as error:
            raise Refused(_redraft(baseline, basis, error)) from None
        edit.spare.update(edit.before, edit.ledger)
        if intent.departure and (aside := intent.departure.finish()):
            findings.append(
                Finding("gate/set-aside", f"what the old folder still held is in {aside}", "note")
            )
        if basis.change.draft and (aside := draft.set_aside()):
            kept = f"what the draft held besides is kept in {aside}"
            findings.append(Finding("git/left-out", kept, "note"))
    return replace(proposal, commit=made, findings=proposal.findings + skill.place(findings))


def _paths(baseline: Baseline, basis: Basis, files: Snapshot) -> tuple[Snapshot, list[str]]:
    """What the commit writes and removes, from the repository's root."""
    departure = basis.intent.departure
    if departure is None or departure.to is None:
        return basis.skill.from_root(files), basis.skill.gone(basis.files)
    naming.require_free(departure.to)
    files = baseline.logs.overlaid(files)
    titled = {log: retitled(files.text(log), departure.to.name) for log in LOGS if log in files}
    return departure.to.from_root(files.replacing(titled)).overlaid(departure.new_links), departure.removed


def _require_newer(version: str | None, used: list[str]) -> None:
    newest = max(used, key=revision.version_key)
    if version is not None and not (
        SEMANTIC_VERSION.fullmatch(version) and revision.version_key(version) > revision.version_key(newest)
    ):
        hint = f"give three numbers above {newest}, or leave --version out"
        raise Unusable(Finding("usage/version", f"`{version}` cannot be the next version", hint=hint))


def _changes_nothing(gate: Gate) -> bool:
    baseline = gate.baseline
    if gate.lost_baseline or len(baseline.tips) > 1 or gate.new.files.changes_from(gate.before):
        return False
    # A draft that only undoes ungated edits, or lists that are not sealed yet, still call for a seal.
    return (
        baseline.sealed
        and guardrails.policy_of(gate.before)[0] is not None
        and baseline.newest.lists == gate.new.policy.lists
    )


def _unchanged(gate: Gate) -> Finding:
    message, draft = f"nothing has changed since {gate.baseline.newest.version}", gate.change.draft
    if target := gate.intent.rolls_back_to:
        message = f"going back to {target} changes nothing, since the lists and the cases for reds stay"
    hint = f"edit the files in {draft}" if draft else "open a draft with `skillsmith revise {skill}`"
    if closes := gate.intent.closes:
        hint += (
            f"; if an earlier change cured it, `skillsmith review {{skill}} {closes[0]} --fixed --note TEXT`"
        )
    return Finding("gate/no-change", message, hint=hint)


def _require_unmoved(baseline: Baseline, basis: Basis) -> None:
    moved = baseline.seals != basis.seals or baseline.files.digest != basis.live
    if not moved and basis.change.taken_from is not None:
        moved = bool(candidate(baseline).files.changes_from(basis.change.taken_from))
    if moved or (basis.intent.amends and amendment.of(baseline) != basis.intent.amends):
        message = "the skill or its draft changed after the gate had looked"
        raise Refused(Finding("gate/moved", message, hint="run the command again"))
    if lost := history.rewritten(baseline.committed_logs, baseline.logs):
        raise Refused(*lost)
    # Rows may be added while a person is being asked, and the gate has not seen those.
    if any(leaks.secrets_added(baseline.logs, basis.logs)):
        message = "what may be a secret was added to the logs after the gate had looked"
        raise Refused(Finding("gate/moved", message, hint="run the command again"))


def _set_aside_uncommitted(baseline: Baseline, basis: Basis) -> list[Finding]:
    """Keep a copy of what git has never seen and the change would overwrite or remove."""
    skill = baseline.skill
    at_risk = {*basis.files, *baseline.files.without_logs()}
    if baseline.sealed:
        at_risk -= set(baseline.files)
    found, coming = files.read(skill.folder, at_risk), basis.change.taken_from or basis.change.files
    strays = found.only(lambda path: path not in coming or found.read(path) != coming.read(path))
    if not strays.modes:
        return []
    aside = skill.home.aside(skill.name)
    strays.write_to(aside)
    return [Finding("gate/set-aside", f"the earlier {', '.join(strays)} is kept in {aside}", "note")]


def _redraft(baseline: Baseline, basis: Basis, error: transaction.Reformatted) -> Finding:
    """A hook's version is untested, so it becomes the draft and goes through the gate itself."""
    finding = error.findings[0]
    rewritten = basis.skill.part_of(error.files).without_logs()
    if not rewritten.modes or basis.intent.departure:
        return finding
    earlier = Draft(basis.skill).open(
        basis.files.overlaid(rewritten), baseline.files.digest, basis.change.authors
    )
    intent = basis.intent
    options = [word for id in intent.closes for word in ("--for", id)] or ["--planned"]
    options += ["--amend"] if intent.amends else []
    options += [word for name in intent.retired for word in ("--retire", name)]
    hint = f"the hook's version is now the draft: `skillsmith apply {{skill}} {shlex.join(options)} -m TEXT`"
    if intent.reopens:
        hint += f"; reopen {', '.join(intent.reopens)}: `skillsmith review {{skill}} ID --holds --note TEXT`"
    return replace(finding, hint=hint, detail=f"the earlier draft is in {earlier}" if earlier else None)
