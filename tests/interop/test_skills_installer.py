"""The `skills` installer from npm, on a local source, with its telemetry off and no network."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import skillsmith
from tests.harness import write
from tests.interop.gemini import offline
from tests.loop.test_update import FIRST, SECOND, body, release, taught, teach
from tests.states import assert_sound, follow

pytestmark = pytest.mark.interop

INSTALLER = Path(__file__).parents[2] / "build/interop/node_modules/skills/bin/cli.mjs"
ONE, TWO = ["claude-code"], ["claude-code", "codex"]


def add(project, text, agents):
    source = project.root.parent / "source"
    write(source / "skills/charts", release(text))
    subprocess.run(
        [*offline(), shutil.which("node"), INSTALLER, "add", source, "--yes", "--agent", *agents],
        cwd=project.root,
        env={"HOME": os.environ["HOME"], "PATH": os.defpath, "DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )


@pytest.mark.parametrize(("first", "then"), [(ONE, ONE), (TWO, TWO), (ONE, TWO), (None, ONE), (None, TWO)])
def test_a_lesson_outlives_two_updates(project, first, then):
    """With one agent it writes a copy. With two it writes one copy, and links the other to that."""
    if first:
        add(project, FIRST, first)
        skillsmith.adopt(project.library, ["charts"])
    else:
        project.adopt("charts", release(FIRST))
        skillsmith.link(project.library, ["charts"])
    teach(project)
    project.commit_all()

    for text in (SECOND, SECOND.replace("a viewer", "a browser")):
        add(project, text, then)
        follow(project, project.check()[0], "skillsmith update")
        project.apply("charts")
        assert body(project.root / ".claude/skills/charts") == taught(text)
        project.git("add", "--all")  # The installer keeps a lock file.
        project.git("commit", "--quiet", "--allow-empty", "--message", "Install")
        assert_sound(project)
        assert project.check() == []
