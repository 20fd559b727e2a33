import random
from datetime import date

import pytest

from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.rows import Rule
from skillsmith.rules.growth import size, twins, unused

SECTION = "\n## Self-reflection\n\nRead LEARNINGS.md first.\n" + "Ask a question.\n" * 20
PULL = "Open a pull request for the current branch, with a title and a summary of its commits."
REPORT = "根据本周的提交记录生成周报，并发送到团队群。当用户要求写周报时使用。"


def body(text):
    return size.body(SkillMd(f"---\nname: a\ndescription: b\n---\n\n{text}"))


@pytest.mark.parametrize(
    ("text", "too_long"),
    [
        ("Step.\n" * 550, False),
        ("Step.\r\n" * 550 + "\r\n" * 9, False),
        ("Step.\n" * 551, True),
        ("word " * 4400, False),
        ("word " * 4500, True),
        ("字" * 7000, False),
        ("字" * 7500, True),
        ("Step.\n" * 550 + SECTION, False),
    ],
    ids=range(8),
)
def test_a_body_is_measured_in_lines_and_in_tokens(text, too_long):
    assert [finding.severity for finding in body(text)] == ["note"] * too_long


def test_a_long_body_with_our_section_is_a_warning():
    [finding] = body("Step.\n" * 600 + SECTION)
    assert (finding.severity, "600 lines, about 900 tokens" in finding.message) == ("warning", True)


def test_what_is_appended_after_our_section_counts():
    assert body(SECTION + "- Pitfall.\n" * 600) and body(SECTION + "Pitfall. " * 3000)


def test_rules_are_too_many_or_too_long():
    short = [Rule(f"Do thing {number}.") for number in range(12)]
    assert size.rules([*short, Rule("Retired.", archived=True)]) == []
    assert "there are 13" in size.rules([*short, Rule("One more.")])[0].message
    assert "about 600 tokens" in size.rules([Rule("x" * 800)] * 3)[0].message


def test_a_listing_counts_what_a_host_would_show():
    descriptions = {"long": "x" * 5000, "short": "y" * 100, "by-hand": ""}
    assert size.listing(descriptions, 1655, governed=True) == []
    [finding] = size.listing(descriptions, 1654, governed=True)
    assert "2 skills takes 1,655 characters" in finding.message
    assert "(long, short)" in finding.hint


TWINS = {
    "the same": [("ship", PULL), ("propose", PULL)],
    "reworded": [
        ("open-pr", PULL),
        ("create-pr", "Use when asked to create pull requests from the current branch. Writes their titles."),
    ],
    "with more said": [("pr", PULL), ("pr-2", f"{PULL} It adds labels.")],
    "names that read the same": [
        ("acme_mail", "Automate Acme Mail: folders, labels, drafts and filters."),
        ("acme-mail", "Automate Acme Mail through its API."),
    ],
    "Chinese, the same": [("zhoubao", REPORT), ("周报", REPORT)],
    "Chinese, reworded": [("weekly", REPORT), ("report", "用于根据本周提交记录生成周报，发送到团队群。")],
    "Hindi": [("a", "आज की खबरों का सारांश लिखें"), ("b", "आज की खबरों का सारांश लिखें।")],
}
OTHERS = {
    "unrelated": [("ship", PULL), ("weekly", REPORT)],
    "no description": [("a", ""), ("b", "")],
    "copies of one skill": [("ship", PULL), ("ship", PULL)],
    "one word swapped": [("a", f"{PULL} For staging."), ("b", f"{PULL} For production.")],
    "C and C++": [("a", "Format and lint all C source files"), ("b", "Format and lint all C++ source files")],
    "its name says what is added": [("pr", PULL), ("pr-gitlab", f"{PULL} On GitLab.")],
    "a name run together": [
        ("acmemaps", "Automate Acme Maps tasks through the gateway: routes, places and distances."),
        ("acmedocs", "Automate Acme Docs tasks through the gateway."),
    ],
    "each rules the other out": [
        ("app-upgrade", "Upgrade an app to the next major version, and test the app. Not for a plugin."),
        (
            "plugin-upgrade",
            "Upgrade a plugin to the next major version, and test the plugin. Not for an app.",
        ),
    ],
    "one points to the other": [("open-pr", PULL), ("stack", f"{PULL} For a single one, use open-pr.")],
    "Chinese, one word swapped": [
        ("a", "把 Markdown 文章排版后发布到知乎，并返回文章链接。"),
        ("b", "把 Markdown 文章排版后发布到掘金，并返回文章链接。"),
    ],
}


@pytest.mark.parametrize("pair", TWINS.values(), ids=TWINS)
def test_twins(pair):
    for skills in (pair, pair[::-1]):
        assert [(twin.skill, twin.other) for twin in twins.find(skills)] == [(1, 0)]


@pytest.mark.parametrize("pair", OTHERS.values(), ids=OTHERS)
def test_no_twins(pair):
    assert twins.find(pair) == twins.find(pair[::-1]) == []


def test_twins_are_found_far_apart_in_a_crowd_with_few_comparisons(monkeypatch):
    chance, words = random.Random(1), [f"w{number}x" for number in range(300)]
    skills = [(f"s{n}", " ".join(chance.sample(words, 20))) for n in range(1000)]
    skills.append(("late", skills[3][1]))
    compared, likeness = [], twins._likeness
    monkeypatch.setattr(twins, "_likeness", lambda *pair: compared.append(1) or likeness(*pair))

    assert twins.find(skills) == [(1000, 3, 1.0)]
    assert len(compared) < 50 * len(skills)


def test_nothing_is_unused_where_few_uses_are_seen():
    def library(uses):
        start = date(2027, 1, 1)
        return {"a": unused.Record(start, uses, date(2027, 6, 1)), "b": unused.Record(start, 0, None)}

    assert (list(unused.check(library(19))), list(unused.check(library(20)))) == ([], ["b"])
