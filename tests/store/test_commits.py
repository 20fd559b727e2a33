"""Our commits hold our paths and nothing else, whatever the user's git is set up to do."""

import shutil
import threading

import pytest

import skillsmith
from tests.harness import Project, contents, edit, refusal, rules, write
from tests.states import STEPS, assert_sound, faults, follow, hook, restore, revised, status, texts

AWKWARD = {
    "core.quotepath": "true",
    "diff.noprefix": "true",
    "diff.mnemonicPrefix": "true",
    "diff.external": "false",
    "diff.renames": "copies",
    "color.ui": "always",
    "log.showSignature": "true",
    "log.follow": "true",
    "log.showRoot": "false",
    "format.pretty": "oneline",
    "commit.cleanup": "strip",
    "commit.verbose": "true",
    "core.splitIndex": "true",
    "core.logAllRefUpdates": "false",
    "i18n.logOutputEncoding": "UTF-16",
}
FORMATS = "for f in skills/notes/{}; do sed 's/ugly/pretty/; s/| --- /|-----/g' $f >.t; mv .t $f; done"


@pytest.fixture
def draft(project):
    project.prose()
    draft = project.draft("notes")
    edit(draft / "SKILL.md", STEPS, "One ugly sentence.")
    return draft


def state(project):
    return contents(project.root), project.git("rev-parse", "HEAD"), status(project)


def test_awkward_settings_variables_and_names_change_nothing(tmp_path, monkeypatch):
    project, other = Project(tmp_path / "my 项目 [1]* $HOME"), Project(tmp_path / "other")
    for key, value in AWKWARD.items():
        project.git("config", key, value)
    library = skillsmith.Library('技能 "库" [a]*', cwd=project.root)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(other.root / ".git"))
        patch.setenv("GIT_WORK_TREE", str(other.root))
        patch.setenv("GIT_INDEX_FILE", str(other.root / "index"))
        patch.setenv("GIT_LITERAL_PATHSPECS", "1")
        folder = skillsmith.new(library, "notes", "Take notes.").path
        names = ["说明 一.md", "[a].md", "*.md", ":colon.md", "-dash.md", "line\nbreak.md"]
        write(skillsmith.revise(library, "notes").draft, dict.fromkeys(names, "Text."))
        skillsmith.commit(skillsmith.propose(library, "notes", "Add\n\n# kept", planned=True))
        (folder / "*.md").unlink()
        assert skillsmith.restore(library, "notes").restored == ["*.md"]
        skillsmith.commit(skillsmith.propose_rollback(library, "notes", "Back"))
        assert skillsmith.check(library, since="HEAD~2").findings == []
    assert "# kept" in project.git("cat-file", "commit", "HEAD^")
    assert status(project) == status(other) == []


def test_a_repository_that_is_one_skill(tmp_path):
    project = Project(tmp_path / "notes")
    write(project.root, {"SKILL.md": "---\nname: notes\ndescription: Take notes.\n---\n\nSteps.\n"})
    skillsmith.adopt(project.library)
    revised(project, {"guide.md": "How to."})
    edit(project.root / "SKILL.md", "Steps.", "By hand.")
    assert restore(project).restored == ["SKILL.md"]
    project.apply("notes")
    assert faults(project) == status(project) == []


def test_the_users_staged_and_unstaged_work_stays(project, draft):
    other = project.prose("other")
    write(project.root, {"a.txt": "1", "gone.txt": "1"})
    project.commit_all()
    write(project.root, {"a.txt": "staged", "new.txt": "staged", "later.txt": "x", "loose.txt": "x"})
    project.git("add", "a.txt", "new.txt")
    project.git("add", "--intent-to-add", "later.txt")
    project.git("rm", "--quiet", "gone.txt")
    write(project.root, {"a.txt": "unstaged"})
    edit(other / "SKILL.md", STEPS, "By hand.")
    before = status(project), project.git("diff"), project.git("diff", "--cached")

    project.apply("notes")
    assert (status(project), project.git("diff"), project.git("diff", "--cached")) == before
    committed = project.git("show", "--name-only", "--format=").split()
    assert committed == [f"skills/notes/{name}" for name in ("CHANGELOG.md", "LEARNINGS.md", "SKILL.md")]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_was_told_to_overlook_is_committed(project, draft, mark):
    project.git("update-index", mark, "skills/notes/SKILL.md")
    project.apply("notes")
    assert_sound(project)


def test_a_detached_head_and_a_merge_are_refused_with_a_way_out(project, draft):
    project.git("switch", "--quiet", "--detach")
    before = state(project)
    (detached,) = refusal(project.apply, "notes")
    assert state(project) == before
    follow(project, detached, "git switch")
    project.git("commit", "--allow-empty", "--message", "Aside")
    project.git("switch", "--quiet", "main")
    project.git("merge", "--no-ff", "--no-commit", "NAME")
    follow(project, refusal(project.apply, "notes")[0], "git merge --continue")
    project.apply("notes")
    assert_sound(project)


def test_a_locked_index_is_waited_for_and_then_named(project, draft):
    lock = project.root / ".git/index.lock"
    lock.touch()
    proposal = skillsmith.propose(project.library, "notes", "Change it", planned=True)
    assert str(lock) in refusal(skillsmith.commit, proposal)[0].hint
    threading.Timer(0.2, lock.unlink).start()
    skillsmith.commit(proposal)
    assert_sound(project)


def test_an_index_that_is_locked_after_the_commit_is_brought_up_later(project, draft):
    hook(project, "touch .git/index.lock", "post-commit")
    assert refusal(project.apply, "notes")[0].message.startswith("the commit is made")
    (project.root / ".git/index.lock").unlink()
    assert_sound(project)
    assert not draft.exists()


@pytest.mark.parametrize("name", ["pre-commit", "commit-msg"])
def test_a_hook_that_fails_changes_nothing(project, draft, name, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    project.git("config", "core.hooksPath", "../my hooks")
    failing = hook(project, 'echo "no, in $LC_ALL"; exit 1', name, "../my hooks")
    write(draft, {"deep/new.md": "New."})
    before = state(project)
    assert refusal(project.apply, "notes")[0].detail == "no, in C.UTF-8"
    assert refusal(project.prose, "other")[0].rule == "git/commit"
    assert state(project) == before
    failing.unlink()
    project.apply("notes")
    assert_sound(project)


ENDINGS = {"failing": "git diff --quiet", "staging": "git add skills/notes", "not staging": "true"}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_hooks_version_of_the_skill_goes_through_the_gate_itself(project, draft, ending):
    hook(project, f"{FORMATS.format('*.md')}; {ENDINGS[ending]}")
    before = state(project)
    (reformatted,) = refusal(project.apply, "notes")
    assert state(project) == before
    assert "0.1.1" in follow(project, reformatted, "skillsmith apply")
    assert "One pretty sentence." in (project.folder("notes") / "SKILL.md").read_text()
    assert_sound(project)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_hooks_version_of_a_new_skill_and_of_the_ledger_is_taken(project, ending):
    write(project.root, {"skillsmith.yaml": "commit_ledger: true\n"})
    project.commit_all()
    hook(project, f"{FORMATS.format('*.md')}; {ENDINGS[ending]}")
    folder = skillsmith.new(project.library, "notes", "Take ugly notes.").path
    assert "pretty" in (folder / "SKILL.md").read_text()
    edit(folder / "LEARNINGS.md", "|-----", "| --- ")
    project.observe("notes")
    assert_sound(project)


def test_a_hook_that_rewords_a_row_is_refused(project, draft):
    project.observe("notes", text="an ugly report")
    hook(project, FORMATS.format("LEARNINGS.md"))
    before = state(project)
    assert rules(refusal(project.apply, "notes")) == ["git/reformatted"]
    assert (state(project), texts(project)) == (before, ["an ugly report"])


def test_a_file_that_a_hook_adds_to_the_skill_is_sealed_too(project, draft):
    hook(project, "echo made | tee skills/notes/index.md >catalogue.md; git add skills/notes catalogue.md")
    (reformatted,) = refusal(project.apply, "notes")
    (project.root / "catalogue.md").unlink()
    follow(project, reformatted, "skillsmith apply")
    assert_sound(project)


def test_a_hook_cannot_sweep_the_users_work_into_our_commit(project, draft):
    hook(project, "git add --all")
    write(project.root, {"new/mine.txt": "Not ready."})
    before = state(project)
    assert "mine.txt" in refusal(project.apply, "notes")[0].message
    assert state(project) == before
    project.git("stash", "--include-untracked")
    project.apply("notes")
    assert_sound(project)


def test_an_edit_of_the_draft_during_the_commit_is_kept(project, draft):
    hook(project, f"echo late >'{draft}/late.md'")
    project.apply("notes")
    assert [path.read_text() for path in project.root.glob(".skillsmith/**/late.md")] == ["late\n"]


def test_an_edit_after_the_gate_has_looked_is_refused(project, draft):
    proposal = skillsmith.propose(project.library, "notes", "Change it", planned=True)
    write(draft, {"late.md": "Untested."})
    assert rules(refusal(skillsmith.commit, proposal)) == ["gate/moved"]


def as_file(path):
    write(path.parent, {path.name: "A file."})


def as_folder(path):
    write(path, {"deep/page.md": "In a folder."})


def as_link(path):
    path.symlink_to("pages")


def test_a_path_turns_into_a_folder_a_link_and_a_file_in_every_order(project):
    folder = project.prose()
    revised(project, {"ref": "A file.", "pages/deep/page.md": "Behind the link."})
    hook(project, "test ! -e .git/refuse")
    for shape in (as_folder, as_link, as_file, as_link, as_folder, as_file):
        draft = project.draft("notes")
        path = draft / "ref"
        path.unlink() if path.is_symlink() or path.is_file() else shutil.rmtree(path)
        shape(path)
        before, wanted = state(project), contents(draft)
        (project.root / ".git/refuse").touch()
        assert rules(refusal(project.apply, "notes")) == ["git/commit"]
        assert state(project) == before
        (project.root / ".git/refuse").unlink()
        project.apply("notes")
        assert all(contents(folder)[name] == wanted[name] for name in wanted if name != "SKILL.md")
        assert faults(project) == status(project) == []


def test_an_untracked_file_in_the_way_is_named_and_one_that_is_replaced_is_kept(project):
    folder = project.prose()
    revised(project, {"ref/page.md": "In a folder."})
    write(folder, {"ref/mine.txt": "Mine.", "new.md": "Mine too."})
    draft = project.draft("notes")
    shutil.rmtree(draft / "ref")
    write(draft, {"ref": "A file.", "new.md": "New."})
    assert refusal(project.apply, "notes")[0].path == "skills/notes/ref/mine.txt"
    (folder / "ref/mine.txt").unlink()
    project.apply("notes")
    assert {path.read_text() for path in project.root.glob(".skillsmith/**/new.md")} == {"Mine too."}
    assert_sound(project)


def test_a_submodule_in_a_skill_is_left_as_it_is(project):
    folder = project.prose()
    write(folder, {"vendor/lib.txt": "Theirs."})
    Project(folder / "vendor").commit_all()
    project.commit_all()
    edit(folder / "SKILL.md", STEPS, "By hand.")
    assert restore(project).restored == ["SKILL.md"]
    project.apply("notes")
    edit(folder / "SKILL.md", "By hand.", "In place.")
    assert project.apply("notes").findings[0].message.endswith("vendor/")
    assert project.git("ls-files", "skills/notes/vendor") == "skills/notes/vendor"
    assert_sound(project)


def test_a_signature_that_fails_changes_nothing(project, draft):
    project.git("config", "commit.gpgsign", "true")
    project.git("config", "gpg.program", "false")
    before = state(project)
    assert "sign" in refusal(project.apply, "notes")[0].detail
    assert state(project) == before
