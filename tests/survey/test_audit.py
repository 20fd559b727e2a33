import datetime
import shutil

import pytest
from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, contents, edit, record_run, rules, write
from tests.reports.sample import skill_md

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture(autouse=True)
def clock():
    with freeze_time("2027-03-01") as clock:
        yield clock


def reflected(project, *names):
    write(project.root, {f"skills/{name}/SKILL.md": skill_md(name) for name in names})
    skillsmith.adopt(project.library, names)
    for name in names:
        skillsmith.reflect(project.library, name, CLEAR)


def audit(project, *names, **options):
    return skillsmith.audit(project.library, names, **options)


@pytest.mark.parametrize(
    ("today", "expected", "ok"),
    [
        ("2027-03-31", [], True),
        ("2027-04-01", ["ledger/overdue"], False),
        ("2027-05-29", ["ledger/overdue"], False),
        ("2027-05-30", ["ledger/idle", "ledger/overdue"], False),
    ],
)
def test_a_ledger_goes_stale_by_the_clock(project, clock, today, expected, ok):
    reflected(project, "notes")
    project.observe("notes")
    ahead = audit(project, as_of=datetime.date.fromisoformat(today))
    assert not (project.root / ".skillsmith/audits").exists()

    clock.move_to(today)
    then = audit(project)
    assert (rules(then.findings), then.ok) == (expected, ok)
    assert ahead.findings == then.findings


def test_the_most_urgent_come_first(project, clock):
    reflected(project, "e-late", "f-twice", "g-edited", "h-red", "c-ran")
    project.adopt("b-adopted", {"SKILL.md": skill_md("b-adopted")})
    write(project.root, {"skills/a-plain/SKILL.md": skill_md("a-plain"), "skills/d-bad/SKILL.md": "text"})
    project.observe("e-late", text="late", review_by="2027-03-01")
    project.observe("f-twice", text="once")
    project.observe("f-twice", text="twice")
    project.observe("h-red", "crash", review_by="2027-03-09")
    edit(project.folder("g-edited") / "SKILL.md", "these", "those")
    record_run(project.library.find("c-ran"), "manual", "exit 0")
    clock.move_to("2027-03-02")

    findings = [
        (f.skill, f.rule) for f in audit(project).findings if f.subject != "O001" or f.skill != "h-red"
    ]
    assert audit(project).findings[0].skill == "h-red"
    assert findings == [
        ("g-edited", "guard/trace"),
        *[("f-twice", "ledger/due")] * 2,
        ("e-late", "ledger/overdue"),
        ("d-bad", "spec/frontmatter"),
        ("c-ran", "ledger/unreflected"),
        ("a-plain", "ledger/ungoverned"),
        ("d-bad", "ledger/ungoverned"),
        ("b-adopted", "ledger/unreflected"),
    ]


def test_says_what_is_new_and_what_is_gone(project):
    reflected(project, "notes")
    project.observe("notes", "crash")
    assert rules(audit(project).news) == ["ledger/due"]

    record_run(project.library.find("notes"), "manual", "exit 0")  # The red's row moves down a line.
    second = audit(project)
    assert (rules(second.new), second.news, second.ok) == (["ledger/unreflected"], [], False)

    record_run(project.library.find("notes"), "manual", "exit 0")
    skillsmith.review(project.library, "notes", "O001", "drop", "it was the disk")
    third = audit(project)
    assert (third.new, [(f.skill, f.rule) for f in third.gone]) == (set(), [("notes", "ledger/due")])
    assert audit(project).gone == []


def test_a_due_yellow_that_turns_red_is_news(project):
    reflected(project, "notes")
    project.observe("notes", text="once")
    project.observe("notes", text="twice")
    audit(project)
    edit(project.folder("notes") / "LEARNINGS.md", "🟡 yellow | noise | once", "🔴 red | noise | once")

    later = audit(project)
    assert ([(f.subject, f.severity) for f in later.news], later.gone) == ([("O001", "error")], [])


def test_an_audit_of_one_skill_leaves_the_others_as_they_were(project):
    reflected(project, "one", "two")
    project.observe("one", "crash")
    project.observe("two", "crash")
    assert rules(audit(project).findings) == ["ledger/due", "ledger/pattern"]

    for later in (audit(project, "one"), audit(project)):
        assert (later.new, later.gone) == (set(), [])


def test_removed_skills_and_mended_links_are_gone(project):
    write(project.root, {"skills/one/SKILL.md": skill_md("one"), "skills/two/SKILL.md": skill_md("two")})
    (project.root / "skills/link").symlink_to("../later")
    assert "skill/dangling-link" in rules(audit(project).new)
    assert audit(project).new == set()

    shutil.rmtree(project.folder("two"))
    (project.root / "later").mkdir()
    assert {(f.path, f.rule) for f in audit(project).gone} == {
        ("skills/two/SKILL.md", "ledger/ungoverned"),
        ("skills/link", "skill/dangling-link"),
    }


def test_keeps_twelve_reports_and_passes_over_a_damaged_one(project, clock):
    write(project.folder("notes"), {"SKILL.md": "no frontmatter"})
    for day in range(1, 15):
        clock.move_to(f"2027-03-{day:02}")
        audit(project)
    stored = sorted((project.root / ".skillsmith/audits").iterdir())
    assert [path.stem[-2:] for path in stored] == [f"{day:02}" for day in range(3, 15)]

    stored[-1].write_text('{"date": "2027-03-14", "findings": {"skills/notes": [{"odd": 1}]}}')
    stored[-2].write_text("{")
    write(stored[0].parent, {"1st-copy.json": "{}"})
    later = audit(project)
    assert (later.previous, later.new) == (datetime.date(2027, 3, 12), set())


def test_reports_move_with_the_repository(project, tmp_path):
    write(project.folder("notes"), {"SKILL.md": "no frontmatter"})
    audit(project)
    project.root = project.root.rename(tmp_path / "moved")
    later = audit(project)
    assert (later.new, later.gone) == (set(), [])


def test_a_report_holds_no_secret(project):
    reflected(project, "notes")
    project.observe("notes", "crash", "it printed KEY")
    edit(project.folder("notes") / "LEARNINGS.md", "KEY", TOKEN)
    audit(project)

    (stored,) = contents(project.root / ".skillsmith/audits").values()
    assert b"it printed [redacted]" in stored
    assert audit(project).new == set()


def test_a_report_that_cannot_be_kept_is_only_a_warning(project):
    write(project.root, {"skills/notes/SKILL.md": skill_md("notes"), ".skillsmith/audits": "in the way"})
    result = audit(project)
    assert (rules(result.findings), result.ok) == (["file/unusable", "ledger/ungoverned"], True)


def test_one_unreadable_ledger_stops_nothing(project):
    reflected(project, "bad", "good")
    project.observe("good", "crash")
    write(project.folder("bad"), {"LEARNINGS.md": b"caf\xe9"})

    assert [(f.skill, f.rule) for f in audit(project).findings] == [
        ("good", "ledger/due"),
        ("bad", "file/encoding"),
    ]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(b"| watching |", b"| wtching |"),
        lambda text: text + b"\xff\xfe\x00",
        lambda text: b"".join(line for line in text.splitlines(True) if b"| crash |" not in line),
    ],
    ids=["an unreadable row", "an unreadable file", "a deleted row"],
)
def test_a_red_that_cannot_be_seen_is_not_gone(project, damage):
    reflected(project, "notes")
    project.observe("notes", "crash")
    project.git("commit", "--quiet", "--all", "--allow-empty", "--message", "a red")
    audit(project)
    ledger = project.folder("notes") / "LEARNINGS.md"
    whole = ledger.read_bytes()
    ledger.write_bytes(damage(whole))

    blind = audit(project)
    assert ("ledger/due" in rules(blind.findings), blind.gone, blind.ok) == (False, [], False)
    ledger.write_bytes(whole)
    skillsmith.review(project.library, "notes", "O001", "drop", "it was the disk")
    assert "ledger/due" in rules(audit(project).gone)
