from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from skillsmith.cli.app import Command, Group
from skillsmith.cli.options import Json, finish
from skillsmith.cli.terminal import near, print_table, say
from skillsmith.findings import Finding
from skillsmith.hooks import install as setup
from skillsmith.hooks import pre_commit
from skillsmith.hooks.install import HOSTS, Changed, Status
from skillsmith.result import Result
from skillsmith.store.library import Library

group = typer.Typer(
    cls=Group,
    name="hooks",
    help="Have agents follow rules and record corrections.",
    rich_markup_mode=None,
    add_completion=False,
)

if TYPE_CHECKING:
    Host = str
else:
    Host = Literal[HOSTS]

Which = Annotated[Host, typer.Argument(metavar="HOST", help=f"{', '.join(HOSTS[:-1])} or {HOSTS[-1]}.")]
User = Annotated[bool, typer.Option("--user", help="For all your projects, not only this one.")]


@group.callback(invoke_without_command=True)
def _help(ctx: typer.Context) -> None:
    if ctx.invoked_subcommand is None:
        typer.echo(ctx.get_help())


@group.command(cls=Command, epilog="skillsmith hooks install claude")
def install(host: Which, user: User = False, as_json: Json = False) -> None:
    """Add our hooks to a host's settings.

    An agent then gets a governed skill's rules when it uses one, is reminded to record your corrections,
    and is sent to the gate when it edits one. In git, each commit is checked.
    The other settings stay as they are.
    """
    result = setup.install(host, Path.cwd(), user=user)
    finish(result, as_json, lambda done: _say(done, "Installed in", "Already installed in"))


@group.command(cls=Command, epilog="skillsmith hooks uninstall gemini --user")
def uninstall(host: Which, user: User = False, as_json: Json = False) -> None:
    """Take our hooks out again, and no others."""
    result = setup.uninstall(host, Path.cwd(), user=user)
    finish(result, as_json, lambda done: _say(done, "Removed from", "Nothing of ours is in"))


@group.command(cls=Command, epilog="skillsmith hooks status")
def status(
    host: Annotated[Host | None, typer.Argument(metavar="[HOST]", help="Only this host.")] = None,
    user: Annotated[bool, typer.Option("--user", help="Leave out the project's.")] = False,
    as_json: Json = False,
) -> None:
    """Show where our hooks are installed."""
    finish(setup.status(Path.cwd(), (host,) if host else HOSTS, user_only=user), as_json, _table)


@group.command(cls=Command, epilog="skillsmith hooks run git")
def run(host: Which, as_json: Json = False) -> None:
    """What the hosts call.

    An agent sends its event on stdin. For git, it checks what is staged, and exits 1 on an error.
    """
    if host != "git":
        from skillsmith.hooks.screen import serve

        serve([host])
    try:
        result = pre_commit.check(Library())
    except Exception as error:  # A fault of ours must not stand between somebody and their commit.
        from skillsmith.hooks.context import fault

        hint = "check the skills with `skillsmith check`"
        result = Result(findings=[Finding("hooks/failed", fault(error), "warning", hint=hint)])
    if not as_json:  # Errors last, where git's user is looking. Notes are not worth a commit's noise.
        shown = sorted(
            (f for f in result.findings if f.severity != "note"), key=lambda f: f.severity == "error"
        )
        result = replace(result, findings=shown)
    finish(result, as_json, lambda _: None)


def _say(result: Changed, changed: str, unchanged: str) -> None:
    say(f"{changed if result.changed else unchanged} {near(result.path)}")


def _table(result: Status) -> None:
    print_table([[p.host, p.scope, "installed" if p.installed else "-", near(p.path)] for p in result.hooks])
