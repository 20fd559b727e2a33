"""One command that is tried on the old and the new version, and where it comes from."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto

from skillsmith.formats.cases import Case
from skillsmith.frozen import Frozen
from skillsmith.gate.versions import Version
from skillsmith.rules.scripts.stand_ins import StandIns

PREVIEW = re.compile(r"--(?:dry|preview|what-?if|simulate|no-?op)")


class Source(Enum):
    """Where an attempt's command comes from."""

    CASE = auto()
    CROSSED = auto()
    """A case's command, on another case's workspace."""
    TEXT = auto()
    HELP = auto()
    GUESS = auto()
    """An option on its own, or a script that no text starts."""


class Attempt(Frozen):
    source: Source
    script: str
    new: Case
    old: Case | None
    """None where the old version has no such script."""
    owner: Version
    """Whose fixtures it uses."""
    stand_ins: StandIns | None = None
    has_spaces: bool = False
    """In its files' names. If the old version leaves such a file alone, that may be the fault to mend."""
    written: Case | None = None
    """The new version's case, if this is that very case."""

    @property
    def label(self) -> str:
        if self.source in (Source.CASE, Source.CROSSED):
            return self.new.name
        return f"`{shlex.join([self.new.name, *self.new.args])}`"

    @property
    def is_same_command(self) -> bool:
        """Whether both versions get the same arguments.

        The old one is not given words that it doesn't know.
        """
        return self.old is not None and self.old.args == self.new.args

    @property
    def is_preview(self) -> bool:
        return any(map(PREVIEW.match, self.new.args))

    @property
    def has_made_up_records(self) -> bool:
        """Whether it is given data whose types are a guess."""
        suffixes = (".json", ".jsonl", ".yaml", ".yml")
        return bool(self.new.stubs) or any(path.endswith(suffixes) for path in self.new.files)

    def with_files(self, files: Mapping[str, str]) -> Attempt:
        """With these in place of the files that it had."""
        new = replace(self.new, files=dict(files))
        return replace(self, new=new, old=self.old and replace(self.old, files=new.files), written=None)

    def with_value(self, value: str) -> Attempt:
        """With a value for its last word, an option, in each version that is given that option."""
        option = self.new.args[-1:]

        def given(case: Case) -> Case:
            return replace(case, args=(*case.args, value)) if case.args[-1:] == option else case

        return replace(self, new=given(self.new), old=self.old and given(self.old))
