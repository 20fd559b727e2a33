import pytest

import skillsmith
from skillsmith.formats.case_text import excerpt
from tests.harness import edit, refusal, rules, write
from tests.states import STEPS, assert_sound, follow, revised


def rollback(project, name="notes", **options):
    return skillsmith.commit(skillsmith.propose_rollback(project.library, name, "Go back", **options))


@pytest.fixture
def notes(project):
    folder = project.prose()
    revised(project, {"guide.md": "First."})
    return folder


def test_the_files_go_back_and_the_lists_and_logs_stay(project, notes):
    revised(project, {"guide.md": "Second.", "more.md": "More."}, protect="docs/")
    project.observe("notes")
    done = rollback(project)
    assert (done.version, done.changed) == ("0.1.3", ["SKILL.md", "guide.md", "more.md"])
    assert (notes / "guide.md").read_text() == "First."
    assert '"docs/"' in (notes / "SKILL.md").read_text()
    assert (notes / "CHANGELOG.md").read_text().count("<!-- skillsmith {") == 4
    assert len(project.show("notes").observations) == 1
    assert project.git("log", "-1", "--format=%s") == "revert(notes): Go back"
    assert_sound(project)


def test_a_second_rollback_undoes_the_first_and_to_goes_further(project, notes):
    revised(project, {"guide.md": "Second."})
    rollback(project)
    assert rollback(project).notes[0] == "Rolled back to: 0.1.2"
    assert (notes / "guide.md").read_text() == "Second."
    assert rollback(project, to="v0.1.0").version == "0.1.5"
    assert not (notes / "guide.md").exists()
    assert_sound(project)


@pytest.mark.parametrize("archived", [False, True])
def test_what_is_undone_reopens(project, notes, archived):
    project.observe("notes", "crash")
    revised(project, {"guide.md": "Fixed."}, closes=["O001"])
    if archived:
        skillsmith.review(project.library, "notes", "O001", "fixed", "It ran to its end")
        skillsmith.tidy(project.library)
    (question,) = refusal(rollback, project)
    assert rollback(project, accept=[question.key]).reopens == ["O001"]
    assert [(row.status, row.due) for row in project.show("notes").observations] == [("watching", True)]
    revised(project, {"guide.md": "Fixed again."}, closes=["O001"])
    assert_sound(project)


def test_a_case_that_covers_a_red_stays_and_the_others_retire(project):
    folder = project.fixed_sweeper()
    assert "lists and the cases" in refusal(rollback, project, "sweeper")[0].message
    draft = project.draft("sweeper")
    edit(draft / "scripts/sweep.py", '"deleted"', '"swept"')
    with (draft / "tests/cases.yaml").open("a") as cases:
        cases.write("- {name: says-swept, files: {core.1: ''}, expect: {stdout: [swept]}}\n")
    project.apply("sweeper")

    [asked] = refusal(rollback, project, "sweeper", to="0.1.0")
    assert (asked.rule, "says-swept" in asked.listing()) == ("ask/case", True)
    done = rollback(project, "sweeper", to="0.1.0", accept=[asked.key])
    assert ([case.name for case in done.cases], done.reopens) == (["keeps-core-md"], [])
    assert "Retired cases: says-swept" in done.notes
    assert "core.[0-9]*" in (folder / "SKILL.md").read_text()
    assert project.show("sweeper").observations[0].status == "revised"
    assert_sound(project)


def test_a_version_with_a_red_fault_cannot_come_back(project):
    project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    draft = project.draft("sweeper")
    edit(draft / "scripts/sweep.py", "path.is_file()", 'path.is_file() and path.suffix != ".md"')
    write(
        draft,
        {"tests/cases.yaml": "- {name: md, covers: O001, files: {core.md: x}, expect: {kept: [core.md]}}"},
    )
    project.apply("sweeper", closes=["O001"])
    findings = project.json("rollback", "sweeper", "-m", "Go back", "--yes")["findings"]
    assert rules(findings) == ["gate/rollback", "guard/sandbox"]
    assert findings[-1]["hint"].endswith("`skillsmith revise sweeper`")


def test_an_unknown_version_and_ungated_changes_are_refused(project, notes):
    assert refusal(rollback, project, to="9.9.9")[0].hint == "the earlier versions are 0.1.0"
    edit(notes / "SKILL.md", STEPS, "By hand.")
    follow(project, refusal(rollback, project)[0], "skillsmith restore")
    assert rollback(project).version == "0.1.2"


def test_a_shallow_clone_is_told_to_deepen(project, notes):
    shallow = project.clone(project.root.parent / "shallow", "--depth=1")
    follow(shallow, refusal(rollback, shallow)[0], "git fetch")
    assert rollback(shallow).version == "0.1.2"


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("- name: a\n- name: b  # why\n  args: [x]\n", "- name: b  # why\n  args: [x]\n"),
        ("\ufeff  - name: b\n    args: [x]", "- name: b\n  args: [x]\n"),
        ("[{name: a}, {name: b}]", '- {"name": "b"}\n'),
        ("- name: a\n  args: &x [x]\n- name: b\n  args: *x\n", '- {"name": "b", "args": ["x"]}\n'),
        ("", ""),
    ],
)
def test_a_staying_case_is_copied_so_that_it_stands_alone(text, taken):
    assert excerpt(text, ["b"]) == taken


def test_a_first_script_change_can_be_undone_though_the_old_version_had_no_case(project):
    script = project.adopt() / "scripts/sweep.py"
    before = script.read_text()
    draft = project.draft("sweeper")
    edit(draft / "scripts/sweep.py", "deleted", "removed")
    write(draft, {"tests/cases.yaml": "- {name: starts}\n"})
    project.apply("sweeper")
    rollback(project, "sweeper", accept=[asked.key for asked in refusal(rollback, project, "sweeper")])
    assert script.read_text() == before
