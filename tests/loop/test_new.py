import os
import re

import pytest

import skillsmith
from skillsmith.formats.skill_md import SkillMd
from tests.harness import CLEAR, Project, contents, refusal, rules, write


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("script", [False, True])
def test_a_new_skill_is_clean_sealed_and_committed(project, language, script):
    folder = skillsmith.new(project.library, "notes", "Take notes.", script=script, language=language).path
    assert project.check() == []
    assert project.git("status", "--short") == ""
    assert project.git("log", "--format=%s") == "feat(notes): create the skill"
    skill_md = SkillMd((folder / "SKILL.md").read_text())
    assert (skill_md.version, skill_md.policy.lists.delete) == ("0.1.0", None)
    assert len(re.findall(r"[\u4e00-\u9fff]|[\w.]+", skill_md.section, re.ASCII)) <= 150
    assert [case.passed for case in skillsmith.run_cases(project.library, "notes").cases] == [True] * script
    skillsmith.reflect(project.library, "notes", CLEAR)
    assert ("观察台账" in (folder / "LEARNINGS.md").read_text()) == (language == "zh")


@pytest.mark.parametrize(
    "description", ['Say "hi": now --- or #never', "整理会议纪要\n第二行", "{{ 7 * 7 }} \\ $x", "yes"]
)
def test_any_description_reads_back(project, description):
    folder = skillsmith.new(project.library, "007", description).path
    assert project.show("007").description == description
    assert (folder / "SKILL.md").read_text().count("---") == 2
    assert project.check() == []


@pytest.mark.parametrize(
    ("name", "description"), [("Notes", "x"), ("../up", "x"), ("a--b", "x"), ("", "x"), ("a", " ")]
)
def test_a_bad_name_or_description_makes_nothing(project, name, description):
    (rule,) = rules(refusal(skillsmith.new, project.library, name, description))
    assert rule.startswith("spec/")
    assert os.listdir(project.root) == [".git"]


def test_an_existing_folder_is_not_touched(project):
    write(project.folder("notes"), {"mine.txt": "x"})
    assert rules(refusal(project.prose)) == ["skill/exists"]
    assert contents(project.root) == {"skills/notes/mine.txt": b"x"}


@pytest.mark.parametrize("ignored", [False, True])
def test_a_library_that_git_does_not_reach_gets_a_repository(tmp_path, ignored):
    project = Project(tmp_path / "project", init=ignored)
    write(project.root, {".gitignore": "skills/\n"})
    assert rules(skillsmith.new(project.library, "notes", "Take notes.").findings) == ["git/started"]
    project.observe("notes")
    inner = Project(project.root / "skills", init=False)
    assert inner.git("log", "--format=%s").splitlines() == [
        "chore(notes): observe O001",
        "feat(notes): create the skill",
    ]
    assert inner.git("status", "--short") == ""


def test_a_library_may_have_its_own_templates_and_language(project):
    write(
        project.root,
        {"skillsmith.yaml": "language: zh\n", "templates/zh/CHANGELOG.md.j2": "# {{ name }} 的变更\n"},
    )
    folder = project.prose()
    assert (folder / "CHANGELOG.md").read_text().startswith("# notes 的变更\n")
    assert "## 自省" in (folder / "SKILL.md").read_text()


def test_a_broken_template_is_named(project):
    write(project.root, {"templates/en/section.md.j2": "{{ nmae }}"})
    assert "en/section.md.j2" in refusal(project.prose)[0].message
    assert not project.folder("notes").exists()
