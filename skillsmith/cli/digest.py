"""An audit at a terminal: the most urgent first, and like with like on one line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from skillsmith.cli import terminal
from skillsmith.cli.terminal import plural
from skillsmith.findings import Finding
from skillsmith.loop.audit import Audited

SINGLY = 3
"""Up to this many findings of one kind get a line each."""
PRESSING_SINGLY = 8
NAMED = 4

_PRESSING = ("ledger/due", "ledger/overdue", "guard/")
_TOGETHER = {
    "ledger/due": "due for revision",
    "ledger/overdue": "past the review date",
    "ledger/unreflected": "runs not reflected on",
    "ledger/ungoverned": "not governed",
    "ledger/idle": "no run in 90 days",
    "ledger/all-clear": "five reflections in a row found nothing",
    "ledger/pattern": "a failure that recurs",
}


def print_audit(audit: Audited) -> None:
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in audit.findings:
        groups[finding.rule, finding.severity].append(finding)
    terminal.tell(_headline(audit), bold=True)
    for (rule, _), findings in groups.items():
        marked = audit.new if audit.previous else set()
        limit = PRESSING_SINGLY if rule.startswith(_PRESSING) else SINGLY
        if len(findings) <= limit or audit.audited == 1:
            _print_singly(findings, marked)
        elif limit == PRESSING_SINGLY:
            _print_singly(findings[:SINGLY], marked)
            _print_together(findings[SINGLY:], marked, "more")
        else:
            _print_together(findings, marked)
    if audit.gone:
        counts = Counter(finding.rule for finding in audit.gone)
        gone = ", ".join(f"{count} {rule}" for rule, count in counts.most_common())
        terminal.tell(f"Gone since {audit.previous}: {gone}", colour="green")


def _headline(audit: Audited) -> str:
    counts = Counter(finding.rule for finding in audit.findings)
    errors = sum(finding.severity == "error" and finding.rule != "ledger/due" for finding in audit.findings)
    parts = [f"{counts['ledger/due']} due", f"{counts['ledger/overdue']} overdue", plural(errors, "error")]
    news = f"; {len(audit.new):,} new since {audit.previous}" if audit.previous else ""
    return f"{plural(audit.audited, 'skill')} on {audit.date}: {', '.join(parts)}{news}"


def _print_singly(findings: Sequence[Finding], new: set[Finding]) -> None:
    terminal.print_findings(replace(f, message=f"{f.message} (new)") if f in new else f for f in findings)


def _print_together(findings: Sequence[Finding], new: set[Finding], more: str = "") -> None:
    first = min(findings, key=lambda finding: finding not in new)
    skills = list(
        dict.fromkeys(f.skill or f.path or "" for f in sorted(findings, key=lambda f: f not in new))
    )
    names = ", ".join(skills[:NAMED]) + (
        f" and {len(skills) - NAMED:,} others" if len(skills) > NAMED else ""
    )
    fresh = sum(finding in new for finding in findings)
    what = _TOGETHER.get(first.rule, f"such as: {terminal.one_line(first.message)}")
    count = " ".join(filter(None, (f"{len(findings):,}", more, f"({fresh:,} new)" if fresh else "")))
    line = f"{first.severity}: {count} in {names}: {what} [{first.rule}]"
    terminal.tell(line, hang="    ", colour=terminal.COLOURS[first.severity])
    if first.rule == "ledger/ungoverned":
        terminal.hint("`skillsmith adopt --all`")
    elif first.rule.startswith(("spec/", "drift/")):
        terminal.hint("`skillsmith check` lists each, with its line")
    elif first.hint:
        terminal.hint(f"start with {first.hint}")
