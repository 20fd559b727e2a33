from datetime import date

import pytest

from skillsmith.logs.rows import RED_CATEGORIES, YELLOW_CATEGORIES, Mark, Observation
from skillsmith.rules import triage

DAY = date(2027, 1, 4)


def row(id, category="noise", run="", status="watching", signal=None, marks=(), review_by=DAY):
    marks = tuple(Mark(DAY, *mark.split(" ")) for mark in marks)
    signal = triage.signal_of(category, signal)
    return Observation(
        id, DAY, run, signal, category, "text", status=status, review_by=review_by, marks=marks
    )


def due(*rows):
    return sorted(triage.due(rows))


@pytest.mark.parametrize("category", RED_CATEGORIES)
def test_a_red_category_is_never_yellow_and_is_due_at_once(category):
    assert triage.signal_of(category, "yellow") == "red"
    assert due(row("O1", category)) == ["O1"]


@pytest.mark.parametrize("category", YELLOW_CATEGORIES)
def test_one_yellow_waits_unless_it_is_raised(category):
    assert due(row("O1", category)) == []
    assert due(row("O1", category, signal="red")) == ["O1"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param([row("O1", run="R1"), row("O2", run="R2")], ["O1", "O2"], id="one kind, two runs"),
        pytest.param([row("O1", run="R1"), row("O2", run="R1")], [], id="one kind, one run"),
        pytest.param([row("O1"), row("O2")], ["O1", "O2"], id="one kind, two notes"),
        pytest.param([row("O1", run="R1"), row("O2")], ["O1", "O2"], id="a run and a note"),
        pytest.param([row("O1", run="R1"), row("O2", "slow", "R2")], [], id="two kinds"),
        pytest.param(
            [row("O1", run="R1"), row("O2", "slow", "R2", marks=["same-as O1"])],
            ["O1", "O2"],
            id="same_as joins kinds",
        ),
        pytest.param(
            [row("O1", run="R1"), row("O2", "slow", "R1", marks=["same-as O1"])],
            [],
            id="same_as within one run",
        ),
        pytest.param(
            [
                row("O1", status="dropped"),
                row("O2", "slow", marks=["same-as O1"]),
                row("O3", "drift", marks=["same-as O1"]),
            ],
            ["O2", "O3"],
            id="two that are the same as a dropped one",
        ),
        pytest.param(
            [row("O1", marks=["same-as O2"]), row("O2", "slow", marks=["same-as O1"])],
            ["O1", "O2"],
            id="same_as in a circle",
        ),
        pytest.param([row("O1", status="dropped"), row("O2")], [], id="a dropped one doesn't count"),
        pytest.param([row("O1", status="to-verify"), row("O2")], [], id="nor one that waits for its proof"),
        pytest.param(
            [row("O1", run="R1"), row("O2", "slow", "R1"), row("O3", "drift", "R1")],
            ["O1", "O2", "O3"],
            id="three yellows",
        ),
        pytest.param([row("O1"), row("O2", "slow"), row("O3", "crash")], ["O3"], id="two yellows and a red"),
        pytest.param([row("O1", marks=["holds"])], ["O1"], id="a review found that it holds"),
        pytest.param([row("O1", marks=["holds", "extended"])], ["O1"], id="extending doesn't undo that"),
        pytest.param([row("O1", marks=["holds", "revised", "reopened"])], [], id="a revision does"),
        pytest.param(
            [row("O1", status="revised"), row("O2", marks=["same-as O1"])], ["O2"], id="back after a fix"
        ),
        pytest.param(
            [row("O1", status="to-verify"), row("O2", marks=["same-as O1"])],
            ["O2"],
            id="back after an unproven fix",
        ),
        pytest.param(
            [row("O1", status="dropped"), row("O2", marks=["same-as O1"])], [], id="back after being dropped"
        ),
        pytest.param([row("O1", "crash", status="to-verify")], [], id="a red that has its revision"),
    ],
)
def test_due(rows, expected):
    assert due(*rows) == expected


@pytest.mark.parametrize(
    ("marks", "closed", "status"),
    [
        ([], [], "to-verify"),
        ([], ["O1"], "revised"),
        (["revised"], ["O1"], "revised"),
        (["revised"], [], "to-verify"),
        (["fixed"], [], "revised"),
        (["revised", "reopened"], ["O1"], "to-verify"),
        (["revised", "holds"], ["O1"], "to-verify"),
    ],
)
def test_revised_stands_only_on_an_entry_or_a_review(marks, closed, status):
    assert triage.as_proven([row("O1", status="revised", marks=marks)], closed)[0].status == status


def test_which_reds_block_a_run():
    rows = [row(category, category) for category in RED_CATEGORIES]
    rows += [row("raised", signal="red"), row("unproven", "security", status="to-verify")]
    rows += [row("done", "security", status="revised"), row("let go", "security", status="dropped")]
    assert [one.id for one in triage.blocking(rows)] == ["data-loss", "guardrail", "security", "unproven"]
