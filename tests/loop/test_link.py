import os

import pytest

import skillsmith
from tests.harness import Project, refusal, rules, write

FOLDERS = (".agents/skills", ".claude/skills")


def test_project_links_are_relative_and_the_skill_still_counts_once(project):
    project.prose()
    for _ in range(2):
        skillsmith.link(project.library, ["notes"])
    assert [os.readlink(project.root / folder / "notes") for folder in FOLDERS] == ["../../skills/notes"] * 2
    assert skillsmith.check(project.library, ["."]).checked == 1


def test_a_user_link_makes_the_name_work_anywhere(project, home, tmp_path):
    folder = project.prose()
    skillsmith.link(project.library, ["notes"], user=True)
    assert [(home / place / "notes").resolve() for place in FOLDERS] == [folder] * 2
    assert Project(tmp_path / "other").show("notes").path == folder


def test_a_copy_in_the_way_is_left_alone(project):
    project.prose()
    write(project.root, {".claude/skills/notes/SKILL.md": "mine"})
    assert rules(refusal(skillsmith.link, project.library, ["notes"])) == ["link/taken"]
    assert (project.root / ".claude/skills/notes/SKILL.md").read_text() == "mine"
    assert not (project.root / ".agents").exists()


def test_links_go_beside_a_library_that_is_its_own_repository(tmp_path):
    project = Project(tmp_path / "project", init=False)
    folder = project.prose()
    skillsmith.link(skillsmith.Library(cwd=folder), ["notes"])
    assert (project.root / ".agents/skills/notes").resolve() == folder


def test_a_user_link_goes_where_each_host_looks(project, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "g"))
    project.prose()
    links = skillsmith.link(project.library, ["notes"], user=True).links
    assert links == [home / top / "skills/notes" for top in (".agents", "g/.agents", "work")]


def test_linking_all_keeps_a_packages_skill_in_its_package(project):
    folders = ("skills/deploy", ".claude/skills/own", "web/.claude/skills/deploy", "api/skills/deploy")
    write(project.root, {f"{folder}/SKILL.md": "text" for folder in folders})
    skillsmith.link(project.library, [])
    for folder in folders:
        package, name = folder.replace(".claude/", "").split("skills/")
        assert {(project.root / package / top / name).resolve() for top in FOLDERS} == {project.root / folder}


@pytest.mark.parametrize("home_folder", ["skills", *FOLDERS])
def test_a_new_skill_goes_beside_the_others_and_is_linked_as_they_are(project, home_folder):
    write(project.root, {f"{home_folder}/old/SKILL.md": "---\nname: old\ndescription: Old.\n---\nText.\n"})
    skillsmith.link(project.library, ["old"])
    project.commit_all()
    made = skillsmith.new(project.library, "fresh", "Do something new.")
    assert project.git("status", "--porcelain") == ""
    assert made.path == project.root / home_folder / "fresh"
    assert made.links == [project.root / folder / "fresh" for folder in FOLDERS if folder != home_folder]
    assert [(project.root / folder / "fresh").resolve() for folder in FOLDERS] == [made.path] * 2


def test_a_new_skill_is_not_linked_where_its_neighbours_are_not(project):
    project.prose()
    write(project.root, {".claude/skills/other/SKILL.md": "mine"})
    assert skillsmith.new(project.library, "fresh", "Do something new.").links == []
    assert os.listdir(project.root / ".claude/skills") == ["other"]
