"""How rows, cases, diffs and questions look in a terminal."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from skillsmith.cli.terminal import SIGNALS, indented, one_line, print_table, safe, say, tell

if TYPE_CHECKING:
    from skillsmith.gate.script_cases import CaseReport
    from skillsmith.loop.learn import Learnt
    from skillsmith.loop.reflect import Recorded
    from skillsmith.questions import Question
    from skillsmith.survey.views import ShownObservation


def observations(rows: Iterable[ShownObservation], *, err: bool = False) -> None:
    for row in rows:
        if row.due:
            state = f"due, as {row.due_because}"
        elif not row.is_open:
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
        say(
            f"Reflected on {', '.join(result.runs)}{':' if result.observations else ': no new observation.'}",
            err=err,
        )
    observations(result.observations, err=err)
    for rule in result.rules:
        tell(f"Rule: {rule}", err=err)
    if any(row.due for row in result.observations):
        say(f"Next: skillsmith revise {handle}", err=err, bold=True)


def learnt(result: Learnt) -> None:
    if result.replaced:
        tell(f"Retired: {result.replaced}")
    tell(f"In force from the next use of {result.skill}: {result.rule}")
    if result.observation.due:
        tell(
            f"{result.observation.id} is due to be folded into the text, as {result.observation.due_because}."
        )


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


def question(asked: Question) -> None:
    """On stderr, where it is asked: each place, with its old and new words side by side."""
    tell(f"{asked.skill}: {one_line(asked.message)} [{asked.rule}]", err=True, colour="yellow", bold=True)
    for change in asked.changes:
        say(f"  {change.place}", err=True, dim=True)
        if change.old or change.new:
            _side_by_side(f"was: {change.old or '(nothing)'}", f"now: {change.new or '(nothing)'}")
    if asked.detail:
        say(indented(asked.detail), err=True)


def _side_by_side(left: str, right: str) -> None:
    from rich.cells import set_cell_size
    from rich.console import Console
    from rich.text import Text

    width = max((shutil.get_terminal_size().columns - 7) // 2, 20)
    columns = (Text(safe(side)).wrap(Console(), width, overflow="fold") for side in (left, right))
    for old, new in zip_longest(*columns, fillvalue=""):
        say(f"    {set_cell_size(str(old), width)} | {new}".rstrip(), err=True)


def diff(text: str) -> None:
    for line in text.removesuffix("\n").split("\n") if text else ():
        if line.startswith(("--- ", "+++ ")):
            say(line, bold=True)
        else:
            say(line, colour={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
