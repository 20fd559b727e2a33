"""What a script accepts on its command line."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Option(NamedTuple):
    names: tuple[str, ...]
    line: int
    command: tuple[str, ...] = ()
    """The names of the subcommand that has it; none where all of them may."""
    default: object = None
    """None also where the source doesn't show it."""
    choices: tuple[str, ...] = ()


class Interface(NamedTuple):
    options: Sequence[Option] = ()
    complete: bool = False
    """Whether the script surely takes no other option."""
    commands: Collection[str] = ()
    abbreviates: bool = False

    def available(self, words: Collection[str]) -> list[Option]:
        """The options of the subcommands among `words`; all options, where they name none."""
        named = {word for word in words if word in self.commands}
        return [
            option
            for option in self.options
            if not (named and option.command) or named.intersection(option.command)
        ]

    def accepts(self, flag: str, words: Collection[str] = ()) -> bool:
        names = {name for option in self.available(words) for name in option.names}
        if flag in names or flag in ("-h", "--help") or flag[:2] in names:  # `-n5` and `-vv` start with one
            return True
        return self.abbreviates and any(name.startswith(flag) for name in names)
