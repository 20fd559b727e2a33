"""The commands that a skill's text gives for its scripts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from skillsmith.rules.drift import commands
from skillsmith.rules.drift.bundle import Bundle
from skillsmith.snapshot import Snapshot


class Command(NamedTuple):
    script: str
    words: tuple[str, ...]
    """The arguments as they are written, with their quotes and placeholders."""
    direct: bool = False
    """It is started by its path alone, which needs the file to be executable."""


def commands_for(files: Snapshot, name: str, scripts: Collection[str]) -> list[Command]:
    """In the order of the text. The policy's `run` is not among them."""
    return list(dict.fromkeys(command for command in _commands(files, name) if command.script in scripts))


def _commands(files: Snapshot, name: str) -> Iterator[Command]:
    for page, citations in Bundle(files, name, lambda _: False).pages():
        for citation in citations:
            if citation.file and citation.form != "run" and commands.is_run(page, citation):
                words = tuple(word.text for word in commands.arguments(page, citation))
                alone = re.search(r"(?:^|`)[\s$>\"]*$", page.before(citation.start)) is not None
                yield Command(citation.file, words, alone and citation.form != "command")
