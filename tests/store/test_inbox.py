"""Nothing that is recorded is lost because the lock is busy."""

import fcntl
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

import skillsmith
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Rule
from skillsmith.store import inbox, opening
from skillsmith.store.opening import editing, settle
from tests.harness import CLEAR, record_run, refusal, rules, write


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(opening, "BUSY_SECONDS", 0)


def busy(project):
    """A holder that files nothing as it leaves, like one that is killed."""
    return FileLock(project.library.home.made_scratch() / "lock")


def on_disk(project, name="sweeper"):
    return Ledger.of(project.library.find(name).logs())


def test_each_writers_rows_count_at_once_and_are_filed_by_the_next_command(project):
    project.adopt()
    first = project.observe("sweeper")
    before = on_disk(project)
    with busy(project):
        run = skillsmith.run(project.library, "sweeper").run
        skillsmith.reflect(project.library, "sweeper", CLEAR, runs=[run.id])
        skillsmith.review(project.library, "sweeper", first.id, "drop", "by design")
        skillsmith.rule(project.library, "sweeper", "Ask first.")
        red = project.observe("sweeper", "data-loss", "core.* | matches `core.md`")
        assert rules(refusal(skillsmith.run, project.library, "sweeper")) == ["ledger/open-red"]
        assert on_disk(project) == before
    assert project.check() == []
    ledger = on_disk(project)
    assert (ledger.run(run.id).reflection, ledger.rules) == ("clear", [Rule("Ask first.")])
    assert [(row.id, row.status) for row in ledger.observations] == [
        (first.id, "dropped"),
        (red.id, "watching"),
    ]
    assert ledger.observation(red.id).text == red.text
    assert all(len(row.records) == 1 for row in ledger.folded)
    assert inbox.waiting(project.library.home) == []


def test_what_the_holder_wrote_meanwhile_is_kept_too(project):
    project.adopt()
    row = project.observe("sweeper")
    with editing(project.library.find("sweeper")) as edit:
        skillsmith.review(project.library, "sweeper", row.id, "holds", "theirs")
        edit.ledger = Ledger(edit.ledger.text.replace("| line 7 |  |", "| line 7 | ours |"))
    kept = on_disk(project).observation(row.id)
    assert (kept.action, [mark.note for mark in kept.marks]) == ("ours", ["theirs"])


def test_many_at_once_are_all_kept(project):
    project.adopt()
    with ThreadPoolExecutor(6) as pool:
        ids = list(
            pool.map(lambda n: record_run(project.library.find("sweeper"), str(n), "used").id, range(12))
        )
    assert project.check() == []
    assert sorted(run.id for run in on_disk(project).runs[1:]) == sorted(set(ids))
    assert len(set(ids)) == 12


def test_rows_that_were_filed_just_before_a_kill_are_not_filed_twice(project):
    project.adopt()
    with busy(project):
        project.observe("sweeper")
    (delivery,) = inbox.waiting(project.library.home)
    content = delivery.path.read_bytes()
    settle(project.library.home)
    once = on_disk(project)
    delivery.path.write_bytes(content)
    settle(project.library.home)
    assert on_disk(project) == once


def test_rows_wait_for_a_skill_that_is_not_there(project):
    folder = project.adopt()
    with busy(project):
        row = project.observe("sweeper")
    away = folder.rename(project.root / "away")
    settle(project.library.home)
    assert not folder.exists()
    away.rename(folder)
    assert [one.id for one in project.show("sweeper").observations] == [row.id]


def test_the_commit_of_a_killed_command_does_not_hold_a_use_up(project):
    project.adopt()
    journal = project.root / ".skillsmith/journal"
    plan = {"written": {}, "removed": [], "commits": True}
    write(journal, {"plan.json": json.dumps(plan), "message": "", "new/.keep": ""})
    with (journal / "message").open() as message:
        fcntl.flock(message, fcntl.LOCK_EX)
        run = record_run(project.library.find("sweeper"), "claude", "used")
    assert project.show("sweeper").runs[-1].id == run.id
