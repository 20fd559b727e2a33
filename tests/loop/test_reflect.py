import pytest

import skillsmith
from tests.harness import CLEAR, contents, edit, refusal, rules

FLAGGED = {
    "category": "false-positive",
    "text": "README.md is flagged",
    "evidence": "171 hits",
    "action": "skip it",
}


def reflections(project, name="notes"):
    return {run.id: run.reflection for run in project.show(name).runs}


@pytest.fixture
def counter(project):
    skillsmith.new(project.library, "counter", "Count files.", script=True)
    for _ in range(2):
        skillsmith.run(project.library, "counter")


def test_making_a_skill_is_its_first_run(project):
    project.prose()
    assert reflections(project) == {"R001": "pending"}
    answers = {**CLEAR, "accuracy": {"observations": [FLAGGED]}, "rules": ["Skip standard names."]}
    skillsmith.reflect(project.library, "notes", answers)
    shown = project.show("notes")
    (row,) = shown.observations
    assert (row.id, row.run, row.signal, row.text, row.evidence, row.action, row.status) == (
        "O001", "R001", "yellow", "README.md is flagged", "171 hits", "skip it", "watching",
    )  # fmt: skip
    assert (reflections(project), shown.rules) == ({"R001": "O001"}, ["Skip standard names."])


def test_with_no_run_waiting_one_is_recorded(project):
    project.prose()
    for _ in range(2):
        skillsmith.reflect(project.library, "notes", CLEAR)
    assert reflections(project) == {"R001": "clear", "R002": "clear"}


@pytest.mark.parametrize(
    ("which", "cleared"),
    [
        ({}, ["R003"]),
        ({"runs": ["r1", "R002"]}, ["R001", "R002"]),
        ({"every": True}, ["R001", "R002", "R003"]),
    ],
)
def test_which_runs_are_reflected_on(project, counter, which, cleared):
    skillsmith.reflect(project.library, "counter", CLEAR, **which)
    assert [id for id, state in reflections(project, "counter").items() if state == "clear"] == cleared


def test_a_reflection_is_not_overwritten(project, counter):
    skillsmith.reflect(project.library, "counter", CLEAR)
    assert rules(refusal(skillsmith.reflect, project.library, "counter", CLEAR, runs=["R003"])) == [
        "ledger/reflected"
    ]


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"noise": "all good"}, "answers/self-praise"),
        ({"noise": {"observations": [FLAGGED, {**FLAGGED, "same_as": "O099"}]}}, "ledger/unknown-id"),
        ({"noise": {"observations": [FLAGGED]}, "rules": ["x" * 600]}, "usage/rule"),
    ],
)
def test_refused_answers_write_nothing(project, change, rule):
    project.prose()
    before = contents(project.root)
    assert rules(refusal(skillsmith.reflect, project.library, "notes", {**CLEAR, **change})) == [rule]
    assert contents(project.root) == before


def test_the_briefing_has_the_output_the_drift_and_the_open_rows(project, counter):
    edit(project.folder("counter") / "SKILL.md", "-- --list", "-- --lost")
    project.observe("counter")
    prompt = skillsmith.brief(project.library, "counter").prompt
    for part in (
        "files: 0",
        "--lost",
        "O001 noise: the report repeats itself",
        "skillsmith reflect counter --run R003",
    ):
        assert part in prompt


def test_a_similar_row_is_suggested_and_joined_only_when_asked(project):
    project.prose()
    project.observe("notes", text="README.md is flagged as junk")
    again = skillsmith.observe(
        project.library, "notes", "README.md is flagged", category="wording", evidence="line 1"
    )
    assert [(f.rule, f.subject) for f in again.findings] == [("ledger/similar", "O001")]
    assert (again.observations[0].same_as, again.observations[0].due) == (None, False)
    assert project.cli("review", "notes", "O002", "--same-as", "O001", "--note", "again").returncode == 2
    assert project.cli("review", "notes", "O002", "--same-as", "O001").returncode == 0
    assert [row.due for row in project.show("notes").observations] == [True, True]


def test_secrets_never_reach_the_ledger(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "s3cr3t-v4lue-9921")
    folder = project.prose()
    project.observe(
        "notes", "security", "it prints s3cr3t-v4lue-9921", action="use https://ann:hunter22@example.com"
    )
    skillsmith.rule(project.library, "notes", "Never print s3cr3t-v4lue-9921")
    skillsmith.review(project.library, "notes", "O001", "holds", "still s3cr3t-v4lue-9921")
    ledger = (folder / "LEARNINGS.md").read_text()
    assert "s3cr3t" not in ledger and "hunter22" not in ledger
    assert ledger.count("redacted") == 4


def test_any_text_survives(project):
    project.prose()
    text = "a | b `c|d` <script>x</script>\n\\| 第二行 [2027-01-04 fixed: no]"
    project.observe("notes", text=text, action=text)
    (row,) = project.show("notes").observations
    assert (row.text, row.action, row.history) == (text, text, ())


def test_an_ungoverned_skill_is_pointed_to_adopt(project):
    project.folder("plain").mkdir(parents=True)
    (project.folder("plain") / "SKILL.md").write_text("---\nname: plain\ndescription: x\n---\n")
    (finding,) = refusal(project.observe, "plain")
    assert (finding.rule, finding.hint) == ("ledger/ungoverned", "govern it with `skillsmith adopt plain`")
    assert not (project.root / ".skillsmith").exists()


def test_ledger_writes_wait_for_the_next_commit_unless_asked(project):
    project.prose()
    project.observe("notes")
    assert project.git("status", "--short") == " M skills/notes/LEARNINGS.md"
    (project.root / "skillsmith.yaml").write_text("commit_ledger: true\n")
    project.observe("notes")
    assert project.git("status", "--short") == "?? skillsmith.yaml"
    assert project.git("log", "-1", "--format=%s") == "chore(notes): observe O002"
