"""What a ledger held before adoption, and what is appended to it in its own style."""

from pathlib import Path

import pytest

import skillsmith
from skillsmith.logs.ledger import Ledger
from tests.harness import rules, write
from tests.loop.test_learn import OPEN_PR

STYLES = {
    "dated headings": "### 2026-05-0{0} - try\n- **Event**: story {0}\n- **Lesson**: Ask first.\n",
    "topics": "### Topic {0}\n\n- story {0}\n",
    "top headings": "## Topic {0}\n\n1. story {0}\n",
    "bullets": "- 2026-05-0{0}: story {0}\n",
    "bold labels": "**Try {0}**\n\n* 经过：story {0}\n",
    "paragraphs": "It was story {0}.\n",
}


def adopted(project, journal):
    write(project.folder("open-pr"), {**OPEN_PR, "LEARNINGS.md": journal})
    return skillsmith.adopt(project.library, ["open-pr"])


@pytest.mark.parametrize("entry", STYLES.values(), ids=STYLES)
def test_a_journal_is_pointed_to_and_none_of_it_is_a_rule(project, entry):
    assert "ledger/inherited" in rules(adopted(project, f"# Journal\n\n{entry.format(1)}").findings)
    before = project.show("open-pr").journal
    with before.path.open("a") as file:
        file.write(f"\n{entry.format(2)}")
    learnt = skillsmith.learn(project.library, "open-pr", "Sign each commit.")
    now = skillsmith.rules_in_force(project.library, "open-pr")
    assert (now.rules, now.journal.lines) == ([learnt.rule], 2 * before.lines)
    assert str(now.journal.path) in str(now)
    assert project.check() == []


@pytest.mark.parametrize("style", ["dated headings", "topics"])
def test_the_same_where_an_earlier_release_left_its_rules_last(style):
    entry = STYLES[style]
    ours = "<!-- skillsmith ledger 1 -->\n\n## Rules\n- Ours.\n"
    text = f"# Journal\n\n{entry.format(1)}\n{ours}\n{entry.format(2)}"
    assert [rule.text for rule in Ledger(text).rules] == ["Ours."]


def test_rules_may_be_grouped_under_headings_of_their_own(project):
    folder = project.adopt("open-pr", OPEN_PR)
    with (folder / "LEARNINGS.md").open("a") as file:
        file.write("\n### Branches\n- Target develop.\n")
    now = skillsmith.rules_in_force(project.library, "open-pr")
    assert (now.rules, now.journal) == (["Target develop."], None)


def test_an_import_invents_no_repeats(project):
    entry = "## [LRN-20270104-00{0}] best_practice\n\n### Summary\nThing {0}\n\n"
    write(project.root, {"old.md": entry.format(1) + entry.format(2)})
    write(project.folder("open-pr"), OPEN_PR)
    skillsmith.adopt(project.library, ["open-pr"], import_from=Path("old.md"))
    assert [row.due for row in project.show("open-pr").observations] == [False, False]
    write(project.root, {"old.md": entry.format(1) + "### Details\nMore.\n"})
    assert skillsmith.adopt(project.library, ["open-pr"], import_from=Path("old.md")).imported == 0
    assert skillsmith.review(project.library, "open-pr", "O2", "same-as", "O1").observation.due
