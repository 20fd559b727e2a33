import skillsmith
from tests.harness import contents, edit, refusal, rules, write
from tests.states import assert_sound, faults, revised, texts


def derive(project, source="notes"):
    return skillsmith.new(project.library, "bolder", "Do more.", source=source)


def test_a_refused_draft_becomes_a_new_skill_that_says_what_it_loosens(project):
    parent = project.fixed_sweeper()
    before = contents(parent)
    edit(project.draft("sweeper") / "SKILL.md", '"core.[0-9]*"', '"core.[0-9]*", "*.log"')
    assert "skillsmith new NAME --from sweeper" in refusal(project.apply, "sweeper")[0].hint

    created = derive(project, "sweeper")
    assert [(f.rule, f.severity) for f in created.findings] == [("guard/delete", "warning")]
    assert "Loosens sweeper" in (created.path / "CHANGELOG.md").read_text()
    assert (created.version, texts(project, "bolder")) == ("0.1.0", ["core.* matches core.md"])
    assert contents(parent) == before
    assert_sound(project)

    edit(project.draft("bolder") / "SKILL.md", '"*.log"', '"*.log", "*.bak"')
    assert "guard/delete" in rules(refusal(project.apply, "bolder"))


def test_a_plain_copy_may_loosen_once(project):
    project.prose()
    revised(project, protect="a/")
    revised(project, protect="b/")
    derive(project)
    edit(project.draft("bolder") / "SKILL.md", '"a/", ', "")
    assert [f.severity for f in project.apply("bolder").findings if f.witness] == ["warning"]
    edit(project.draft("bolder") / "SKILL.md", '"b/", ', "")
    assert rules(refusal(project.apply, "bolder")) == ["guard/protect"]


def test_a_copy_does_not_close_a_red_that_was_marked_revised_by_hand(project):
    folder = project.prose()
    project.observe("notes", "data-loss")
    edit(folder / "LEARNINGS.md", "watching", "revised")
    derive(project)
    assert project.show("bolder").observations[0].status == "to-verify"


def test_a_taken_name_and_an_ungoverned_source_change_nothing(project):
    project.prose()
    write(project.folder("loose"), {"SKILL.md": "---\nname: loose\ndescription: Not governed.\n---\n"})
    before = contents(project.root)
    assert rules(refusal(derive, project, "loose")) == ["ledger/ungoverned"]
    assert rules(refusal(project.prose)) == ["skill/exists"]
    assert contents(project.root) == before


def test_an_ignored_skill_gets_a_repository_that_does_not_hide_the_others(project):
    project.prose()
    write(project.root, {".gitignore": "skills/private\n"})
    assert (project.prose("private") / ".git").is_dir()
    assert not (project.root / "skills/.git").exists()
    revised(project, {"guide.md": "How to."}, name="private")
    assert faults(project) == []
