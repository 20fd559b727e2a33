import os
import subprocess
import sys

import pytest

from skillsmith.hooks.install import install, uninstall
from tests.harness import Project, edit, refusal, rules, write


@pytest.fixture(autouse=True)
def skillsmith_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")


def commit(project, *args):
    argv = ["git", "commit", "--message", "work", *args]
    return subprocess.run(argv, cwd=project.root, capture_output=True, text=True)


def tamper(project):
    edit(project.folder("sweeper") / "SKILL.md", '"core.*"', '"*"')


def hook(project, text, mode=0o755):
    path = project.root / ".git/hooks/pre-commit"
    write(path.parent, {path.name: text.encode()})
    path.chmod(mode)
    return path


def test_it_judges_what_is_staged_and_not_the_work_tree(project, sweeper):
    install("git", project.root)
    tamper(project)
    write(project.root, {"notes.md": "hello"})
    project.git("add", "notes.md")
    assert commit(project).returncode == 0

    for args in (["--all"], ["skills/sweeper/SKILL.md"]):  # Each of these has an index of its own.
        refused = commit(project, *args)
        assert refused.returncode == 1
        assert "[guard/delete]" in refused.stderr

    project.git("add", "skills")
    project.git("restore", "--source=HEAD", "skills")
    assert commit(project).returncode == 1


def test_our_own_commits_and_ledger_rows_pass(project):
    install("git", project.root)
    project.fixed_sweeper()
    project.observe("sweeper")
    assert commit(project, "--all").returncode == 0

    write(project.root, {"skillsmith.yaml": "commit_ledger: true\n"})
    project.observe("sweeper", "slow", "it takes a minute")
    assert project.git("status", "--porcelain", "skills") == ""


def test_a_worktree_is_checked_by_the_shared_hook(project, sweeper, tmp_path):
    project.git("worktree", "add", "--quiet", "-b", "other", str(tmp_path / "other"))
    other = Project(tmp_path / "other", init=False)

    assert install("git", other.root).path == project.root / ".git/hooks/pre-commit"
    other.prose()
    tamper(other)
    assert "[guard/delete]" in commit(other, "--all").stderr


def test_a_hook_that_the_team_commits_has_no_path_and_spares_who_lacks_skillsmith(
    project, sweeper, monkeypatch
):
    project.git("config", "core.hooksPath", ".githooks")
    path = install("git", project.root / "skills").path
    tamper(project)

    assert path == project.root / ".githooks/pre-commit"
    assert "then skillsmith hooks run git" in path.read_text()
    assert commit(project, "--all").returncode == 1
    monkeypatch.setenv("PATH", os.defpath)
    unchecked = commit(project, "--all")
    assert (unchecked.returncode, "not checked" in unchecked.stderr) == (0, True)


@pytest.mark.parametrize(
    "text, linked",
    [
        ("#!/usr/bin/env bash\nset -eu\ntouch ran\nexec test ! -e veto\n", False),
        (
            f"#!{sys.executable}\nimport os\nopen('ran', 'w')\nraise SystemExit(os.path.exists('veto'))\n",
            False,
        ),
        ("#!/bin/sh\ntouch ran\ntest ! -e veto\n", True),
    ],
)
def test_a_hook_that_was_there_still_runs_and_comes_back(project, sweeper, text, linked):
    path = hook(project, text)
    if linked:
        path.rename(project.root / "check.sh")
        path.symlink_to("../../check.sh")
    assert install("git", project.root).changed
    assert not install("git", project.root).changed

    assert commit(project, "--allow-empty").returncode == 0
    assert (project.root / "ran").exists()
    (project.root / "veto").touch()
    assert commit(project, "--allow-empty").returncode == 1
    (project.root / "veto").unlink()
    tamper(project)
    assert commit(project, "--all").returncode == 1

    assert uninstall("git", project.root).changed
    assert (path.read_text(), path.is_symlink()) == (text, linked)
    assert not list(path.parent.glob("*skillsmith*"))


def test_a_hook_that_was_switched_off_stays_off(project):
    path = hook(project, "#!/bin/sh\nexit 1\n", 0o644)
    install("git", project.root)
    assert commit(project, "--allow-empty").returncode == 0
    uninstall("git", project.root)
    assert path.stat().st_mode & 0o777 == 0o644


def test_a_hook_that_goes_by_its_name_is_not_renamed(project):
    path = hook(project, "#!/usr/bin/env ruby\nrun(File.basename($0))\n")
    assert "its own name" in refusal(install, "git", project.root)[0].message
    assert "ruby" in path.read_text()


def test_a_merge_of_two_revisions_can_be_committed_and_then_sealed(project, sweeper):
    install("git", project.root)
    for branch in ("left", "right"):
        project.git("switch", "--quiet", "--create", branch, "main")
        write(project.draft("sweeper"), {f"{branch}.md": branch})
        project.apply("sweeper", f"Add {branch}")
    project.git("merge", "--no-commit", "left")

    merged = commit(project)

    assert (merged.returncode, "--planned" in merged.stderr) == (0, True)
    project.apply("sweeper", "Seal the merge")
    assert project.show("sweeper").sealed


def test_user_wide_it_goes_into_new_clones(project, sweeper, tmp_path, home):
    install("git", tmp_path, user=True)
    clone = project.clone(tmp_path / "clone")
    tamper(clone)
    assert commit(clone, "--all").returncode == 1

    uninstall("git", tmp_path, user=True)
    assert "templateDir" not in (home / ".gitconfig").read_text()


def test_user_wide_it_follows_a_global_hooks_path(project, sweeper, home):
    project.git("config", "--global", "core.hooksPath", "~/hooks")
    assert install("git", project.root, user=True).path == home / "hooks/pre-commit"
    assert rules(install("git", project.root).findings) == ["hooks/shared"]
    tamper(project)
    assert commit(project, "--all").returncode == 1


def test_a_check_that_cannot_be_made_blocks_nothing(project):
    (project.root / "index").write_text("not an index")
    done = project.cli("hooks", "run", "git", env={"GIT_INDEX_FILE": "index"})
    assert (done.returncode, "[hooks/failed]" in done.stderr) == (0, True)
