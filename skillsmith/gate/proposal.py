"""A change that the gate does not refuse. It waits for answers to its questions, and for a yes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from skillsmith.findings import Refused
from skillsmith.frozen import Frozen
from skillsmith.gate.candidate import Candidate
from skillsmith.gate.lessons import Outcome
from skillsmith.gate.script_cases import CaseReport
from skillsmith.gate.steps import Intent
from skillsmith.logs.changelog import acceptance
from skillsmith.logs.rows import Status
from skillsmith.logs.seal import Seal
from skillsmith.questions import Question, answer, questions, unknown_keys
from skillsmith.result import Result
from skillsmith.rules.guardrails.lists import Loosened
from skillsmith.snapshot import Snapshot
from skillsmith.store.skill import Skill


class Basis(Frozen):
    """What the gate judged. `commit` refuses if any of it has changed since."""

    skill: Skill
    seals: list[Seal]
    live: str
    logs: Snapshot
    change: Candidate
    intent: Intent
    files: Snapshot
    """The change, with the new version in its frontmatter."""
    lessons: Outcome = field(default_factory=Outcome)


@dataclass(kw_only=True)
class Proposal(Result):
    """A change that has passed the gate. Its findings are what to look at before saying yes."""

    skill: str
    version: str
    previous: str
    message: str
    closes: dict[str, Status]
    """The status that each observation will get."""
    reopens: list[str]
    notes: list[str]
    """The changelog entry's further lines."""
    cases: list[CaseReport]
    changed: list[str]
    diff: str
    accepted: list[Question] = field(default_factory=list)
    """The questions that the owner has said yes to. Open ones are among the findings."""
    commit: str | None = None
    basis: Basis = field(repr=False)

    @property
    def questions(self) -> list[Question]:
        """Those that are still open."""
        return questions(self.findings)

    @property
    def loosens(self) -> bool:
        """Whether a list may end up looser: in an amendment, or the first revision after `new --from`."""
        return bool(self.basis.intent.amends) or any(isinstance(f, Loosened) for f in self.findings)

    def accepting(self, keys: Sequence[str]) -> Proposal:
        """The proposal with these questions answered. Raises Refused if a key answers none."""
        findings, accepted = answer(self.findings, keys)
        if unknown := list(unknown_keys(keys, [*self.accepted, *accepted])):
            raise Refused(*self.basis.skill.place(unknown), *questions(findings))
        notes = [*self.notes, *map(acceptance, accepted)]
        return replace(self, findings=findings, notes=notes, accepted=[*self.accepted, *accepted])

    def require_answers(self) -> Proposal:
        if self.questions:
            raise Unanswered(self)
        return self


class Unanswered(Refused):
    """Only questions stand in the way. `proposal.accepting` answers them without a second run of the gate."""

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(*proposal.findings)
        self.proposal = proposal


def with_open_questions(propose: Callable[[], Proposal]) -> Proposal:
    """For a front end that puts the questions itself: the proposal, whether or not it has any."""
    try:
        return propose()
    except Unanswered as stopped:
        return stopped.proposal
