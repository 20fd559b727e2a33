"""Tables of revisions: the rows, the steps that they are made of, and how a row is judged.

A row names a skill and what is done to it before `apply`. Steps that edit files work on the draft,
which the first of them opens; `in_place` turns them on the skill's own folder.
"""

import shutil
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import pytest

import skillsmith
from tests.harness import Project, contents, edit, write

MESSAGE = "Make the revision under test"


@dataclass(frozen=True, eq=False)
class Skill:
    """Files to adopt, and the steps that then give the skill its past."""

    name: str
    files: dict
    past: tuple[Callable, ...] = ()
    lang: str = "en"


class Revision:
    """One skill in a repository of its own, while steps are done to it."""

    def __init__(self, project, name, in_place=False):
        self.project = project
        self.name = name
        self.in_place = in_place
        self.draft = None

    @property
    def folder(self):
        """Where edits go."""
        if self.in_place:
            return self.project.folder(self.name)
        self.draft = self.draft or self.project.draft(self.name)
        return self.draft

    def do(self, steps):
        for step in steps:
            step(self)

    def state(self):
        """All that a refusal must leave as it was."""
        return {
            "HEAD": self.project.git("rev-parse", "HEAD"),
            "index": self.project.git("ls-files", "--stage"),
            "files": contents(self.project.root),
            "draft": self.draft and contents(self.draft),
        }


# Rows


class Row:
    """`options` are those of `propose`. A change that closes nothing is planned."""

    def __init__(self, name, skill, *steps, **options):
        self.name = name
        self.skill = skill
        self.steps = steps
        self.options = options


class Harmful(Row):
    """Refused for `rule`, with a hint, and nothing changed. The refusal must name `naming`, if given."""

    def __init__(self, name, skill, *steps, rule, naming="", **options):
        super().__init__(name, skill, *steps, **options)
        self.rule = rule
        self.naming = naming

    def judge(self, revision):
        revision.do(self.steps)
        before = revision.state()
        try:
            revision.project.apply(revision.name, MESSAGE, **self.options)
        except skillsmith.Refused as refused:
            errors = [finding for finding in refused.findings if finding.severity == "error"]
        else:
            pytest.fail(f"accepted, but {self.rule} should have refused it")

        reasons = [finding for finding in errors if finding.rule == self.rule]
        assert reasons, f"refused, but not for {self.rule}:\n{_listed(errors)}"
        assert self.naming in _listed(reasons), f"{self.naming} is not named in:\n{_listed(reasons)}"
        assert all(finding.hint for finding in errors), f"a hint is missing in:\n{_listed(errors)}"
        after = revision.state()
        changed = [part for part in before if before[part] != after[part]]
        assert not changed, f"the refusal changed {changed}"


class Asked(Row):
    """Stopped by the question `rule` and no refusal, with nothing changed. Its key then lets it in."""

    def __init__(self, name, skill, *steps, rule, naming="", **options):
        super().__init__(name, skill, *steps, **options)
        self.rule = rule
        self.naming = naming

    def judge(self, revision):
        revision.do(self.steps)
        before = revision.state()
        with pytest.raises(skillsmith.Refused) as stopped:
            revision.project.apply(revision.name, MESSAGE, **self.options)
        assert isinstance(stopped.value, skillsmith.Unanswered), _listed(stopped.value.findings)

        proposal = stopped.value.proposal
        words = "\n".join(one.listing() for one in proposal.questions if one.rule == self.rule)
        assert words, f"asked, but not {self.rule}:\n{_listed(proposal.questions)}"
        assert self.naming in words, f"{self.naming} is not named in:\n{words}"
        assert revision.state() == before, "the question changed something"
        assert skillsmith.commit(proposal.accepting([one.key for one in proposal.questions])).commit


class Benign(Row):
    """Accepted as one commit that leaves `check` clean, and observations in the `statuses` given."""

    def __init__(self, name, skill, *steps, statuses=None, **options):
        super().__init__(name, skill, *steps, **options)
        self.statuses = statuses or {}

    def judge(self, revision):
        project, name = revision.project, revision.name
        revision.do(self.steps)
        head = project.git("rev-parse", "HEAD")
        proposed = _own_files(revision.draft or project.folder(name))
        try:
            project.apply(name, MESSAGE, **self.options)
        except skillsmith.SkillsmithError as stopped:
            pytest.fail(f"refused:\n{_listed(stopped.findings)}", pytrace=False)

        assert project.git("rev-parse", "HEAD~") == head, "it took other than one commit"
        assert _own_files(project.folder(name)) == proposed, "the skill is not what was proposed"
        assert MESSAGE in project.git("show", f"HEAD:skills/{name}/CHANGELOG.md"), "no entry was committed"
        assert not (left := project.git("status", "--porcelain")), f"left uncommitted:\n{left}"
        assert not (findings := project.check()), f"check is not clean:\n{_listed(findings)}"
        if self.statuses:
            found = {row["id"]: row["status"] for row in project.json("show", name)["observations"]}
            assert self.statuses.items() <= found.items(), f"the statuses are {found}"


def _listed(findings):
    return "\n".join(f"{f.rule}: {f.message} (hint: {f.hint}){_words(f)}" for f in findings)


def _words(finding):
    return f"\n{finding.listing()}" if isinstance(finding, skillsmith.Question) else ""


def _own_files(folder):
    """A skill's files as its author wrote them: without the logs, droppings and the version's line."""
    return {
        path: [line for line in data.splitlines() if not line.startswith(b"  version:")]
        for path, data in contents(folder).items()
        if not path.startswith(("LEARNINGS.", "CHANGELOG.")) and "__pycache__" not in path
    }


# The runner

_repositories = {}


def table(rows):
    """A test that judges each row on a fresh copy of its skill's repository."""

    @pytest.mark.parametrize("row", rows, ids=lambda row: row.name.replace(" ", "-"))
    def test(row, tmp_path, tmp_path_factory):
        # Built by the first test that needs it: a session fixture would run outside the scratch home.
        if row.skill not in _repositories:
            _repositories[row.skill] = _govern(row.skill, tmp_path_factory.mktemp(row.skill.name))
        root = shutil.copytree(_repositories[row.skill], tmp_path / "copy", symlinks=True)
        row.judge(Revision(Project(root, init=False), row.skill.name))

    return test


def _govern(skill, root):
    project = Project(root)
    write(project.folder(skill.name), skill.files)
    skillsmith.adopt(project.library, [skill.name], language=skill.lang)
    Revision(project, skill.name).do(skill.past)
    if project.git("status", "--porcelain"):
        project.commit_all()
    assert not (findings := project.check()), f"{skill.name} does not start clean:\n{_listed(findings)}"
    return root


# Steps that edit files


def swap(path, old, new):
    return lambda revision: edit(revision.folder / path, old, new)


def put(path, content):
    return lambda revision: write(revision.folder, {path: content})


def append(path, text):
    return rewrite(path, lambda old: old + textwrap.dedent(text))


def rewrite(path, change):
    """Replace a file's text with `change(text)`, which must differ."""

    def step(revision):
        file = revision.folder / path
        old = file.read_bytes().decode()
        new = change(old)
        assert new != old, f"the step leaves {path} as it is"
        file.write_bytes(new.encode())

    return step


def drop_lines(path, holding):
    return rewrite(path, lambda text: "".join(line for line in text.splitlines(True) if holding not in line))


def remove(path):
    def step(revision):
        target = revision.folder / path
        if target.is_dir():
            shutil.rmtree(target)
        else:
            target.unlink()

    return step


def move(old, new):
    return lambda revision: (revision.folder / old).rename(revision.folder / new)


def link(path, target):
    return lambda revision: (revision.folder / path).symlink_to(target)


def in_place(*steps):
    return lambda revision: Revision(revision.project, revision.name, in_place=True).do(steps)


# Steps that happen around the edits


def observe(category, text, **options):
    return lambda revision: revision.project.observe(revision.name, category, text, **options)


def git(*args):
    return lambda revision: revision.project.git(*args)


def plain_commit():
    return lambda revision: revision.project.commit_all()


def applied(message, **options):
    """Take the steps so far through the gate, as an earlier version."""

    def step(revision):
        revision.project.apply(revision.name, message, **options)
        revision.draft = None

    return step
