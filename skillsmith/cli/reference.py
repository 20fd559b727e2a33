"""docs/commands.md, made from the commands themselves: `python -m skillsmith.cli.reference`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import typer
from typer.core import TyperGroup

from skillsmith.cli.app import app

WIDTH = 100
INTRODUCTION = """\
# Commands

<!-- Made by `make docs` from the commands' own help. Don't edit it. -->

The command is installed as both `skill` and `skillsmith`. Scripts should say `skillsmith`: Linux has a
`skill` of its own, which kills processes. [loop.md](loop.md#output-and-exit-codes) describes the output.
"""


def leaves(group: Any = None, words: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each command that does something, with the words that name it."""
    group = group or typer.main.get_group(app)
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from leaves(command, (*words, name))
        elif not command.hidden:
            yield (*words, name), command


def reference() -> str:
    sections = [INTRODUCTION]
    for words, command in leaves():
        name = " ".join(words)
        context = typer.Context(
            command, info_name=f"skillsmith {name}", terminal_width=WIDTH, help_option_names=[]
        )
        sections.append(f"## {name}\n\n```text\n{command.get_help(context).rstrip()}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(reference(), end="")
