"""`learn` and `rule`: one-line rules, which an agent follows from the skill's next use."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.logs import ids
from skillsmith.logs.answers import MAX_TEXT
from skillsmith.logs.rows import CORRECTION, LOCAL, Mark, Observation, Rule
from skillsmith.questions import answer, unknown_keys
from skillsmith.result import Result
from skillsmith.rules import admission, stale
from skillsmith.rules import answers as answer_rules
from skillsmith.secrets import redact
from skillsmith.store import new_rows
from skillsmith.store.ledgers import LedgerEdit
from skillsmith.store.library import Library
from skillsmith.store.opening import editing
from skillsmith.store.projects import OWN, Project
from skillsmith.store.uses.rows import brought_along
from skillsmith.survey import views
from skillsmith.survey.rules import rules_here

MAX_RESEMBLING = 3


@dataclass(kw_only=True)
class Learnt(Result):
    skill: str
    rule: str
    observation: views.ShownObservation
    project: str | None
    """The only project that the rule holds in."""
    replaced: str | None
    resembles: list[str] = field(default_factory=list)
    """Other rules in force that read like it, the closest first."""


@dataclass(kw_only=True)
class Ruled(Result):
    skill: str
    rule: str
    retired: bool


def learn(
    library: Library,
    name: str,
    text: str,
    *,
    said: str = "",
    here: bool = False,
    replaces: str | None = None,
    same_as: str | None = None,
    accept: Sequence[str] = (),
) -> Learnt:
    """Record a correction, and make `text` a rule.

    `said` has the user's own words, as evidence. `here` keeps the rule to the project around the library's
    `cwd`. `replaces` names a rule that goes, by some of its words or by its observation's ID. `same_as` is
    an earlier correction that had to be given again; one in the same words is found without it.
    `accept` has the key of the question about a destructive rule, once the owner has said yes.
    """
    skill = library.find(name)
    if len(said) > MAX_TEXT:
        message = f"what was said is limited to {MAX_TEXT:,} characters"
        raise Unusable(Finding("usage/said", message, hint="quote only the correction"))
    with editing(skill) as edit:
        words = _words(edit, text)
        if faults := answer_rules.check_rule(words):
            raise Refused(*faults)
        _require_answers(edit, [Rule(words)], accept)
        project = Project(skill).name if here else ""
        standing = rules_here(edit.baseline)
        old = _to_replace(edit, replaces, standing, project) if replaces else None
        earlier = _given_before(edit, words, project)
        repeated = edit.ledger.observation(same_as).id if same_as else earlier.source if earlier else None
        evidence = new_rows.masked(edit, "what was said", said.strip())
        remarks = [f"{LOCAL}{project}."] if project not in ("", OWN) else []
        remarks += (f"Accepted {question.rule} ({question.key})." for question in edit.accepted)
        row = new_rows.new_observation(
            edit.new_id("O"), CORRECTION, words, evidence, action=" ".join(remarks), same_as=repeated
        )
        row = brought_along(edit, row)
        added = earlier if earlier and earlier in standing else Rule.of(words, row.id, project)
        edit.put(row)
        if old and old != added:
            _replace(edit, old, row)
        if added == earlier:  # By way of the archive it goes last, as the newest.
            edit.put(replace(added, archived=True))
        edit.put(replace(added, line=None))
        edit.subject = f"learn {row.id}"
    others = [one for one in standing if one not in (old, added)]
    alike = answer_rules.resembling(words, others, lambda one: one.words)[:MAX_RESEMBLING]
    return Learnt(
        skill=skill.name,
        rule=added.text,
        observation=views.shown_after(edit, [row.id])[0],
        project=project or None,
        replaced=old.text if old and old != added else None,
        resembles=[one.text for one in alike],
        findings=edit.findings + skill.place(_resemblances(row, alike)),
    )


def rule(
    library: Library,
    name: str,
    text: str,
    *,
    source: str | None = None,
    retire: bool = False,
    accept: Sequence[str] = (),
) -> Ruled:
    """Add a one-line rule, learnt from the observation `source`; or retire the one that holds `text`."""
    skill = library.find(name)
    with editing(skill) as edit:
        if retire:
            row = replace(_named(text, [one for one in edit.ledger.rules if not one.archived]), archived=True)
            edit.put(row)
        else:
            row = Rule.of(_words(edit, text), _source(edit, source) if source else "")
            edit.put(*_admitted(edit, [row], accept))
        edit.subject = "retire a rule" if retire else "add a rule"
    return Ruled(skill=skill.name, rule=row.text, retired=retire, findings=edit.findings)


def new_rules(edit: LedgerEdit, texts: Iterable[str], accept: Sequence[str]) -> list[Rule]:
    """Rows for those of `texts` that are not rules yet. A retired rule comes back from the archive."""
    return _admitted(edit, [Rule(_words(edit, text)) for text in texts], accept)


def _admitted(edit: LedgerEdit, rules: Sequence[Rule], accept: Sequence[str]) -> list[Rule]:
    fresh = [one for one in dict.fromkeys(rules) if one not in edit.ledger.rules]
    _require_answers(edit, fresh, accept)
    return fresh


def _require_answers(edit: LedgerEdit, rules: Sequence[Rule], accept: Sequence[str]) -> None:
    left, edit.accepted = answer(edit.skill.place(admission.questions_about(rules, edit.skill.name)), accept)
    if faults := [*unknown_keys(accept, edit.accepted), *left]:
        raise Refused(*faults)


def _source(edit: LedgerEdit, typed: str) -> str:
    row = edit.ledger.observation(typed)
    if row.is_withdrawn:
        message = f"{row.id} is dropped, and a rule goes with its observation"
        raise Refused(Finding("ledger/closed", message, hint="add the rule without --from"))
    return row.id


def _words(edit: LedgerEdit, text: str) -> str:
    words = new_rows.masked(edit, "the rule", " ".join(text.split()))
    if faults := admission.form_faults(words):
        raise Unusable(*faults)
    return words


def _given_before(edit: LedgerEdit, words: str, project: str) -> Rule | None:
    """The rule of a correction in these words, whether it is in force or folded into the text."""
    given = {row.id for row in edit.ledger.observations if row.is_correction and not row.is_withdrawn}
    twins = [
        one
        for one in edit.ledger.rules
        if one.source in given and one.project == project and answer_rules.same_words(one.words, words)
    ]
    return twins[-1] if twins else None


def _to_replace(edit: LedgerEdit, typed: str, standing: Sequence[Rule], project: str) -> Rule | None:
    """A rule that is folded into the text may be named too, though only a revision takes it out of there."""
    retired = [one for one in edit.ledger.rules if one.archived]
    old = _named(typed, standing if _matching(typed, standing) else retired)
    if old.archived:
        message = f"that rule is retired already: {stale.excerpt(old.text)}"
        hint = "if the skill's text says it, the new rule wins until a revision mends the text"
    elif project and not old.project:
        message = f"this rule stays, since other projects follow it too: {stale.excerpt(old.text)}"
        hint = "here the newer one wins"
    else:
        return old
    edit.findings += edit.skill.place([Finding("ledger/not-replaced", message, "note", hint=hint)])
    return None


def _replace(edit: LedgerEdit, old: Rule, by: Observation) -> None:
    """The corrections that stood behind the old rule are dropped, so that nobody folds them in."""
    edit.put(replace(old, archived=True))
    mark = Mark(datetime.date.today(), "dropped", f"replaced by {by.id}")
    outdated = [
        row
        for row in edit.ledger.observations
        if row.is_correction and row.status == "watching" and row.id != by.id
        if row.id == old.source
        or (row.same_as == old.source and answer_rules.same_words(row.text, old.words))
    ]
    edit.put(*(replace(row.moved_on(mark, "dropped", row.review_by), archived=True) for row in outdated))


def _resemblances(row: Observation, alike: Iterable[Rule]) -> Iterator[Finding]:
    for one in alike:
        message = f"it resembles a rule in force: {stale.excerpt(one.text)}"
        hint = f"the newer wins; to retire this: `skillsmith rule {{skill}} {one.source or 'WORDS'} --retire`"
        if one.source and not row.same_as:
            hint += (
                f"; if it had to be said again: `skillsmith review {{skill}} {row.id} --same-as {one.source}`"
            )
        yield Finding("ledger/similar", message, "note", hint=hint, subject=one.source or one.text)


def _named(typed: str, rules: Sequence[Rule]) -> Rule:
    matches = _matching(typed, rules)
    if len(matches) != 1:
        hint = "give enough of one rule's words, or its ID; `skillsmith show {skill}` lists them"
        raise Unusable(Finding("ledger/unknown-rule", f'{len(matches)} rules hold "{typed}"', hint=hint))
    return matches[0]


def _matching(typed: str, rules: Sequence[Rule]) -> list[Rule]:
    words = redact(" ".join(typed.split())).casefold()
    sources = ids.resolve(words, (one.source for one in rules if one.source))
    exact = [one for one in rules if words in (one.text.casefold(), one.words.casefold())]
    by_id = [one for one in rules if one.source in sources]
    return exact[:1] or by_id or [one for one in rules if words and words in one.text.casefold()]
