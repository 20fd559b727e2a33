"""The list of commands, and the one place where errors become exit codes."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator, MutableMapping
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from skillsmith import __version__
from skillsmith.cli import terminal
from skillsmith.findings import Finding, SkillsmithError, Unusable, failure

COMMANDS = (
    *("new", "adopt", "link", "list", "show"),
    *("run", "reflect", "observe", "review", "rule"),
    *("revise", "test", "apply", "rollback", "restore"),
    *("check", "audit", "tidy"),
    *("evolve", "hooks", "mcp", "demo"),
)


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        shown = (p for p in self.get_params(ctx) if isinstance(p, TyperArgument) and not p.hidden)
        return ["[OPTIONS]", *(argument.metavar or "" for argument in shown)]

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """Examples are for copying, so they are not wrapped."""
        formatter.write(f"\nExample:\n{terminal.indented(self.epilog or '')}\n")


class _Commands(MutableMapping[str, Any]):
    """Imports a command when it is asked for, so that none pays for the others."""

    def __init__(self) -> None:
        self._loaded: dict[str, Any] = dict.fromkeys(COMMANDS)

    def __getitem__(self, name: str) -> Any:
        if self._loaded[name] is None:
            module = import_module(f"skillsmith.cli.commands.{name}")
            if hasattr(module, "group"):
                self._loaded[name] = typer.main.get_group(module.group)
            else:
                single = typer.Typer(add_completion=False, rich_markup_mode=None)
                single.command(name, cls=Command, epilog=module.EXAMPLE)(module.command)
                self._loaded[name] = typer.main.get_command(single)
        return self._loaded[name]

    def __setitem__(self, name: str, command: Any) -> None:
        self._loaded[name] = command

    def __delitem__(self, name: str) -> None:
        del self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)


class _Group(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()


def _print_version(asked: bool) -> None:
    if asked:
        terminal.say(f"skillsmith {__version__}")
        raise typer.Exit


app = typer.Typer(cls=_Group, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


@app.callback(invoke_without_command=True)
def _main(
    ctx: typer.Context,
    skills: Annotated[Path | None, typer.Option("--skills", hidden=True)] = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Let AI-agent skills get better with use, and never worse.

    The loop is run, reflect, revise, apply. `skillsmith demo` shows it in a few seconds.
    """
    if ctx.invoked_subcommand is None:
        typer.echo(ctx.get_help())


def run(args: list[str]) -> int:
    """Run one command line, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    own = _own(args)
    as_json = "--json" in own or "--format=json" in own or ("--format", "json") in pairwise(own)
    try:
        code = _invoke(args)
        _report_unfinished_nets()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (SkillsmithError, OSError) as error:
        stopped = failure(error)
        if as_json:
            terminal.print_json(
                {"ok": False, "findings": [finding.to_json() for finding in stopped.findings]}
            )
        else:
            terminal.print_findings(stopped.findings, err=True)
        _report_unfinished_nets()
        return stopped.exit_code
    return code


def _own(args: list[str]) -> list[str]:
    """What follows `--` is the skill's."""
    return args[: args.index("--")] if "--" in args else args


def _invoke(args: list[str]) -> int:
    name = "skill" if Path(sys.argv[0]).name == "skill" else "skillsmith"
    if any("\ud800" <= character <= "\udfff" for character in "".join(_own(args))):
        hint = "set the terminal's locale to UTF-8, and type it again"
        raise Unusable(Finding("usage/invalid", "an argument is not UTF-8 text", hint=hint))
    try:
        code = typer.main.get_command(app).main(args, name, standalone_mode=False)
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        path = " ".join(["skillsmith", *context.command_path.split()[1:]]) if context else "skillsmith"
        raise Unusable(
            Finding("usage/invalid", error.format_message(), hint=f"see `{path} --help`")
        ) from None
    return code if isinstance(code, int) else 0


def _report_unfinished_nets() -> None:
    from skillsmith.store.folders import nets_folder

    if any(nets_folder().glob("*/*")):
        from skillsmith.execution.net import unfinished

        terminal.print_findings(unfinished(nets_folder()), err=True)
