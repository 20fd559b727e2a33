"""Two clones write to the logs, and real git merges them."""

import subprocess
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.formats.policy import Lists
from skillsmith.logs.changelog import Changelog, Entry
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Mark, Observation, Rule, Run
from skillsmith.logs.seal import Seal
from skillsmith.rules.guardrails.history import rewritten
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, Snapshot

DAY = date(2027, 1, 4)


def merge(folder, base, ours, theirs):
    def git(*args):
        subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True)

    def commit(files):
        Snapshot.of(files).write_to(folder)
        git("add", ".")
        git("commit", "--allow-empty", "-m", str(id(files)))

    git("init")
    commit({".gitattributes": "*.md merge=union\n", **base})
    git("checkout", "-b", "theirs")
    commit(theirs)
    git("checkout", "main")
    commit(ours)
    git("merge", "--no-edit", "theirs")
    merged = Snapshot.of({path.name: path.read_bytes() for path in folder.glob("*.md")})
    assert rewritten(Snapshot.of(ours), merged) == rewritten(Snapshot.of(theirs), merged) == []
    return merged


def entry(digest, message, notes=(), version="0.1.1", **changes):
    return replace(Entry(Seal("5f1c", version, digest, Lists((digest,))), DAY, message, notes), **changes)


NOTES = ("Planned", "Closes: O001", "Retired: x", "Tested: 3 cases")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([entry("a", "Ours", ("Tested: 1",))], [entry("b", "Theirs", ("Tested: 2",))]),
        ([entry("a", "Ours", NOTES)], [entry("b", "Theirs", NOTES)]),
        ([entry("a", "Same", NOTES[:1])], [entry("b", "Same", NOTES[:1])]),
        ([entry("a", "Ours")], [entry("a", "Theirs")]),
        ([entry("a", "Same", NOTES)], [entry("b", "Same", NOTES, date=date(2027, 1, 5))]),
        ([entry("a", "Ours", kind="Fixed")], [entry("b", "Theirs")]),
        ([entry("a", "One"), entry("c", "Two", version="0.1.2")], [entry("b", "Theirs")]),
    ],
)
def test_both_clones_entries_survive(tmp_path, ours, theirs):
    first = entry("0", "Create", version="0.1.0")

    def files(entries):
        changelog = Changelog("")
        for each in (first, *entries):
            changelog = changelog.with_entry(each)
        return {CHANGELOG: changelog.text}

    merged = Changelog.of(merge(tmp_path, files([]), files(ours), files(theirs)))
    assert (merged.entries, merged.problems) == ([*reversed(ours), *reversed(theirs), first], [])


def observation(id):
    return Observation(id, DAY, "", "yellow", "noise", f"seen {id}", "line 1")


def step(ledger, name, clone):
    first = ledger.observation("O001")
    row = {
        "run": Run(f"R{len(ledger.runs) + 1:03}-{clone}", DAY, "0.1.0", "manual", "exit 0"),
        "observe": observation(f"O{len(ledger.observations) + 1:03}-{clone}"),
        "rule": Rule(f"Rule {len(ledger.rules)} of {clone}"),
        "retire": replace(ledger.rules[0], archived=True),
        "hold": replace(first.moved_on(Mark(DAY, "holds", clone), "watching", DAY), archived=False),
        "drop": replace(first.moved_on(Mark(DAY, "dropped", clone), "dropped", None), archived=True),
        "archive": replace(ledger.runs[0], archived=True),
    }[name]
    return ledger.with_rows(row)


steps = st.lists(
    st.sampled_from(["run", "observe", "rule", "retire", "hold", "drop", "archive"]), min_size=1, max_size=5
)
BARE = "| ID | Category | Observation | Status |\n|--|--|--|--|\n| O001 | noise | seen | watching |\n"


@settings(max_examples=40)
@given(steps, steps, st.booleans())
def test_both_clones_rows_survive(tmp_path_factory, ours, theirs, bare):
    base = Ledger(BARE) if bare else Ledger("").with_rows(observation("O001"))
    base = base.with_sections("en").with_rows(Run("R001", DAY, "0.1.0", "new", "made"), Rule("First"))
    sides = []
    for clone, names in (("", []), ("aaa", ours), ("bbb", theirs)):
        ledger = base
        for name in names:
            ledger = step(ledger, name, clone)
        sides.append(ledger)
    files = [{LEDGER: side.text} | ({ARCHIVE: side.archive} if side.archive else {}) for side in sides]
    merged = Ledger.of(merge(tmp_path_factory.mktemp("clone"), *files))
    assert merged.problems == []
    assert sorted(row.id for row in merged.runs + merged.observations) == sorted(sides[1].ids | sides[2].ids)
    assert sorted(rule.text for rule in merged.rules) == sorted(
        {rule.text for side in sides for rule in side.rules}
    )
    assert set(merged.observation("O001").marks) == {
        mark for side in sides for mark in side.observation("O001").marks
    }
