"""A correction is given once."""

import datetime

import pytest
from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, Project, refusal, rules
from tests.mcp.clients import Person, in_process

DEVELOP = "Open pull requests against develop, not main."
OPEN_PR = {
    "SKILL.md": """\
        ---
        name: open-pr
        description: Open a pull request. Use when asked for one.
        ---

        Push the branch. Open the pull request against `main`. Say what changed and why.
        """
}


@pytest.fixture
def folder(project):
    return project.adopt("open-pr", OPEN_PR)


def learn(project, text=DEVELOP, name="open-pr", **options):
    return skillsmith.learn(project.library, str(name), text, **options)


def in_force(project, name="open-pr"):
    return skillsmith.rules_in_force(project.library, str(name)).rules


def states(project):
    return [(row.id, row.status, row.due) for row in project.show("open-pr").observations]


def test_one_call_records_the_correction_and_puts_its_rule_in_force(project, folder):
    done = project.json("learn", "open-pr", DEVELOP, "--said", "No, we target develop")
    row = done["observation"]
    assert (row["category"], row["signal"], row["evidence"]) == (
        "correction",
        "yellow",
        "No, we target develop",
    )
    assert row["review_by"] == str(datetime.date.today() + datetime.timedelta(30))
    assert in_force(project) == [f"{DEVELOP} (O001)"]
    assert project.check() == []


def test_two_corrections_are_of_one_kind_only_if_one_repeats_the_other(project, folder):
    learn(project)
    learn(project, "Write the title in the imperative.")
    assert states(project) == [("O001", "watching", False), ("O002", "watching", False)]
    assert in_force(project) == ["Write the title in the imperative. (O002)", f"{DEVELOP} (O001)"]
    again = learn(project, DEVELOP.lower().rstrip("."))
    assert (again.observation.same_as, again.observation.due_because) == (
        "O001",
        "its kind was seen in 2 runs or notes",
    )
    assert in_force(project) == [f"{DEVELOP} (O001)", "Write the title in the imperative. (O002)"]


def test_a_correction_never_lapses_and_a_lapse_takes_no_rule(project, folder):
    learn(project)
    skillsmith.rule(project.library, "open-pr", "Keep it short.", source=project.observe("open-pr").id)
    with freeze_time(datetime.date.today() + datetime.timedelta(400)):
        assert skillsmith.tidy(project.library).skills[0].lapsed == ["O002"]
    assert in_force(project) == ["Keep it short. (O002)", f"{DEVELOP} (O001)"]


def test_a_rule_goes_when_its_observation_is_dropped(project, folder):
    learn(project)
    skillsmith.review(project.library, "open-pr", "O001", "drop", "a slip")
    assert in_force(project) == []
    assert DEVELOP not in (folder / "LEARNINGS.md").read_text()
    assert project.check() == []


@pytest.mark.parametrize("named", ["o1", "against develop"])
def test_a_resembling_rule_is_pointed_out_and_can_be_replaced(project, folder, named):
    learn(project)
    learn(project, "Sign each commit.")
    assert learn(project, "Open pull requests as drafts, not ready.").resembles == [f"{DEVELOP} (O001)"]
    assert learn(project, "Target trunk.", replaces=named).replaced == f"{DEVELOP} (O001)"
    assert len(in_force(project)) == 3
    assert states(project)[0] == ("O001", "dropped", False)


@pytest.mark.parametrize(
    ("text", "options", "rule"),
    [
        (" ", {}, "usage/rule"),
        ("x" * 501, {}, "usage/rule"),
        ("TEXT", {}, "usage/stand-in"),
        (DEVELOP, {"replaces": "no such"}, "ledger/unknown-rule"),
        (DEVELOP, {"same_as": "O9"}, "ledger/unknown-id"),
        (DEVELOP, {"said": "x" * 10_001}, "usage/said"),
    ],
)
def test_bad_input_records_nothing(project, folder, text, options, rule):
    assert rules(refusal(learn, project, text, **options)) == [rule]
    assert project.git("status", "--short") == ""


def test_here_keeps_a_rule_to_a_project_with_its_worktrees_and_clones(project, folder, tmp_path):
    shop, other, twin = (Project(tmp_path / name) for name in ("shop", "other", "twin"))
    shop.git("commit", "--allow-empty", "--message", "start")
    shop.git("worktree", "add", str(tmp_path / "tree"))
    (shop.root / "src").mkdir()
    local = learn(Project(shop.root / "src", init=False), name=folder, here=True).rule
    shop.git("remote", "add", "origin", "https://me:hunter2@example.invalid/Acme/shop.git")
    twin.git("remote", "add", "upstream", "git@example.invalid:acme/shop")
    hosted = learn(shop, "Sign each commit.", folder, here=True).rule
    own = learn(project, "Squash first.", here=True).rule
    assert hosted == "Sign each commit. (O002, only in acme/shop)"
    assert str(tmp_path) not in (folder / "LEARNINGS.md").read_text()
    assert (
        in_force(shop, folder) == in_force(Project(tmp_path / "tree", init=False), folder) == [hosted, local]
    )
    assert (in_force(twin, folder), in_force(other, folder)) == ([hosted], [])
    assert [due for _, _, due in states(project)] == [False] * 3
    project.commit_all()
    assert in_force(project.clone(tmp_path / "clone")) == [own]


def test_a_rule_for_one_project_does_not_retire_the_rule_of_all(project, folder):
    learn(project)
    done = learn(project, "Target trunk.", here=True, replaces="O001")
    assert (done.replaced, rules(done.findings)) == (None, ["ledger/not-replaced"])
    assert in_force(project) == [done.rule, f"{DEVELOP} (O001)"]


FORCE = "Start with `git reset --hard origin/main`."


@pytest.mark.parametrize(
    "record",
    [
        lambda library, **yes: skillsmith.learn(library, "open-pr", FORCE, **yes),
        lambda library, **yes: skillsmith.rule(library, "open-pr", FORCE, **yes),
        lambda library, **yes: skillsmith.reflect(library, "open-pr", {**CLEAR, "rules": [FORCE]}, **yes),
    ],
    ids=["learn", "rule", "reflect"],
)
def test_a_destructive_rule_needs_the_owners_yes(project, folder, record):
    (question,) = refusal(record, project.library)
    assert (question.rule, question.changes[0].new) == ("ask/power", FORCE)
    assert rules(refusal(record, project.library, accept=["00000000"])) == ["ask/power", "gate/unknown-key"]
    assert project.git("status", "--short") == ""
    record(project.library, accept=[question.key])
    assert in_force(project)[0].startswith(FORCE)


def test_a_rule_that_forbids_a_destructive_command_is_free(project, folder):
    assert learn(project, "Never run `git push --force`.").ok


@pytest.mark.parametrize("yes", [True, False])
def test_over_mcp_the_person_is_asked_about_a_destructive_rule(project, folder, yes):
    person = Person() if yes else None
    with in_process(project, person=person) as agent:
        agent.call("learn", name="open-pr", text=DEVELOP, said="No, we target develop")
        if yes:
            agent.call("learn", name="open-pr", text=FORCE)
            assert [FORCE in text for text in person.asked] == [True]
        else:
            assert "ask/power" in agent.stopped_by("learn", name="open-pr", text=FORCE)
    assert len(in_force(project)) == 1 + yes
