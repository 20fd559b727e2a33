"""The list of commands, and the one place where errors become exit codes."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from skillsmith import __version__
from skillsmith.cli import terminal
from skillsmith.cli.conversion import QuickConversion
from skillsmith.findings import Finding, SkillsmithError, Unusable, failure

GROUPS = {
    "Every day": ("learn", "show", "revise", "apply", "audit"),
    "Set up": ("init", "new", "adopt", "link", "hooks", "mcp", "demo"),
    "Run and record": ("run", "undo", "reflect", "observe", "review", "rule", "mine"),
    "Change a skill": ("test", "evolve", "rollback", "update", "restore"),
    "Keep the library": ("list", "check", "tidy", "rename", "remove", "release"),
}
COMMANDS = tuple(name for names in GROUPS.values() for name in names)
BROKEN_PIPE = 141


class Command(QuickConversion, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and any(not word or word.endswith("=") for word in args):
            self._refuse_empty(ctx, self.make_parser(ctx).parse_args(list(args))[0])
        return super().parse_args(ctx, args)

    def _refuse_empty(self, ctx: Any, typed: dict[str, Any]) -> None:
        """As a path, "" is the current folder; so an unset shell variable would aim the command there."""
        for param in self.params:
            value = typed.get(param.name or "")
            is_text = param.metavar == "TEXT" or param.name == "args"
            if not is_text and "" in (value if isinstance(value, list | tuple) else [value]):
                what = (
                    (param.metavar or "ID").strip("[].")
                    if isinstance(param, TyperArgument)
                    else param.opts[0]
                )
                hint = "give it a value; is a shell variable unset?"
                raise Unusable(Finding("usage/invalid", f"{what} is empty", hint=hint))

    def invoke(self, ctx: Any) -> Any:
        from skillsmith.loop.hooked.inbox import file_waiting

        with suppress(OSError):  # The current folder may be gone.
            file_waiting(Path.cwd())
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Typer would make this exit 1, which means a refusal.
            raise typer.Exit(BROKEN_PIPE) from None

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


class Group(QuickConversion, TyperGroup):
    pass


class _Main(Group):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            summaries = (
                self.commands[name].get_short_help_str(formatter.width - width - 6) for name in names
            )
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), text) for name, text in zip(names, summaries, strict=True)]
                )


def _print_version(asked: bool) -> None:
    if asked:
        terminal.say(f"skillsmith {__version__}")
        raise typer.Exit


app = typer.Typer(cls=_Main, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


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

    Start with `skillsmith init` in a project. `skillsmith demo` shows the loop in a few seconds.
    """
    if ctx.invoked_subcommand is None:
        typer.echo(ctx.get_help())


def run(args: list[str]) -> int:
    """Run one command line, and return its exit code."""
    _prepare_streams()
    try:
        code = _reporting(args)
        sys.stdout.flush()
    except OSError as error:  # The output itself can't be written.
        code = BROKEN_PIPE if isinstance(error, BrokenPipeError) else Unusable.exit_code
        if code != BROKEN_PIPE:
            with suppress(OSError):
                terminal.print_findings(failure(error).findings, err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try once more as it ends, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code


def _prepare_streams() -> None:
    """A stream that the caller closed becomes /dev/null, and text that can't be encoded is escaped."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 (open until the process ends)
            os.set_inheritable(getattr(sys, name).fileno(), True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _reporting(args: list[str]) -> int:
    own = _own(args)
    as_json = "--json" in own or "--format=json" in own or ("--format", "json") in pairwise(own)
    try:
        code = _invoke(args)
    except BrokenPipeError:
        raise
    except (SkillsmithError, OSError) as error:
        stopped = failure(error)
        code = stopped.exit_code
        if as_json:
            terminal.print_json(
                {"ok": False, "findings": [finding.to_json() for finding in stopped.findings]}
            )
        else:
            terminal.print_findings(stopped.findings, err=True)
    return code


def _own(args: list[str]) -> list[str]:
    """The arguments before `--`. Those after it are for the skill."""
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
        hint = f"see `{path} --help`"
        if path == "skillsmith run" and error.format_message().startswith("No such option"):
            hint = f"the skill's own options follow `--`, as in `{path} NAME -- --list`; for ours, {hint}"
        raise Unusable(Finding("usage/invalid", error.format_message(), hint=hint)) from None
    return code if isinstance(code, int) else 0
