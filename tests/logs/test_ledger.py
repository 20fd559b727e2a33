from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.findings import Unusable
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Mark, MarkKind, Observation, Rule, Run

DAY, LATER = date(2027, 1, 4), date(2027, 2, 3)
ROW = "| O001 | 2027-01-04 | R001 | 🔴 red | data-loss | `core.*` matches core.md | line 7 | narrow it | watching | 2027-01-04 |\n"  # noqa: E501
TEXT = f"""\
# Learnings: checkup
<!-- skillsmith ledger 1 -->

## Runs
| ID | Date | Version | Trigger | Result | Reflection |
| --- | --- | --- | --- | --- | --- |
| R001 | 2027-01-04 | 0.1.0 | weekly | exit 0 | O001 |

## Observations
| ID | Date | Run | Signal | Category | Observation | Evidence | Action | Status | Review by |
| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
{ROW}
## Rules
- Miss some junk. (O001)
"""
BARE = """\
| 编号 | 分类 | 观察 | 处置 | 状态 |
|---|---|---|---|---|
| O1 | 误报 | README 被标记 | 跳过 | 观察中 |
"""
FIRST = Observation(
    "O001", DAY, "R001", "red", "data-loss", "`core.*` matches core.md", "line 7", "narrow it", review_by=DAY
)
SECOND = Observation("O002", DAY, "R002", "yellow", "noise", "too long", "171 lines", "cut", review_by=LATER)
RUN = Run("R002", DAY, "0.1.0", "manual", "exit 1")


def contents(ledger):
    return ledger.runs, ledger.observations, ledger.rules


def test_the_documented_form_reads():
    ledger = Ledger(TEXT)
    assert contents(ledger) == (
        [Run("R001", DAY, "0.1.0", "weekly", "exit 0", "O001")],
        [FIRST],
        [Rule("Miss some junk. (O001)")],
    )
    assert (ledger.observations[0].line, ledger.language, ledger.problems) == (12, "en", [])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_stored_samples_of_format_1_open(language):
    folder = Path(__file__).parent / "samples" / "format-1" / language
    ledger = Ledger(
        *((folder / name).read_text("utf-8") for name in ("LEARNINGS.md", "LEARNINGS.archive.md"))
    )
    changelog = Changelog((folder / "CHANGELOG.md").read_text("utf-8"))
    assert (ledger.language, ledger.problems, changelog.problems) == (language, [], [])
    assert [(run.id, run.reflection, run.archived) for run in ledger.runs] == [
        ("R001", "O001", True),
        ("R002-k3f", "pending", False),
    ]
    assert [(row.id, row.signal, row.category, row.status, row.marks) for row in ledger.observations] == [
        ("O001", "red", "data-loss", "revised", (Mark(DAY, "revised", "0.1.1"),)),
        ("O002-k3f", "yellow", "noise", "watching", ()),
    ]
    assert ledger.observations[1].evidence == "a | b\n<c>"
    assert [rule.archived for rule in ledger.rules] == [True, False]
    assert [
        (entry.seal.version, entry.seal.lists.delete, entry.seal.closes, entry.date)
        for entry in changelog.entries
    ] == [
        ("0.1.1", ("core.[0-9]*",), ("O001",), DAY),
        ("0.1.0", None, (), DAY),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("# Learnings", "\ufeff# Learnings"),
        (" | ", "|"),
        ("\n| ", "\n"),
        ("\n| ", "\n  | "),
        ("🔴 red", "🔴"),
        ("🔴 red", ""),
        ("🔴 red", "🟡 yellow"),
        ("data-loss", "Data Loss"),
        ("data-loss", "误删风险"),
        ("watching", "**WATCHING**"),
        ("watching", "观察中"),
        ("watching", "dropped"),
        ("Review by", "review BY"),
        ("| O001 | 2027", "| o001 | 2027"),
        ("2027-01-04", "2027年1月4日"),
        ("2027-01-04", "4 Jan 2027"),
        ("## Rules", "### 三、规则沉淀"),
        ("## Observations\n", ""),
        ("- Miss some junk.", "1. Miss some\n   junk."),
        (ROW, f"| | |\n| - | - |\n{ROW}|  |\n"),
        (ROW, f"\n{ROW}"),
        (ROW, f"<!-- a note -->\n{ROW}A remark.\n"),
        (ROW, ROW + ROW),
        (ROW, f"\n| Host | Quirk |\n| --- | --- |\n{ROW}"),
        (ROW, f"{ROW}\n```\n{ROW.replace('O001', 'O009')}```\n"),
        ("## Runs", "```sh\nnever closed\n\n## Runs"),
    ],
)
def test_hand_edits_read_the_same(old, new):
    ledger = Ledger(TEXT.replace(old, new))
    assert (contents(ledger), ledger.problems) == (contents(Ledger(TEXT)), [])
    grown = ledger.with_rows(SECOND, RUN, Rule("New."))
    assert (grown.observations, grown.runs[1:], grown.rules[1:]) == ([FIRST, SECOND], [RUN], [Rule("New.")])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("| O001 | 2027-01-04", "| O001 | 03/04/2027", "ambiguous"),
        ("watching", "done", "`done` is not a status"),
        ("🔴 red | data-loss", " | typo", "no signal"),
        ("🔴 red", "green", "not a signal"),
        ("line 7", "`ls | wc`", "11 cells and its header has 10"),
        ("line 7 | narrow it | watching | 2027-01-04", "narrow it | revised | ", "9 cells"),
        ("| Status |", "| Stauts |", "no Status column"),
        ("| --- " * 10 + "|", "", "no table header"),
    ],
)
def test_an_unreadable_row_is_reported_and_left(old, new, message):
    ledger = Ledger(TEXT.replace(old, new))
    problem = ledger.problems[-1]
    assert (problem.rule, problem.path, problem.line) == ("ledger/unreadable", "LEARNINGS.md", 12)
    assert message in problem.message
    assert (ledger.observations, "O001" in ledger.ids) == ([], True)
    grown = ledger.with_rows(SECOND)
    assert grown.observations == [SECOND]
    assert ledger.text.splitlines()[11] in grown.text.splitlines()


def test_a_conflict_is_reported_and_both_sides_read():
    other = ROW.replace("O001", "O002")
    ledger = Ledger(TEXT.replace(ROW, f"<<<<<<< HEAD\n{ROW}=======\n{other}>>>>>>> theirs\n"))
    assert [(problem.line, problem.message) for problem in ledger.problems] == [
        (12, "a merge conflict is not resolved")
    ]
    assert len(ledger.observations) == 2


def test_a_newer_format_is_reported_and_never_written():
    ledger = Ledger(TEXT.replace("ledger 1", "ledger 2"))
    assert [problem.line for problem in ledger.problems] == [2]
    with pytest.raises(Unusable, match="format 2"):
        ledger.with_rows(SECOND)


def test_a_mark_reads_after_a_formatter_has_escaped_its_brackets():
    [row] = Ledger(TEXT.replace("narrow it", r"\[2027-01-04 holds: x\[['a'], 1\]\]")).observations
    assert row.marks == (Mark(DAY, "holds", "x[['a'], 1]"),)


def test_an_unknown_category_reads_with_a_signal():
    [row] = Ledger(TEXT.replace("🔴 red | data-loss", "🟡 | typo")).observations
    assert (row.signal, row.category) == ("yellow", "typo")


def test_a_bare_table_takes_full_rows():
    ledger = Ledger(BARE)
    assert ledger.observations == [
        Observation("O1", None, "", "yellow", "false-positive", "README 被标记", action="跳过")
    ]
    grown = ledger.with_rows(SECOND, RUN, Rule("少删"))
    assert contents(grown) == ([RUN], [*ledger.observations, SECOND], [Rule("少删")])
    assert BARE.splitlines()[2] in grown.text.splitlines()
    assert (
        "| O002 | 噪音 | too long | cut | 观察中 | 2027-01-04 | R002 | 🟡 黄 | 171 lines | 2027-02-03 |"
        in grown.text
    )


def test_an_update_touches_only_its_cells():
    text = TEXT.replace("| line 7 |", "|   line 7|").replace("2027-01-04", "2027/1/4").replace("\n", "\r\n")
    ledger = Ledger(text)
    moved = ledger.observation("o1").moved_on(Mark(LATER, "revised", "0.1.1"), "to-verify", DAY)
    assert ledger.with_rows(moved).text == text.replace(
        "it | watching", "it [2027-02-03 revised: 0.1.1] | to-verify"
    )
    assert "\n" not in ledger.with_rows(SECOND, Rule("x")).text.replace("\r\n", "")


def test_rows_move_to_the_archive_whole_and_back():
    text = (
        TEXT.replace("by |", "by | Owner |")
        .replace("| --- " * 10, "| --- " * 11)
        .replace(ROW, ROW[:-1] + " ops |\n")
    )
    ledger = Ledger(text + "  - a detail\n")
    tidy = ledger.with_rows(
        replace(ledger.observations[0], status="revised", archived=True),
        replace(ledger.runs[0], archived=True),
        replace(ledger.rules[0], archived=True),
    )
    assert "O001" not in tidy.text
    assert all(piece in tidy.archive for piece in ("| Owner |", "| ops |", "(O001)\n  - a detail\n"))
    assert [row.archived for rows in contents(tidy) for row in rows] == [True] * 3
    reopened = replace(tidy.observations[0], status="watching", archived=False)
    back = tidy.with_rows(reopened, replace(tidy.runs[0], archived=False), Rule(tidy.rules[0].text))
    assert back.text == ledger.text
    assert "O001" not in back.archive


def test_an_open_row_put_in_the_archive_by_hand_is_still_open():
    assert Ledger(TEXT.replace(ROW, ""), TEXT).observations == [FIRST]


def test_two_states_fold_and_an_update_leaves_one():
    held = ROW.replace("narrow it", "narrow it [2027-01-09 holds: again]")
    dropped = ROW.replace("narrow it | watching", "narrow it [2027-01-06 dropped: no] | dropped")
    ledger = Ledger(TEXT.replace(ROW, held + ROW), TEXT.replace(ROW, dropped))
    [row] = ledger.observations
    assert (row.status, row.archived, [mark.kind for mark in row.marks]) == (
        "watching",
        False,
        ["dropped", "holds"],
    )
    updated = ledger.with_rows(row)
    assert (updated.observations, (updated.text + updated.archive).count("core.md")) == ([row], 1)


def test_different_rows_with_one_id_are_kept_until_one_gets_a_tail():
    ledger = Ledger(TEXT).with_rows(replace(SECOND, id="O001"))
    assert [(problem.rule, problem.severity, problem.line) for problem in ledger.problems] == [
        ("ledger/duplicate-id", "warning", 13)
    ]
    with pytest.raises(Unusable, match="2 different observations"):
        ledger.observation("O001")
    tidy = ledger.with_distinct_ids(lambda: "k3f")
    assert (tidy.observations, tidy.problems) == ([FIRST, replace(SECOND, id="O001-k3f")], [])


@pytest.mark.parametrize(("typed", "rule"), [("o1", "ledger/ambiguous-id"), ("O009", "ledger/unknown-id")])
def test_an_id_that_names_no_one_row(typed, rule):
    with pytest.raises(Unusable) as error:
        Ledger(TEXT).with_rows(replace(SECOND, id="O001-k3f")).observation(typed)
    assert [finding.rule for finding in error.value.findings] == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "# Notes\n\nNo final newline",
        "## Observations\n| ID | Note |\n|--|--|\n| 1 | x |\n",
        "| ID | Category | Observation | Status |\n|--|--|--|--|\n| 1 | ui | x | new |\n",
        "```\nnever closed\n",
        "<!-- never closed\n",
    ],
)
def test_a_free_form_file_is_kept_whole(text):
    adopted = Ledger(text).with_sections("zh")
    assert adopted.text.startswith(text)
    assert (adopted.language, adopted.problems, adopted.with_sections("en")) == ("zh", [], adopted)
    assert contents(adopted.with_rows(RUN, FIRST, Rule("x"))) == ([RUN], [FIRST], [Rule("x")])


PIECES = [*"|\\`*_[]<& \n-a字", "[2027-01-04 dropped: x]", "[2027-01-04 holds", "](", "-->", "```"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
marks = st.lists(st.builds(Mark, st.just(DAY), st.sampled_from(get_args(MarkKind)), texts), max_size=3).map(
    tuple
)


@settings(max_examples=400)
@given(texts.filter(bool), texts, marks, marks, st.sampled_from([TEXT, BARE, ""]))
def test_any_row_reads_back(text, action, first, more, start):
    row = replace(SECOND, text=text, evidence=action, action=action, marks=first)
    ledger = Ledger(start).with_rows(row, replace(RUN, trigger=text), Rule(text))
    assert (ledger.observation("O002"), ledger.run("R002").trigger, ledger.rules[-1].text) == (
        row,
        text,
        text,
    )
    moved = replace(ledger.observation("O002"), marks=first + more)
    assert ledger.with_rows(moved).observation("O002") == moved


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*TEXT.splitlines(True), *BARE.splitlines(True), *PIECES, "<<<<<<< a\n", "<!--"]),
        max_size=20,
    )
)
def test_any_file_reads_and_takes_a_row(lines):
    ledger = Ledger("".join(lines))
    grown = ledger.with_rows(SECOND, RUN)
    assert {*grown.observations, *grown.runs} >= {*ledger.observations, *ledger.runs, SECOND, RUN}
