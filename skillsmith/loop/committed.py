"""`apply --committed`: seal the edits that reached a branch without the gate, as from a web editor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from skillsmith.findings import Finding, Refused, SkillsmithError, errors, failure, some_of
from skillsmith.frozen import Frozen
from skillsmith.gate import messages
from skillsmith.gate.candidate import Candidate
from skillsmith.gate.proposal import with_open_questions
from skillsmith.gate.steps import Intent
from skillsmith.logs.recover import recovered
from skillsmith.logs.seal import Seal
from skillsmith.loop.apply import commit, through_gate
from skillsmith.questions import Question, questions, unknown_keys
from skillsmith.result import Progress, Result
from skillsmith.rules import in_force, stale
from skillsmith.rules.typed import is_stand_in
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import git_copy, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.git.repository import joined
from skillsmith.store.governed import may_be_governed
from skillsmith.store.library import Library
from skillsmith.store.opening import opened, settle
from skillsmith.store.skill import Skill

MOST_SUBJECTS = 20


class Sealed(Frozen):
    skill: str
    version: str
    message: str
    commit: str | None
    """None for a dry run."""


@dataclass(kw_only=True)
class SealedEdits(Result):
    sealed: list[Sealed] = field(default_factory=list)
    unsealed: list[str] = field(default_factory=list)
    """The skills whose edits did not pass. The findings say why."""
    accepted: list[Question] = field(default_factory=list)


def apply_committed(
    library: Library,
    names: Sequence[str] = (),
    *,
    accept: Sequence[str] = (),
    dry_run: bool = False,
    progress: Progress = iter,
) -> SealedEdits:
    """Take each skill's committed edits through the gate. One that fails does not stop the rest.

    First its logs get back whatever a merge or an edit has taken out of them since the newest seal.
    """
    selection = library.select(names)
    settle(*selection.homes)
    result = SealedEdits(findings=selection.problems)
    for skill in progress([skill for skill in selection.skills if may_be_governed(skill)]):
        try:
            if (baseline := Baseline(skill)).entries and skill.home.repository:
                if _lost_rows(baseline) and not dry_run:
                    result.findings += _put_back(skill)
                    baseline = Baseline(skill)
                if not baseline.sealed or len(baseline.tips) > 1:
                    _seal(skill, accept, dry_run, result)
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(errors(failure(error).findings))
            result.unsealed.append(skill.name)
    result.findings += unknown_keys(accept, [*result.accepted, *questions(result.findings)])
    return result


def _seal(skill: Skill, accept: Sequence[str], dry_run: bool, result: SealedEdits) -> None:
    with opened(skill) as baseline:
        files = baseline.files.without_logs().frozen()
        if dirty := files.changes_from(git_copy.as_at(baseline, baseline.head).without_logs()):
            hint = "commit them first, or seal them with `skillsmith apply {skill} --planned -m TEXT`"
            raise Refused(Finding("guard/trace", f"changes are not committed: {some_of(dirty)}", hint=hint))
        proposal = with_open_questions(lambda: through_gate(baseline, Candidate(files), _intent(baseline)))
        proposal = proposal.accepting(
            [question.key for question in proposal.questions if question.key in accept]
        )
        result.accepted += proposal.accepted
        proposal.require_answers()
        reopened = skill.place(_reopened(baseline, proposal.reopens))
    made = None if dry_run else commit(proposal).commit
    result.sealed.append(Sealed(skill.name, proposal.version, proposal.message, made))
    result.findings += reopened


def _reopened(baseline: Baseline, ids: Sequence[str]) -> Iterator[Finding]:
    """Nobody is shown the proposal, so a rule would otherwise come back into force unnoticed."""
    ledger = baseline.ledger
    for id in ids:
        message = f"the edits undo the lesson of {id}, which reopens it"
        for rule in in_force.of_correction(ledger.observation(id), ledger.rules, ledger.observations):
            message += f"; its rule comes back into force: {stale.excerpt(rule.words)}"
        hint = f"if it no longer matters: `skillsmith review {{skill}} {id} --drop --note TEXT`"
        yield Finding("gate/reopens", message, "note", hint=hint, subject=id)


def _intent(baseline: Baseline) -> Intent:
    """The message is made of the subjects of the commits that no seal covers."""
    prefix = baseline.skill.prefix
    paths = [f":(literal){prefix or '.'}", *(f":(exclude,literal){joined(prefix, log)}" for log in LOGS)]
    command = ("log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8")
    listed = baseline.skill.home.git.names(
        *command, "--format=%h %s", *_since(baseline, baseline.tips), "--", *paths
    )
    edits = [record.partition(" ") for record in listed]
    said = dict.fromkeys(subject.strip()[:200] for _, _, subject in edits)
    subjects = [
        f'"{subject}" (the commit\'s subject)' if is_stand_in(subject) else subject
        for subject in said
        if subject
    ]
    message = "; ".join(subjects[-MOST_SUBJECTS:]) or "Seal the merged revisions"
    commits = tuple(commit for commit, _, _ in edits)
    return Intent(messages.clean_message(message), commits=commits)


def _since(baseline: Baseline, seals: Sequence[Seal]) -> list[str]:
    """For git: the commits after those that added these seals."""
    return ["HEAD", *(f"^{commit}" for commit in map(baseline.commit_of, seals) if commit)]


def _lost_rows(baseline: Baseline) -> dict[str, str]:
    """The logs that lack something which some commit since the newest seal had, with that put back."""
    skill, git, logs = baseline.skill, baseline.skill.home.git, baseline.logs
    sealing = baseline.commit_of(baseline.newest)
    if sealing is None:
        return {}
    paths = (f":(literal){joined(skill.prefix, log)}" for log in LOGS)
    listed = git.run("rev-list", "--full-history", *_since(baseline, baseline.tips[:1]), "--", *paths)
    for earlier in (*listed.split(), sealing):
        logs = logs.replacing(recovered(logs, git.files(earlier, skill.prefix, LOGS)))
    return {name: logs.text(name) for name in logs.changes_from(baseline.logs)}


def _put_back(skill: Skill) -> list[Finding]:
    with opened(skill, to_write=True) as baseline:
        logs = _lost_rows(baseline)
        message = messages.commit_message("chore", skill.name, "put back what the logs had lost")
        transaction.commit(skill.home, skill.from_root(Snapshot.of(logs)), message)
    note = Finding("guard/history", f"what {' and '.join(logs)} had lost is put back", "note")
    return skill.place([note])
