"""Is it getting better? The counts for each version, in `show` and `list`."""

import datetime

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.logs.rows import IMPORTED, Observation, Run
from skillsmith.rules import progress
from skillsmith.rules.progress import DatedVersion
from tests.harness import edit, record_run, write

DEVELOP = "Open pull requests against develop."
MARCH = [datetime.date(2027, 3, day) for day in range(1, 10)]


def counts(project):
    return [
        (v.version, v.uses, v.friction, v.corrections, v.repeated, v.reds)
        for v in project.show("notes").versions
    ]


@pytest.mark.parametrize("days_apart", [0, 1])
def test_each_version_has_what_happened_while_it_was_the_newest(project, days_apart):
    with freeze_time("2027-03-01") as clock:

        def later():
            clock.tick(datetime.timedelta(days_apart))

        project.prose()
        library = project.library
        for result in ("exit 0, 0.1 s", "exit 1, 0.1 s", "interrupted, 2.0 s"):
            record_run(library.find("notes"), "manual", result)
        skillsmith.learn(library, "notes", DEVELOP)
        skillsmith.learn(library, "notes", "Sign with the team's name.")
        later()
        edit(project.draft("notes") / "SKILL.md", "\n## ", f"\n{DEVELOP}\n\n## ")
        project.apply("notes", closes=["O001"])
        later()
        record_run(library.find("notes"), "manual", "exit 0, 0.1 s, 1 against its policy")
        skillsmith.learn(library, "notes", DEVELOP)
        project.observe("notes", "data-loss", "it overwrote the minutes")
        project.observe("notes", "wording", "a typo")
        (listed,) = skillsmith.list_skills(library).skills
        assert (listed.uses, listed.friction, listed.corrections, listed.repeated) == (1, 1, 1, 1)
        table = project.cli("list").stdout.splitlines()[1]
        assert "1 (1)  1 (1)      cannot run" in table

        later()
        write(project.draft("notes"), {"more.txt": "more"})
        project.apply("notes")

    expected = [("0.1.0", 3, 2, 2, 0, 0), ("0.1.1", 1, 1, 1, 1, 1), ("0.1.2", 0, 0, 0, 0, 0)]
    assert counts(project) == expected
    (listed,) = skillsmith.list_skills(project.library).skills
    assert (listed.uses, listed.corrections) == (0, 0)
    lines = project.cli("show", "notes").stdout.partition("GIVEN AGAIN")[2].splitlines()[1:4]
    assert [(version, *map(int, rest)) for version, _, *rest in map(str.split, lines)] == expected


@pytest.mark.parametrize(
    ("date", "run", "version"),
    [
        (MARCH[0], "", None),
        (None, "", None),
        (MARCH[1], "", "1"),
        (MARCH[4], "", "2"),
        (MARCH[8], "", "3"),
        (MARCH[8], "R001", "1"),
        (MARCH[8], IMPORTED, None),
    ],
)
def test_an_observation_goes_by_its_run_and_else_by_its_day(date, run, version):
    releases = [
        DatedVersion("1", MARCH[1]),
        DatedVersion("2", MARCH[4]),
        DatedVersion("3", MARCH[4], closes=("O001",)),
    ]
    runs, row = (
        [Run("R001", MARCH[2], "1", "manual", "exit 0")],
        Observation("O001", date, run, "red", "crash", "x"),
    )
    assert progress.versions_seen(releases, runs, [row], lambda release: ()).get("O001") == version
