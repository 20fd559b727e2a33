"""The story of core.md, played in a scratch folder with the real operations."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith import api
from skillsmith.cli import terminal
from skillsmith.findings import Finding, Refused
from skillsmith.folders import TEMPLATES
from skillsmith.result import Result
from skillsmith.store.git.repository import Repository

NAME = "sweeper"
FILES = {"core.4711": "", "core.md": "Design notes"}
CASE = """\
- name: keeps-core-md
  covers: {id}
  files: {{core.md: "Design notes", core.4711: ""}}
  expect: {{kept: [core.md], gone: [core.4711]}}
"""
ANSWERS = {
    "consistency": "compared what it deleted with the policy's list",
    "accuracy": "listed the workspace before and after",
    "noise": "read its output: one line for each file",
    "surprises": "looked at the exit code and the time",
}


@dataclass(kw_only=True)
class Story(Result):
    lines: list[str] = field(default_factory=list)
    aloud: bool = field(default=False, repr=False)

    def scene(self, title: str, command: str) -> None:
        self._add(f"\n{title}" if self.lines else title, bold=True)
        self._add(f"  $ skillsmith {command}", dim=True)

    def saw(self, text: str, colour: str | None = None) -> None:
        for line in text.splitlines():
            self._add(f"  {line}", colour=colour)

    def _add(self, line: str, *, colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
        self.lines.append(line.strip("\n"))
        if self.aloud:
            if line.startswith("\n"):
                terminal.say()
            terminal.tell(line.strip("\n"), hang="    ", colour=colour, bold=bold, dim=dim)


def play(*, aloud: bool) -> Story:
    story = Story(aloud=aloud)
    with tempfile.TemporaryDirectory(prefix="skillsmith-demo-") as scratch, _apart(Path(scratch)):
        library = _faulty_library(Path(scratch))
        id = _fault(story, library)
        _fix(story, library, id)
        _relapse(story, library)
    return story


def _fault(story: Story, library: api.Library) -> str:
    workspace = library.cwd / "project"
    workspace.mkdir()
    for name, text in FILES.items():
        (workspace / name).write_text(text)
    story.scene("1. A clean-up skill takes core.* for crash dumps.", f"run {NAME}")
    ran = api.run(library, NAME, workspace=workspace)
    story.saw(ran.stdout)
    for finding in ran.findings:
        story.saw(f"safety net: {finding.message}", "yellow")
    (red,) = ran.observations
    story.saw(f"{terminal.SIGNALS[red.signal]} {red.id} {red.category}: {red.text}")

    story.scene("2. The four questions leave a rule for every later run.", f"reflect {NAME}")
    lesson = f"Leave junk behind sooner than touch a document. ({red.id})"
    story.saw(f"Rule: {api.reflect(library, NAME, {**ANSWERS, 'rules': [lesson]}).rules[0]}")
    return red.id


def _fix(story: Story, library: api.Library, id: str) -> None:
    draft = _draft(library, '"core.*"', '"core.[0-9]*"')
    _edit(
        draft / "scripts" / "sweep.py",
        "is_file():",
        'is_file() and not any(map(path.match, policy["protect"])):',
    )
    (draft / "tests").mkdir()
    (draft / "tests" / "cases.yaml").write_text(CASE.format(id=id))
    story.scene(
        "3. A draft narrows the pattern and adds a case. The gate proves it.",
        f'apply {NAME} --for {id} -m "Match only numbered dumps"',
    )
    done = api.commit(api.propose(library, NAME, "Match only numbered dumps", closes=[id]))
    for line in done.diff.splitlines():
        if line[1:].startswith("delete:"):
            story.saw(line, "green" if line[0] == "+" else "red")
    for case in done.cases:
        before, now = ("passes" if passed else "fails" for passed in (case.passed_before, case.passed))
        story.saw(f"{case.name}: {before} on {done.previous}, {now} on {done.version}, in the sandbox")
    story.saw(f"commit {(done.commit or '')[:7]}: {id} is {done.closes[id]}", "green")


def _relapse(story: Story, library: api.Library) -> None:
    _draft(library, '"core.[0-9]*"', '"core.*"')
    story.scene(
        "4. Later, somebody widens the pattern again.", f'apply {NAME} --planned -m "Catch more dumps"'
    )
    try:
        api.propose(library, NAME, "Catch more dumps", planned=True)
    except Refused as refusal:
        for finding in refusal.findings:
            story.saw(f"refused by {finding.rule}: {finding.message}", "red")
    else:
        story.findings.append(Finding("demo/failed", "the gate let the wider pattern through"))


def _faulty_library(root: Path) -> api.Library:
    folder = root / "skills" / NAME
    (folder / "scripts").mkdir(parents=True)
    for path in ("SKILL.md", "scripts/sweep.py"):
        (folder / path).write_bytes((TEMPLATES / "demo" / f"{Path(path).name}.txt").read_bytes())
    Repository(root / "skills").run("init", "--quiet")
    library = api.Library(root / "skills", cwd=root)
    api.adopt(library, [NAME])
    return library


def _draft(library: api.Library, old: str, new: str) -> Path:
    draft = api.revise(library, NAME).draft
    assert draft is not None
    _edit(draft / "SKILL.md", old, new)
    return draft


def _edit(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


@contextmanager
def _apart(scratch: Path) -> Iterator[None]:
    """Use none of the user's git identity, hooks and signing, and leave nothing in their folders."""
    (scratch / "gitconfig").write_text("[user]\nname = skillsmith demo\nemail = demo@example.invalid\n")
    before = dict(os.environ)
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
        XDG_STATE_HOME=str(scratch / "state"),
        XDG_CACHE_HOME=str(scratch / "cache"),
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
