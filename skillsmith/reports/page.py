"""An audit as one web page that needs nothing else: no network, and no script but for its filters."""

from __future__ import annotations

import base64
import datetime
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from skillsmith import __version__
from skillsmith.findings import Finding
from skillsmith.folders import TEMPLATES
from skillsmith.reports import tightening
from skillsmith.secrets import redact
from skillsmith.survey.audit import Audited, Dossier
from skillsmith.survey.show import Shown
from skillsmith.survey.views import ShownObservation

RUNS_SHOWN = 20
CLOSED_SHOWN = 50
WEEKS_AHEAD = 5
"""The length of the time line: a new yellow's review date falls within it."""

_FOLDER = TEMPLATES / "report"
_ABOUT_ROWS = ("ledger/due", "ledger/overdue")


@dataclass(frozen=True)
class Card:
    """One skill, as the page shows it."""

    anchor: str
    label: str
    """Its name, or its path where two have one name."""
    shown: Shown | None
    findings: list[Finding]
    """Those that no observation stands for."""
    calls: dict[str, Finding]
    """By an observation's ID, the finding that calls for its revision or else its review."""
    open: list[ShownObservation]
    closed: list[ShownObservation]
    """Newest first."""

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)

    @property
    def signals(self) -> list[str]:
        return sorted({row.signal for row in (*self.open, *self.closed[:CLOSED_SHOWN])})

    @property
    def rank(self) -> tuple[bool, ...]:
        """Those that need somebody come first."""
        red = any(row.due and row.signal == "red" for row in self.open)
        return not red, not self.calls, not self.errors, not self.open


def page(audit: Audited, title: str) -> str:
    """The audit must have been made with `dossiers`."""
    today = audit.date
    cards = _cards(audit.dossiers)
    rows = [(card, row) for card in cards for row in card.open]
    rows.sort(key=lambda pair: pair[1].review_by or datetime.date.min)
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return (
        _environment()
        .get_template("page.html.j2")
        .render(
            title=title,
            audit=audit,
            new=audit.new if audit.previous else (),
            cards=cards,
            due=sorted((pair for pair in rows if pair[1].due), key=lambda pair: pair[1].signal != "red"),
            overdue=[(card, row) for card, row in rows if row.awaits_review(today)],
            coming=[(card, row) for card, row in rows if not row.due and not row.awaits_review(today)],
            ticks=[
                today + min(datetime.timedelta(weeks=n), datetime.date.max - today)
                for n in range(WEEKS_AHEAD + 1)
            ],
            kinds=_kinds(audit.findings, cards),
            style=Markup(style),
            script=Markup(script),
            policy=_policy(style, script),
        )
    )


def _cards(dossiers: Sequence[Dossier]) -> list[Card]:
    names = Counter(dossier.skill.name for dossier in dossiers)
    cards = []
    for number, dossier in enumerate(dossiers, 1):
        skill, rows = dossier.skill, dossier.shown.observations if dossier.shown else []
        about_rows = [f for f in dossier.findings if f.rule in _ABOUT_ROWS and dossier.shown]
        cards.append(
            Card(
                anchor=f"skill-{number}",
                label=skill.name if names[skill.name] == 1 else skill.shown("."),
                shown=dossier.shown,
                findings=[f for f in dossier.findings if f.rule not in _ABOUT_ROWS or not dossier.shown],
                calls={finding.subject or "": finding for finding in reversed(about_rows)},
                open=[row for row in rows if row.is_open],
                closed=[row for row in reversed(rows) if not row.is_open],
            )
        )
    return sorted(cards, key=lambda card: (card.rank, card.label.casefold()))


def _kinds(
    findings: Iterable[Finding], cards: Iterable[Card]
) -> dict[tuple[str, str], list[tuple[Card | None, Finding]]]:
    """Like with like, by severity and rule, in the audit's order."""
    owners = {finding: card for card in cards for finding in card.findings}
    kinds = defaultdict(list)
    for finding in findings:
        if finding in owners or finding.rule not in _ABOUT_ROWS:
            kinds[finding.severity, finding.rule].append((owners.get(finding), finding))
    return {(severity, rule): alike for (severity, rule), alike in kinds.items()}


def _policy(style: str, script: str) -> str:
    """Only our own style and script may run, and nothing may be fetched."""
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script))
    sources = "style-src 'sha256-{}'; script-src 'sha256-{}'".format(*hashes)
    return f"default-src 'none'; {sources}; base-uri 'none'; form-action 'none'"


def _environment() -> Environment:
    """A page gets passed around, so every text that goes into it is redacted."""
    masked = cache(redact)
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=lambda value: masked(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "steps": tightening.steps, "redact": masked}
    environment.globals |= {"version": __version__, "RUNS_SHOWN": RUNS_SHOWN, "CLOSED_SHOWN": CLOSED_SHOWN}
    return environment
