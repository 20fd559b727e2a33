import datetime
import re
from html import unescape

import pytest
from freezegun import freeze_time

from skillsmith.formats.policy import Lists
from skillsmith.reports import tightening
from skillsmith.survey.show import Revision
from tests.harness import edit, write
from tests.reports import sample


def section(html, id):
    return re.search(rf'<section id="{id}">.*?</section>', html, re.S)[0]


@pytest.mark.parametrize(
    ("day", "where", "words"),
    [
        ("2027-01-01", "coming", "in 89 days"),
        ("2027-03-30", "coming", "in 1 day<"),
        ("2027-03-31", "coming", "today"),
        ("2027-04-01", "due", "1 day late"),
        ("9999-12-31", "due", "days late"),
    ],
)
def test_a_review_is_coming_until_its_day_has_passed(project, day, where, words):
    with freeze_time("2027-03-01"):
        project.prose()
        project.observe("notes", text="too chatty")
    project.cli("audit", "--as-of", day, "--html", "out/audit.html")
    html = (project.root / "out/audit.html").read_text()

    assert [id for id in ("due", "coming") if "too chatty" in section(html, id)] == [where]
    assert words in section(html, where)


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
    assert "it has no date" in section(html, "due")
    assert "skills/link" in section(html, "findings")


def test_a_long_ledger_is_cut_and_says_where_the_rest_is(project):
    runs = "| ID | Date | Version | Trigger | Result | Reflection |\n|-|-|-|-|-|-|\n"
    runs += "".join(f"| R{n} | 2020-01-01 | 1 | weekly | exit 0 | clear |\n" for n in range(1, 25))
    project.adopt("old", {"SKILL.md": sample.skill_md("old"), "LEARNINGS.md": runs})

    html = sample.rendered(project)
    assert html.count("<tr><td>") == 20
    assert "5 older runs: <code>skillsmith show old --json</code>" in html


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
