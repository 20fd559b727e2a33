import pytest

import skillsmith
from tests.harness import Project, contents, rules, write


def skill_md(name, body="Do it."):
    return f"---\nname: {name}\ndescription: Use it for {name}.\n---\n{body}\n"


@pytest.fixture
def found(project):
    write(project.root, {f"skills/{name}/SKILL.md": skill_md(name) for name in ("notes", "invoices")})
    write(project.root, {"skills/notes/SKILL.md": skill_md("notes", "Read [the form](references/form.md).")})
    return project


def test_it_shows_the_plan_and_changes_nothing_unasked(found, home):
    (home / ".codex").mkdir()
    before = contents(found.root), sorted(found.root.glob(".*"))
    done = found.cli("init")
    assert (done.returncode, (contents(found.root), sorted(found.root.glob(".*")))) == (2, before)
    assert all(words in done.stdout for words in ("adopt invoices, notes", "link 2 skills", "codex", "git"))


def test_one_step_sets_all_up_and_a_second_changes_nothing(found, home):
    (home / ".codex").mkdir()
    (found.root / ".gemini").mkdir()
    done = found.json("init", "--yes")
    assert (done["ok"], done["adopted"], len(done["links"])) == (True, ["invoices", "notes"], 4)
    assert list(done["hooks"]) == ["codex", "gemini", "git"]
    assert [step["command"] for step in done["next"]] == [
        "skillsmith audit notes",
        "skillsmith learn NAME TEXT",
        "skillsmith audit",
    ]
    state = contents(found.root), found.git("rev-parse", "HEAD")
    again = found.cli("init")
    assert (again.returncode, "Nothing needed setting up" in again.stdout) == (0, True)
    assert (contents(found.root), found.git("rev-parse", "HEAD")) == state


def test_a_step_that_fails_stops_no_other(found):
    write(
        found.root, {".claude/settings.json": "{broken", ".claude/skills/notes/SKILL.md": skill_md("notes")}
    )
    done = skillsmith.init(found.library)
    assert (done.ok, len(done.adopted), list(done.hooks)) == (False, 3, ["git"])
    assert ({path.name for path in done.links}, "link/taken" in rules(done.findings)) == ({"invoices"}, True)


def test_with_no_skill_and_no_git_it_says_where_to_start(tmp_path):
    done = skillsmith.init(Project(tmp_path / "empty", init=False).library)
    assert (done.ok, done.changes_nothing) == (True, True)
    assert done.next[0].command.startswith("skillsmith new")


def test_the_users_own_skills_get_the_users_hooks_and_no_global_git_hook(project, home):
    write(home, {".claude/skills/mine/SKILL.md": skill_md("mine")})
    done = skillsmith.init(skillsmith.Library(cwd=project.root, user=True))
    assert done.hooks == {
        "claude": home / ".claude/settings.json",
        "git": home / ".claude/skills/.git/hooks/pre-commit",
    }
    assert (done.adopted, contents(project.root)) == (["mine"], {})


def test_help_starts_with_the_commands_for_every_day(project):
    first = project.cli("--help").stdout.partition("Every day:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in first.splitlines()] == ["learn", "show", "revise", "apply", "audit"]
