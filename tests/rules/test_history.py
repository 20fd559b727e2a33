"""The history guard, and the recovery that answers each of its refusals."""
# ruff: noqa: E501

import re
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.formats.policy import Lists
from skillsmith.logs.changelog import Changelog, Entry
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.recover import recovered
from skillsmith.logs.rows import Mark, Observation, Rule
from skillsmith.logs.seal import Seal
from skillsmith.rules.guardrails.history import rewritten
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, LOGS, Snapshot

DAY = date(2027, 1, 4)
TEXT = """\
# Learnings: checkup
<!-- skillsmith ledger 1 -->

Read *this* before a run,
and 先读规则再执行.

## Runs
| ID | Date | Version | Trigger | Result | Reflection |
| --- | --- | --- | --- | --- | --- |
| R001 | 2027-01-01 | 0.1.0 | weekly | exit 3 | O001, O002 |
| R002 | 2027-01-02 | 0.1.0 | manual | exit 0 | pending |

## Observations
| ID | Date | Run | Signal | Category | Observation | Evidence | Action | Status | Owner |
| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
| O001 | 2027-01-01 | R001 | 🔴 red | data-loss | core.* hits core.md | key=hunter2 leaked | narrow it | watching | ops |
| O002 | 2027-01-01 | R001 | 🔴 | noise | too long | 171 lines | cut [2027-01-03 holds: still so] | watching | |
| O003 | 03/04/2027 | | 🟡 | slow | takes a minute | timed | | watching | |
| O004 | 2027-01-02 | | 🟡 | slow | ls | wc is slow | timed | | watching | web |

## Rules
- Miss some junk sooner than hit a document. (O001)
- Keep reports short.

## Notes
| Host | Quirk |
| --- | --- |
| mac | no reflinks |
"""


def entry(version, message):
    return Entry(
        Seal("5f1c", version, version * 4, Lists(("docs/",))), DAY, message, (f"Tested: {version[-1]} cases",)
    )


HISTORY = Changelog("# Changelog\n\n## 0.0.1\n\n- By hand\n").with_entry(entry("0.1.0", "Adopt the skill"))
BEFORE = Snapshot.of({LEDGER: TEXT, CHANGELOG: HISTORY.with_entry(entry("0.1.1", "Narrow the pattern")).text})


def edited(pattern, new):
    after = Snapshot.of({path: re.sub(pattern, new, BEFORE.text(path)) for path in BEFORE})
    assert after.changes_from(BEFORE) or new == "\r\n"
    return after


def restored(current, earlier=BEFORE):
    result = current.replacing(recovered(current, earlier))
    assert rewritten(earlier, result) == []
    assert recovered(result, earlier) == {}
    return result


@pytest.mark.parametrize(
    ("pattern", "new"),
    [
        ("\n", "\r\n"),
        (r" \| ", "   |  "),
        (r"(?m)^- ", "* "),
        (r"(?m)^(## .*|- .*)\n", r"\1\n\n"),
        (r"junk sooner|Narrow the", lambda match: match[0].replace(" ", "\n  ")),
        (r"run,\nand 先读", "run, and 先读\n"),
        (r"\*this\*", "_this_"),
        (r"core\.\*", r"core.\\*"),
        (r"\[(2027.*so)\]", r"\\[\1\\]"),
        (r"# Learnings: checkup", "Learnings: checkup\n==="),
        ("2027-01-01", "2027/1/1"),
        ("watching", "to-verify"),
        ("pending", "clear"),
        ("O001, O002", "O001, O002, O003"),
        ("narrow it", "narrow it to digits"),
        (r"so\]", "so] and soon"),
        ("🟡", "🔴"),
        ("hunter2", "[redacted]"),
        ("key=hunter2", "[redacted]"),
        ("junk|Narrow|before", "[redacted]"),
        ("03/04/2027", "2027-04-03"),
        (r"ls \| wc", r"ls \\| wc"),
        ("再执行.", "再执行. Then reflect."),
        (r"\Z", "\nA new remark.\n"),
    ],
)
def test_accepted(pattern, new):
    after = edited(pattern, new)
    assert rewritten(BEFORE, after) == []
    assert recovered(after, BEFORE) == {}


@pytest.mark.parametrize(
    ("pattern", "new", "message"),
    [
        (r"\| O001 \|.*\n", "", "O001 was removed"),
        (r"\| R001 \| 2027.*\n", "", "R001 was removed"),
        (r"(\| O001 \|.*)", r"<!-- \1 -->", "O001 was removed"),
        (r"\| O001 \|", "| O001-abc |", "O001 was removed"),
        (r"O001 \| 2027-01-01", "O001 | soon", "O001 was removed"),
        (r"core\.\* hits", "core. hits", "its Observation cell"),
        (r"core\.\* hits core.md", "[redacted]", "its Observation cell"),
        ("key=hunter2 leaked", "[redacted] [redacted]", "its Evidence cell"),
        ("exit 3", "exit 0", "its Result cell"),
        ("🔴 red", "🟡 yellow", "signal was lowered"),
        (r"🔴 \|", " |", "signal was lowered"),
        ("data-loss", "noise", "category was changed"),
        ("narrow it", "ignore it", "Action"),
        (r" \[2027.*so\]", "", "Action"),
        ("ops", "dev", "its Owner cell"),
        ("O001, O002", "pending", "Reflection"),
        ("O001, O002", "O001", "Reflection"),
        (r"\| O003.*\n", "", "unreadable row"),
        (r"03/04/2027(.*)a minute", r"2027-04-03\1no time", "unreadable row"),
        ("- Keep reports short.\n", "", "the rule"),
        ("short.", "short, or not.", "the rule"),
        ("before a run", "after a run", "the text"),
        (r"\| mac.*\n", "", "the text"),
        ("- By hand\n", "", "the text"),
        ("Narrow the", "Widen the", "0.1.1 was reworded"),
        ("- Tested: 1 cases\n", "", "0.1.1 was reworded"),
        (r"(0.1.1\] - 2027-01)-04", r"\1-05", "0.1.1 was reworded"),
        (r'(0\.1\.1", "after.*)"docs/"', r"\1", "the seal of 0.1.1"),
        (r"<!-- skillsmith.*0\.1\.1.*\n", "", "the seal of 0.1.1"),
        (r"(?s)## \[0.1.0\].*?} -->\n\n", "", "0.1.0 was removed"),
    ],
)
def test_refused_and_put_back(pattern, new, message):
    after = edited(pattern, new)
    [finding] = rewritten(BEFORE, after)
    assert (finding.rule, finding.hint) == ("guard/history", "skillsmith restore {skill}")
    assert message in finding.message
    result = restored(after)
    assert Changelog.of(result) == Changelog.of(BEFORE) or "text" in message
    assert set(Ledger.of(result).observations) >= set(Ledger.of(BEFORE).observations) or "Action" in message


def test_our_own_operations_are_accepted():
    ledger = Ledger(TEXT)
    ledger = ledger.with_rows(
        replace(
            ledger.observation("O001").moved_on(Mark(DAY, "dropped", "no"), "dropped", DAY), archived=True
        ),
        replace(ledger.run("R001"), archived=True),
        replace(ledger.rules[0], archived=True),
        Observation("O002", DAY, "", "yellow", "slow", "a clash"),
    )
    clashing = BEFORE.replacing({LEDGER: ledger.text, ARCHIVE: ledger.archive})
    ledger = ledger.with_distinct_ids(lambda: "k3f")
    reopened = ledger.observation("O001").moved_on(Mark(DAY, "reopened"), "watching", DAY)
    ledger = ledger.with_rows(replace(reopened, archived=False))
    after = BEFORE.replacing({LEDGER: ledger.text, ARCHIVE: ledger.archive})
    assert rewritten(BEFORE, clashing) == rewritten(clashing, after) == rewritten(BEFORE, after) == []


@pytest.mark.parametrize(
    ("text", "formatted"),
    [
        ("- Price: 25 | Status: beta\n", "- Price: 25\n  | Status: beta\n"),
        ("[next]: /lesson/7\n", "[next]:\n  /lesson/7\n"),
        ("Tier: one  \nArea: two\n", "Tier: one\\\nArea: two\n"),
        ("Warnings:\n9. long tests\n", "Warnings: 9. long tests\n"),
        ("~~~\n- ls\n", "```\n- ls\n```\n"),
    ],
)
def test_free_form_text_may_be_adopted_and_formatted(text, formatted):
    before = Snapshot.of({LEDGER: text})
    for later in (text, formatted):
        assert rewritten(before, Snapshot.of({LEDGER: Ledger(later).with_sections("en").text})) == []


def test_a_deleted_log_is_one_finding_and_comes_back_whole():
    assert [finding.message for finding in rewritten(BEFORE, Snapshot.of({}))] == [
        "CHANGELOG.md was deleted",
        "LEARNINGS.md was deleted",
    ]
    assert recovered(Snapshot.of({}), BEFORE) == {path: BEFORE.text(path) for path in BEFORE}


@pytest.mark.parametrize("line", [1, 11, 16, 18, 22, 28])
def test_a_lost_line_comes_back_to_its_place(line):
    lines = TEXT.splitlines(True)
    result = restored(BEFORE.replacing({LEDGER: "".join(lines[: line - 1] + lines[line:])}))
    assert set(result.text(LEDGER).splitlines()) == set(TEXT.splitlines())
    assert [row.text for row in Ledger.of(result).rules] == [row.text for row in Ledger(TEXT).rules]


def test_after_a_reset_both_the_old_and_the_new_are_kept():
    new = Observation("O001", DAY, "", "yellow", "slow", "something else", "timed")
    current = Snapshot.of(
        {
            LEDGER: Ledger("").with_rows(new, Rule("New.")).text,
            CHANGELOG: HISTORY.with_entry(entry("0.1.2", "Later")).text,
        }
    )
    result = restored(current)
    assert rewritten(current, result) == []
    assert Ledger.of(result).observations == [*Ledger(TEXT).observations, new]
    assert [each.seal.version for each in Changelog.of(result).entries] == ["0.1.2", "0.1.1", "0.1.0"]


def test_a_reworded_row_keeps_its_later_state_and_its_redaction():
    current = edited(
        r"hits core.md \| key=hunter2 leaked \| narrow it \| watching",
        "is fine | key=[redacted] leaked | narrow it [2027-01-04 revised] | revised",
    )
    row = Ledger.of(restored(current)).observation("O001")
    assert (row.text, row.evidence, row.status, len(row.marks)) == (
        "core.* hits core.md",
        "key=[redacted] leaked",
        "revised",
        1,
    )


def test_a_row_that_fell_back_gets_its_state_again():
    later = edited(r"narrow it \| watching", "narrow it [2027-01-04 revised] | revised")
    assert restored(BEFORE, later).text(LEDGER) == later.text(LEDGER)


edits = st.tuples(
    st.sampled_from([LEDGER, LEDGER, CHANGELOG]),
    st.sampled_from(["delete", "copy", "swap", "reword", "cut"]),
    st.integers(0, 99),
    st.integers(0, 99),
)


@settings(max_examples=300)
@given(st.lists(edits, min_size=1, max_size=4))
def test_recovery_satisfies_the_guard_after_any_edits(edits):
    files = {path: BEFORE.text(path).splitlines(True) for path in LOGS}
    for path, how, one, other in edits:
        lines = files[path] or ["\n"]
        at, to = one % len(lines), other % len(lines)
        if how == "delete":
            del lines[at]
        elif how == "copy":
            lines.insert(to, lines[at])
        elif how == "swap":
            lines[at], lines[to] = lines[to], lines[at]
        elif how == "cut":
            del lines[at:]
        else:
            words = lines[at][:-1].split(" ")
            words[other % len(words)] = "changed"
            lines[at] = " ".join(words) + "\n"
    restored(Snapshot.of({path: "".join(lines) for path, lines in files.items() if lines}))
