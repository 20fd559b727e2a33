"""Recording from inside a host's sandbox, where the skill, git and perhaps the home folder are read-only."""

import json
import subprocess

import pytest

import skillsmith
from skillsmith.logs.rows import Rule
from skillsmith.store import inbox
from skillsmith.store.opening import current
from tests.harness import CLEAR, COMMAND, Project, contents, rules, write
from tests.loop.test_learn import DEVELOP, FORCE, OPEN_PR, in_force

MOUNT = """
while [ "$1" != -- ]; do mount --bind -o ro "$1" "$1" || exit 99; shift; done
shift; cd "$PWD"; exec "$@"
"""


@pytest.fixture
def sandboxed(tmp_path):
    """Runs a command that sees some folders through read-only mounts, which bind root too."""

    def run(project, read_only, *args, stdin=""):
        command = ["unshare", "-Urm", "sh", "-c", MOUNT, "sh", *read_only, "--", *COMMAND, *args, "--json"]
        done = subprocess.run(command, cwd=project.root, input=stdin, capture_output=True, text=True)
        return json.loads(done.stdout)

    if subprocess.run(["sh", "-c", 'unshare -Urm mount --bind -o ro "$0" "$0"', tmp_path]).returncode:
        pytest.skip("this machine allows no mount namespace")
    return run


def governed(project, folder):
    write(folder, OPEN_PR)
    skillsmith.adopt(skillsmith.Library(folder.parent, cwd=project.root), ["open-pr"])
    return folder


@pytest.mark.parametrize("whose", ["the project's", "the user's"])
def test_recording_succeeds_and_any_later_command_files_it(project, home, sandboxed, whose):
    top = project.root if whose == "the project's" else home
    folder = governed(project, top / ".claude/skills/open-pr")
    read_only = [project.root / ".git", top / ".claude/skills", home]
    before = contents(folder)
    seen = ("observe", "open-pr", "the title is cut", "--category", "wording", "--evidence", "PR 7")
    for done in (
        sandboxed(project, read_only, "learn", "open-pr", DEVELOP),
        sandboxed(project, read_only, "learn", "open-pr", DEVELOP),
        sandboxed(project, read_only, *seen),
        sandboxed(project, read_only, "reflect", "open-pr", "--answers", "-", stdin=json.dumps(CLEAR)),
    ):
        assert (done["ok"], rules(done["findings"])) == (True, ["store/queued"])
    refused = sandboxed(project, read_only, "reflect", "open-pr", "--answers", "-", stdin="{}")
    assert rules(refused["findings"]) == ["answers/empty"]
    (rule,) = sandboxed(project, read_only, "show", "open-pr")["rules"]
    assert (contents(folder), project.git("status", "--short")) == (before, "")
    project.cli("list")
    ledger = (folder / "LEARNINGS.md").read_text()
    assert all(words in ledger for words in (f"- {rule}", "the title is cut", "| clear |"))
    assert list(project.root.glob(".skillsmith/inbox/*")) == []


def test_with_the_home_folder_writable_another_project_has_the_rule_too(project, home, sandboxed, tmp_path):
    folder = governed(project, home / ".claude/skills/open-pr")
    rule = sandboxed(project, [folder.parent], "learn", "open-pr", DEVELOP)["rule"]
    assert in_force(Project(tmp_path / "other")) == [rule]


def test_with_nowhere_to_write_it_says_so(project, home, sandboxed):
    project.adopt("open-pr", OPEN_PR)
    done = sandboxed(project, [project.root, home], "learn", "open-pr", DEVELOP)
    assert rules(done["findings"]) == ["store/read-only"]


def test_what_an_inbox_holds_goes_through_the_same_checks(project):
    folder = project.adopt("open-pr", OPEN_PR)
    skill, token = project.library.find("open-pr"), "ghp_" + "a1B2" * 9
    lineage = current(skill).newest.skill
    inbox.deliver(skill, lineage, [Rule(FORCE)])
    inbox.deliver(skill, lineage, [Rule(f"Log in with {token}.")])
    inbox.deliver(skill, "00000000", [Rule("This is for a skill that was here before.")])
    shown = project.show("open-pr")
    assert (shown.rules, rules(shown.findings)) == (["Log in with [redacted]."], ["store/refused"])
    assert token not in (folder / "LEARNINGS.md").read_text()


def test_the_owners_yes_travels_with_the_rule(project, sandboxed):
    folder = project.adopt("open-pr", OPEN_PR)
    (question,) = sandboxed(project, [folder], "learn", "open-pr", FORCE)["findings"]
    rule = sandboxed(project, [folder], "learn", "open-pr", FORCE, "--accept", question["key"])["rule"]
    assert in_force(project) == [rule]
