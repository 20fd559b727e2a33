"""The tools that make a skill, and that work on its draft."""

from __future__ import annotations

import shlex
from functools import partial
from typing import Annotated

from pydantic import Field

from skillsmith.findings import Finding, Unusable
from skillsmith.gate.proposal import with_open_questions
from skillsmith.logs.rows import Language
from skillsmith.loop import draft_files
from skillsmith.loop.new import new, preview_copy
from skillsmith.loop.rename import propose_successor
from skillsmith.loop.revise import revise
from skillsmith.loop.testing import run_cases
from skillsmith.loop.testing.recording import record_case
from skillsmith.mcp import reach
from skillsmith.mcp.tool import Confirmation, Name, Tool, Word, asking, one_line, unless_moved
from skillsmith.mcp.tools.live import consent_to
from skillsmith.result import Result
from skillsmith.store.library import Library

Line = Annotated[int, Field(ge=1)]


class New(Tool):
    """Create and commit a skill; then fill it in with `revise`."""

    tool, title, effect = "new", "Create a skill", "adds"

    name: Word
    """In kebab-case."""
    description: str
    """What it does, and when to use it."""
    script: bool = False
    """Add a starter script."""
    lang: Language | None = None
    source: Word | None = None
    """Skill to copy."""
    replace: bool = False
    """Take the source's place."""

    def perform(self, library: Library) -> Result | Confirmation:
        if self.replace and not self.source:
            raise _misused("`replace` needs a `source`", "name the skill to replace as `source`")
        if self.script and self.source:
            raise _misused("`script` does not go with `source`", "give one of the two")
        create = partial(
            new,
            library,
            self.name,
            self.description,
            script=self.script,
            language=self.lang,
            source=self.source,
        )
        if not self.source:
            return create()
        source = reach.checked(library, self.source)
        words = ["new", self.name, "--description", self.description, "--from", library.find(source).argument]
        words += ["--skills", library.shown(library.folder)] if library.scope() else []
        if self.replace:
            judge = partial(propose_successor, library, self.name, source, self.description)
            return consent_to(library, source, with_open_questions(judge), [*words, "--replace"])
        look = partial(preview_copy, library, self.name, self.description, source)
        copy = look()
        lines = (
            f"Create {one_line(self.name)} as a copy of {one_line(source)}?",
            f"The copy does not pass the gate, and the lists of {one_line(source)} do not bind it.",
            f"Description: {one_line(self.description)}",
            *(f"Looser: {finding.message}" for finding in copy.looser),
            *asking(copy.questions),
            "",
            copy.diff,
        )
        act = unless_moved(copy, look, partial(create, accept=[question.key for question in copy.questions]))
        return Confirmation("\n".join(lines), act, f"skillsmith {shlex.join(words)}", asks=copy.questions)


class Revise(Tool):
    """Open a skill's draft, the only way to change it, and get what is due. Then `draft_edit`, `test`,
    `apply`.
    """

    tool, title, effect = "revise", "Open a draft", "adds"

    name: Name
    discard: bool = False

    def perform(self, library: Library) -> Result:
        return revise(library, reach.checked(library, self.name), discard=self.discard)


class DraftList(Tool):
    """List a draft's files."""

    tool, title, effect = "draft_list", "List a draft's files", "reads"

    name: Name

    def perform(self, library: Library) -> Result:
        return draft_files.listing(library, reach.checked(library, self.name))


class DraftRead(Tool):
    """Read a draft's file, such as SKILL.md. Keep `[redacted-...]` placeholders as they are."""

    tool, title, effect = "draft_read", "Read a draft's file", "reads"

    name: Name
    path: str
    first_line: Line = 1
    last_line: Line | None = None

    def perform(self, library: Library) -> Result:
        name = reach.checked(library, self.name)
        return draft_files.read(library, name, self.path, first=self.first_line, last=self.last_line)


class DraftEdit(Tool):
    """Replace text that occurs once in a draft's file."""

    tool, title, effect = "draft_edit", "Edit a draft's file", "replaces"

    name: Name
    path: str
    old: Annotated[str, Field(min_length=1)]
    new: str

    def perform(self, library: Library) -> Result:
        return draft_files.edit(library, reach.checked(library, self.name), self.path, self.old, self.new)


class DraftWrite(Tool):
    """Write a whole file in a draft."""

    tool, title, effect = "draft_write", "Write a draft's file", "replaces"

    name: Name
    path: str
    text: str
    executable: bool | None = None

    def perform(self, library: Library) -> Result:
        name = reach.checked(library, self.name)
        return draft_files.write(library, name, self.path, self.text, executable=self.executable)


class DraftRemove(Tool):
    """Remove a draft's file."""

    tool, title, effect = "draft_remove", "Remove a draft's file", "replaces"

    name: Name
    path: str

    def perform(self, library: Library) -> Result:
        return draft_files.remove(library, reach.checked(library, self.name), self.path)


class Test(Tool):
    """Run the draft's tests/cases.yaml in a sandbox. A case: `- {name: n, covers: O001, files: {a.md: hi, b:
    x}, args: [-v], expect: {exit: 0, stdout: [done], kept: [a.md], gone: [b]}}`. To prove a fix, it must fail
    on the live skill.
    """

    tool, title, effect = "test", "Run a skill's cases", "adds"

    name: Name
    record: Word | None = None
    """Instead, run the draft with `args` on `files`, and write a case of this name from what happens."""
    args: tuple[str, ...] = ()
    """For the policy's `run`; or one of the skill's scripts, and then its arguments."""
    files: dict[str, str] | None = None
    """The workspace: paths and their text."""
    covers: tuple[str, ...] = ()

    def perform(self, library: Library) -> Result:
        name = reach.checked(library, self.name)
        if self.record is not None:
            return record_case(library, name, self.record, self.args, files=self.files, covers=self.covers)
        if self.args or self.files or self.covers:
            hint = "name the new case as `record`, or leave them out to run the cases"
            raise _misused("`args`, `files` and `covers` go with `record`", hint)
        return run_cases(library, name)


def _misused(message: str, hint: str) -> Unusable:
    return Unusable(Finding("usage/options", message, hint=hint))
