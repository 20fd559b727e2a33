"""The skills in skills/ are held to the same rules as anybody's."""

import shutil
from pathlib import Path

import pytest

import skillsmith
from tests.harness import write


@pytest.fixture(autouse=True)
def bundled(project):
    shutil.copytree(Path(__file__).parent.parent / "skills", project.root / "skills")
    project.commit_all()


def test_they_are_governed_sealed_and_without_drift(project):
    listed = skillsmith.list_skills(project.library).skills
    assert {skill.name: skill.sealed for skill in listed} == {"skillsmith": True, "workspace-checkup": True}
    assert project.check() == []


def test_the_checkups_cases_pass(project):
    tested = skillsmith.run_cases(project.library, "workspace-checkup")
    assert tested.cases and tested.findings == []


def test_a_real_checkup_cleans_only_when_asked_and_is_quiet_when_nothing_is_new(project, tmp_path):
    write(tmp_path / "work", {"core.4711": "", "core.md": "notes"})

    def checkup(*args):
        done = project.cli("run", "workspace-checkup", "--workspace", tmp_path / "work", "--", *args)
        return (
            done.returncode,
            "core.4711" in done.stdout,
            sorted(p.name for p in (tmp_path / "work").iterdir()),
        )

    assert checkup() == (0, True, ["core.4711", "core.md"])
    assert checkup("--quiet") == (0, False, ["core.4711", "core.md"])
    assert checkup("--clean") == (0, True, ["core.md"])
