"""The tools that make a skill, and that work on its draft."""

from __future__ import annotations

import shlex
from functools import partial
from typing import Annotated

from pydantic import Field

from skillsmith.gate.proposal import with_open_questions
from skillsmith.logs.rows import Language
from skillsmith.loop import draft_files
from skillsmith.loop.new import new, preview_copy
from skillsmith.loop.rename import propose_successor
from skillsmith.loop.revise import revise
from skillsmith.loop.testing import run_cases
from skillsmith.mcp import reach
from skillsmith.mcp.tool import Name, Question, Tool, Word, asking, one_line, unless_moved
from skillsmith.mcp.tools.live import consent_to
from skillsmith.result import Result
from skillsmith.store.library import Library

DraftPath = Annotated[str, Field(description="From the draft's top, such as SKILL.md or tests/cases.yaml.")]
Line = Annotated[int, Field(ge=1)]


class New(Tool):
    """Scaffold a skill in the library and commit it. Then write its content with `revise`."""

    tool, title, effect = "new", "Create a skill", "adds"

    name: Word
    """Lower-case letters, digits and hyphens."""
    description: str
    """What it does, and when to use it."""
    script: bool = False
    """Add a working script, a `run` line and a test case."""
    lang: Language | None = None
    source: Word | None = None
    """Copy this skill, or its draft. The copy may have looser lists, so it needs the person's yes."""
    replace: bool = False
    """The copy takes the source's place, with its logs and links."""

    def perform(self, library: Library) -> Result | Question:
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
        words = ["new", self.name, "--description", self.description, "--from", source]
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
        return Question("\n".join(lines), act, f"skillsmith {shlex.join(words)}", asks=copy.questions)


class Revise(Tool):
    """Open a draft of a skill, or find the open one, and get the observations that are due. Change a
    skill only through its draft: `draft_edit` and `draft_write`, then `test`, then `apply`.
    """

    tool, title, effect = "revise", "Open a draft", "adds"

    name: Name
    discard: bool = False
    """Set the draft aside instead. It is not deleted."""

    def perform(self, library: Library) -> Result:
        return revise(library, reach.checked(library, self.name), discard=self.discard)


class DraftList(Tool):
    """List the files in a skill's draft, which `revise` opens."""

    tool, title, effect = "draft_list", "List a draft's files", "reads"

    name: Name

    def perform(self, library: Library) -> Result:
        return draft_files.listing(library, reach.checked(library, self.name))


class DraftRead(Tool):
    """Read a text file in a skill's draft. A secret shows as a `[redacted-...]` placeholder: leave it
    where it is, and the secret is put back when you write the file.
    """

    tool, title, effect = "draft_read", "Read a draft's file", "reads"

    name: Name
    path: DraftPath
    first_line: Line = 1
    last_line: Line | None = None

    def perform(self, library: Library) -> Result:
        name = reach.checked(library, self.name)
        return draft_files.read(library, name, self.path, first=self.first_line, last=self.last_line)


class DraftEdit(Tool):
    """Replace one piece of text in a draft's file. Prefer it to `draft_write` for a file that exists."""

    tool, title, effect = "draft_edit", "Edit a draft's file", "replaces"

    name: Name
    path: DraftPath
    old: Annotated[str, Field(min_length=1)]
    """Text that is in the file exactly once."""
    new: str

    def perform(self, library: Library) -> Result:
        return draft_files.edit(library, reach.checked(library, self.name), self.path, self.old, self.new)


class DraftWrite(Tool):
    """Create a text file in a skill's draft, or replace all of one. The live skill stays as it is."""

    tool, title, effect = "draft_write", "Write a draft's file", "replaces"

    name: Name
    path: DraftPath
    text: str
    """The whole file."""
    executable: bool | None = None

    def perform(self, library: Library) -> Result:
        name = reach.checked(library, self.name)
        return draft_files.write(library, name, self.path, self.text, executable=self.executable)


class DraftRemove(Tool):
    """Remove one file from a skill's draft."""

    tool, title, effect = "draft_remove", "Remove a draft's file", "replaces"

    name: Name
    path: DraftPath

    def perform(self, library: Library) -> Result:
        return draft_files.remove(library, reach.checked(library, self.name), self.path)


class Test(Tool):
    """Run the cases of tests/cases.yaml in a sandbox, on the draft if there is one. The file is a list
    such as `- {name: keeps-notes, covers: O001, files: {notes.md: hi, a.tmp: ""}, args: [--clean],
    expect: {exit: 0, stdout: [1 file], kept: [notes.md], gone: [a.tmp]}}`. A case proves the fix of the
    observation that it covers if it fails on the live skill and passes on the draft.
    """

    tool, title, effect = "test", "Run a skill's cases", "adds"

    name: Name

    def perform(self, library: Library) -> Result:
        return run_cases(library, reach.checked(library, self.name))
