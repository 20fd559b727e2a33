from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.formats.policy import Lists
from skillsmith.logs.changelog import Changelog, Entry
from skillsmith.logs.seal import Seal

SEAL = Seal("5f1c", "0.1.0", "ab" * 32, Lists(("docs/",), (), ("*.tmp",)))
FIRST = Entry(SEAL, date(2027, 1, 4), "Create the skill", kind="Added")
SECOND = Entry(
    replace(SEAL, version="0.1.1", after=(SEAL.digest,), closes=("O001",)),
    date(2027, 1, 5),
    "Narrow `core.*`",
    ("Closes: O001",),
)
TEXT = Changelog("").with_entry(FIRST).with_entry(SECOND).text


def test_entries_read_back_newest_first():
    assert (Changelog(TEXT).entries, Changelog(TEXT).problems) == ([SECOND, FIRST], [])
    assert TEXT.startswith("# Changelog\n\n## [0.1.1] - 2027-01-05\n\n### Changed\n\n- Narrow `core.*` <!--")
    assert [entry.line for entry in Changelog(TEXT).entries] == [3, 11]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("# Changes\r\n\r\n## [Unreleased]\r\n\r\n- soon\r\n\r\n", "## v0.0.9 (2026)\r\n- old\r\n"),
        ("Notes\n\n```\n## 1.0.0\n```\n\n", ""),
        ("", "# 1.0\n* first"),
    ],
)
def test_a_free_form_changelog_is_kept_whole(above, below):
    changelog = Changelog(above + below).with_entry(FIRST)
    assert changelog.text.startswith(above + "## [0.1.0]")
    assert changelog.text.endswith(below)
    assert (changelog.entries, changelog.problems) == ([FIRST], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"format": 1', '"format": 2'),
        ('"protect"', '"protcet"'),
        ('["*.tmp"]', '"*.tmp"'),
        ('"delete": ["*.tmp"]', '"x": 1'),
        ("} -->", "}"),
        ("<!-- skillsmith", "<!-- skilsmith"),
        ("<!-- skillsmith", "\\<!-- skillsmith"),
        (', "version"', ',\n"version"'),
    ],
)
def test_a_damaged_seal_is_an_error(old, new):
    changelog = Changelog(TEXT.replace(old, new, 1))
    assert {(problem.rule, problem.severity) for problem in changelog.problems} == {
        ("changelog/unreadable", "error")
    }
    with pytest.raises(ValueError, match="seal"):
        Seal.from_line(SEAL.to_line().replace(old, new).splitlines()[0])


def test_an_open_code_fence_is_closed_before_the_entry():
    assert Changelog("~~~sh\nls").with_entry(FIRST).text.startswith("~~~sh\nls\n~~~\n\n## [0.1.0]")


def test_a_deleted_seal_is_an_error():
    assert [problem.message for problem in Changelog(TEXT[: TEXT.rindex("<!-- skillsmith")]).problems] == [
        "this entry has lost its seal"
    ]


def test_an_entry_with_a_bad_date_keeps_its_seal():
    changelog = Changelog(TEXT.replace("2027-01-05", "03/04/2027"))
    assert "ambiguous" in changelog.problems[0].message
    assert changelog.entries[0].seal == SECOND.seal


def test_seals_in_a_diff():
    assert [Seal.from_line(sign + SEAL.to_line() + "\r\n") for sign in ("+", "-", " ", "++")] == [SEAL] * 4
    assert Seal.from_line("<!-- skillsmith ledger 1 -->") is None


PIECES = [
    *'\n\r`\\-#*<>|" a\u2028',
    "-->",
    "<!--",
    SEAL.to_line(),
    "## [9.9.9] - 2027-01-01",
    "<!--0123abcd-->",
]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@settings(max_examples=500)
@given(texts, texts, texts)
def test_no_message_or_pattern_breaks_out(message, note, pattern):
    entry = Entry(replace(SEAL, lists=Lists((pattern,))), FIRST.date, message, (note,))
    changelog = Changelog(TEXT).with_entry(entry)
    assert (changelog.entries, changelog.problems) == ([entry, SECOND, FIRST], [])
    assert sum(Seal.from_line("+" + line) is not None for line in changelog.text.splitlines()) == 3
    assert entry.seal.to_line().count("--") == 2
