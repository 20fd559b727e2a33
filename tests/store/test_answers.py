"""What is remembered of git's answers is always what git would say."""

import time

import pytest

from skillsmith.folders import cache_folder
from skillsmith.store.git.repository import Repository
from tests.harness import Project, write

CHANGES = {
    "a commit": ["commit --quiet --allow-empty -m more"],
    "a staged file": ["add skills/new/a.md"],
    "a file taken out of the index": ["rm --quiet --cached skills/one/b.md"],
    "another branch": ["switch --quiet earlier"],
    "a detached HEAD": ["switch --quiet --detach earlier"],
    "a moved branch": ["update-ref HEAD earlier"],
    "a branch that is moved and packed": ["update-ref HEAD earlier", "pack-refs --all"],
    "a branch with no commit": ["switch --quiet --orphan fresh"],
    "a replaced commit": ["replace HEAD earlier"],
    "a replacement that is packed": ["replace HEAD earlier", "pack-refs --all"],
}
SET_UPS = {
    "plain": [],
    "packed": ["pack-refs --all"],
    "aliased": [
        "symbolic-ref refs/heads/alias refs/heads/main",
        "symbolic-ref HEAD refs/heads/alias",
    ],
}


def answers(project):
    time.sleep(0.06)  # A newer file is not trusted.
    git = Repository(project.root)
    return git.head, git.tracked(""), git.head and git.tree_id(git.head, "skills/one")


def truth(project):
    head, tree = (project.git("rev-parse", "-q", "--verify", at, check=False) for at in ("@", "@:skills/one"))
    return head or None, project.git("ls-files").split(), tree or None


def run(project, commands):
    for command in commands:
        project.git(*command.split())


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    write(project.root, {"skills/one/a.md": "a"})
    project.commit_all()
    project.git("branch", "earlier")
    write(project.root, {"skills/one/b.md": "b"})
    project.commit_all()
    return project


@pytest.mark.parametrize("set_up", [*SET_UPS, "in a work tree"])
@pytest.mark.parametrize("change", CHANGES)
def test_each_change_is_seen(project, tmp_path, set_up, change):
    if set_up in SET_UPS:
        run(project, SET_UPS[set_up])
    else:
        project.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
        project = Project(tmp_path / "tree", init=False)
    write(project.root, {"skills/new/a.md": "a"})
    before = answers(project)
    run(project, CHANGES[change])
    assert answers(project) == truth(project) != before


def test_a_head_that_is_a_link(project, tmp_path):
    project.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    project = Project(tmp_path / "tree", init=False)
    head = Repository(project.root).folder / "HEAD"
    head.unlink()
    head.symlink_to("refs/heads/tree")  # As core.preferSymlinkRefs makes it.
    before = answers(project)
    run(project, CHANGES["a commit"])
    assert answers(project) == truth(project) != before


def test_a_head_that_no_path_can_name_is_left_to_git(project):
    (project.root / ".git/HEAD").write_bytes(b"ref: refs/heads/main\0\0")
    assert answers(project) == truth(project)


def test_an_unchanged_repository_starts_no_git(project, monkeypatch):
    known = answers(project)
    monkeypatch.setenv("PATH", "")
    assert answers(project) == known


def test_nor_does_one_whose_skills_lie_in_many_folders(project, monkeypatch):
    parents = [f"plugins/{number}/skills" for number in range(250)]
    write(project.root, {f"{parent}/one/a.md": parent for parent in parents})
    project.commit_all()
    time.sleep(0.06)

    def trees():
        git = Repository(project.root)
        return [git.tree_id(git.head, f"{parent}/one") for parent in parents]

    true = project.git("rev-parse", *(f"@:{parent}/one" for parent in parents)).split()
    assert trees() == true
    monkeypatch.setenv("PATH", "")
    assert trees() == true


@pytest.mark.parametrize("damage", ["", "7", "[1, 2, 3]"])
def test_a_damaged_answer_is_asked_for_again(project, damage):
    answers(project)
    files = list((cache_folder() / "git").iterdir())
    for file in files:
        file.write_text(damage)
    assert (len(files), answers(project)) == (3, truth(project))
