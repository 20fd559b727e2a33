import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.hooks import screen
from skillsmith.hosts.claude import Claude
from tests.harness import Project
from tests.hooks.hosts import HOSTS, context, payload, send, start


def agenda(project):
    text = screen.answer(Claude().event(payload(project, start())))
    return [line for line in (text or "").splitlines() if line.startswith("- ")]


@pytest.mark.parametrize("host", HOSTS)
def test_only_a_new_conversation_hears_what_is_due(project, sweeper, host):
    assert send(project, host, start()) is None
    project.observe("sweeper", "crash", "it dies on an empty folder")

    assert context(send(project, host, start())).count("sweeper: O001 (crash) is due") == 1
    assert send(project, host, start("resume")) is None


def test_a_review_date_passes_though_no_file_changed(project, sweeper):
    with freeze_time("2027-03-01"):
        project.observe("sweeper")
    with freeze_time("2027-03-31"):
        assert agenda(project) == []
    with freeze_time("2027-04-01"):
        assert agenda(project) == [
            "- sweeper: O001 was to be reviewed by 2027-03-31: the report repeats itself"
        ]


def test_a_fault_that_was_fixed_is_not_mentioned(project):
    project.fixed_sweeper()
    with freeze_time("2099-01-01"):
        assert agenda(project) == []


def test_a_few_lines_with_reds_first(project):
    for name in "abcdefg":
        project.prose(name)
        project.observe(name)
        project.observe(name, text="it says so twice")
    assert len(agenda(project)) == 6
    project.observe("g", "crash", "it dies")

    lines = agenda(project)

    assert lines[0] == "- g: O003 (crash) is due, as it is red: it dies (and 2 more)"
    assert lines[5:] == ["- and 2 more skills: `skillsmith audit`, with --user for the user's own"]


def test_a_users_skills_count_and_a_broken_ledger_hides_none(project, sweeper, tmp_path):
    project.observe("sweeper", "crash", "it dies")
    skillsmith.link(project.library, ["sweeper"], user=True)
    elsewhere = Project(tmp_path / "elsewhere")
    (elsewhere.prose() / "LEARNINGS.md").write_bytes(b"\xff\xfe")

    assert agenda(elsewhere) == ["- sweeper: O001 (crash) is due, as it is red: it dies"]
