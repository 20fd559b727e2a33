import datetime
from pathlib import Path

import pytest

from skillsmith.logs.rows import Activity, Observation, Run
from skillsmith.rules import stale

TODAY = datetime.date(2027, 3, 8)


def day(offset):
    return TODAY + datetime.timedelta(offset)


def run(reflection="O001", *, ago=0, result="exit 0, 0.1 s", version="0.1.0", trigger="manual"):
    return Run("R001", day(-ago), version, trigger, result, reflection)


def seen(id="O001", category="noise", text="it repeats itself", *, signal="yellow", review_by=TODAY, **rest):
    return Observation(id, day(-30), "", signal, category, text, review_by=review_by, **rest)


def found(runs=(), observations=()):
    findings = stale.check(Activity(runs, observations), TODAY)
    return [(finding.rule.removeprefix("ledger/"), finding.severity) for finding in findings]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([seen()], []),
        ([seen(review_by=day(-1))], [("overdue", "warning")]),
        ([seen(review_by=None)], [("overdue", "warning")]),
        ([seen(review_by=day(-1), status="to-verify")], [("overdue", "warning")]),
        ([seen(review_by=day(-1), status="revised")], []),
        ([seen(review_by=day(-1), status="dropped")], []),
        ([seen(category="crash", signal="red")], [("due", "error")]),
        ([seen(category="crash", signal="red", status="to-verify")], []),
        ([seen(signal="red", review_by=day(-1))], [("due", "error"), ("overdue", "warning")]),
        ([seen(), seen("O002")], [("due", "warning")] * 2),
        ([seen(), seen("O002", "slow")], []),
        ([seen(), seen("O002", "slow"), seen("O003", "drift")], [("due", "warning")] * 3),
    ],
)
def test_due_and_overdue(rows, expected):
    assert found(observations=rows) == expected


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([], []),
        ([run("pending")] * 2, ["unreflected"]),
        ([run("clear")] * 4, []),
        ([run("clear")] * 5, ["all-clear"]),
        ([*[run("clear")] * 5, run("pending")], ["unreflected", "all-clear"]),
        ([*[run("clear")] * 5, run("O001")], []),
        ([*[run("clear")] * 4, run("clear", trigger="planned change")], []),
        ([run(ago=89)], []),
        ([run(ago=90)], ["idle"]),
        ([run(ago=200), run(ago=1)], []),
        ([run(ago=90), run(trigger="planned change")], ["idle"]),
        ([run(result="exit 1, 2.0 s")] * 2, []),
        (
            [run(result="exit 1, 2.0 s"), run(), run(result="exit 1"), run(result="exit 1, 9.9 s")],
            ["pattern"],
        ),
        ([run(result="timed out, 60.0 s")] * 3, ["pattern"]),
        ([run(result="exit 1"), run(result="exit 12"), run(result="exit 1")], []),
        ([run(result="interrupted, 1.0 s")] * 3, []),
        ([*[run(result="exit 1")] * 3, run(version="0.1.1")], []),
        ([*[run(result="exit 1")] * 3, *[run()] * 9], ["pattern"]),
        ([*[run(result="exit 1")] * 3, *[run()] * 10], []),
    ],
)
def test_runs(runs, expected):
    assert [rule for rule, _ in found(runs)] == expected


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        (seen(text="HTTP 503 from the API after 12 s"), seen(text="http 502 from the api, after 3 s"), True),
        (seen(text="找不到配置文件"), seen(text="找不到配置文件。"), True),
        (seen(text="too long"), seen(text="too short"), False),
        (seen(), seen(category="slow"), False),
        (seen(), seen(status="revised"), False),
        (seen(text="404"), seen(text="12 / 7"), False),
    ],
)
def test_one_fault_in_two_skills(one, other, shared):
    library = {Path("a"): Activity([], [one, one]), Path("b"): Activity([], [other])}
    findings = stale.shared_failures(library)

    assert [len(own) for own in findings.values()] == ([1, 1] if shared else [])
    assert all(stale.is_shared(own[0]) for own in findings.values())
