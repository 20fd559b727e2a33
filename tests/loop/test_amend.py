import pytest

import skillsmith
from tests.harness import KEEPS_CORE_MD, contents, edit, refusal, rules, write
from tests.states import hook


@pytest.fixture
def typo(project):
    """The sweeper at 0.1.1, which protects a file that nobody has."""
    project.adopt()
    edit(project.draft("sweeper") / "SKILL.md", '["README.md"]', '["README.md", "NOTSE.md"]')
    project.apply("sweeper", "Protect the notes")
    edit(project.draft("sweeper") / "SKILL.md", "NOTSE.md", "NOTES.md")
    return project


def amend(project, *args, **options):
    return skillsmith.commit(skillsmith.propose_amendment(project.library, "sweeper", *args, **options))


def test_a_typo_in_a_list_is_mended_and_every_row_stays(typo):
    assert "guard/protect" in rules(refusal(typo.apply, "sweeper"))
    assert typo.cli("hooks", "install", "git").returncode == 0
    typo.observe("sweeper")
    done = typo.json("apply", "sweeper", "--amend", "--yes")
    assert (done["version"], done["previous"], done["message"]) == ("0.1.1", "0.1.0", "Protect the notes")
    shown = typo.show("sweeper")
    assert [(one.version, one.lists.protect) for one in shown.revisions] == [
        ("0.1.1", ("README.md", "NOTES.md")),
        ("0.1.0", ("README.md",)),
    ]
    assert any(note.startswith("Amended") for note in shown.revisions[0].notes)
    assert ([row.id for row in shown.observations], len(shown.runs), shown.draft) == (["O001"], 3, None)
    assert (typo.git("rev-list", "--count", "HEAD"), typo.git("status", "--porcelain")) == ("2", "")
    assert typo.check() == typo.check(since="HEAD~") == []


def test_it_is_held_to_the_version_before(typo):
    edit(typo.draft("sweeper") / "SKILL.md", '"README.md", ', "")
    assert "guard/protect" in rules(refusal(amend, typo))


def test_it_still_closes_what_the_replaced_revision_closed(project):
    project.fixed_sweeper()
    write(project.draft("sweeper"), {"tests/cases.yaml": KEEPS_CORE_MD + "  timeout: 20\n"})
    assert amend(project, "Match numbered dumps only").closes == {"O001": "revised"}
    (red,) = project.show("sweeper").observations
    assert (red.status, len(red.history)) == ("revised", 1)


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [
        (lambda p: p.git("commit", "--allow-empty", "-m", "Other work"), "no longer the newest commit"),
        (lambda p: p.git("update-ref", "refs/remotes/origin/main", "HEAD"), "also on origin/main"),
        (lambda p: p.git("tag", "v1"), "also on v1"),
        (lambda p: skillsmith.run(p.library, "sweeper"), "has been run"),
    ],
)
def test_a_revision_that_others_may_know_stays(typo, meanwhile, why):
    proposal = skillsmith.propose_amendment(typo.library, "sweeper")
    meanwhile(typo)
    for finding in (*refusal(amend, typo), *refusal(skillsmith.commit, proposal)):
        assert (finding.rule, why in finding.message) == ("gate/amend", True)


def test_a_first_version_is_no_revision_and_nothing_is_no_amendment(project):
    project.adopt()
    assert rules(refusal(amend, project)) == ["gate/amend"]
    edit(project.draft("sweeper") / "SKILL.md", "crash dumps.", "core dumps.")
    project.apply("sweeper")
    assert rules(refusal(amend, project)) == ["gate/no-change"]


def test_a_hook_that_refuses_leaves_the_replaced_commit(typo):
    hook(typo, "exit 1")
    before = typo.git("rev-parse", "HEAD"), contents(typo.root)
    assert rules(refusal(amend, typo)) == ["git/commit"]
    assert (typo.git("rev-parse", "HEAD"), contents(typo.root)) == before
    assert typo.git("status", "--porcelain") == ""
