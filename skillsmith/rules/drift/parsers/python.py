"""A Python script's options, by argparse, click or typer."""

from __future__ import annotations

import re

from skillsmith.rules.drift.parsers import argparse_calls, by_hand, decorators
from skillsmith.rules.drift.parsers.interface import Interface, Option
from skillsmith.rules.drift.parsers.syntax import Module

_ARGPARSE_WORDS = (
    "add_argument",
    "add_parser",
    "add_subparsers",
    "ArgumentParser",
    "parse_args",
    "add_mutually",
    "set_defaults",
)
_ANYTHING_GOES = (
    "parse_known", "REMAINDER", "PARSER)", "prefix_chars=", "ignore_unknown_options", "allow_extra_args",
    "token_normalize_func", 'nargs="..."', "nargs='...'",
)  # fmt: skip


def read(source: str) -> Interface:
    try:
        if "add_argument" in source:
            interface = argparse_calls.read(Module(source, _ARGPARSE_WORDS))
        elif re.search(r"(?:import|from) (?:rich_)?(?:click|typer)\b", source):
            interface = decorators.read(Module(source))
        else:
            interface = Interface()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        interface = Interface()
    if any(word in source for word in _ANYTHING_GOES):
        interface = interface._replace(complete=False)
    if "argv" not in source:
        return interface
    # The script may take flags out of the arguments before its parser sees them.
    extra: list[Option] = by_hand.compared(source)
    rewritten = re.search(
        r"sys\.argv(?:\[[^\]\n]*\])? *=[^=]|argv\.(?:remove|pop)\(| in (?:sys\.)?argv", source
    )
    return interface._replace(
        options=[*interface.options, *extra], complete=interface.complete and not rewritten
    )
