"""`demo`: a correction and the fix of a script, played in a scratch folder with the real operations."""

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

NAME = "sweeper"
PROSE = "open-pr"
SAID = "No, we target develop."
RULE = "Open pull requests against develop, not main."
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

    def begin(self, title: str) -> None:
        self._add(f"\n{title}" if self.lines else title, colour="cyan", bold=True)

    def scene(self, title: str, command: str = "") -> None:
        self._add(f"\n{title}", bold=True)
        if command:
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
        story.begin("A CORRECTION IS GIVEN ONCE")
        _fold_in(story, library, _correction(story, library))
        _tidy_up(story, library)
        story.begin("A SCRIPT GETS SAFER, AND STAYS SO")
        id = _fault(story, library)
        _fix(story, library, id)
        _relapse(story, library)
    return story


def _correction(story: Story, library: api.Library) -> str:
    story.scene(f'1. A skill opens pull requests against main. You say: "{SAID}"', f'learn {PROSE} "{RULE}"')
    row = api.learn(library, PROSE, RULE, said=SAID).observation
    story.saw(f"{terminal.SIGNALS[row.signal]} {row.id} {row.category}: {row.text}")
    story.scene("2. At the skill's next use, in any conversation, the agent is handed:")
    for rule in api.rules_in_force(library, PROSE).rules:
        story.saw(f"- {rule}", "green")
    return row.id


def _fold_in(story: Story, library: api.Library, id: str) -> None:
    _draft(library, PROSE, "against `main`", "against `develop`")
    story.scene("3. A draft folds it into the text.", f'apply {PROSE} --for {id} -m "Target develop"')
    done = api.commit(api.propose(library, PROSE, "Target develop", closes=[id]))
    _changed_lines(story, done.diff, "2.")
    left = terminal.plural(len(api.rules_in_force(library, PROSE).rules), "rule")
    story.saw(f"commit {(done.commit or '')[:7]}: the lesson is sealed, and {left} left to hand over")


def _tidy_up(story: Story, library: api.Library) -> None:
    _draft(
        library,
        PROSE,
        "branch.\n2. Open the pull request against `develop`.\n3.",
        "branch and open a PR.\n2.",
    )
    story.scene("4. Later, another agent tidies the skill.", f'apply {PROSE} --planned -m "Shorten it" --yes')
    try:
        api.propose(library, PROSE, "Shorten it", planned=True)
    except api.Unanswered as stopped:
        for question in stopped.proposal.questions:
            story.saw(f"{question.rule}: {question.message}", "yellow")
            story.saw("\n".join(f"  was: {change.old}" for change in question.changes if change.old))
        story.saw("Nothing is changed without your yes.")
    else:
        story.findings.append(Finding("demo/failed", "the gate let the lesson go unasked"))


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
    rule = f"Leave junk behind sooner than touch a document. ({red.id})"
    story.saw(f"Rule: {api.reflect(library, NAME, {**ANSWERS, 'rules': [rule]}).rules[0]}")
    return red.id


def _fix(story: Story, library: api.Library, id: str) -> None:
    draft = _draft(library, NAME, '"core.*"', '"core.[0-9]*"')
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
    _changed_lines(story, done.diff, "delete:")
    for case in done.cases:
        before, now = ("passes" if passed else "fails" for passed in (case.passed_before, case.passed))
        story.saw(f"{case.name}: {before} on {done.previous}, {now} on {done.version}, in the sandbox")
    story.saw(f"commit {(done.commit or '')[:7]}: {id} is {done.closes[id]}", "green")


def _relapse(story: Story, library: api.Library) -> None:
    _draft(library, NAME, '"core.[0-9]*"', '"core.*"')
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


def _changed_lines(story: Story, diff: str, start: str) -> None:
    for line in diff.splitlines():
        if line.startswith((f"+{start}", f"-{start}")):
            story.saw(f"{line[0]} {line[1:]}", "green" if line[0] == "+" else "red")


def _faulty_library(root: Path) -> api.Library:
    folder = root / "skills" / NAME
    (folder / "scripts").mkdir(parents=True)
    for path in ("SKILL.md", "scripts/sweep.py"):
        (folder / path).write_bytes((TEMPLATES / "demo" / f"{Path(path).name}.txt").read_bytes())
    (root / "skills" / PROSE).mkdir()
    (root / "skills" / PROSE / "SKILL.md").write_bytes((TEMPLATES / "demo" / f"{PROSE}.md.txt").read_bytes())
    library = api.Library(root / "skills", cwd=root)
    api.adopt(library, [PROSE, NAME])
    return library


def _draft(library: api.Library, name: str, old: str, new: str) -> Path:
    draft = api.revise(library, name).draft
    assert draft is not None
    _edit(draft / "SKILL.md", old, new)
    return draft


def _edit(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


@contextmanager
def _apart(scratch: Path) -> Iterator[None]:
    """Use none of the user's git identity, hooks and signing, and leave nothing in their folders."""
    (scratch / "gitconfig").write_text("[user]\nname = skillsmith demo\nemail = demo@example.invalid\n")
    # The temporary folder may lie in a repository. Skills that it ignores get one of their own.
    (scratch / ".gitignore").write_text("*\n")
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
