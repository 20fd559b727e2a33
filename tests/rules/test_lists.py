from functools import partial

import pytest

from skillsmith.formats.policy import Lists, Policy
from skillsmith.patterns import witnesses
from skillsmith.rules.guardrails.lists import futile, loosened, tightened

LINES = {"protect": 11, "append_only": 12, "delete": 13}


def lists(**keys):
    return Lists(**{key: tuple(value.split()) for key, value in keys.items()})


def policy(after):
    return Policy(lists=after, lines=LINES)


@pytest.mark.parametrize(
    ("before", "after", "rule", "line", "witness"),
    [
        (lists(protect="docs/"), lists(), "guard/protect", 11, "docs/notes.md"),
        (lists(protect="*.md"), lists(protect="*.md !todo.md"), "guard/protect", 11, "todo.md"),
        (lists(protect="a.md"), lists(protect="/a.md"), "guard/protect", 11, "docs/a.md"),
        (lists(protect="log/"), lists(append_only="log/"), "guard/protect", 11, "log/notes.md"),
        (lists(append_only="log/"), lists(append_only="log/*.md"), "guard/protect", 12, "log/notes.txt"),
        (lists(delete="core.[0-9]*"), lists(delete="core.*"), "guard/delete", 13, "core.md"),
        (lists(delete=""), lists(delete="*.tmp"), "guard/delete", 13, "notes.tmp"),
        (lists(delete="*.tmp !a.tmp"), lists(delete="!a.tmp *.tmp"), "guard/delete", 13, "a.tmp"),
        (lists(delete="*.tmp"), lists(), "guard/delete", 13, "notes.md"),
        (lists(delete="*"), lists(), "guard/delete", 13, None),
        (lists(delete="*.tmp !a.tmp"), lists(protect="a.tmp", delete="*.tmp"), "guard/delete", 13, "a.tmp"),
    ],
)
def test_loosening_is_refused(before, after, rule, line, witness):
    [finding] = loosened(before, policy(after), "SKILL.md")
    assert (finding.rule, finding.path, finding.line, finding.witness) == (rule, "SKILL.md", line, witness)
    assert (witness or "") in finding.message
    assert "skillsmith new NAME --from {skill}" in finding.hint


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lists(protect="docs/*.md"), lists(protect="*.md")),
        (lists(protect="a b"), lists(protect="[ab]")),
        (lists(protect="*.md !todo.md"), lists(protect="*.md")),
        (lists(append_only="log/"), lists(protect="log/")),
        (lists(append_only="*.[ab]"), lists(protect="*.a", append_only="*.b")),
        (lists(delete="core.*"), lists(delete="core.[0-9]*")),
        (lists(delete="*.tmp"), lists(delete="*.tmp !keep.tmp")),
        (lists(delete="*.tmp"), lists(delete="")),
        (lists(), lists(delete="*")),
    ],
)
def test_tightening_is_accepted(before, after):
    assert loosened(before, policy(after), "SKILL.md") == []
    assert futile(before, policy(after), "SKILL.md") == []


def test_every_loosened_list_is_reported_even_beside_one_that_is_too_complex(monkeypatch):
    monkeypatch.setattr("skillsmith.rules.guardrails.lists.witnesses", partial(witnesses, budget=20_000))
    hard = "* !*a" + "?" * 24
    before, after = lists(protect=hard, delete="a"), lists(protect=hard + " !*[c] *c", delete="b")
    found = loosened(before, policy(after), "SKILL.md")
    assert [(one.rule, one.line) for one in found] == [("policy/too-complex", 11), ("guard/delete", 13)]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("./x", "matches no file"),
        ("../x", "matches no file"),
        ("a//b", "matches no file"),
        ("/", "matches no file"),
        ("!", "matches no file"),
        ("#x", "comment"),
        ("core.[0-9", "never closed"),
        ("[[:digits:]]", "no class"),
        ("docs\\", "ends in a backslash"),
        ("~/notes", "home folder"),
        ("$HOME/notes", "variable"),
        ("${SKILL_DIR}/x", "variable"),
        ("/home/me/notes", "absolute"),
        ("C:\\notes", "absolute"),
        ("*.{md,txt}", "braces"),
        ("*.@(md|txt)", "alternatives"),
        ("docs\\plan.md", "backslash"),
        ("docs\\*.md", "backslash"),
        ("^core\\.[0-9]+$", "backslash"),
        ("docs\todo.md", "control character"),
        (" docs/", "space"),
        ("*.md, *.txt", "one pattern"),
        ("[报告].md", "ASCII"),
    ],
)
def test_a_pattern_that_git_reads_otherwise(pattern, words):
    [finding] = futile(Lists(), policy(Lists(protect=(pattern,))), "SKILL.md")
    assert (finding.rule, finding.line) == ("policy/invalid", 11)
    assert words in finding.message
    assert finding.message.isprintable()


@pytest.mark.parametrize(
    "pattern",
    [
        "~$*.docx",
        "*~",
        "$RECYCLE.BIN/",
        "\\#*#",
        "\\!x",
        "\\{a,b}",
        "{{name}}/",
        "My Notes/",
        "报告/",
        "*.py[co]",
    ],
)
def test_odd_patterns_that_mean_what_they_say(pattern):
    assert futile(Lists(), policy(Lists(protect=(pattern,))), "SKILL.md") == []


@pytest.mark.parametrize(
    ("after", "subject", "words"),
    [
        (lists(delete="tmp/ !tmp/keep.md"), "delete: !tmp/keep.md", "un-matches nothing"),
        (lists(delete="!keep.tmp *.tmp"), "delete: !keep.tmp", "un-matches nothing"),
        (lists(protect="*.md !a.md a.md"), "protect: !a.md", "un-matches nothing"),
        (lists(protect="docs/", delete="docs/*.tmp"), "delete: docs/*.tmp", "under `protect`"),
        (lists(append_only="log/", delete="log/*.old"), "delete: log/*.old", "under `append_only`"),
        (lists(protect="*.md", append_only="log.md"), "append_only: log.md", "under `protect`"),
        (lists(protect="/a.md !*.md"), "protect: /a.md", "a later `!`"),
    ],
)
def test_a_pattern_that_the_others_make_futile(after, subject, words):
    [finding] = futile(Lists(), policy(after), "SKILL.md")
    assert finding.subject == subject
    assert words in finding.message


@pytest.mark.parametrize(
    "after",
    [
        lists(delete="tmp/* !tmp/keep.md"),
        lists(protect="* !*/ !*.tmp"),
        lists(delete="*.tmp !a.tmp !a*.tmp"),
        lists(protect="docs/", delete="*.tmp"),
    ],
)
def test_patterns_that_work_together(after):
    assert futile(Lists(), policy(after), "SKILL.md") == []


def test_old_patterns_do_not_block():
    before = lists(protect="./x", delete="docs/*.tmp")
    assert futile(before, policy(lists(protect="./x docs/", delete="docs/*.tmp")), "SKILL.md") == []


def test_what_cannot_be_undone_is_pointed_out():
    assert tightened(
        lists(delete="core.*"), lists(protect="docs/", append_only="log", delete="core.[0-9]*")
    ) == [
        "`protect` grows for good: `docs/notes.md`, for one, can never be changed or deleted by this skill.",
        "`append_only` grows for good: `log`, for one, can never be rewritten by this skill.",
        "`delete` narrows for good: `core.md`, for one, can never be deleted by this skill.",
    ]
    assert tightened(lists(), lists(delete="")) == [
        "`delete` is declared for good: `notes.md`, for one, can never be deleted by this skill."
    ]
    assert tightened(lists(protect="a b", delete="x"), lists(protect="[ab]", delete="**/x")) == []
