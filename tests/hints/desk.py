"""Where a person sits, and how a situation is played out there."""

import re
import shlex
import shutil
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

import skillsmith
from skillsmith.store.drafts import Draft
from tests.harness import Project, write
from tests.hints.shell import filled, type_in

INSIDE, APART, USER = "inside", "apart", "user"
DECOYS = ("sweeper", "mop")


class Desk:
    """The governed skill `sweeper`, seen from one of three places.

    INSIDE is a subfolder of its project. APART is another project, which has a `sweeper` of its own: ours is
    reached by `--skills`, with a path that needs quoting. At USER, ours is among the user's own skills.
    """

    def __init__(self, project, seat, monkeypatch):
        project.adopt()
        self.monkeypatch, self.seat, tmp = monkeypatch, seat, project.root.parent
        root = {INSIDE: project.root, APART: tmp / "Ann's project", USER: Path.home() / ".agents"}[seat]
        self.project = Project(shutil.move(project.root, root) if seat != INSIDE else root, init=False)
        self.here = self.project if seat == INSIDE else Project(tmp / "here")
        self.folder, self.cwd = self.project.folder("sweeper"), self.here.root / "docs"
        self.cwd.mkdir()
        if seat == APART:
            theirs = "---\nname: {}\ndescription: Somebody else's.\n---\n"
            write(self.here.root, {f"skills/{name}/SKILL.md": theirs.format(name) for name in DECOYS})

    @property
    def library(self):
        folder = self.folder.parent if self.seat == APART else None
        return skillsmith.Library(folder, cwd=self.cwd, user=self.seat == USER)

    @property
    def draft(self):
        return Draft(self.library.skill_at(self.folder)).folder

    def do(self, step):
        """The exit code, and the output. See `Situation.steps`."""
        if isinstance(step, list):
            for one in step[:-1]:
                self.must(one)
            return self.do(step[-1])
        if callable(step):
            return 0, str(step(self))
        line, keys = step if isinstance(step, tuple) else (step, None)
        if line.startswith("$ "):
            places = {"SKILL": self.folder, "DRAFT": self.draft, "HERE": self.here.root}
            return type_in(line[2:], self.project.root, env={key: str(path) for key, path in places.items()})
        skills = f"--skills {shlex.quote(str(self.folder.parent))}" if self.seat == APART else ""
        scope = "--user" if self.seat == USER else skills
        line = line.format(skill=f"sweeper {skills}", skills=skills, scope=scope)
        return type_in(f"skillsmith {line}", self.cwd, keys)

    def follow(self, command, keys):
        if not command.startswith("cd "):
            return type_in(command, self.cwd, keys)
        code, output = type_in(f"{command}; pwd", Path.home())
        self.cwd = Path(output.strip())
        return code, output

    def must(self, step):
        code, output = self.do(step)
        assert code == 0, output
        return output


@dataclass
class Situation:
    """Steps that end in a hint, and what its command must bring about.

    Without `shows` or `then`, the last step must now succeed and give that hint no more.
    """

    hint: str
    """As `Hint.key`."""
    steps: list
    """Each is our command's arguments, those with the keys that are typed at its terminal, a line for the
    shell after "$ ", a function of the desk, or a list of steps. All but the last must succeed.
    """
    _: KW_ONLY
    first: object = None
    """A step that the hint's words tell the reader to take before the command."""
    keys: str | None = None
    """What the command is told, at a terminal or by a here-document."""
    shows: str | None = None
    """A pattern for what the command prints."""
    code: int = 0
    then: tuple | None = None
    """A step, and words that it prints only once the command has run."""
    seats: tuple = (APART,)
    """By default the hardest one."""

    def play(self, desk, hints):
        """`hints` are those of the source that have its key."""
        output = desk.do(self.steps)[1]
        printed = {hint: command for hint in hints if (command := hint.printed_in(output))}
        assert printed, output
        hint, command = printed.popitem()
        if self.first:
            desk.must(self.first)
        if self.then:
            assert self.then[1] not in desk.do(self.then[0])[1]

        code, output = desk.follow(filled(command), self.keys)
        assert code == self.code and re.search(self.shows or "", output), f"{command}\n{output}"
        if self.then:
            assert self.then[1] in desk.do(self.then[0])[1], f"{command}\n{output}"
        elif not self.shows:
            code, again = desk.do(self.steps[-1])
            assert code == 0 and not hint.printed_in(again), f"{command}\n{output}\n{again}"
        if desk.seat == APART:
            assert desk.here.git("rev-list", "--all") == "", f"{command} went to the wrong project"
