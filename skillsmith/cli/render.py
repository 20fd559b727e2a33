"""How rows, cases and diffs look in a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from skillsmith.cli.terminal import SIGNALS, one_line, print_table, say, tell

if TYPE_CHECKING:
    from skillsmith.loop.reflect import Recorded
    from skillsmith.loop.rows import ShownObservation
    from skillsmith.loop.trials import CaseReport


def observations(rows: Iterable[ShownObservation], *, err: bool = False) -> None:
    for row in rows:
        if row.due:
            state = f"due, as {row.due_because}"
        elif row.status in ("revised", "dropped"):
            state = row.status
        else:
            state = f"{row.status}, " + (f"review by {row.review_by}" if row.review_by else "no review date")
        tell(
            f"{SIGNALS[row.signal]} {row.id} {row.category}: {one_line(row.text)} ({state})",
            hang="   ",
            err=err,
        )


def recorded(result: Recorded, handle: str, *, err: bool = False) -> None:
    if result.runs:
        say(f"Reflected on {', '.join(result.runs)}{':' if result.observations else ': all clear.'}", err=err)
    observations(result.observations, err=err)
    for rule in result.rules:
        tell(f"Rule: {rule}", err=err)
    if any(row.due for row in result.observations):
        say(f"Next: skillsmith revise {handle}", err=err, bold=True)


def cases(reports: Sequence[CaseReport]) -> None:
    """One line for each case, with the baseline's result beside it where there is one."""
    words = {True: "passes", False: "FAILS", None: ""}
    compared = any(report.passed_before is not None for report in reports)
    rows = [["case", *["baseline"] * compared, "now", ""]] * compared
    for report in reports:
        name = f"{report.name} (as it was)" if report.as_it_was else report.name
        before = [words[report.passed_before].lower()] * compared
        rows.append([name, *before, words[report.passed], f"{report.seconds:.1f} s"])
    if reports:
        print_table(rows, by="  ")


def diff(text: str) -> None:
    for line in text.removesuffix("\n").split("\n") if text else ():
        if line.startswith(("--- ", "+++ ")):
            say(line, bold=True)
        else:
            say(line, colour={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
