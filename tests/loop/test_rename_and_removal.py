import os
import shutil

import pytest

import skillsmith
from skillsmith.formats import renaming
from skillsmith.snapshot import Snapshot
from tests.harness import SWEEPER, contents, edit, refusal, rules, write

LINKS = (".agents/skills", ".claude/skills")


@pytest.fixture
def linked(project):
    """The fixed sweeper, with an open yellow, one committed link and one that git ignores."""
    project.fixed_sweeper()
    skillsmith.link(project.library, ["sweeper"])
    write(project.root, {".gitignore": ".claude/\n.env\n", "skills/sweeper/.env": "MODE=quick\n"})
    project.commit_all()
    project.observe("sweeper")
    assert project.cli("hooks", "install", "git").returncode == 0
    return project


def links(project):
    return [{path.name: os.readlink(path) for path in (project.root / top).glob("*")} for top in LINKS]


def is_one_clean_commit(project, head):
    return (project.git("rev-parse", "HEAD~"), project.git("status", "--porcelain")) == (head, "")


def test_rename_takes_the_past_the_links_and_untracked_files_along(linked):
    head = linked.git("rev-parse", "HEAD")
    assert linked.json("rename", "sweeper", "broom")["ok"]
    assert is_one_clean_commit(linked, head) and not linked.folder("sweeper").exists()
    assert links(linked) == [{"broom": "../../skills/broom"}] * 2
    files = contents(linked.folder("broom"))
    assert b"sweeper" not in files["SKILL.md"] and files[".env"] == b"MODE=quick\n"
    assert files["LEARNINGS.md"].startswith(b"# Learnings: broom\n")
    assert [row.status for row in linked.show("broom").observations] == ["revised", "watching"]
    assert linked.check() == linked.check(since=head) == []
    edit(linked.draft("broom") / "SKILL.md", '"core.[0-9]*"', '"core.*"')
    assert "guard/delete" in rules(refusal(linked.apply, "broom"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# pdf\r\nRun `skillsmith run pdf -- a.pdf`.", "# forms\r\nRun `skillsmith run forms -- a.pdf`."),
        ("~/.claude/skills/pdf/fill.py and ../pdf/a.md", "~/.claude/skills/forms/fill.py and ../forms/a.md"),
        ("A pdf, skills/pdf-forms, skills/pdf.md, # pdf tips", None),
    ],
)
def test_only_sure_mentions_are_renamed(text, expected):
    files = renaming.renamed(Snapshot.of({"SKILL.md": "---\nname: pdf\n---\n", "a.md": text}), "pdf", "forms")
    assert (files.text("a.md"), files.text("SKILL.md")) == (expected or text, '---\nname: "forms"\n---\n')
    assert renaming.mentions(files, "pdf") == ["a.md:1"] * (expected is None)


@pytest.mark.parametrize(
    ("before", "name", "rule"),
    [
        (lambda p: p.prose("notes"), "notes", "skill/exists"),
        (lambda p: write(p.root, {".claude/skills/broom": ""}), "broom", "link/taken"),
        (lambda p: p.draft("sweeper"), "broom", "gate/stale-draft"),
        (lambda p: edit(p.folder("sweeper") / "SKILL.md", "Run", "Start"), "broom", "guard/trace"),
        (lambda p: None, "../broom", "spec/name"),
    ],
)
def test_a_refused_rename_changes_nothing(linked, before, name, rule):
    before(linked)
    files = contents(linked.root)
    assert rules(refusal(skillsmith.rename, linked.library, "sweeper", name)) == [rule]
    assert contents(linked.root) == files


def test_a_successor_loosens_only_what_the_owner_accepts(linked):
    head = linked.git("rev-parse", "HEAD")
    edit(linked.draft("sweeper") / "SKILL.md", '["core.[0-9]*"]', '["core.[0-9]*", "*.tmp"]')
    command = ("new", "broom", "--from", "sweeper", "--replace")
    (question,) = [f for f in linked.json(*command)["findings"] if f["severity"] == "error"]
    assert (question["rule"], linked.git("rev-parse", "HEAD")) == ("ask/loosens", head)
    assert linked.json(*command, "--accept", question["key"])["version"] == "0.1.2"
    assert is_one_clean_commit(linked, head) and links(linked) == [{"broom": "../../skills/broom"}] * 2
    shown = linked.show("broom")
    assert ([row.status for row in shown.observations], len(shown.revisions)) == (["revised", "watching"], 3)
    assert (linked.check(), rules(linked.check(since=head))) == ([], ["gate/accepted"])
    edit(linked.draft("broom") / "SKILL.md", '"*.tmp"', '"*.tmp", "*.log"')
    assert "guard/delete" in rules(refusal(linked.apply, "broom"))


def test_a_successor_must_still_pass_the_case_for_a_red(linked):
    edit(linked.draft("sweeper") / "SKILL.md", '"core.[0-9]*"', '"core.*"')
    assert "guard/sandbox" in rules(refusal(skillsmith.propose_successor, linked.library, "broom", "sweeper"))


def test_remove_asks_leaves_a_trace_and_can_be_taken_back(linked):
    linked.prose()
    head, others = linked.git("rev-parse", "HEAD"), {"notes": "../../skills/notes"}
    assert (linked.cli("remove", "sweeper").returncode, linked.git("rev-parse", "HEAD")) == (2, head)
    done = linked.json("remove", "sweeper", "--yes")
    assert is_one_clean_commit(linked, head) and links(linked) == [others, others]
    assert "Open: O002 (noise)" in linked.git("log", "-1", "--format=%B")
    assert any(".env" in contents(folder) for folder in done["set_aside"])
    assert (linked.check(), rules(linked.check(since=head))) == ([], ["guard/trace"])
    skillsmith.restore(linked.library, "sweeper")
    assert [row.id for row in linked.show("sweeper").observations] == ["O001", "O002"]


def test_release_gives_back_the_text_as_it_was_adopted(project):
    write(project.folder("sweeper"), SWEEPER)
    original = contents(project.folder("sweeper"))["SKILL.md"]
    project.adopt()
    project.observe("sweeper")
    assert project.cli("hooks", "install", "git").returncode == 0
    head = project.git("rev-parse", "HEAD")
    assert project.json("release", "sweeper", "--yes")["ok"] and is_one_clean_commit(project, head)
    assert contents(project.folder("sweeper"))["SKILL.md"] == original
    assert [f.severity for f in project.check(since=head)] == ["warning"]
    edit(project.folder("sweeper") / "SKILL.md", "Run", "Start")
    assert (project.show("sweeper").governed, project.check()) == (False, [])

    shutil.move(project.folder("sweeper"), project.root / "aside")
    write(project.folder("sweeper"), SWEEPER)  # as an installer would
    assert (project.show("sweeper").governed, project.check()) == (False, [])
    shutil.rmtree(project.folder("sweeper"))
    shutil.move(project.root / "aside", project.folder("sweeper"))
    assert skillsmith.adopt(project.library, ["sweeper"]).adopted == ["sweeper"]
    assert ([row.id for row in project.show("sweeper").observations], project.check()) == (["O001"], [])


def test_a_repository_that_is_one_skill_keeps_its_lists(project):
    write(project.root, SWEEPER)
    assert skillsmith.adopt(project.library, ["."]).adopted
    skillsmith.release(project.library, ".")
    edit(project.root / "SKILL.md", '["README.md"]', "[]")
    assert rules(skillsmith.adopt(project.library, ["."]).findings) == ["guard/protect"]
    edit(project.root / "SKILL.md", "protect: []", 'protect: ["README.md"]')
    assert skillsmith.adopt(project.library, ["."]).adopted


def test_a_successor_is_not_described_by_a_stand_in(project):
    project.prose()
    refused = project.json("new", "minutes", "--from", "notes", "--replace", "--description", "TEXT")
    assert rules(refused["findings"]) == ["usage/stand-in"]


def test_a_name_keeps_its_lists(project):
    folder = project.adopt()
    project.prose()
    skillsmith.release(project.library, "sweeper")
    edit(folder / "SKILL.md", '["README.md"]', "[]")
    assert rules(skillsmith.adopt(project.library, ["sweeper"]).findings) == ["guard/protect"]
    shutil.rmtree(folder)
    project.commit_all()
    for operation, args, options in (
        (skillsmith.rename, ("notes", "sweeper"), {}),
        (skillsmith.new, ("sweeper",), {"source": "notes"}),
    ):
        assert rules(refusal(operation, project.library, *args, **options)) == [
            "guard/delete",
            "guard/protect",
        ]
    project.prose("sweeper")
    assert project.show("sweeper").revisions[0].lists.delete == ("core.*",)
