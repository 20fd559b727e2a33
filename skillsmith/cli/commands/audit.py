from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.options import Json, Names, Skills, UsersOwn, day, usage
from skillsmith.cli.overview import print_audit
from skillsmith.folders import write_atomically
from skillsmith.store.library import Library
from skillsmith.survey.audit import audit

EXAMPLE = "skillsmith audit --html audit.html\nskillsmith audit --quiet    # in cron"
_DOCTYPE = b"<!doctype html>"


def command(
    names: Names = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print, and fail on, only what is new.")
    ] = False,
    as_of: Annotated[
        str | None, typer.Option("--as-of", metavar="DATE", help="As if on that day. Stores nothing.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Also write it as one web page.")
    ] = None,
    skills: Skills = None,
    users_own: UsersOwn = False,
    as_json: Json = False,
) -> None:
    """Say what is due, overdue or stale, and what is new.

    Exits with 1 on an error, a due item or an overdue one.
    """
    library, date = Library(skills, user=users_own), day(as_of) if as_of else None
    if html:
        _require_replaceable(html)
    result = audit(library, names or (), as_of=date, dossiers=bool(html), progress=terminal.progress)
    if html:
        from skillsmith.reports.page import page

        write_atomically(html, page(result, library.home.root.name).encode(errors="backslashreplace"))
    ok = not result.news if quiet else result.ok
    if as_json:
        terminal.print_json({**result.to_json(), "ok": ok})
    elif quiet:
        terminal.print_findings(result.news)
    else:
        print_audit(result, library.scope(names or ()), named=bool(names))
        if html:
            terminal.say(f"Wrote {html}")
    raise typer.Exit(0 if ok else 1)


def _require_replaceable(path: Path) -> None:
    """Check the page's path first. Once an audit is stored, its findings are no longer new."""
    folder = next((above for above in path.absolute().parents if above.exists()), path)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise usage(f"cannot write into {folder}", "give --html a file in a folder that can be written to")
    if path.exists() and not (path.is_file() and (path.suffix in (".html", ".htm") or _is_ours(path))):
        raise usage(f"{path} exists and is not a web page", "give --html a name such as audit.html")


def _is_ours(path: Path) -> bool:
    """Empty, as mktemp leaves it, or a page that an earlier audit wrote."""
    with path.open("rb") as file:
        return file.read(len(_DOCTYPE)) in (b"", _DOCTYPE)
