"""`evolve`: for what is due, an author drafts, and the gate and a reviewer answer. A person applies."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from skillsmith.findings import Finding, Refused, SkillsmithError, errors, failure
from skillsmith.formats.ledger import Ledger
from skillsmith.loop import commission, inspection, prompts, replies, rows, sealing, trials
from skillsmith.loop.apply import Proposal, propose
from skillsmith.loop.commission import Offer, Review
from skillsmith.loop.replies import Talk, Unavailable
from skillsmith.loop.result import Result
from skillsmith.loop.revise import candidate
from skillsmith.loop.suggestions import State, Suggestion, Suggestions
from skillsmith.redact import redact
from skillsmith.store import files, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

ROUNDS = 3


class Crew(Protocol):
    """Who works on one skill. Each `with` block is a conversation that remembers no other."""

    @property
    def examiner(self) -> prompts.PromptRunner: ...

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
    for skill in selection.skills:
        try:
            result.findings += skill.place(_attend(library, skill, crews.get(skill), named=bool(names)))
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(failure(error).findings)
            if isinstance(error, Unavailable):
                crews = {}
        result.drafts += filter(None, [Suggestions(skill).load()])
    return result


def _attend(library: Library, skill: Skill, crew: Crew | None, *, named: bool) -> list[Finding]:
    transaction.settle(skill.home)
    baseline = Baseline.required(skill) if named and crew else Baseline(skill)
    if not baseline.entries:
        return []
    observations = rows.counted(Ledger.of(baseline.logs), baseline)
    due = [row for row in rows.shown(observations, observations) if row.due]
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
        return _Workshop(library, baseline, crew, due).work()
    except BaseException:
        _release_if_untouched(draft, baseline)
        raise


def _claim(draft: Draft, due: Sequence[rows.ShownObservation]) -> bool:
    """Open the draft, unless there is one."""
    with transaction.locked(draft.skill.home):
        if draft.exists:
            return False
        baseline = Baseline.required(draft.skill)
        if broken := errors(inspection.guardrails(baseline)):
            raise Refused(*broken)
        draft.open(baseline.files, baseline.files.seal)
        Suggestions(draft.skill).save("unfinished", closes=[row.id for row in due])
    return True


def _release_if_untouched(draft: Draft, baseline: Baseline) -> None:
    """An agent that never got to work must not keep the next attempt from starting."""
    with transaction.locked(draft.skill.home):
        if draft.exists and Suggestions(draft.skill).load():
            found = files.read(draft.folder, files.walk(draft.folder))
            if not found.changes_from(baseline.files.without_logs()):
                shutil.rmtree(draft.folder)


class _Workshop:
    def __init__(
        self, library: Library, baseline: Baseline, crew: Crew, due: Sequence[rows.ShownObservation]
    ) -> None:
        self.library, self.baseline, self.crew, self.due = library, baseline, crew, due
        self.skill = baseline.skill
        self.draft, self.suggestions = Draft(self.skill).folder, Suggestions(self.skill)

    def work(self) -> list[Finding]:
        request = commission.for_author(self.baseline, self.due)
        with self.crew.author(self.draft) as author:
            for number in range(1, ROUNDS + 1):
                self.crew.tell(f"{self.skill.name}, round {number}: the author")
                offer = self._offer(author, request)
                passed, remarks = self._answer(offer)
                state: State = "ready" if passed else "stuck" if number == ROUNDS else "unfinished"
                self.suggestions.save(state, offer.message, offer.closes, number, remarks)
                if passed:
                    return []
                request = commission.sent_back(remarks)
        message = f"the draft of {self.skill.name} did not pass in {ROUNDS} rounds"
        hint = "finish it yourself, or `skillsmith revise {skill} --discard` so that the agents try afresh"
        return [Finding("evolve/stuck", message, path=str(self.draft), hint=hint)]

    def _offer(self, author: Talk, request: str) -> Offer:
        due = [row.id for row in self.due]

        def fits(offer: Offer) -> bool:
            worded = offer.message.strip() and len(offer.message) <= sealing.MAX_MESSAGE
            return bool(worded and offer.closes) and set(offer.closes) <= set(due)

        offer = replies.ask(author, request, Offer, commission.offer_form(due), who="author", fits=fits)
        return replace(offer, message=" ".join(redact(offer.message).split()))

    def _answer(self, offer: Offer) -> tuple[bool, str]:
        """The gate goes first: it costs nothing, and no reviewer can overrule it."""
        answer = self._gate(offer)
        if not isinstance(answer, Proposal) and all(f.subject == prompts.UNTESTED for f in answer):
            new = trials.Version(candidate(self.baseline).files)
            prompts.run(self.skill, trials.sealed_versions(self.baseline), new, self.crew.examiner)
            answer = self._gate(offer)
        if not isinstance(answer, Proposal):
            faults = [fault for fault in answer if fault.subject != prompts.UNTESTED] or answer
            self.crew.tell(f"The gate sends it back: {faults[0].message}")
            return False, commission.refusal(faults, self.skill.shown(self.draft))
        self.crew.tell("The gate passes it. Now the reviewer")
        with self.crew.reviewer(self.draft) as reviewer:
            request = commission.for_reviewer(self.baseline, self.due, answer)
            review = replies.ask(reviewer, request, Review, commission.REVIEW_FORM, who="reviewer")
        return review.approve, f"The reviewer: {redact(review.reasons)}"

    def _gate(self, offer: Offer) -> Proposal | list[Finding]:
        self.skill.home.forget()
        if not self.suggestions.load() or Draft(self.skill).is_stale(Baseline(self.skill).files):
            message = f"{self.skill.name} or its draft was changed by somebody else, so the agents stopped"
            raise Refused(Finding("gate/moved", message, hint="see `skillsmith show {skill}`"))
        try:
            return propose(self.library, str(self.skill.folder), offer.message, closes=offer.closes)
        except SkillsmithError as error:
            return errors(error.findings)
