"""The baseline and the lists outlive whatever git does to the history."""

import shutil

import pytest

import skillsmith
from tests.harness import Project, contents, edit, refusal, rules, write
from tests.states import STEPS, assert_sound, faults, follow, restore, revised, status, texts


def main_file(project, name="notes"):
    return project.library.find(name).folder / "SKILL.md"


def rebase(project):
    project.git("switch", "--quiet", "--create", "base", "HEAD~2")
    write(project.root, {"README.md": "Unrelated."})
    project.commit_all()
    project.git("rebase", "--quiet", "base", "main")


def squash(project):
    project.git("reset", "--soft", "HEAD~2")
    project.commit_all()


def worktree(project):
    project.git("worktree", "add", "--quiet", "../tree")
    return Project(project.root.parent / "tree", init=False)


def move(project):
    (project.root / ".agents").mkdir()
    (project.root / "skills").rename(project.root / ".agents/skills")


def clone(*options):
    return lambda project: project.clone(project.root.parent / "clone", *options)


HISTORIES = {
    "plain": lambda project: None,
    "rebase": rebase,
    "squash": squash,
    "worktree": worktree,
    "shallow": clone("--depth=1"),
    "autocrlf": clone("--config=core.autocrlf=true", "--config=core.safecrlf=true"),
    "moved": lambda project: move(project) or project.commit_all(),
}


@pytest.fixture
def notes(project):
    folder = project.prose()
    revised(project, protect="docs/")
    revised(project, {"guide.md": "How to.\n"})
    return folder


@pytest.mark.parametrize("history", HISTORIES)
def test_a_plain_commit_launders_nothing(project, notes, history):
    project = HISTORIES[history](project) or project
    assert faults(project) == []
    edit(main_file(project), '"docs/", ', "")
    project.commit_all()
    assert rules(faults(project)) == ["guard/protect", "guard/trace"]
    assert rules(refusal(project.apply, "notes")) == ["guard/protect"]

    assert restore(project).restored == ["SKILL.md"]
    done = revised(project, protect="docs/", files={"more.md": "More.\n"})
    assert (done.version, done.changed) == ("0.1.3", ["SKILL.md", "more.md"])
    assert_sound(project)


def test_a_reverted_revision_still_binds_the_lists(project, notes):
    revised(project, protect="keep/")
    project.git("revert", "--no-edit", "HEAD")
    (loose,) = faults(project)
    assert (loose.rule, loose.witness[:5]) == ("guard/protect", "keep/")
    edit(notes / "SKILL.md", "protect: [", 'protect: ["keep/", ')
    assert "0.1.4" in follow(project, loose, "skillsmith apply")
    assert_sound(project)


def test_where_the_sealed_files_are_lost_a_planned_change_seals_again(project, notes):
    project.observe("notes", "crash")
    edit(notes / "SKILL.md", STEPS, "By hand.")
    project.commit_all()
    shallow = clone("--depth=1")(project)
    assert rules(refusal(shallow.apply, "notes", closes=["O001"])) == ["guard/trace"]
    (lost,) = restore(shallow).findings
    assert "Sealed again" in follow(shallow, lost, "skillsmith apply")
    assert_sound(shallow)


def test_a_move_that_is_not_committed_keeps_the_rows_and_the_sealed_files(project, notes):
    project.observe("notes", text="committed after the last seal")
    write(project.root, {"skillsmith.yaml": "commit_ledger: true\n"})
    project.commit_all()
    move(project)
    ledger = main_file(project).with_name("LEARNINGS.md")
    edit(ledger, "after the last seal", "and then reworded")
    edit(main_file(project), STEPS, "By hand.")
    assert rules(faults(project)) == ["guard/history", "guard/trace"]
    assert restore(project).findings == []
    project.observe("notes")  # This commits the ledger, and nothing else, in the new place.
    assert faults(project) == []
    project.apply("notes")
    project.commit_all()
    assert_sound(project)


def test_a_renamed_skill_still_has_to_pass_its_old_cases(project):
    project.fixed_sweeper()
    project.git("mv", "skills/sweeper", "skills/broom")
    edit(project.folder("broom") / "SKILL.md", "name: sweeper", "name: broom")
    project.git("rm", "-rqf", "skills/broom/tests")
    project.commit_all()
    assert rules(refusal(project.apply, "broom")) == ["ask/case", "guard/sandbox"]
    project.git("checkout", "HEAD^", "--", "skills/sweeper/tests")
    project.git("mv", "skills/sweeper/tests", "skills/broom")
    assert project.apply("broom").changed == ["SKILL.md"]


def test_a_copy_under_another_name_does_not_bind_the_original(project, notes):
    shutil.copytree(notes, project.folder("copy"))
    edit(project.folder("copy") / "SKILL.md", 'name: "notes"', "name: copy")
    revised(project, protect="mine/", name="copy")
    assert_sound(project)


@pytest.mark.parametrize(
    "command", ["rm -q skills/notes/guide.md", "mv skills/notes/guide.md skills/notes/b.md"]
)
def test_a_removal_that_is_staged_goes_into_the_commit(project, notes, command):
    project.git(*command.split())
    project.apply("notes")
    assert_sound(project)


def test_modes_mean_nothing_where_git_keeps_none(project, notes):
    project.git("config", "core.filemode", "false")
    for path in notes.iterdir():
        path.chmod(0o777)
    assert faults(project) == []
    edit(notes / "SKILL.md", STEPS, "By hand.")
    assert project.apply("notes").changed == ["SKILL.md"]
    assert_sound(project)


def test_files_that_git_stores_through_a_filter_are_found_again(project, notes):
    project.git("config", "filter.packed.clean", "gzip -n")
    project.git("config", "filter.packed.smudge", "gzip -d")
    write(project.root, {".gitattributes": "*.bin filter=packed\n"})
    revised(project, {"model.bin": b"\0\xff weights"})
    write(notes, {"model.bin": b"\0 other"})
    assert restore(project).restored == ["model.bin"]
    assert contents(notes)["model.bin"] == b"\0\xff weights"


def test_droppings_leave_the_seal_alone_and_junk_and_secrets_stay_out_of_git(project, notes):
    write(notes, {"output.txt": "x", "__pycache__/a.pyc": "x", ".env": "KEY=1"})
    assert faults(project) == []
    done = project.apply("notes")
    assert done.changed == ["SKILL.md", "output.txt"]
    assert done.findings[0].message.endswith(".env, __pycache__/")


@pytest.mark.parametrize("join", ["merge", "rebase"])
def test_two_revisions_are_joined_and_sealed_again_against_both(project, notes, join):
    mate = clone()(project)
    revised(project, {"ours.md": "Ours."}, protect="ours/")
    revised(mate, {"theirs.md": "Theirs."}, protect="theirs/")
    mate.git("fetch", "--quiet")
    mate.git(join, "origin/main", check=False)
    assert [line for line in status(mate) if "U" in line[:2]] == ["UU skills/notes/SKILL.md"]
    assert restore(mate).draft is None
    mate.git("checkout", "--ours", "skills/notes/SKILL.md")
    mate.git("add", "--all")
    follow(mate, next(f for f in faults(mate) if f.rule == "guard/trace"), f"git {join}")

    (loose,) = refusal(mate.apply, "notes")
    assert loose.rule == "guard/protect"
    edit(main_file(mate), "protect: [", f'protect: ["{loose.witness.partition("/")[0]}/", ')
    merged = next(f for f in faults(mate) if f.rule == "guard/trace")
    assert "restore" not in merged.hint
    assert "Merges: 0.1.3 and 0.1.3" in follow(mate, merged, "skillsmith apply")
    assert {"ours.md", "theirs.md"} <= set(contents(mate.folder("notes")))
    assert mate.check(since="origin/main") == []
    assert_sound(mate)


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_two_clones_merge_observations_and_reviews(project, notes, how):
    for category in ("noise", "slow"):
        project.observe("notes", category, f"shared {category}")
    project.commit_all()
    one, two = (project.clone(project.root.parent / name) for name in ("one", "two"))
    ids = [side.observe("notes", "wording", side.root.name).id for side in (one, two)]
    skillsmith.review(one.library, "notes", "O001", "holds", "seen again")
    skillsmith.review(one.library, "notes", "O002", "drop", "not ours")
    skillsmith.review(two.library, "notes", "O001", "extend", "wait for spring", until="2099-04-01")
    for side in (one, two):
        skillsmith.rule(side.library, "notes", f"A rule of {side.root.name}.")
        side.commit_all()
    two.git("pull", "--quiet", "--no-edit", how, str(one.root), "main")

    rows = {row.id: row for row in two.show("notes").observations}
    assert set(rows) == {"O001", "O002", *ids} and len(rows) == 4
    assert len(rows["O001"].history) == 2
    assert rows["O002"].status == "dropped"
    assert two.check() == two.check(since="origin/main") == []
    revised(two, {"more.md": "More."})
    assert_sound(two)


def test_one_id_from_two_worktrees_is_told_apart_by_tidy(project, notes):
    tree = worktree(project)
    for side in (project, tree):
        side.observe("notes", text=f"seen in {side.root.name}")
        side.commit_all()
    project.git("merge", "--quiet", "--no-edit", "tree")
    follow(project, project.check()[0], "skillsmith tidy")
    assert (project.check(), texts(project)) == ([], ["seen in project", "seen in tree"])
