"""A library that release 0.1.0 wrote opens whole, and lives on.

0.1.0/ holds its git history, and what that release showed of it. Never edit either to suit new code.
"""

import json
import subprocess
from pathlib import Path

import pytest
from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, edit, refusal, rules, write
from tests.states import assert_sound, restore, status

STORED = Path(__file__).with_name("0.1.0")
SHOWN = json.loads((STORED / "shown.json").read_bytes())


@pytest.fixture(autouse=True)
def released(project):
    """Makes `project` that library, on the day when it was shown."""
    history = (STORED / "library.fast-import").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=history, check=True)
    project.git("reset", "--quiet", "--hard")
    assert project.git("rev-parse", "HEAD") == SHOWN["head"]
    with freeze_time(f"{SHOWN['day']} 12:00", tick=True):
        yield


def without_new_keys(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_keys(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [without_new_keys(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_shows(project, result, then):
    """A result may have gained keys since, but has every old one with its value."""
    now = json.loads(json.dumps(result.to_json()).replace(str(project.root), "$ROOT"))
    assert without_new_keys(now, then) == then


def rolled_back(project, name, message, **options):
    """Going back undoes a lesson, whether this release sealed it or it was recovered from git."""
    (question,) = refusal(lambda: skillsmith.propose_rollback(project.library, name, message, **options))
    assert question.rule == "ask/lesson"
    options["accept"] = [question.key]
    return skillsmith.commit(skillsmith.propose_rollback(project.library, name, message, **options))


def statuses(project, name):
    return {row.id: row.status for row in project.show(name).observations}


def assert_keeps_its_past(project, name):
    now, then = project.show(name).to_json(), SHOWN["show"][name]
    for part in ("rules", "runs", "revisions"):
        kept = [old for old in then[part] if any(without_new_keys(new, old) == old for new in now[part])]
        assert kept == then[part]
    assert {row["id"]: row["text"] for row in then["observations"]}.items() <= {
        (row["id"], row["text"]) for row in now["observations"]
    }
    assert_sound(project)


def test_it_passes_check_and_is_listed_as_it_was(project):
    assert_shows(project, skillsmith.check(project.library), SHOWN["check"])
    assert_shows(project, skillsmith.list_skills(project.library), SHOWN["list"])
    assert status(project) == []


@pytest.mark.parametrize("name", SHOWN["show"])
def test_every_rule_run_observation_and_revision_is_shown(project, name):
    assert_shows(project, project.show(name), SHOWN["show"][name])
    assert status(project) == []


def test_the_audit_still_finds_what_it_found(project):
    def places(audit):
        return {(one["rule"], one["skill"], one["subject"], one["line"]) for one in audit["findings"]}

    assert places(skillsmith.audit(project.library).to_json()) >= places(SHOWN["audit"])


@pytest.mark.parametrize("name", SHOWN["test"])
def test_its_cases_pass(project, name):
    cases = skillsmith.run_cases(project.library, name).cases
    assert {case.name: case.passed for case in cases} == {
        case["name"]: True for case in SHOWN["test"][name]["cases"]
    }


def test_a_script_runs_by_its_policy_and_the_rows_go_on(project, tmp_path):
    write(work := tmp_path / "work", {"core.7": "", "core.md": "", "keep.tmp": ""})
    done = skillsmith.run(project.library, "sweeper", skillsmith.Script(), workspace=work)
    assert done.exit_code == 0
    assert sorted(path.name for path in work.iterdir()) == ["core.md", "keep.tmp", "sweep.journal"]
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    newest = project.show("sweeper").runs[-1]
    assert (newest.id, newest.reflection, project.observe("sweeper").id) == ("R008", "clear", "O007")
    assert_keeps_its_past(project, "sweeper")


def test_its_settings_and_templates_hold(project):
    folder = project.prose("fresh")
    assert (folder / "CHANGELOG.md").read_text().startswith("# fresh 的变更\n")
    project.observe("fresh")
    assert status(project) == [], "commit_ledger is set"
    assert "观察中" in (folder / "LEARNINGS.md").read_text()


@pytest.mark.parametrize(
    ("name", "due", "before", "after", "back"),
    [
        ("sweeper", "O003", "1.3.0", "1.3.1", "1.3.2"),
        ("weekly-report", "O003", "0.1.3", "0.1.4", "0.1.5"),
        ("notes", "O001", "0.1.1", "0.1.2", "0.1.3"),
    ],
)
def test_it_is_revised_and_rolled_back(project, name, due, before, after, back):
    page = project.folder(name) / "SKILL.md"
    old = page.read_text()
    write(project.draft(name), {"SKILL.md": f"{old}\nSay it once.\n"})
    assert project.apply(name, closes=[due]).version == after
    assert ("Say it once." in page.read_text(), statuses(project, name)[due]) == (True, "to-verify")

    assert rolled_back(project, name, "No better").version == back
    assert (page.read_text(), statuses(project, name)[due]) == (old.replace(before, back), "watching")
    assert_keeps_its_past(project, name)


def test_it_is_rolled_back_to_a_version_that_the_release_sealed(project):
    rolled_back(project, "weekly-report", "从头再来", to="0.1.0")
    folder = project.folder("weekly-report")
    assert (folder / "references/格式.md").read_text() == "# 格式\n\n先写结论，再写进展。\n"
    assert "*.docx" in (folder / "SKILL.md").read_text()
    assert statuses(project, "weekly-report")["O001"] == "watching"
    assert_keeps_its_past(project, "weekly-report")


@pytest.mark.parametrize(
    ("name", "old", "new", "rule"),
    [
        ("sweeper", '"core.[0-9]*"', '"core.*"', "guard/delete"),
        ("weekly-report", ', "*.docx"', "", "guard/protect"),
    ],
)
def test_its_lists_still_bind(project, name, old, new, rule):
    edit(project.draft(name) / "SKILL.md", old, new)
    assert rule in rules(refusal(project.apply, name))


def test_the_loss_of_its_archive_is_seen_and_mended(project):
    (project.folder("sweeper") / "LEARNINGS.archive.md").unlink()
    assert "guard/history" in rules(project.check())
    restore(project, "sweeper")
    assert_keeps_its_past(project, "sweeper")
