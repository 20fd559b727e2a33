"""What follows a rename, a replacement, a removal or a release, when installers and hooks carry on."""

import re
import shutil

import pytest

import skillsmith
from skillsmith.mcp.resources import Resources
from tests.harness import edit, refusal, rules, write
from tests.hooks.hosts import answer, use

RULE = "Open pull requests against develop."


def authors(ending="Give the user its link."):
    head = "---\nname: open-pr\ndescription: Opens a pull request. Use when asked for one.\n---\n"
    return {"SKILL.md": f"{head}\n# Open it\n\nRun the tests first.\n\nPush the branch.\n\n{ending}\n"}


@pytest.fixture
def taught(project):
    project.adopt("open-pr", authors())
    skillsmith.link(project.library, ["open-pr"])
    skillsmith.learn(project.library, "open-pr", RULE)
    project.commit_all()
    return project


def install(project, top):
    """As installers do: a copy, and for the shared folder a link to it."""
    write(project.root / top / "open-pr", authors("Name the reviewers."))
    if top == ".agents/skills":
        (project.root / ".claude/skills/open-pr").symlink_to("../../.agents/skills/open-pr")


@pytest.mark.parametrize(("top", "replaces"), [("skills", False), (".agents/skills", True)])
def test_an_installers_copy_under_the_old_name_updates_the_renamed_skill(taught, top, replaces):
    if replaces:
        assert taught.json("new", "raise-pr", "--from", "open-pr", "--replace")["ok"]
    else:
        skillsmith.rename(taught.library, "open-pr", "raise-pr")
    install(taught, top)

    assert "library/old-name" in rules(taught.check())
    told = answer(taught, use("claude", "open-pr"))
    assert RULE in told and "skillsmith update raise-pr" in told and "skillsmith learn raise-pr" in told
    for operation, *more in ((skillsmith.update,), (skillsmith.learn, "Be brief.")):
        assert rules(refusal(operation, taught.library, "open-pr", *more)) == ["library/old-name"]
    assert skillsmith.adopt(taught.library).adopted == []

    assert skillsmith.update(taught.library, "raise-pr").set_aside
    taught.apply("raise-pr")
    text = (taught.folder("raise-pr") / "SKILL.md").read_text()
    assert "Name the reviewers." in text and "open-pr" not in text
    assert [*taught.root.glob("skills/open-pr"), *taught.root.glob(".*/skills/open-pr")] == []
    assert taught.check() == []


def test_a_copy_in_a_links_place_gets_the_rules_and_the_way_back(taught):
    (taught.root / ".claude/skills/open-pr").unlink()
    install(taught, ".claude/skills")
    assert skillsmith.init(taught.library, dry_run=True).adopted == []
    assert rules(skillsmith.adopt(taught.library).findings) == ["ledger/left-alone"]
    told = answer(taught, use("claude", "open-pr"))
    assert RULE in told
    for words in re.findall(r"`skillsmith ((?:learn|update) \S+?)[ `]", told):
        rule = ["Be brief."] * words.startswith("learn")
        assert taught.cli(*words.split(), *rule).returncode == 0
    told = answer(taught, use("claude", "open-pr"), "later")
    assert "Be brief." in told and "installer" not in told


@pytest.mark.parametrize("top", ["skills", ".claude/skills"])
def test_a_correction_in_our_text_is_a_rule_again_for_the_installers_copy(taught, top):
    edit(taught.draft("open-pr") / "SKILL.md", "Push the branch.", f"Push the branch. {RULE}")
    taught.apply("open-pr", closes=["O001"])
    assert RULE not in answer(taught, use("claude", "open-pr"))
    skillsmith.rename(taught.library, "open-pr", "raise-pr")
    install(taught, top)
    assert RULE in answer(taught, use("claude", "open-pr"), "later")


def test_show_and_mcp_give_the_rules_of_a_folder_that_was_replaced(taught):
    shutil.rmtree(taught.folder("open-pr"))
    install(taught, "skills")
    shown = taught.show("open-pr")
    assert (shown.rules, rules(shown.findings)) == ([f"{RULE} (O001)"], ["guard/history"])
    assert RULE in Resources(taught.library)._contents("skillsmith://open-pr/rules").text


def test_another_skill_can_be_adopted_under_the_old_name(taught):
    skillsmith.rename(taught.library, "open-pr", "raise-pr")
    install(taught, "skills")
    assert skillsmith.adopt(taught.library, ["open-pr"]).adopted == ["open-pr"]
    assert RULE not in answer(taught, use("claude", "open-pr"))
    assert rules(refusal(skillsmith.update, taught.library, "raise-pr")) == ["update/no-source"]


def test_a_copy_is_no_successor_and_a_wiped_folder_is_told_of_once(taught):
    shutil.copytree(taught.folder("open-pr"), taught.folder("twin"))
    taught.commit_all()
    shutil.rmtree(taught.folder("open-pr"))
    install(taught, "skills")
    assert answer(taught, use("claude", "open-pr")).count("skillsmith update open-pr") == 1
    assert skillsmith.update(taught.library, "open-pr").draft


def test_the_authors_checkout_is_searched_for_the_old_name(taught, tmp_path):
    skillsmith.rename(taught.library, "open-pr", "raise-pr")
    write(tmp_path / "theirs/skills/open-pr", authors("Name the reviewers."))
    draft = skillsmith.update(taught.library, "raise-pr", source=tmp_path / "theirs").draft
    assert "Name the reviewers." in (draft / "SKILL.md").read_text()


def test_a_rollback_to_before_a_rename_keeps_the_new_name(taught):
    edit(taught.draft("open-pr") / "SKILL.md", "its link", "its number")
    taught.apply("open-pr")
    skillsmith.rename(taught.library, "open-pr", "raise-pr")
    assert taught.json("rollback", "raise-pr", "--to", "0.1.0", "-m", "Links were better", "--yes")["ok"]
    text = (taught.folder("raise-pr") / "SKILL.md").read_text()
    assert "its link" in text and "open-pr" not in text


def test_a_name_that_is_gone_says_what_became_of_it(taught):
    def hint(name):
        return refusal(skillsmith.learn, taught.library, name, "Be brief.")[0].hint

    skillsmith.rename(taught.library, "open-pr", "raise-pr")
    skillsmith.rename(taught.library, "raise-pr", "ship-pr")
    assert hint("open-pr") == hint("raise-pr") == "it is now called `ship-pr`"
    skillsmith.remove(taught.library, "ship-pr")
    assert "skillsmith restore ship-pr" in hint("ship-pr")


@pytest.mark.parametrize("cloned", [False, True])
def test_a_removed_skill_comes_back_with_its_links(taught, tmp_path, cloned):
    skillsmith.remove(taught.library, "open-pr")
    project = taught.clone(tmp_path / "clone") if cloned else taught
    assert skillsmith.restore(project.library, "open-pr").was_removed
    for top in (".agents/skills", ".claude/skills"):
        assert (project.root / top / "open-pr").resolve() == project.folder("open-pr")


def test_a_skill_of_the_users_own_is_followed_from_any_project(project, home):
    write(home / ".claude/skills/open-pr", authors())
    skillsmith.adopt(project.library, ["open-pr"])
    skillsmith.rename(project.library, "open-pr", "raise-pr")
    assert refusal(project.show, "open-pr")[0].hint == "it is now called `raise-pr`"
    skillsmith.remove(project.library, "raise-pr")
    skillsmith.restore(project.library, "raise-pr")
    assert project.show("raise-pr").sealed


def test_a_released_skill_is_adopted_again_only_by_name(taught):
    skillsmith.release(taught.library, "open-pr")
    assert skillsmith.init(taught.library, dry_run=True).adopted == []
    assert rules(skillsmith.adopt(taught.library).findings) == ["ledger/left-alone"]
    assert skillsmith.adopt(taught.library, ["open-pr"]).adopted == ["open-pr"]


def test_revise_says_how_to_fold_in_a_correction_that_is_not_due(taught):
    skillsmith.learn(taught.library, "open-pr", "Add the label shop.", here=True)
    assert "skillsmith apply open-pr --for O001 -m TEXT" in taught.cli("revise", "open-pr").stderr
