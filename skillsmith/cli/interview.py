"""The four questions at a terminal. No answer ever has to be typed twice."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import typer

from skillsmith.cli import terminal
from skillsmith.cli.approval import asking
from skillsmith.cli.unsent import Unsent
from skillsmith.findings import Finding, SkillsmithError
from skillsmith.logs import answers as answer_format
from skillsmith.logs.answers import Answer, Answers, Sighting
from skillsmith.logs.four_questions import LIKELY_CATEGORIES, QUESTIONS
from skillsmith.logs.rows import CATEGORIES
from skillsmith.loop.reflect import Recorded, reflect
from skillsmith.rules import answers as answer_rules
from skillsmith.store.library import Library
from skillsmith.survey.briefing import Briefing, brief


def interview(
    library: Library, name: str, runs: Sequence[str] = (), every: bool = False, *, recap: bool = True
) -> Recorded:
    """Ask, and record. `recap` repeats the run's output, for somebody who has not just seen it."""
    briefing = brief(library, name, runs=runs, every=every)
    if not recap:
        briefing.evidence = None
    unsent = Unsent(library.find(name), "interview.json")
    terminal.say(f"Reflecting on {briefing.skill}", err=True, bold=True)
    terminal.say(briefing.context() or "No run is waiting, so this records one.", err=True)
    given = _resumed(unsent)
    try:
        while True:
            for number, question in enumerate(QUESTIONS, 1):
                if question not in given:
                    terminal.say(err=True)
                    terminal.tell(f"{number}/4 {question}: {QUESTIONS[question]}", err=True, bold=True)
                    given[question] = _answer(question, briefing)
            if not _complain(answer_rules.check(Answers.model_validate(given))):
                break
            given = dict(list(given.items())[:1])
        rule = _line("A one-line rule to keep? (Enter for none)", lead="\n")
        answers = Answers.model_validate({**given, "rules": [rule] if rule else []})
        result = asking(partial(reflect, library, name, answers, runs=[run.id for run in briefing.runs]))
    except (typer.Abort, SkillsmithError, OSError):
        if given:
            _complain(unsent.save(Answers.model_validate(given).model_dump_json(exclude_unset=True)))
            terminal.say(f"Your answers are kept. Go on with: skillsmith reflect {briefing.again}", err=True)
        raise
    unsent.discard()
    return result


def _resumed(unsent: Unsent) -> dict[str, Answer]:
    if not unsent.path.exists() or not terminal.confirm(
        "\nGo on with the answers that you left?", default=True
    ):
        return {}
    earlier = answer_format.parse(unsent.path.read_text("utf-8"), str(unsent.path))
    return {
        question: answer for question, answer in earlier.by_question() if question in earlier.model_fields_set
    }


def _answer(question: str, briefing: Briefing) -> Answer:
    sightings: list[Sighting] = []
    while terminal.confirm("  Anything else?" if sightings else "  Did you find a fault?"):
        sightings.append(_sighting(question, briefing))
    while True:
        answer = Answer(observations=sightings) if sightings else Answer(checked=_line("What did you check?"))
        if not _complain(answer_rules.check_one(question, answer)):
            return answer


def _sighting(question: str, briefing: Briefing) -> Sighting:
    likely = LIKELY_CATEGORIES[question]
    text = _line("What is wrong?")
    while _complain(answer_rules.check_text(text)):
        text = _line("What is wrong?")
    evidence = _line("Where does it show?")
    while _complain(answer_rules.check_evidence(text, evidence)):
        evidence = _line("Where does it show?")
    terminal.tell(f"  Likely categories: {', '.join(likely)}", hang="    ", err=True, dim=True)
    while not (category := answer_format.category_named(terminal.ask("  Category?", likely[0]))):
        terminal.tell(f"  All categories: {', '.join(CATEGORIES)}", hang="    ", err=True)
    action = _line("What might be done? (Enter to skip)")
    twin = answer_rules.most_similar(text, briefing.earlier)
    same = twin and terminal.confirm(f"  Is it the same as {twin.id}: {terminal.one_line(twin.text)[:60]}?")
    same_as = twin.id if twin and same else None
    return Sighting(category=category, text=text, evidence=evidence, action=action, same_as=same_as)


def _line(question: str, lead: str = "  ") -> str:
    """What is typed, made to fit the answers' format."""
    return terminal.ask(lead + question).encode(errors="replace").decode()[: answer_format.MAX_TEXT]


def _complain(findings: list[Finding]) -> bool:
    for finding in findings:
        terminal.tell(f"  {finding.message}; {finding.hint}", err=True, colour="yellow")
    return bool(findings)
