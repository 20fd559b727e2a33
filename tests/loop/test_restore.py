import shutil

import pytest

from tests.harness import SWEEPER, contents, edit, refusal, rules, write
from tests.states import STEPS, assert_sound, faults, follow, restore, revised, status, texts


@pytest.fixture
def notes(project):
    return project.prose()


@pytest.mark.parametrize("then", ["", "add --all", "commit"])
def test_edits_become_the_draft_and_go_through_the_gate(project, notes, then):
    sealed = contents(notes)
    edit(notes / "SKILL.md", STEPS, "List the decisions.")
    write(notes, {"guide.md": "How to."})
    project.commit_all() if then == "commit" else project.git(*(then or "status").split())

    result = restore(project)
    assert (result.restored, result.findings) == (["SKILL.md", "guide.md"], [])
    assert contents(notes) == sealed
    assert then == "commit" or status(project) == []

    assert project.apply("notes").changed == ["SKILL.md", "guide.md"]
    assert "List the decisions." in (notes / "SKILL.md").read_text()
    assert_sound(project)


def test_both_hints_of_an_ungated_change_work(project, notes):
    edit(notes / "SKILL.md", STEPS, "List the decisions.")
    said = follow(project, faults(project)[0], "skillsmith restore")
    assert "Next: skillsmith apply notes --planned -m TEXT" in said
    project.apply("notes")

    edit(notes / "SKILL.md", "decisions", "actions")
    follow(project, faults(project)[0], "skillsmith apply")
    assert_sound(project)


def test_a_staged_new_file_leaves_the_index(project, notes):
    write(notes, {"extra.md": "Staged."})
    project.git("add", "--all")
    assert (restore(project).draft / "extra.md").read_text() == "Staged."
    assert status(project) == []


def test_a_committed_file_that_the_draft_drops_leaves_git(project, notes):
    write(notes, {"stray.md": "Oops."})
    project.commit_all()
    (restore(project).draft / "stray.md").unlink()
    revised(project, {"guide.md": "How to."})
    assert_sound(project)


@pytest.mark.parametrize("committed", [False, True])
def test_an_installers_update_gets_the_policy_section_and_cases_again(project, committed):
    folder = project.fixed_sweeper()
    project.observe("sweeper", text="committed after the last seal")
    project.commit_all()
    mate = project.clone(project.root.parent / "mate")  # It has no spare copy to fall back on.
    folder, sealed = mate.folder("sweeper"), contents(folder)
    shutil.rmtree(folder)
    upstream = SWEEPER["SKILL.md"].partition("```yaml")[0].rstrip() + " It is quick.\n"
    write(folder, {**SWEEPER, "SKILL.md": upstream})
    if committed:
        mate.commit_all()
    assert {"guard/history", "guard/trace"} <= set(rules(faults(mate)))
    assert mate.json("adopt", "sweeper")["adopted"] == []

    assert rules(restore(mate, "sweeper").findings) == ["update/base"]
    assert contents(folder) == sealed
    assert mate.apply("sweeper").changed == ["SKILL.md"]
    text = (folder / "SKILL.md").read_text()
    assert all(part in text for part in ("It is quick.", "core.[0-9]*", "Self-reflection"))
    assert "committed after the last seal" in texts(mate, "sweeper")
    assert_sound(mate)


def test_an_installers_own_changelog_is_kept_beside_ours(project, notes):
    write(notes, {"CHANGELOG.md": "# Changelog\n\n## 2.0\n\n- Theirs.\n", "guide.md": "New."})
    project.commit_all()
    assert restore(project).findings == []
    project.apply("notes")
    assert "- Theirs." in (notes / "CHANGELOG.md").read_text()
    assert_sound(project)


def test_a_reinstall_of_the_same_files_leaves_no_draft(project):
    folder = project.adopt()
    shutil.rmtree(folder)
    write(folder, SWEEPER)
    assert restore(project, "sweeper").draft is None
    assert_sound(project)


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("gone", ["skills/notes", "skills"])
def test_a_deleted_folder_comes_back(project, notes, gone, committed):
    project.observe("notes", text="never committed")
    before = contents(project.root)
    shutil.rmtree(project.root / gone)
    if committed:
        project.commit_all()
    result = restore(project)
    assert (result.draft, result.findings) == (None, [])
    assert contents(project.root) == before


def test_rows_lost_to_a_checkout_come_back_and_their_ids_are_not_reused(project, notes):
    project.observe("notes", text="first")
    project.git("checkout", "--", ".")
    assert project.observe("notes", text="second").id == "O002"
    assert restore(project).restored == ["LEARNINGS.md"]
    assert texts(project) == ["first", "second"]


def test_rows_that_a_revert_took_along_come_back_in_any_clone(project, notes):
    project.observe("notes", text="went in with the revision")
    revised(project, {"guide.md": "How to."})
    project.git("revert", "--no-edit", "HEAD")
    mate = project.clone(project.root.parent / "mate")
    assert restore(mate).findings == []
    assert texts(mate) == ["went in with the revision"]


def test_a_damaged_ledger_is_kept_and_rebuilt(project, notes):
    project.observe("notes", text="first")
    write(notes, {"LEARNINGS.md": b"\xff\xfe junk"})
    (aside,) = restore(project).set_aside
    assert contents(aside) == {"LEARNINGS.md": b"\xff\xfe junk"}
    assert texts(project) == ["first"]


def test_an_open_draft_is_set_aside(project, notes):
    write(project.draft("notes"), {"idea.md": "Half done."})
    edit(notes / "SKILL.md", STEPS, "List the decisions.")
    (aside,) = restore(project).set_aside
    assert (aside / "idea.md").read_text() == "Half done."


def test_a_stale_draft_is_refused_and_its_hint_works(project, notes):
    write(project.draft("notes"), {"idea.md": "Half done."})
    edit(notes / "SKILL.md", STEPS, "List the decisions.")
    (stale,) = refusal(project.apply, "notes")
    follow(project, stale, "skillsmith revise")
    project.apply("notes")
    assert [path.read_text() for path in project.root.glob(".skillsmith/**/idea.md")] == ["Half done."]


def test_a_sound_skill_is_left_alone_and_an_unknown_one_is_named(project, notes):
    assert restore(project).restored == []
    assert rules(refusal(restore, project, "other")) == ["skill/not-found"]
    assert status(project) == []
