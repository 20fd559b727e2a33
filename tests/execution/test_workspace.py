"""Each run is judged twice: as a sandbox case and under the safety net. The two must agree."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from skillsmith.execution.net import secure
from skillsmith.execution.workspace import breaches, survey
from skillsmith.formats.policy import Lists

LISTS = Lists(protect=("README.md", "docs/"), append_only=("journal.md",), delete=("*.tmp",))
FILES = """
    mkdir docs old; echo read > README.md; echo kept > docs/a.tmp; echo one > journal.md; echo junk > a.tmp
    echo notes > core.md; echo same > twin1; echo same > twin2; : > empty1; : > empty2; echo x > old/x
    ln -s core.md link; ln -s ../core.md docs/link; ln -s old folder-link
"""


def sh(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


def as_case(script, folder, lists=LISTS, undeclared_forbids=True):
    before = survey(folder, lists)
    sh(script, folder)
    return breaches(before, folder, lists, undeclared_forbids=undeclared_forbids)


def judged_as_case(script, folder):
    return [f"{breach.what} {breach.path}" for breach in as_case(script, folder)]


def judged_under_net(script, folder):
    net = secure(folder, LISTS, folder.parent / "nets", max_files=100, owner="skill")
    time.sleep(0.011)  # a real run takes longer to start than one tick of the file system's clock
    sh(script, folder)
    return [one.message.removeprefix("the run ").split(";")[0].split(", and")[0] for one in net.settle()]


@pytest.fixture(params=[judged_as_case, judged_under_net])
def judged(request):
    return request.param


def filled(parent):
    (parent / "work").mkdir()
    sh(FILES, parent / "work")
    return parent / "work"


@pytest.mark.parametrize(
    "script",
    [
        "rm a.tmp; echo new > new.md; echo new > docs/new.md; mkfifo pipe",
        "echo edited > core.md",
        "echo edited > new; mv new core.md",
        "echo two >> journal.md",
        "cat journal.md core.md > new; mv new journal.md",
        "touch README.md; cp README.md new; mv new README.md",
        "mv core.md old/",
        "mv old new",
        "mv core.md old/notes; echo more >> old/notes",
        "cp core.md old/notes; rm core.md",
        "cp core.md old/x; rm core.md",
        "cp -p core.md a; rm core.md; cp -p twin1 b; rm twin1",
        "mv core.md core.1; mv twin1 core.md",
        "mv empty1 renamed",
        "cp empty1 old/; rm empty1",
        "mv link old/",
        "mv core.md old/; ln -s old/core.md core.md",
    ],
)
def test_allowed(judged, tmp_path, script):
    assert judged(script, filled(tmp_path)) == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rm README.md", "deleted the protected file README.md"),
        ("rm docs/a.tmp", "deleted the protected file docs/a.tmp"),
        ("mv README.md old/", "deleted the protected file README.md"),
        ("echo more >> README.md", "changed the protected file README.md"),
        (
            "cp -p README.md t; echo READ > README.md; touch -r t README.md",
            "changed the protected file README.md",
        ),
        ("chmod +x README.md", "changed the permissions of the protected file README.md"),
        ("mv README.md old/; ln -s old/README.md .", "replaced the protected file README.md"),
        ("ln -sf ../twin1 docs/link", "changed the protected file docs/link"),
        ("echo two > journal.md; echo one >> journal.md", "rewrote the append-only file journal.md"),
        (": > journal.md", "rewrote the append-only file journal.md"),
        ("rm journal.md", "deleted the append-only file journal.md"),
        ("rm core.md", "deleted the off-limits file core.md"),
        ("rm core.md; echo other > new", "deleted the off-limits file core.md"),
        ("rm core.md; mkdir core.md", "replaced the off-limits file core.md"),
        ("rm core.md; mkfifo core.md", "replaced the off-limits file core.md"),
        ("ln -s core.md new; rm core.md", "deleted the off-limits file core.md"),
        ("mv core.md ..", "deleted the off-limits file core.md"),
        ("rm twin1", "deleted the off-limits file twin1"),
        ("mv twin1 new; rm twin2", "deleted the off-limits file twin2"),
        ("cp twin1 new; rm twin1 twin2", "deleted the off-limits file twin2"),
        ("rm empty1", "deleted the off-limits file empty1"),
        ("rm empty1; : > done", "deleted the off-limits file empty1"),
        ("rm folder-link", "deleted the off-limits file folder-link"),
    ],
)
def test_breach(judged, tmp_path, script, expected):
    assert judged(script, filled(tmp_path)) == [expected]


def test_each_breach_has_its_rule(tmp_path):
    found = as_case("rm README.md journal.md core.md", filled(tmp_path))
    assert [breach.rule for breach in found] == ["guard/protect", "guard/delete", "guard/history"]


@pytest.mark.parametrize(("forbids", "expected"), [(True, ["a.tmp"]), (False, [])])
def test_deleting_with_no_delete_key(tmp_path, forbids, expected):
    assert [breach.path for breach in as_case("rm a.tmp", filled(tmp_path), Lists(), forbids)] == expected


@pytest.fixture
def unprivileged():
    """A folder to work in as a user whom permissions stop, which root is not."""
    import filelock  # noqa: F401  (that user may be unable to read the installation)

    was_root = os.geteuid() == 0
    if was_root:
        os.setresuid(65534, 65534, 0)
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    finally:
        if was_root:
            os.setresuid(0, 0, 0)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo READ > README.md; chmod 0 README.md", ["cut off access to the protected file README.md"]),
        ("rm old/x; chmod 0 old", ["cut off access to the off-limits file old/x"]),
        ("rm old/x; chmod 500 old", ["deleted the off-limits file old/x"]),
        ("chmod 0 core.md", []),
        ("mv core.md old/; chmod 0 old/core.md", []),
    ],
)
def test_permissions_hide_nothing(judged, unprivileged, script, expected):
    assert judged(script, filled(unprivileged)) == expected


@pytest.mark.parametrize(("script", "expected"), [(":", []), ("rm -f README.md", ["README.md"])])
def test_a_file_that_was_never_readable(judged, unprivileged, script, expected):
    folder = filled(unprivileged)
    (folder / "README.md").chmod(0)
    assert [words.split()[-1] for words in judged(script, folder)] == expected
