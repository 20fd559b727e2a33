"""What a change for a correction does to its rule, which retires once the text says the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skillsmith.findings import Finding
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.lesson import Lesson
from skillsmith.logs.rows import Rule
from skillsmith.rules import in_force, stale


def rules_after(ledger: Ledger, closes: Sequence[str], lessons: Iterable[Lesson]) -> list[Rule]:
    """The rules of the corrections that a change `closes`, each retired if the change teaches it.

    The change is already declared to be for them, so a weak sign is enough: the changed text has a word of
    the rule that the other rules lack. Otherwise the rule stays in force, which does no harm.
    """
    rows = (ledger.observation(id) for id in closes)
    rules = (rule for row in rows for rule in in_force.of_correction(row, ledger.rules, ledger.observations))
    subjects = {rule: _terms(rule.words) for rule in rules}
    taught = (lesson for lesson in lessons if lesson.observations == tuple(closes))
    changed = {term for one in taught for part in (*one.adds, *one.removes) for term in _terms(part.text)}

    def is_taught(rule: Rule) -> bool:
        others = (terms for other, terms in subjects.items() if other != rule)
        return not changed.isdisjoint(subjects[rule].difference(*others) or subjects[rule])

    return [replace(rule, archived=is_taught(rule)) for rule in subjects]


def notes(ledger: Ledger, closes: Sequence[str], lessons: Iterable[Lesson]) -> Iterator[Finding]:
    live = {rule.text for rule in ledger.rules if not rule.archived}
    for rule in (rule for rule in rules_after(ledger, closes, lessons) if rule.text in live):
        said = stale.excerpt(rule.words)
        if rule.archived:
            yield Finding("gate/rule-retires", f"the text now stands in for the rule: {said}", "note")
        else:
            message = f"the change to the text shows no sign of this rule, so it stays in force: {said}"
            hint = f"if it is no longer needed: `skillsmith rule {{skill}} {rule.source} --retire`"
            yield Finding("gate/rule-stays", message, "note", hint=hint, subject=rule.source)


def _terms(text: str) -> frozenset[str]:
    from skillsmith.rules.text import words

    return words.terms(words.words(text))
