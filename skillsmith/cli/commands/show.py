from __future__ import annotations

from skillsmith.cli import render, terminal
from skillsmith.cli.options import Json, Name, Skills, finish
from skillsmith.cli.terminal import near, say, tell
from skillsmith.logs.rows import PENDING
from skillsmith.rules import stale
from skillsmith.rules.progress import Counts
from skillsmith.store.library import Library
from skillsmith.survey.show import Shown, show

EXAMPLE = "skillsmith show workspace-checkup"
LAST_RUNS = 5
LAST_VERSIONS = 8


def command(name: Name, skills: Skills = None, as_json: Json = False) -> None:
    """Show a skill's rules, open items, counts by version and last runs.

    With --json, all of its rows, the archive's too.
    """
    finish(show(Library(skills), name), as_json, _show)


def _show(skill: Shown) -> None:
    state = "sealed" if skill.sealed else "ungated changes" if skill.governed else "not governed"
    say(f"{skill.skill} {skill.version or ''}".strip() + f" ({state})", bold=True)
    tell(terminal.one_line(skill.description), hang="")
    if skill.draft:
        say(f"Draft: {near(skill.draft)}")
    if journal := skill.journal:
        lines = terminal.plural(journal.lines, "line")
        tell(f"Journal: {lines} of notes in {near(journal.path)}, which agents are sent to read")
    for title, rules in (("Rules", skill.rules), ("Rules for other projects", skill.rules_elsewhere)):
        if rules:
            say(f"\n{title}", bold=True)
        for rule in rules:
            tell(f"- {rule}")
    still_open = [row for row in skill.observations if row.is_open]
    for title, due in (("Due", True), ("Open", False)):
        if rows := [row for row in still_open if row.due == due]:
            say(f"\n{title}", bold=True)
            render.observations(rows)
    _versions(skill.versions)
    if runs := skill.runs[-LAST_RUNS:]:
        say("\nLast runs", bold=True)
        terminal.print_table(
            [[run.id, str(run.date or ""), run.outcome, f"{run.trigger}: {run.result}"] for run in runs]
        )
    if skill.undoable:
        say(f"\nCan be undone with: skillsmith undo {skill.handle} --run ID", bold=True)
        terminal.print_table(
            [
                [run.run or "cut short", str(run.date), terminal.plural(run.files, "file"), run.workspace]
                for run in skill.undoable[:LAST_RUNS]
            ]
        )
    if step := _next_step(skill):
        say(f"\nNext: {step.replace('{skill}', skill.handle)}", bold=True)


def _versions(versions: list[Counts]) -> None:
    if not any(one.uses or one.corrections or one.reds for one in versions):
        return
    say("\nBy version", bold=True)
    head = ["VERSION", "SINCE", "USES", "WITH FRICTION", "CORRECTIONS", "GIVEN AGAIN", "REDS"]
    rows = [
        [
            one.version,
            str(one.date or ""),
            *(f"{count:,}" for count in (one.uses, one.friction, one.corrections, one.repeated, one.reds)),
        ]
        for one in versions[-LAST_VERSIONS:]
    ]
    terminal.print_table([head, *rows])
    if earlier := versions[:-LAST_VERSIONS]:
        say(f"--json also has {terminal.plural(len(earlier), 'earlier version')}.", dim=True)


def _next_step(skill: Shown) -> str | None:
    if not skill.governed:
        return "skillsmith adopt {skill}"
    if not skill.sealed:
        return "skillsmith check {skill}"
    if any(row.due for row in skill.observations):
        return "skillsmith revise {skill}"
    if red := next((row for row in skill.observations if row.blocks_runs), None):
        return f"it cannot run until {red.id} is reviewed; {stale.how_to_review(red)}"
    is_used = any(one.uses for one in skill.versions)
    waits = is_used and any(run.reflection == PENDING for run in skill.runs)
    return "skillsmith reflect {skill}" if waits else None
