from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.digest import print_audit
from skillsmith.cli.options import (
    Json,
    Names,
    Skills,
    day,
)
from skillsmith.loop.audit import audit
from skillsmith.store.library import Library

EXAMPLE = "skillsmith audit\nskillsmith audit --quiet    # in cron"


def command(
    names: Names = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print, and fail on, only what is new.")
    ] = False,
    as_of: Annotated[
        str | None, typer.Option("--as-of", metavar="DATE", help="As if on that day. Stores nothing.")
    ] = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Say what is due, overdue or stale, and what is new.

    Exits with 1 on an error, a due item or an overdue one.
    """
    result = audit(
        Library(skills), names or (), as_of=day(as_of) if as_of else None, progress=terminal.progress
    )
    ok = not result.news if quiet else result.ok
    if as_json:
        terminal.print_json({**result.to_json(), "ok": ok})
    elif quiet:
        terminal.print_findings(result.news)
    else:
        print_audit(result)
    raise typer.Exit(0 if ok else 1)
