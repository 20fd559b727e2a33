"""Questions and secrets, through each operation that commits a skill's files."""

import hashlib

import pytest

import skillsmith
from skillsmith.logs.changelog import Changelog
from skillsmith.questions import Change, Question, put
from tests.harness import SWEEPER, Project, edit, refusal, rules, write

TOKEN = "ghp_" + "Zx81kQp0vT7wLm3Rb9Yc2Hd6Nf4Gs5Jt0KaE"
PASSWORD = "tr0ub4dor" + "Horse"
SURE = f"TOKEN='{TOKEN}'\n"
DOUBTFUL = f"[db]\npassword = {PASSWORD}\n"


def skill(name, **files):
    return {"SKILL.md": f"---\nname: {name}\ndescription: Sync the files.\n---\n\nSync them.\n", **files}


def in_git(project, text):
    return text in project.git("log", "--all", "--patch", "--text")


def accepted(project, name):
    return Changelog((project.folder(name) / "CHANGELOG.md").read_text()).entries[0].accepted


@pytest.fixture
def draft(project):
    project.prose()
    return project.draft("notes")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".envrc", SURE),
        ("Makefile", SURE),
        ("tests/fixtures/reply.json", f'{{"token": "{TOKEN}"}}'),
        ("little.txt", SURE.encode("utf-16")),
        ("first.txt", TOKEN.encode("utf-16")),
        ("big.txt", SURE.encode("utf-16-be")),
        ("gbk.txt", f"令牌：{TOKEN}\n".encode("gbk")),
        ("store.db", b"\x89\x00\x01session\x00" + TOKEN.encode() + b"\x00\xff"),
        ("long.txt", "filler\n" * 80_000 + SURE),
        (f"{TOKEN}.txt", "only its name"),
    ],
    ids=range(10),
)
def test_a_sure_secret_is_refused_in_any_file(project, draft, path, content):
    write(draft, {path: content})
    write(project.folder("sync"), skill("sync", **{path: content}))

    findings = [*refusal(project.apply, "notes"), *skillsmith.adopt(project.library, ["sync"]).findings]

    assert [finding.rule for finding in findings] == ["gate/secret"] * 2
    assert TOKEN not in str([finding.to_json() for finding in findings])
    assert not project.git("ls-files", "skills/sync")


def test_a_doubtful_one_blocks_until_it_is_accepted_and_is_then_logged(project, draft):
    start = project.git("rev-parse", "HEAD")
    write(draft, {"db.ini": DOUBTFUL})
    (question,) = refusal(project.apply, "notes")
    assert (question.rule, question.line, question.to_json()["new"]) == (
        "ask/secret",
        2,
        "password = [redacted]",
    )
    assert f"--accept {question.key}" in question.hint and "its user" in question.hint
    assert PASSWORD not in f"{question!r}{question.to_json()}"
    assert not hashlib.sha256(PASSWORD.encode()).hexdigest().startswith(question.key)
    assert not in_git(project, PASSWORD)

    done = project.apply("notes", accept=[question.key])

    assert [one.key for one in done.accepted] == [question.key] and done.ok
    (logged,) = accepted(project, "notes")
    assert question.key in logged and "db.ini:2 now “password = [redacted]”" in logged
    assert logged in project.git("log", "-1", "--format=%B")
    (shown,) = project.check(since=start)
    assert (shown.rule, shown.severity) == ("gate/accepted", "warning") and logged in shown.message
    assert project.check() == project.check(since="HEAD") == []


def test_an_open_question_keeps_its_proposal_from_being_committed(project, draft):
    write(draft, {"db.ini": DOUBTFUL})
    with pytest.raises(skillsmith.Unanswered) as stopped:
        skillsmith.propose(project.library, "notes", "Add settings", planned=True)
    proposal = stopped.value.proposal

    assert rules(refusal(skillsmith.commit, proposal)) == ["ask/secret"]
    assert skillsmith.commit(proposal.accepting([proposal.questions[0].key])).commit


def test_a_key_is_for_that_very_change(project, draft):
    write(draft, {"db.ini": DOUBTFUL})
    (first,) = refusal(project.apply, "notes")
    write(draft, {"db.ini": f"# Settings\n{DOUBTFUL}", "more.md": "More.\n"})
    assert refusal(project.apply, "notes")[0].key == first.key

    edit(draft / "db.ini", "Horse", "Zebra")
    stale, question = refusal(project.apply, "notes", accept=[first.key])
    assert stale.rule == "gate/unknown-key" and first.key in stale.message and question.key != first.key

    (draft / "db.ini").unlink()
    assert rules(refusal(project.apply, "notes", accept=[first.key])) == ["gate/unknown-key"]


def test_no_key_lifts_a_refusal(project, draft):
    write(draft, {"db.ini": DOUBTFUL, "config.py.txt": SURE})
    sure, question = refusal(project.apply, "notes")
    assert refusal(project.apply, "notes", accept=[question.key]) == [sure]


def test_like_changes_make_one_question():
    def ask(rule, path, old):
        return Question(rule, "it drops a sentence", changes=(Change(path, 3, old=old),))

    findings = [ask("ask/a", "x.md", "One."), ask("ask/b", "x.md", "One."), ask("ask/a", "y.md", "Two.")]

    joined, other = put(findings, "notes")

    assert (joined.path, joined.to_json()["old"], joined.to_json()["new"]) == ("x.md", "One.\nTwo.", None)
    assert len({joined.key, other.key, findings[0].key}) == 3
    assert put(findings[::-1], "notes")[0].key == joined.key != put(findings, "other")[0].key


def test_what_was_sealed_may_stay_and_move_but_not_come_back_unasked(project, draft):
    write(draft, {"db.ini": DOUBTFUL})
    project.apply("notes", accept=[refusal(project.apply, "notes")[0].key])
    draft = project.draft("notes")
    (draft / "db.ini").rename(draft / "moved.ini")
    assert not project.apply("notes").accepted
    (project.draft("notes") / "moved.ini").unlink()
    project.apply("notes")

    (question,) = refusal(skillsmith.propose_rollback, project.library, "notes", "Undo")
    skillsmith.commit(skillsmith.propose_rollback(project.library, "notes", "Undo", accept=[question.key]))

    assert question.key in accepted(project, "notes")[0]


@pytest.mark.parametrize("then", [(), ("add", "--all"), ("commit", "--all", "--message", "Ungated")])
def test_an_edit_in_place_is_scanned(project, then):
    folder = project.prose()
    edit(folder / "SKILL.md", "## Self-reflection", f"{SURE}\n## Self-reflection")
    if then:
        project.git(*then)
    assert rules(refusal(project.apply, "notes")) == ["gate/secret"]


def test_what_was_typed_into_the_ledger_is_scanned(project, draft):
    write(draft, {"more.md": "More.\n"})
    proposal = skillsmith.propose(project.library, "notes", "Add more", planned=True)
    with (project.folder("notes") / "LEARNINGS.md").open("a") as ledger:
        ledger.write(f"\nIt worked with {TOKEN}\n")

    assert rules(refusal(skillsmith.commit, proposal)) == ["gate/moved"]
    (finding,) = refusal(project.apply, "notes")
    assert (finding.rule, finding.path) == ("gate/secret", "skills/notes/LEARNINGS.md")
    assert rules(refusal(skillsmith.new, project.library, "copy", "Copy.", source="notes")) == ["gate/secret"]


def test_adopting_all_leaves_out_only_the_skills_with_secrets(project):
    write(project.folder("old"), skill("old", **{"config.txt": SURE}))
    project.commit_all()
    write(project.folder("old"), {"config.txt": f"# Still here.\n{SURE}"})
    write(project.folder("clean"), skill("clean"))
    write(project.folder("doubtful"), skill("doubtful", **{"db.ini": DOUBTFUL}))
    write(project.folder("logged"), skill("logged", **{"LEARNINGS.md": f"# Notes\n\n{SURE}"}))

    result = skillsmith.adopt(project.library)

    assert result.adopted == ["clean", "old"]
    question, sure = (finding for finding in result.findings if finding.severity == "error")
    assert [(f.skill, f.rule) for f in (question, sure)] == [
        ("doubtful", "ask/secret"),
        ("logged", "gate/secret"),
    ]
    assert not in_git(project, PASSWORD) and not project.git("ls-files", "skills/logged")
    assert rules(skillsmith.adopt(project.library, ["clean"], accept=[question.key]).findings) == [
        "gate/unknown-key"
    ]
    assert skillsmith.adopt(project.library, ["doubtful"], accept=[question.key]).ok
    assert question.key in accepted(project, "doubtful")[0]


def test_a_governed_skill_brings_no_secret_into_another_repository(project, tmp_path):
    write(project.folder("sweeper"), {**SWEEPER, "db.ini": DOUBTFUL})
    project.commit_all()
    skillsmith.adopt(project.library)
    assert skillsmith.new(project.library, "twin", "Sweep too.", source="sweeper").commit
    other = Project(tmp_path / "other")
    other.prose()
    source = str(project.folder("sweeper"))

    assert rules(refusal(skillsmith.new, other.library, "copy", "Sweep.", source=source)) == ["ask/secret"]
    project.folder("sweeper").rename(other.folder("sweeper"))
    write(other.draft("sweeper"), {"more.md": "More.\n"})
    assert rules(refusal(other.apply, "sweeper")) == ["ask/secret"]
    (question,) = skillsmith.adopt(other.library, ["sweeper"]).findings
    assert not in_git(other, PASSWORD)

    assert skillsmith.adopt(other.library, ["sweeper"], accept=[question.key]).commits
    assert question.key in other.git("log", "-1", "--format=%B")


def test_a_copy_of_a_draft_is_scanned(project, draft):
    write(draft, {"db.ini": DOUBTFUL})
    (question,) = refusal(skillsmith.new, project.library, "copy", "Copy.", source="notes")
    assert (project.root / question.path) == draft / "db.ini" and not project.folder("copy").exists()

    skillsmith.new(project.library, "copy", "Copy.", source="notes", accept=[question.key])

    assert question.key in accepted(project, "copy")[0]


def test_imported_entries_a_description_and_a_message_are_masked_and_that_is_said(project):
    entry = f"## [LRN-20270101-001] correction\n\n### Summary\nLog in with {TOKEN}\n\n### Details\n{DOUBTFUL}"
    write(project.root, {"import.md": entry})
    write(project.folder("sync"), skill("sync"))

    adopted = skillsmith.adopt(project.library, ["sync"], import_from=project.root / "import.md")
    created = skillsmith.new(project.library, "login", f"Log in with {TOKEN}.")

    assert adopted.imported == 1 and rules(adopted.findings) == rules(created.findings) == ["secret/masked"]
    write(project.draft("sync"), {"more.md": "More.\n"})
    assert rules(project.apply("sync", f"Tried with {TOKEN}").findings) == ["secret/masked"]
    assert not in_git(project, TOKEN) and not in_git(project, PASSWORD)
