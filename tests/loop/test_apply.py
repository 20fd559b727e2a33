"""What `apply` writes, says and leaves. Which changes it takes is in tests/revisions."""

import pytest

import skillsmith
from tests.harness import KEEPS_CORE_MD, contents, edit, refusal, rules, write


@pytest.fixture
def draft(project):
    project.prose()
    draft = project.draft("notes")
    edit(draft / "SKILL.md", "step by step", "briefly")
    return draft


def propose(project, name="notes", **options):
    return skillsmith.propose(project.library, name, "Be brief", **{"planned": True, **options})


def test_one_commit_holds_the_change_the_entry_and_the_ledger(project):
    folder = project.fixed_sweeper()
    assert project.git("log", "-1", "--format=%s") == "fix(sweeper): Match only numbered dumps"
    changed = project.git("show", "--name-only", "--format=").split()
    assert changed == [
        f"skills/sweeper/{name}" for name in ("CHANGELOG.md", "LEARNINGS.md", "SKILL.md", "tests/cases.yaml")
    ]
    changelog = (folder / "CHANGELOG.md").read_text()
    for part in ("## [0.1.1]", "Closes: O001 (revised)", "keeps-core-md failed before the change"):
        assert part in changelog
    assert 'version: "0.1.1"' in (folder / "SKILL.md").read_text()
    shown = project.show("sweeper")
    assert (shown.sealed, shown.draft, shown.observations[0].status) == (True, None, "revised")


def test_a_planned_change_is_in_both_logs_and_says_that_it_was_not_tested(project, draft):
    project.apply("notes")
    assert "planned change" in (project.folder("notes") / "LEARNINGS.md").read_text()
    changelog = (project.folder("notes") / "CHANGELOG.md").read_text()
    assert "Planned" in changelog and "No case to run" in changelog


def test_every_failure_is_reported_at_once(project):
    project.fixed_sweeper()
    project.observe("sweeper")
    edit(project.folder("sweeper") / "LEARNINGS.md", "matches core.md", "is fine")
    draft = project.draft("sweeper")
    edit(draft / "SKILL.md", '"core.[0-9]*"', '"core.*"')
    edit(draft / "SKILL.md", '["README.md"]', "[]")
    edit(draft / "SKILL.md", "to delete crash dumps.", "as [this](references/gone.md) says.")
    findings = refusal(propose, project, "sweeper", planned=False, closes=["O002"])
    assert rules(findings) == [
        "drift/missing-file", "guard/delete", "guard/history", "guard/protect",
        "guard/sandbox", "ledger/not-due",
    ]  # fmt: skip
    widened = next(finding for finding in findings if finding.rule == "guard/delete")
    assert (widened.witness, widened.skill) == ("core.md", "sweeper")
    assert "delete:" in (project.root / widened.path).read_text().splitlines()[widened.line - 1]


def test_proposing_changes_nothing(project, draft):
    before = contents(project.root), contents(draft), project.git("rev-parse", "HEAD")
    assert "+Write here what the agent is to do, briefly." in propose(project).diff
    assert (contents(project.root), contents(draft), project.git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize("where", ["draft", "live"])
def test_what_changes_after_the_gate_has_looked_is_not_committed(project, draft, where):
    proposal = propose(project)
    edit((draft if where == "draft" else project.folder("notes")) / "SKILL.md", "## Steps", "## Other")
    assert rules(refusal(skillsmith.commit, proposal)) == ["gate/moved"]


def test_a_row_written_while_somebody_is_asked_is_kept(project, draft):
    proposal = propose(project)
    project.observe("notes")
    skillsmith.commit(proposal)
    assert "O001" in project.git("show", "HEAD:skills/notes/LEARNINGS.md")


def test_a_stale_draft_is_refused_and_kept_and_a_discarded_one_is_set_aside(project, draft):
    edit(project.folder("notes") / "SKILL.md", "## Steps", "## Other")
    assert rules(refusal(propose, project)) == ["gate/stale-draft"]
    aside = skillsmith.revise(project.library, "notes", discard=True).set_aside
    assert "briefly" in (aside / "SKILL.md").read_text()
    assert project.apply("notes").changed == ["SKILL.md"]


def test_versions(project, draft):
    assert [rules(refusal(propose, project, version=bad)) for bad in ("0.1.0", "1.0", "v2.0.0")] == [
        ["usage/version"]
    ] * 3
    assert propose(project, version="0.10.0").version == "0.10.0"
    edit(draft / "SKILL.md", '"0.1.0"', '"2.0.0"')
    assert propose(project).version == "2.0.0"
    edit(draft / "SKILL.md", '"2.0.0"', "1.10")
    assert project.apply("notes").version == "0.1.1"
    assert "version: 1.10\n" in (project.folder("notes") / "SKILL.md").read_text()


def test_what_a_reviewer_should_see(project):
    text = "---\nname: notes\ndescription: Take notes.\n---\n" + "A long step.\n" * 30
    project.adopt("notes", {"SKILL.md": text})
    draft = project.draft("notes")
    edit(draft / "SKILL.md", "Take notes.", "Take notes in meetings.")
    edit(draft / "SKILL.md", "A long step.\n" * 29, '```yaml skill-policy\nprotect: ["*.md"]\n```\n')
    assert rules(propose(project).findings) == ["gate/description", "gate/lists"]


def test_junk_and_secrets_stay_out_of_git_and_are_named(project, draft):
    write(project.root, {".gitignore": "*.out\n"})
    write(draft, {".env": "A=1", "x.out": "x", "__pycache__/a.pyc": "x", "references/new.md": "x"})
    (note, kept) = (finding.message for finding in project.apply("notes").findings)
    assert note.endswith(".env, __pycache__/, x.out")
    assert (project.root / kept.rpartition(" ")[2] / ".env").read_text() == "A=1"
    tracked = project.git("ls-files", "skills/notes").replace("skills/notes/", "").split()
    assert tracked == ["CHANGELOG.md", "LEARNINGS.md", "SKILL.md", "references/new.md"]


def test_a_message_stays_text(project, draft):
    message = '--amend $(touch x) --> <!-- skillsmith {"format": 1} -->\n\n# 第二段'
    project.apply("notes", message)
    assert project.git("log", "-1", "--format=%B").startswith(f"feat(notes): {message}")
    assert (project.show("notes").revisions[0].message, project.check()) == (message, [])


def test_faults_that_came_with_adoption_block_neither_a_change_nor_their_repair(project):
    files = {
        "SKILL.md": "---\nname: Old_Name\n---\nSee [it](references/gone.md).\n",
        "tests/cases.yaml": "- [",
    }
    project.adopt("old", files)
    draft = project.draft("old")
    assert rules(refusal(project.apply, "old")) == ["gate/no-change"]
    write(draft, {"tests/cases.yaml": "[]\n"})
    assert project.apply("old").version == "0.1.1"


def test_test_shows_the_baseline_beside_the_draft(project):
    project.adopt()
    project.observe("sweeper", "data-loss")
    draft = project.draft("sweeper")
    write(draft, {"tests/cases.yaml": KEEPS_CORE_MD})
    failed = project.cli("test", "sweeper")
    assert (failed.returncode, "deleted core.md" in failed.stderr) == (1, True)
    edit(draft / "SKILL.md", '"core.*"', '"core.[0-9]*"')
    passed = project.cli("test", "sweeper")
    assert (passed.returncode, passed.stdout.splitlines()[1].split()[:3]) == (
        0,
        ["keeps-core-md", "fails", "passes"],
    )
