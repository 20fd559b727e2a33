"""An audit as one web page that needs nothing else: no network, and no script but to filter and copy."""

from __future__ import annotations

import base64
import datetime
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import PurePosixPath

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from skillsmith import __version__
from skillsmith.findings import Finding
from skillsmith.folders import TEMPLATES
from skillsmith.reports import tightening
from skillsmith.reports.cards import ABOUT_ROWS, CLOSED_SHOWN, COLOURS, Card, cards, days_late
from skillsmith.secrets import redact
from skillsmith.survey.audit import Audited

RUNS_SHOWN = 20
CHANGES_SHOWN = 5
WEEKS_AHEAD = 5
"""The length of the time line: a new yellow's review date falls within it."""

_FOLDER = TEMPLATES / "report"
_COMMAND = re.compile(r"""`(skillsmith (?:"'"|'[^']*'|[^`'])*|[^`]*)`""")
"""A skill's name is quoted for the shell, and may hold a backtick."""

Owned = tuple[Card | None, Finding]


def page(audit: Audited, title: str) -> str:
    """The audit must have been made with `dossiers`."""
    today = audit.date
    skills = cards(audit.dossiers, audit.drafts)
    rows = [(card, row) for card in skills for row in card.open]
    rows.sort(key=lambda pair: pair[1].review_by or datetime.date.min)
    watched = [(card, row) for card, row in rows if not row.due and not row.blocks_runs]
    others = list(_others(audit.findings, skills))
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    environment = _environment()
    environment.globals |= {"today": today, "new": audit.new if audit.previous else ()}
    return environment.get_template("page.html.j2").render(
        title=title,
        audit=audit,
        cards=skills,
        refused=[card for card in skills if card.refusals],
        due=sorted((pair for pair in rows if pair[1].due), key=lambda pair: pair[1].signal != "red"),
        overdue=[(card, row) for card, row in watched if row.awaits_review(today)],
        drafts=[card for card in skills if card.draft],
        coming=[(card, row) for card, row in watched if not row.awaits_review(today)],
        ticks=[
            today + min(datetime.timedelta(weeks=n), datetime.date.max - today)
            for n in range(WEEKS_AHEAD + 1)
        ],
        errors=_kinds(pair for pair in others if pair[1].severity == "error"),
        findings=_kinds(pair for pair in others if pair[1].severity != "error"),
        gone=list(_with_cards(audit.gone, skills)),
        style=Markup(style),
        script=Markup(script),
        policy=_content_security_policy(style, script),
    )


def _others(findings: Iterable[Finding], skills: Iterable[Card]) -> Iterator[Owned]:
    """Those that are not shown as an observation, or as the reason why a skill cannot run."""
    owners = {finding: card for card in skills for finding in card.findings}
    for finding in findings:
        card = owners.get(finding)
        if not (card.is_refused_for(finding) if card else finding.is_(ABOUT_ROWS)):
            yield card, finding


def _kinds(findings: Iterable[Owned]) -> dict[tuple[str, str], list[Owned]]:
    """Like with like, by severity and rule, in the audit's order."""
    kinds: dict[tuple[str, str], list[Owned]] = defaultdict(list)
    for card, finding in findings:
        kinds[finding.severity, finding.rule].append((card, finding))
    return kinds


def _with_cards(findings: Iterable[Finding], skills: Sequence[Card]) -> Iterator[Owned]:
    by_folder = {card.folder: card for card in skills}
    for finding in findings:
        path = PurePosixPath(finding.path or ".")
        around = (by_folder.get(str(folder)) for folder in (path, *path.parents))
        yield next(filter(None, around), None), finding


def _content_security_policy(style: str, script: str) -> str:
    """Only our own style and script may run, and nothing may be fetched."""
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script))
    sources = "style-src 'sha256-{}'; script-src 'sha256-{}'".format(*hashes)
    return f"default-src 'none'; {sources}; base-uri 'none'; form-action 'none'"


def _environment() -> Environment:
    """A page gets passed around, so every text that goes into it is redacted."""
    masked = cache(partial(redact, environ=dict(os.environ)))
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=lambda value: masked(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "steps": tightening.steps,
        "commands": lambda hint: _COMMAND.split(masked(hint)),
    }
    limits = {"RUNS_SHOWN": RUNS_SHOWN, "CLOSED_SHOWN": CLOSED_SHOWN, "CHANGES_SHOWN": CHANGES_SHOWN}
    environment.globals |= {"version": __version__, "COLOURS": COLOURS, "days_late": days_late, **limits}
    return environment
