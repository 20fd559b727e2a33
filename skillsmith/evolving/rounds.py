"""`evolve`: for what is due, an author drafts, and the gate and a reviewer answer. A person applies."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from skillsmith.evolving import instructions, reading, replies
from skillsmith.evolving.instructions import Offer
from skillsmith.evolving.judgements import Judgement, judgement
from skillsmith.evolving.replies import Talk, Unavailable
from skillsmith.findings import Finding, Refused, SkillsmithError, errors, failure
from skillsmith.gate import doubts, prompt_cases
from skillsmith.gate.candidate import candidate
from skillsmith.gate.proposal import Proposal, with_open_questions
from skillsmith.gate.versions import Version, sealed_versions
from skillsmith.loop.apply import propose
from skillsmith.questions import Question, questions, refusals
from skillsmith.result import Result
from skillsmith.rules import triage
from skillsmith.secrets import redact
from skillsmith.store import files
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import current, locked, opened, settle
from skillsmith.store.skill import Skill
from skillsmith.store.suggestions import State, Suggestion, Suggestions
from skillsmith.survey import cached, examine, views
from skillsmith.survey.workers import in_parallel

ROUNDS = 3
_AGENTS_WORK = (prompt_cases.NotRun, doubts.Unreviewed)
"""What the gate waits for, and the author can't mend."""


class Crew(Protocol):
    """Who works on one skill. Each `with` block is a conversation that remembers no other."""

    reviewer_name: str

    @property
    def examiner(self) -> prompt_cases.PromptRunner: ...

    def author(self, draft: Path) -> AbstractContextManager[Talk]: ...

    def reviewer(self, draft: Path) -> AbstractContextManager[Talk]: ...

    def tell(self, step: str) -> None: ...


@dataclass(kw_only=True)
class Evolved(Result):
    drafts: list[Suggestion]
    """Made now, or still waiting from an earlier time."""


def evolve(library: Library, names: Sequence[str], crew_for: Callable[[Skill], Crew] | None) -> Evolved:
    """Leave a draft for each skill that has something due, and none open. With no crew, only look."""
    selection = library.select(names)
    result = Evolved(drafts=[], findings=selection.problems)
    crews = {skill: crew_for(skill) for skill in selection.skills} if crew_for else {}
    settle(*selection.homes)
    for skill, is_quiet in zip(selection.skills, in_parallel(_is_quiet, selection.skills), strict=True):
        try:
            if names or not is_quiet:
                result.findings += skill.place(_attend(library, skill, crews.get(skill), named=bool(names)))
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(failure(error).findings)
            if isinstance(error, Unavailable):
                crews = {}
        result.drafts += filter(None, [Suggestions(skill).load()])
    return result


def _is_quiet(skill: Skill) -> bool:
    """Nothing is due, by what the cache knows. Most of a library is never looked at more closely."""
    standing = cached.standing(skill)
    return not triage.due(standing.activity.observations) if standing.activity else not standing.faults


def _attend(library: Library, skill: Skill, crew: Crew | None, *, named: bool) -> list[Finding]:
    baseline = current(skill, governed=bool(named and crew))
    if not baseline.entries:
        return []
    due = views.due_now(baseline)
    draft, ids = Draft(skill), ", ".join(row.id for row in due)
    if not due or Suggestions(skill).load():
        return []
    if crew is None and not draft.exists:
        hint = "`skillsmith evolve {skill} --author AGENT --reviewer AGENT` drafts a revision"
        return [Finding("ledger/due", f"{skill.name} has no draft for {ids}", "note", hint=hint)]
    if crew is None or not _claim(draft, due):
        message = f"{skill.name} has {ids} due, but somebody's draft is open, and was left alone"
        hint = "apply it, or set it aside with `skillsmith revise {skill} --discard`"
        return [Finding("evolve/draft-open", message, "note", path=str(draft.folder), hint=hint)]
    try:
        findings = _Workshop(library, baseline, crew, due).work()
    finally:
        removed = _remove_if_untouched(draft, baseline)
    if removed:
        message = f"in {ROUNDS} rounds the author changed nothing in {skill.name}"
        return [Finding("evolve/stuck", message, hint="see that `edit` is in its `allow`, or choose another")]
    return findings


def _claim(draft: Draft, due: Sequence[views.ShownObservation]) -> bool:
    """Open the draft, unless there is one."""
    with opened(draft.skill, to_write=True) as baseline:
        if draft.exists:
            return False
        if broken := errors(examine.broken_guardrails(baseline)):
            raise Refused(*broken)
        draft.open(baseline.files, baseline.files.digest)
        Suggestions(draft.skill).save("unfinished", closes=[row.id for row in due])
    return True


def _remove_if_untouched(draft: Draft, baseline: Baseline) -> bool:
    """Remove a draft that the author never changed, so that the next attempt can start."""
    with locked(draft.skill.home):
        if not Suggestions(draft.skill).load():
            return False
        if files.read(draft.folder, files.walk(draft.folder)).changes_from(baseline.files.without_logs()):
            return False
        shutil.rmtree(draft.folder)
    return True


def _waits_for_agents(answer: Proposal | list[Finding]) -> bool:
    """Whether prompt cases or a reading are outstanding, and the gate has no other reason to refuse."""
    if isinstance(answer, Proposal):
        return any(isinstance(finding, _AGENTS_WORK) for finding in answer.findings)
    return all(isinstance(fault, _AGENTS_WORK) for fault in answer)


def _no_clear_yes(said: str) -> Judgement:
    """A reply with no readable JSON counts as a no. It usually asks for changes, so the author gets it."""
    return Judgement(False, f"{said}\n(That is no clear yes.)")


class _Workshop:
    def __init__(
        self, library: Library, baseline: Baseline, crew: Crew, due: Sequence[views.ShownObservation]
    ) -> None:
        self.library, self.baseline, self.crew, self.due = library, baseline, crew, due
        self.skill = baseline.skill
        self.draft, self.suggestions = Draft(self.skill).folder, Suggestions(self.skill)
        self.questions: list[Question] = []
        """What the gate asked last. No agent answers: these go to the owner with the draft."""

    def work(self) -> list[Finding]:
        request = instructions.for_author(self.baseline, self.due)
        with self.crew.author(self.draft) as author:
            for number in range(1, ROUNDS + 1):
                self.crew.tell(f"{self.skill.name}, round {number}: the author")
                offer = self._offer(author, request)
                self._keep("unfinished", offer, number - 1)  # In case the reviewer fails.
                passed, remarks = self._answer(offer)
                state: State = "ready" if passed else "stuck" if number == ROUNDS else "unfinished"
                self._keep(state, offer, number, remarks)
                if passed:
                    return []
                request = instructions.sent_back(remarks)
        message = f"the draft of {self.skill.name} did not pass in {ROUNDS} rounds"
        hint = "finish it yourself, or `skillsmith revise {skill} --discard` so that the agents try afresh"
        return [Finding("evolve/stuck", message, path=str(self.draft), hint=hint)]

    def _offer(self, author: Talk, request: str) -> Offer:
        form, read = instructions.offer_form(self.due), partial(instructions.offer_in, due=self.due)
        return replies.ask(author, request, form, read, who="author")

    def _answer(self, offer: Offer) -> tuple[bool, str]:
        """The gate goes first: it costs nothing, and no reviewer can overrule it."""
        answer = self._gate(offer)
        if _waits_for_agents(answer):
            change = candidate(self.baseline)
            prompt_cases.run(
                self.skill, sealed_versions(self.baseline), Version(change.files), self.crew.examiner
            )
            if self.skill.home.settings.reviewer:
                reading.read(self.baseline, change, self.crew.reviewer_name, self.crew.reviewer)
            answer = self._gate(offer)
        if not isinstance(answer, Proposal):
            faults = [fault for fault in answer if not isinstance(fault, _AGENTS_WORK)] or answer
            self.crew.tell(f"The gate sends it back: {faults[0].message}")
            return False, instructions.refusal(faults, self.skill.shown(self.draft))
        self.crew.tell("The gate passes it")
        with self.crew.reviewer(self.draft) as reviewer:
            request = instructions.for_reviewer(self.baseline, self.due, answer)
            review = replies.ask(
                reviewer,
                request,
                instructions.REVIEW_FORM,
                judgement,
                who="reviewer",
                otherwise=_no_clear_yes,
            )
        return review.yes, f"The reviewer: {redact(review.reason) or ('yes' if review.yes else 'no')}"

    def _keep(self, state: State, offer: Offer, rounds: int, remarks: str = "") -> None:
        self._require_unmoved()
        self.suggestions.save(state, offer.message, offer.closes, rounds, remarks, self.questions)

    def _require_unmoved(self) -> None:
        live = current(self.skill, governed=False).files
        if not self.suggestions.load() or Draft(self.skill).is_stale(live):
            message = f"{self.skill.name} or its draft was changed by somebody else, so the agents stopped"
            raise Refused(Finding("gate/moved", message, hint="see `skillsmith show {skill}`"))

    def _gate(self, offer: Offer) -> Proposal | list[Finding]:
        self.skill.home.forget()
        judge = partial(propose, self.library, str(self.skill.folder), offer.message, closes=offer.closes)
        try:
            proposal = with_open_questions(judge)
        except SkillsmithError as error:
            self.questions = questions(error.findings)
            return refusals(error.findings)
        self.questions = proposal.questions
        return proposal
