"""Random file operations against random lists. The seed is the test's parameter."""

import random
import shlex
import sys

import pytest

from skillsmith.execution.net.start import obstacle
from skillsmith.patterns import PatternList
from tests.net.test_undo import PAUSE, meanwhile
from tests.net.workspace import Workspace, state

FOLDERS = ["docs", "docs/old", "src", "tmp"]
NAMES = ["a.md", "b.txt", "c.tmp", "d.log"]
PATTERNS = [
    "*.md",
    "*.tmp",
    "*.log",
    "docs/",
    "/b.txt",
    "src/*",
    "docs/old/",
    "tmp/",
    "**/old/*.txt",
    "!d.log",
]
SHELL = [
    "rm -f {0}",
    "rm -rf {0}",
    "mv {0} {1}",
    "mv -T {0} {1}",
    "cp -f {0} {1}",
    "cp -r {0} {1}",
    "ln -f {0} {1}",
    "ln -sfn $PWD/{0} {1}",
    "echo new > {0}",
    "echo more >> {0}",
    "truncate -s 3 {0}",
    "sed -i s/of/OF/ {0}",
    "mkdir -p {0}",
    "mv {0} ../outside/",
    "cd {0} && rm -f *",
    "gzip -f {0}",
]
PYTHON = [
    "os.remove({0!r})",
    "os.replace({0!r}, {1!r})",
    "shutil.move({0!r}, {1!r})",
    "shutil.copy2({0!r}, {1!r})",
    "shutil.rmtree({0!r})",
    "os.link({0!r}, {1!r})",
    "os.truncate({0!r}, 2)",
    "open({0!r}, 'r+').write('XX')",
    "open({0!r}, 'a').truncate(1)",
    "open({0!r}, 'w').close()",
]
THEIRS = "theirs.txt"


def scenario(seed):
    choose = random.Random(seed)
    paths = [f"{folder}/{name}".lstrip("/") for folder in ("", *FOLDERS) for name in NAMES]
    present = [path for path in paths if choose.random() < 0.7]
    setup = [f"mkdir -p ../outside {' '.join(FOLDERS)}; echo mine > {THEIRS}; ln -s docs way"]
    setup += [f"echo content of {path} > {path}" for path in present]
    lists = {
        key: choose.sample(PATTERNS, choose.randint(0, 2)) for key in ("protect", "append_only", "delete")
    }
    if choose.random() < 0.4:
        lists["delete"] = None
    targets = [*present, *paths, *FOLDERS * 3, "way", "way/a.md", "way/c.tmp", "new", "new", "src/../a.md"]

    def steps(forms, count):
        return [choose.choice(forms).format(*choose.sample(targets, 2)) for _ in range(count)]

    attempts = (f"try: {step}\nexcept (OSError, RecursionError): pass" for step in steps(PYTHON, 10))
    python = shlex.join([sys.executable, "-S", "-c", "\n".join(["import os, shutil", *attempts])])
    shell = [f"({step})" for step in steps(SHELL, 16)]
    return "\n".join(setup), lists, "\n".join([*shell[:8], PAUSE, python, *shell[8:]])


@pytest.mark.parametrize("kind", ["watch", "copies"])
@pytest.mark.parametrize("seed", range(25))
def test_no_byte_is_lost(tmp_path, kind, seed):
    if kind == "watch" and obstacle():
        pytest.skip(obstacle())
    setup, lists, script = scenario(seed)
    workspace = Workspace(tmp_path.resolve(), kind, setup)
    before, protected = workspace.before, PatternList(lists["protect"]).matches
    with meanwhile(workspace, f"echo changed >> {THEIRS}"):
        stops = workspace.run(script, **lists)
    after = state(workspace.folder)
    assert after[THEIRS][1] == b"mine\nchanged\n"
    if kind == "watch":
        assert [path for path in workspace.lost() if protected(path)] == []
        assert THEIRS not in str(stops)

    # The copies can't tell whose a change is, so there the user names the files to put back.
    only = [str(workspace.folder / path) for path in before if path != THEIRS] if kind == "copies" else ()
    assert workspace.undo(only=only) == {}
    now = state(workspace.folder)
    assert now.pop(THEIRS) == after[THEIRS]
    for path in set(workspace.lost()) - {THEIRS}:  # Adding to a file loses nothing, and is not undone.
        assert kind == "watch" and now[path][1].startswith(before[path][1]), path
