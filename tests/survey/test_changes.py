import shutil
import sys

import pytest

from skillsmith.survey.changes import check_staged
from tests.harness import edit, refusal, rules, write
from tests.states import STEPS, assert_sound, faults, follow, hook, revised

STAGED = f"""{sys.executable} -c '
import os, sys, skillsmith
from skillsmith.survey.changes import check_staged
found = check_staged(skillsmith.Library(), os.environ["GIT_INDEX_FILE"])
sys.exit(" ".join(f.rule for f in found if f.severity == "error") or 0)'"""


@pytest.fixture
def notes(project):
    """On a branch `work`, from a `main` that protects docs/."""
    folder = project.prose()
    revised(project, protect="docs/")
    project.git("switch", "--quiet", "--create", "work")
    return folder


def test_gated_work_passes_though_main_has_moved_on(project, notes):
    project.git("switch", "--quiet", "main")
    revised(project, protect="later/")
    project.git("switch", "--quiet", "work")
    project.observe("notes")
    revised(project, {"guide.md": "How to."})
    project.prose("other")
    assert project.check(since="main") == []


def test_only_new_faults_fail(project, notes):
    write(project.folder("old"), {"SKILL.md": "---\nname: Wrong\ndescription: Old.\n---\n"})
    edit(notes / "SKILL.md", STEPS, "By hand.")
    project.commit_all()
    assert len(rules(faults(project, since="main"))) == 2
    assert faults(project, since="HEAD") == []
    edit(notes / "SKILL.md", '"docs/", ', "")
    project.commit_all()
    assert rules(faults(project, since="HEAD^")) == ["guard/protect", "guard/trace"]


def test_a_row_lost_in_a_commit_fails_until_it_is_put_back(project, notes):
    project.observe("notes")
    project.commit_all()
    start = project.git("rev-parse", "HEAD")
    project.git("revert", "--no-edit", "HEAD")
    (lost,) = faults(project, since=start)
    assert "-| O001" in follow(project, lost, "git diff")
    project.git("revert", "--no-edit", "HEAD")
    assert faults(project, since=start) == []


def test_deleting_and_making_a_skill_again_launders_nothing(project, notes):
    shutil.rmtree(notes)
    project.commit_all()
    project.prose()
    assert rules(faults(project, since="main")) == ["guard/history"]  # Its lists came back with its name.


def test_a_moved_library_is_compared_with_its_old_place(project, notes):
    (project.root / ".claude").mkdir()
    project.git("mv", "skills", ".claude/skills")
    project.commit_all()
    assert project.check(since="main") == []
    edit(project.root / ".claude/skills/notes/SKILL.md", '"docs/", ', "")
    assert "guard/protect" in rules(faults(project, since="main"))


@pytest.mark.parametrize("path", ["skills/notes", "skills/notes/SKILL.md"])
def test_a_removed_skill_is_pointed_out(project, notes, path):
    project.git("rm", "-rq", path)
    project.commit_all()
    (removed,) = project.check(since="main")
    follow(project, removed, "skillsmith restore")
    assert project.check(since="main") == []


def test_an_unknown_ref_is_named(project, notes):
    assert rules(refusal(project.check, since="--all")) == ["git/unknown-ref"]


def test_the_index_is_judged_and_not_the_disk(project, notes):
    edit(notes / "SKILL.md", '"docs/", ', "")
    assert check_staged(project.library) == []
    project.git("add", "--all")
    project.git("restore", "--source=HEAD", ".")
    assert rules(check_staged(project.library)) == ["guard/protect", "guard/trace"]


def test_as_a_hook_it_lets_through_our_commits_and_a_merge_but_no_plain_edit(project, notes):
    revised(project, {"theirs.md": "Theirs."})
    project.git("switch", "--quiet", "main")
    hook(project, STAGED)
    revised(project, {"ours.md": "Ours."})
    project.git("merge", "--no-commit", "work")
    project.git("commit", "--no-edit")
    project.apply("notes")
    assert_sound(project)

    edit(notes / "SKILL.md", STEPS, "By hand.")
    with pytest.raises(AssertionError, match="guard/trace"):
        project.git("commit", "--all", "--message", "Sneak it in")
