"""Many findings at a terminal: the most urgent first, and like with like on one line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from skillsmith.cli import terminal
from skillsmith.cli.terminal import plural
from skillsmith.findings import Finding, some_of
from skillsmith.frozen import Frozen
from skillsmith.kinds import Kind

if TYPE_CHECKING:
    from skillsmith.survey.audit import Audited
    from skillsmith.survey.audit.waiting import Waiting

SINGLY = 3
"""Up to this many findings of one kind get a line each."""
SCREENFUL = 12
"""Past this many findings in all, those that `check` lists are never spelt out."""
WIDTH = 80

Form = Literal["singly", "more", "grouped"]

_PRESSING = Kind.DUE | Kind.OVERDUE | Kind.GUARDRAIL
"""Of these kinds, the first few are spelt out however many there are."""
_LISTED_BY_CHECK = Kind.SPEC | Kind.DRIFT | Kind.LINK


class Overview(Frozen):
    scope: str
    """The arguments that select the same skills for another command."""
    named: bool = False
    new: Collection[Finding] = ()
    err: bool = False

    def print(self, findings: Iterable[Finding]) -> None:
        kinds: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        for finding in findings:
            kinds[finding.rule, finding.severity].append(finding)
        many = sum(map(len, kinds.values())) > SCREENFUL
        parts: list[tuple[Form, list[Finding]]] = []
        for alike in kinds.values():
            alike.sort(key=lambda finding: finding not in self.new)
            most = 1 if is_aside(alike[0]) else SINGLY
            few = len(alike) <= most and not (many and alike[0].is_(_LISTED_BY_CHECK))
            if few or alike[0].is_(_PRESSING):
                parts += [("singly", alike[:SINGLY]), ("more", alike[SINGLY:])]
            else:
                parts.append(("grouped", alike))
        for form, run in groupby((part for part in parts if part[1]), lambda part: part[0]):
            if form == "singly":
                self.singly(finding for _, alike in run for finding in alike)
            else:
                self._print_grouped((alike for _, alike in run), more=form == "more")

    def singly(self, findings: Iterable[Finding]) -> None:
        marked = (replace(f, message=f"{f.message} (new)") if f in self.new else f for f in findings)
        terminal.print_findings(marked, err=self.err)

    def step(self, finding: Finding) -> str:
        """What to do about this finding and its like."""
        if finding.is_(Kind.GROWTH) and not finding.is_(Kind.UNUSED):  # Only an audit finds that.
            return (
                f"`skillsmith check{self.scope}{' --notes' * is_aside(finding)}` lists each, with its remedy"
            )
        if finding.is_(_LISTED_BY_CHECK) or not finding.hint:
            return f"`skillsmith check{self.scope}` lists each, with its remedy"
        if finding.is_(Kind.UNGOVERNED):
            return f"`skillsmith adopt{'' if self.named else ' --all'}{self.scope}`"
        return finding.hint

    def _print_grouped(self, groups: Iterable[Sequence[Finding]], *, more: bool = False) -> None:
        """A line for each kind. Neighbours that call for the same step share their hint."""
        for step, neighbours in groupby(groups, lambda alike: self.step(alike[0])):
            for alike in neighbours:
                colour = terminal.COLOURS[alike[0].severity]
                terminal.tell(self._line(alike, more), hang="    ", err=self.err, colour=colour)
            terminal.hint(step, err=self.err)

    def _line(self, alike: Sequence[Finding], more: bool) -> str:
        fresh = sum(finding in self.new for finding in alike)
        head = f"{alike[0].severity}: {len(alike):,}{' more' * more} {alike[0].rule}"
        head += f" ({fresh:,} new)" * bool(fresh)
        places = list(dict.fromkeys(filter(None, (finding.skill or finding.path for finding in alike))))
        for count in range(min(len(places), SINGLY + 1), 0, -1):
            rest = f" and {len(places) - count:,} more" * (count < len(places))
            line = f"{head} in {', '.join(map(terminal.one_line, places[:count]))}{rest}"
            if len(line) <= WIDTH or count == 1:
                return line
        return head


def is_aside(finding: Finding) -> bool:
    """Whether it is advice on an ungoverned skill. Such findings share one line, however few they are."""
    return finding.severity == "note" and finding.is_(Kind.GROWTH)


def print_check(findings: Sequence[Finding], scope: str) -> None:
    terminal.print_findings(finding for finding in findings if not is_aside(finding))
    Overview(scope).print(filter(is_aside, findings))


def print_audit(audit: Audited, scope: str, *, named: bool) -> None:
    overview = Overview(scope, named, audit.new if audit.previous and audit.new else ())
    findings = _each_row_once(audit.findings)
    terminal.tell(_headline(audit, findings), bold=True)
    (overview.singly if audit.audited == 1 else overview.print)(findings)
    if audit.gone:
        counts = Counter(finding.rule for finding in audit.gone)
        gone = ", ".join(f"{count:,} {rule}" for rule, count in counts.most_common())
        terminal.tell(f"Gone since {audit.previous}: {gone}", colour="green")
    _print_drafts(audit.drafts)
    if len(findings) > SINGLY:  # The top may have scrolled away.
        terminal.tell(f"Do first: {overview.step(findings[0])}", bold=True)


def _print_drafts(drafts: list[Waiting]) -> None:
    for draft in drafts[:SINGLY]:
        counts = {
            "changed file": len(draft.changed),
            "question": len(draft.questions),
            "error": len(draft.refusals),
        }
        state = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        terminal.tell(f"A draft of {draft.skill} waits: {state or 'no edits yet'}")
        if draft.apply and draft.changed:
            terminal.hint(f"`{draft.apply}`")
    if rest := drafts[SINGLY:]:
        terminal.tell(f"Drafts also wait for {some_of([draft.skill for draft in rest])}")


def _each_row_once(findings: Sequence[Finding]) -> list[Finding]:
    """A row that is due needs a revision, and not a review as well."""
    due = {(f.path, f.subject) for f in findings if f.is_(Kind.DUE)}
    return [f for f in findings if not f.is_(Kind.OVERDUE) or (f.path, f.subject) not in due]


def _headline(audit: Audited, findings: Sequence[Finding]) -> str:
    due, overdue = (sum(finding.is_(kind) for finding in findings) for kind in (Kind.DUE, Kind.OVERDUE))
    errors = sum(finding.severity == "error" and not finding.is_(Kind.DUE) for finding in findings)
    parts = [
        f"{due:,} due",
        f"{overdue:,} overdue",
        plural(errors, "error"),
    ]
    fresh = sum(finding in audit.new for finding in findings)
    news = f"; {fresh:,} new since {audit.previous}" if audit.previous else ""
    return f"{plural(audit.audited, 'skill')} on {audit.date}: {', '.join(parts)}{news}"
