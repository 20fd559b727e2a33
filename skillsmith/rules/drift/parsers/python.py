"""A Python script's options, by argparse, click or typer."""

from __future__ import annotations

import re
import sys

from skillsmith.rules.drift.parsers import argparse_calls, by_hand, decorators
from skillsmith.rules.drift.parsers.interface import Interface
from skillsmith.rules.drift.parsers.syntax import Module

_ARGPARSE_WORDS = ("add_argument", "parser", "Parser", "parse_args", "add_mutually", "set_defaults")
_ANYTHING_GOES = (
    "parse_known", "REMAINDER", "PARSER)", "prefix_chars=", "ignore_unknown_options", "allow_extra_args",
    "token_normalize_func", 'nargs="..."', "nargs='...'",
)  # fmt: skip
_MAY_READ_ARGUMENTS = ("argv", "__import__", "exec(", "; import")
_BLIND_TO_ARGUMENTS = sys.stdlib_module_names - {
    "argparse", "optparse", "getopt", "unittest", "doctest", "fileinput", "runpy", "importlib",
}  # fmt: skip


def read(source: str) -> Interface:
    try:
        if "add_argument" in source:
            interface = argparse_calls.read(Module(source, _ARGPARSE_WORDS))
        elif re.search(r"(?:import|from) (?:rich_)?(?:click|typer)\b", source):
            interface = decorators.read(Module(source))
        else:
            interface = Interface(complete=_reads_no_arguments(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        interface = Interface()
    if any(word in source for word in _ANYTHING_GOES):
        interface = interface._replace(complete=False)
    if "argv" not in source:
        return interface
    # The script may take flags out of the arguments before its parser sees them.
    rewritten = re.search(
        r"argv(?:\[[^\]\n]*\] *=[^=]|\.(?:remove|pop)\()|sys\.argv *=[^=]| in (?:sys\.)?argv", source
    )
    options = [*interface.options, *by_hand.compared(source)]
    return interface._replace(options=options, complete=interface.complete and not rewritten)


def _reads_no_arguments(source: str) -> bool:
    """Whether the script surely ignores its arguments. Only the standard library may be imported."""
    if not source.strip() or any(word in source for word in _MAY_READ_ARGUMENTS):
        return False
    lines = re.findall(r"\n[ \t]*+(?:from ([\w.]+) import|import ([\w., ]+))", f"\n{source}")
    modules = (re.split(r"[. ]", name.strip())[0] for line in lines for name in "".join(line).split(","))
    return all(module in _BLIND_TO_ARGUMENTS for module in modules)
