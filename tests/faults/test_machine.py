"""Many writers at once, a disk that is really full, and files that really can't be read or written."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from tests.harness import COMMAND, contents, rules, write
from tests.states import assert_sound, status

APPLY = [*COMMAND, "apply", "notes", "--planned", "-m", "Change it", "--yes", "--json"]
OBSERVE = [*COMMAND, "observe", "notes", "--category", "noise", "--evidence", "line 7", "--json"]


@pytest.mark.parametrize("commit_ledger", [False, True])
def test_32_writers_give_32_rows_with_32_ids(project, commit_ledger):
    project.prose()
    write(project.root, {"skillsmith.yaml": f"commit_ledger: {commit_ledger}\n"})
    project.commit_all()
    shutil.rmtree(project.root / ".skillsmith")
    writers = [
        subprocess.Popen([*OBSERVE, f"writer {n}"], cwd=project.root, stdout=subprocess.PIPE)
        for n in range(32)
    ]
    told = [json.loads(writer.communicate()[0])["observations"][0]["id"] for writer in writers]
    rows = {row.id: row.text for row in project.show("notes").observations}
    assert [rows[id] for id in told] == [f"writer {n}" for n in range(32)]
    assert len(rows) == 32
    expected = ("34", []) if commit_ledger else ("2", [" M skills/notes/LEARNINGS.md"])
    assert (project.git("rev-list", "--count", "HEAD"), status(project)) == expected


def can_mount(folder):
    command = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "small", folder]
    return shutil.which("unshare") and subprocess.run(command, capture_output=True).returncode == 0


def test_a_full_disk_loses_nothing_and_the_command_works_once_there_is_room(project, tmp_path):
    (small := tmp_path / "small").mkdir()
    if not can_mount(small):
        pytest.skip("a small disk needs a mount namespace")
    project.prose()
    project.observe("notes")
    write(project.draft("notes"), {"guide.md": "How to."})
    # The disk lives as long as this shell. Room comes back 12 KB at a time, until `apply` has enough.
    script = f"""
        mount -t tmpfs -o size=2m small small && cp -a project small && cd small/project || exit 1
        cat /dev/zero >../filler 2>/dev/null
        {shlex.join(OBSERVE)} "no room" >../../observed.json
        until {shlex.join(APPLY)} >../../said.json; do
            grep -Eq '"(file/unusable|git/failed|git/commit)"' ../../said.json || exit 2
            diff -r skills ../../project/skills || exit 3
            test -s ../filler && truncate -s -12K ../filler || exit 4
        done
        rm -r ../../project && cp -a . ../../project
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + (tmp_path / "said.json").read_text()
    (refused,) = json.loads((tmp_path / "observed.json").read_text())["findings"]
    assert refused["hint"].startswith("free some space")
    assert (project.show("notes").version, len(project.show("notes").observations)) == ("0.1.1", 1)
    assert_sound(project)


@pytest.fixture
def run(project):
    """Gives the JSON of a command that is held to the files' permissions."""
    if os.getuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not there to stop that")
    plain_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []

    def run(*args):
        return json.loads(subprocess.run([*plain_user, *args], cwd=project.root, capture_output=True).stdout)

    return run


def test_an_unreadable_changelog_stops_only_its_own_skill(project, run):
    for name in ("locked", "open"):
        write(
            project.folder(name), {"SKILL.md": f"---\nname: {name}\ndescription: Be {name}.\n---\nDo it.\n"}
        )
    (project.folder("locked") / "CHANGELOG.md").touch(mode=0)
    commands = (["check"], ["list"], ["adopt", "--all"])
    checked, listed, adopted = results = [run(*COMMAND, *words, "--json") for words in commands]
    assert (checked["checked"], len(listed["skills"]), adopted["adopted"]) == (2, 1, ["open"])
    for result in results:
        assert [f["skill"] for f in result["findings"] if f["rule"] == "file/unusable"] == ["locked"]


@pytest.mark.parametrize("part", [".git", ".git/refs"])
def test_a_read_only_git_folder_refuses_apply_and_still_takes_rows(project, run, part):
    project.prose()
    write(project.root, {"skillsmith.yaml": "commit_ledger: true\n"})
    project.commit_all()
    write(project.draft("notes"), {"guide.md": "How to."})
    before = contents(project.root)
    subprocess.run(["chmod", "-R", "a-w", project.root / part], check=True)
    try:
        refused, after, observed = run(*APPLY), contents(project.root), run(*OBSERVE, "still written")
    finally:
        subprocess.run(["chmod", "-R", "u+w", project.root / part], check=True)
    assert "permission" in refused["findings"][0]["detail"].lower()
    assert after == before
    assert observed["ok"] and rules(observed["findings"]) == rules(refused["findings"])
    project.apply("notes")
    assert len(project.show("notes").observations) == 1
    assert_sound(project)
