import datetime
import re
import shlex
import subprocess
from html import unescape
from pathlib import Path

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.formats.policy import Lists
from skillsmith.reports import tightening
from skillsmith.survey.show import Revision
from tests.harness import CLEAR, contents, edit, record_run, refusal, write
from tests.reports import sample


def section(html, id):
    return re.search(rf'<section id="{id}".*?</section>', html, re.S)[0]


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", html))).split())


@pytest.mark.parametrize(
    ("day", "where", "text"),
    [
        ("2027-01-01", "coming", "in 89 days"),
        ("2027-03-30", "coming", "in 1 day<"),
        ("2027-03-31", "coming", "today"),
        ("2027-04-01", "now", "1 day late"),
        ("9999-12-31", "now", "days late"),
    ],
)
def test_a_review_is_coming_until_its_day_has_passed(project, day, where, text):
    with freeze_time("2027-03-01"):
        project.prose()
        project.observe("notes", text="too chatty")
    project.cli("audit", "--as-of", day, "--html", "out/audit.html")
    html = (project.root / "out/audit.html").read_text()

    assert [id for id in ("now", "coming") if "too chatty" in section(html, id)] == [where]
    assert text in section(html, where)


def test_what_users_wrote_is_escaped(project):
    html = sample.rendered(sample.hostile(project))
    for text in (*sample.HOSTILE, '<b class="x">&', "<i>.md"):
        assert text not in html
        assert text in unescape(html)


def test_a_secret_typed_into_a_ledger_is_masked(project):
    folder = project.prose()
    project.observe("notes", "crash", "it printed KEY")
    edit(folder / "LEARNINGS.md", "KEY", "ghp_" + "a1B2" * 9)

    html = sample.rendered(project)
    assert ("it printed [redacted]" in html, "a1B2" in html) == (True, False)


def test_odd_skills_each_get_a_line(project):
    bare = "| 编号 | 分类 | 观察 | 处置 | 状态 |\n|-|-|-|-|-|\n| O1 | 误报 | 把文档当垃圾 | | 观察中 |\n"
    project.adopt("bare", {"SKILL.md": sample.skill_md("bare"), "LEARNINGS.md": bare})
    write(project.root / "skills", {"a/pdf/SKILL.md": b"caf\xe9", "b/pdf/SKILL.md": sample.skill_md("pdf")})
    project.folder("link").symlink_to("nowhere")

    html = sample.rendered(project)
    assert re.findall(r'"title"><b>(.*?)<', html) == ["bare", "skills/a/pdf", "skills/b/pdf"]
    assert "It has no review date" in section(html, "now")
    assert "skills/link" in section(html, "findings")


def test_a_long_ledger_is_cut_and_says_where_the_rest_is(project):
    runs = "| ID | Date | Version | Trigger | Result | Reflection |\n|-|-|-|-|-|-|\n"
    runs += "".join(f"| R{n} | 2020-01-01 | 1 | weekly | exit 0 | clear |\n" for n in range(1, 25))
    project.adopt("old", {"SKILL.md": sample.skill_md("old"), "LEARNINGS.md": runs})

    html = sample.rendered(project)
    assert html.count("<tr><td>") == 20
    assert "5 older runs: skillsmith show old --json" in words(html)


@pytest.mark.parametrize("target", ["skills/notes/SKILL.md", "skills", "skills/notes/SKILL.md/audit.html"])
def test_the_page_replaces_nothing_but_a_page(project, target):
    write(project.root, {"skills/notes/SKILL.md": "text", "earlier": ""})
    assert project.cli("audit", "--html", target).returncode == 2
    assert (project.folder("notes") / "SKILL.md").read_text() == "text"

    assert project.cli("audit", "--quiet", "--html", "earlier").returncode == 1
    assert project.cli("audit", "--quiet", "--html", "earlier").returncode == 0


def test_each_revision_shows_what_it_did_to_the_lists():
    newest_first = [Lists(("a", "b"), (), ()), Lists(("b", "a")), Lists(("a", "x/*"))]
    steps = tightening.steps([Revision("1", datetime.date.min, "", (), (), lists) for lists in newest_first])

    assert [[(c.name, c.removed, c.added) for c in changes] for _, changes in steps] == [
        [("delete", [], [])],
        [("protect", ["x/*"], ["b"])],
        [("protect", [], ["a", "x/*"])],
    ]


def unverified(project):
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    edit(project.draft("sweeper") / "SKILL.md", '"core.*"', '"core.[0-9]*"')
    project.apply("sweeper", closes=["O001"])


def unreadable_red(project):
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    sample.rendered(project)
    edit(project.folder("sweeper") / "LEARNINGS.md", "| watching |", "| wtching |")


def edited(old, new):
    return lambda project: edit(project.folder("sweeper") / "SKILL.md", old, new)


@pytest.mark.parametrize(
    "stop",
    [
        unverified,
        unreadable_red,
        edited('["README.md"]', "[]"),
        edited('["README.md"]', "[README.md"),
        lambda project: (project.folder("sweeper") / "LEARNINGS.md").write_bytes(b"\xff\xfe\x00"),
    ],
    ids=["to-verify", "an unreadable red", "a broken guardrail", "a broken policy", "an unreadable ledger"],
)
@freeze_time(sample.TODAY)
def test_whatever_run_refuses_is_due_now(project, stop):
    project.adopt()
    stop(project)
    reasons = refusal(skillsmith.run, project.library, "sweeper")

    html = sample.rendered(project)
    now = section(html, "now")
    assert [reason for reason in reasons if " ".join(reason.message.split()) not in words(now)] == []
    assert re.search(r"hidden *>Nothing is due", now)
    assert 'id="gone"' not in html


def test_a_red_says_how_late_it_is_and_every_date_has_its_year(project):
    with freeze_time("2026-12-30"):
        project.prose()
        project.observe("notes", "crash")
    html = sample.rendered(project, datetime.date(2027, 1, 2))

    assert "3 days late" in words(section(html, "now"))
    assert "3 days late" in words(re.search("<summary>.*?</summary>", section(html, "skills"), re.S)[0])
    dates = re.findall(r'<time datetime="(\d+)-.*?>(.*?)</time>', html)
    assert {year for year, _ in dates} == {"2026", "2027"}
    assert all(year in text for year, text in dates)


def test_a_planned_change_is_no_use_and_a_crash_is_never_clear(project):
    with freeze_time(sample.TODAY):
        project.adopt()
        for _ in range(5):
            record_run(project.library.find("sweeper"), "weekly", "exit 1, 0.1 s")
        skillsmith.reflect(project.library, "sweeper", CLEAR, every=True)
        write(project.draft("sweeper"), {"notes.txt": "a note"})
        project.apply("sweeper")
    html = sample.rendered(project)

    assert "0.1.1 8 Mar 2027 0 0 0 0 0 0.1.0 8 Mar 2027 5 5 0 0 0" in words(html)
    outcomes = re.findall(r'"outcome"><span class="tag [a-z]*">(.*?)<', html)
    assert outcomes == ["no use", *["failed"] * 5, "no use"]
    assert "ledger/all-clear" not in html
    assert "clear" not in project.cli("show", "sweeper").stdout


def test_a_draft_has_the_gates_own_question_and_nothing_is_run(project, monkeypatch):
    with freeze_time(sample.TODAY):
        project.fixed_sweeper()
        edit(project.draft("sweeper") / "SKILL.md", "dumps.\n\n```", f"dumps.\n{sample.SAFEGUARD}\n```")
        project.apply("sweeper")
        draft = project.draft("sweeper")
        edit(draft / "SKILL.md", sample.SAFEGUARD, "")
        edit(draft / "scripts/sweep.py", '"deleted"', '"removed"')
    (question,) = refusal(skillsmith.propose, project.library, "sweeper", "Tidy it", planned=True)
    before = contents(project.root), contents(draft)

    started, start = [], subprocess.Popen.__init__

    def recording(process, argv, *args, **options):
        started.append(Path(argv[0]).name)
        start(process, argv, *args, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", recording)
    drafts = words(section(sample.rendered(project), "drafts"))
    assert set(started) == {"git"}
    assert (contents(project.root), contents(draft)) == before
    for text in (f"--accept {question.key}", sample.SAFEGUARD.strip(), "apply sweeper --planned -m TEXT"):
        assert text in drafts
    assert "A draft of sweeper waits: 2 changed files, 1 question" in project.cli("audit").stdout


def test_a_backtick_in_a_name_does_not_cut_a_command(project):
    with freeze_time(sample.TODAY):
        project.adopt("it's`x`", {"SKILL.md": sample.skill_md("x")})
        project.observe("it's`x`", "crash")
    command = re.search(r'class="command".*?>(.*?)</code>', section(sample.rendered(project), "now"))[1]
    assert shlex.split(unescape(command)) == ["skillsmith", "revise", "it's`x`"]
