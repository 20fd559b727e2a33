"""Steps and assertions that the tests of recovery share."""

import re
import shlex

import skillsmith
from tests.harness import Project, edit, write
from tests.hints.shell import filled

STEPS = "Write here what the agent is to do, step by step."


def revised(project, files=None, *, protect=None, name="notes", **options):
    """Apply a draft of a prose skill, with these files written and one more pattern protected."""
    draft = project.draft(name)
    write(draft, files or {})
    if protect:
        edit(draft / "SKILL.md", "protect: [", f'protect: ["{protect}", ')
    return project.apply(name, **options)


def restore(project, name="notes"):
    return skillsmith.restore(project.library, name)


def texts(project, name="notes"):
    return sorted(row.text for row in project.show(name).observations)


def faults(project, *names, **options):
    return [finding for finding in project.check(*names, **options) if finding.severity == "error"]


def status(project):
    return project.git("-c", "core.quotepath=false", "status", "--porcelain").splitlines()


def assert_sound(project):
    """All is committed and sealed: here, and for somebody who has only the commits."""
    assert (faults(project), status(project)) == ([], [])
    copies = len(list(project.root.parent.glob("fresh-*")))
    assert faults(project.clone(project.root.parent / f"fresh-{copies}")) == []


def hook(project, script, name="pre-commit", folder=".git/hooks"):
    path = project.root / folder / name
    write(path.parent, {name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)
    return path


def follow(project: Project, finding, command):
    """Type the first command in a finding's hint that starts with these words."""
    quoted = [*re.findall(r"`([^`]+)`", finding.hint), finding.hint]
    line = next((line for line in quoted if line.startswith(command)), None)
    assert line, f"no {command!r} in {finding.hint!r}"
    program, *args = shlex.split(filled(line))
    if program == "git":
        return project.git("-c", "core.editor=true", *args)
    done = project.cli(*args, *(["--yes"] if args[0] == "apply" else []))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
