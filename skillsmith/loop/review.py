"""`review` and `rule`: move an observation on, and distil what it taught."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats import dates
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Mark, Observation, Rule
from skillsmith.result import Result
from skillsmith.rules import triage
from skillsmith.secrets import redact
from skillsmith.store import ledgers, new_rows
from skillsmith.store.library import Library
from skillsmith.store.opening import editing
from skillsmith.survey import views

MAX_RULE = 500
MAX_NOTE = 10_000

Verdict = Literal["holds", "fixed", "drop", "extend", "same-as"]


@dataclass(kw_only=True)
class Reviewed(Result):
    skill: str
    observation: views.ShownObservation


@dataclass(kw_only=True)
class Ruled(Result):
    skill: str
    rule: str
    retired: bool


def review(
    library: Library,
    name: str,
    id: str,
    verdict: Verdict,
    note: str,
    *,
    until: datetime.date | str | None = None,
) -> Reviewed:
    """Settle a review. `extend` needs `until`; for `same-as`, `note` is the earlier observation's ID."""
    skill = library.find(name)
    note = note.strip()
    if not 0 < len(note) <= MAX_NOTE:
        message = f"a note is limited to {MAX_NOTE:,} characters" if note else "a review needs a note"
        raise Unusable(Finding("usage/note", message, hint="say what you saw, with --note TEXT"))
    with editing(skill) as edit:
        (row,) = triage.as_proven([edit.ledger.observation(id)], edit.baseline.closed)
        if not row.is_open:
            again = f"skillsmith observe {{skill}} TEXT --same-as {row.id} --category C --evidence TEXT"
            hint = f"if it is back: `{again}`"
            raise Refused(Finding("ledger/closed", f"{row.id} is {row.status} already", hint=hint))
        edit.put(
            _joined(row, edit.ledger.observation(note))
            if verdict == "same-as"
            else _reviewed(row, verdict, new_rows.masked(edit, "the note", note), until)
        )
        edit.subject = f"review {row.id}"
    return Reviewed(
        skill=skill.name, observation=views.shown_after(edit, [row.id])[0], findings=edit.findings
    )


def rule(library: Library, name: str, text: str, *, source: str | None = None, retire: bool = False) -> Ruled:
    """Add a one-line rule, learnt from the observation `source`; or retire the one that holds `text`."""
    skill = library.find(name)
    with editing(skill) as edit:
        if retire:
            row = replace(_rule_named(edit.ledger, text), archived=True)
            edit.put(row)
        else:
            origin = f" ({edit.ledger.observation(source).id})" if source else ""
            row = Rule(_stored_rule(edit, text) + origin)
            edit.put(*new_rules(edit, [row.text]))
        edit.subject = "retire a rule" if retire else "add a rule"
    return Ruled(skill=skill.name, rule=row.text, retired=retire, findings=edit.findings)


def new_rules(edit: ledgers.LedgerEdit, texts: Iterable[str]) -> list[Rule]:
    """Rows for those of `texts` that are not rules yet. A retired rule comes back from the archive."""
    known = {rule.text: rule for rule in edit.ledger.rules}
    lines = dict.fromkeys(_stored_rule(edit, text) for text in texts)
    wanted = (known.get(line, Rule(line, archived=True)) for line in lines)
    return [replace(rule, archived=False) for rule in wanted if rule.archived]


def _reviewed(
    row: Observation, verdict: Verdict, note: str, until: datetime.date | str | None
) -> Observation:
    today = datetime.date.today()
    if verdict == "drop":
        return replace(row.moved_on(Mark(today, "dropped", note), "dropped", row.review_by), archived=True)
    row = replace(row, archived=False)
    if verdict == "holds":
        return row.moved_on(Mark(today, "holds", note), "watching", triage.review_date(row.signal, today))
    if verdict == "extend":
        return row.moved_on(Mark(today, "extended", note), row.status, _later_day(until, today))
    if row.status != "to-verify":
        hint = f"close it with `skillsmith apply {{skill}} --for {row.id} -m TEXT`, or let it go with --drop"
        raise Refused(Finding("ledger/no-revision", f"no revision has been made for {row.id}", hint=hint))
    return row.moved_on(Mark(today, "fixed", note), "revised", row.review_by)


def _joined(row: Observation, earlier: Observation) -> Observation:
    if row.same_as or row.id == earlier.id:
        message = f"{row.id} is the same as {row.same_as or 'itself'} already"
        raise Refused(
            Finding("ledger/same-as", message, hint="see its history with `skillsmith show {skill} --json`")
        )
    return row.moved_on(Mark(datetime.date.today(), "same-as", earlier.id), row.status, row.review_by)


def _later_day(until: datetime.date | str | None, today: datetime.date) -> datetime.date:
    hint = f"give a day after today, such as {today + datetime.timedelta(triage.REVIEW_DAYS)}"
    try:
        day = until if isinstance(until, datetime.date) else dates.parse(until or "")
    except ValueError as error:
        raise Unusable(Finding("usage/date", str(error), hint=hint)) from None
    if day <= today:
        raise Unusable(Finding("usage/date", f"{day} extends nothing", hint=hint))
    return day


def _stored_rule(edit: ledgers.LedgerEdit, text: str) -> str:
    return _one_line(new_rows.masked(edit, "the rule", " ".join(text.split())))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line or len(line) > MAX_RULE:
        hint = f"say it in one line of at most {MAX_RULE} characters"
        raise Unusable(Finding("usage/rule", "the rule is empty or too long", hint=hint))
    return line


def _rule_named(ledger: Ledger, text: str) -> Rule:
    live = [rule for rule in ledger.rules if not rule.archived]
    words = redact(_one_line(text)).casefold()
    exact = [
        rule
        for rule in live
        if words in (rule.text.casefold(), re.sub(r" \([^()]*\)$", "", rule.text).casefold())
    ]
    matches = exact[:1] or [rule for rule in live if words in rule.text.casefold()]
    if len(matches) != 1:
        hint = "give enough of one rule's words; `skillsmith show {skill}` lists them"
        raise Unusable(Finding("ledger/unknown-rule", f'{len(matches)} rules hold "{text}"', hint=hint))
    return matches[0]
