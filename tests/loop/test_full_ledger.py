"""A ledger's limit, and the shelf that `tidy` makes room with. The limit is lowered to keep this quick."""

import pytest

import skillsmith
from skillsmith.hooks import screen
from skillsmith.hosts.claude import Claude
from skillsmith.logs.ledger import limit
from skillsmith.snapshot import ARCHIVE, LEDGER, SHELF
from tests.harness import CLEAR, SWEEPER, edit, refusal, rules, write
from tests.hooks.hosts import payload, use

DROPPED = "[2027-01-01 dropped: by design] | dropped"


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(limit, "MAX_LINES", 200)


def runs(count, first=10):
    return [
        f"| R{n:03} | 2027-01-04 | 0.1.0 | claude | used | pending |" for n in range(first, first + count)
    ]


def observations(count, first=10, category="noise", state="| watching"):
    return [
        f"| O{n:03} | 2027-01-04 | | | {category} | fault \\| {n} | line 7 | {state} | 2099-01-01 |"
        for n in range(first, first + count)
    ]


def fill(folder, rows):
    for letter, heading in (("R", "\n## Observations"), ("O", "\n## Rules")):
        edit(folder / LEDGER, heading, "".join(f"{row}\n" for row in rows if row[2] == letter) + heading)
    return rows


def everything(folder):
    return "".join(
        (folder / name).read_text() for name in (LEDGER, ARCHIVE, SHELF) if (folder / name).exists()
    )


def tidy(project):
    return skillsmith.tidy(project.library)


@pytest.fixture
def shelved(project):
    folder = project.prose()
    fill(folder, runs(300))
    project.commit_all()
    tidy(project)
    project.commit_all()
    return folder


def test_a_warning_comes_first(project):
    fill(project.prose(), runs(150))
    assert [(one.rule, one.severity) for one in project.check()] == [("ledger/nearly-full", "warning")]
    assert "skillsmith tidy notes" in screen.answer(
        Claude().event(payload(project, use("claude", "notes"), "a"))
    )


def test_past_the_limit_it_is_refused_and_its_neighbours_are_not(project):
    fill(project.adopt(), runs(300))
    write(project.prose(), {"SKILL.md": "broken"})
    library = project.library
    for operation in (skillsmith.show, skillsmith.run, skillsmith.revise, skillsmith.restore):
        assert rules(refusal(operation, library, "sweeper")) == ["ledger/too-large"]
    assert rules(refusal(project.observe, "sweeper")) == rules(refusal(project.apply, "sweeper"))
    for found in (project.check(), project.check(since="HEAD"), skillsmith.audit(library).findings):
        assert [one.rule for one in found if one.skill == "sweeper"] == ["ledger/too-large"]
        assert "guard/trace" in rules(found)


def test_a_few_huge_rows_count_too(project, monkeypatch):
    monkeypatch.setattr(limit, "MAX_BYTES", 20_000)
    fill(project.prose(), [row.replace("used", "x" * 300) for row in runs(90)])
    assert rules(project.check()) == ["ledger/too-large"]
    assert (tidy(project).findings, project.check()) == ([], [])


@pytest.mark.parametrize("past", ["uncommitted", "committed", "sealed", "archived"])
def test_tidy_is_the_way_out_and_loses_nothing(project, monkeypatch, past):
    folder = project.fixed_sweeper()
    start = project.git("rev-parse", "HEAD")
    rows = fill(folder, runs(200) + observations(3) + observations(200, 20, state=DROPPED))
    with monkeypatch.context() as unlimited:
        unlimited.setattr(limit, "MAX_LINES", 10**6)
        if past == "sealed":
            write(folder, {"guide.md": "How to.\n"})
            project.apply("sweeper")
            start = project.git("rev-parse", "HEAD")
        elif past != "uncommitted":
            project.commit_all()
        skillsmith.reflect(project.library, "sweeper", CLEAR, runs=["R010"])
        if past == "archived":
            skillsmith.tidy(project.library)

    result = tidy(project)

    assert (result.findings, project.check(), project.check(since=start)) == ([], [], [])
    assert result.skills[0].shelved > 300
    kept = everything(folder).replace(" ", "")
    assert [row for row in rows[1:] if kept.count(row.replace(" ", "")) != 1] == []
    assert "|R010|2027-01-04|0.1.0|claude|used|clear|" in kept
    shown = {row.id: row.status for row in project.show("sweeper").observations}
    assert [shown[id] for id in ("O001", "O010", "O011", "O012")] == ["revised", *["watching"] * 3]
    assert skillsmith.restore(project.library, "sweeper").restored == []
    assert project.observe("sweeper").id == "O220"
    write(project.draft("sweeper"), {"more.md": "More.\n"})
    project.apply("sweeper")
    assert (project.git("status", "--short"), tidy(project).findings) == ("", [])
    assert project.clone(project.root.with_name("clone")).check() == []


def test_open_rows_go_last_and_reds_stay(project):
    folder = project.prose()
    fill(folder, observations(1, category="data-loss") + observations(300, 20))
    assert rules(tidy(project).findings) == ["ledger/shelved-open"]
    assert project.show("notes").observations[0].id == "O010"
    (unknown,) = refusal(skillsmith.review, project.library, "notes", "O020", "holds", "again")
    assert SHELF in unknown.hint

    project.commit_all()
    (row,) = observations(1, 20)
    edit(folder / SHELF, f"{row}\n", "")
    fill(folder, [row])
    skillsmith.review(project.library, "notes", "O020", "holds", "again")
    assert project.check() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_text(""),
        lambda path: edit(path, runs(1, 50)[0] + "\n", ""),
        lambda path: edit(path, "R050 | 2027-01-04", "R050 | 2027-01-05"),
    ],
)
def test_the_shelf_is_guarded_and_restored(project, shelved, damage):
    damage(shelved / SHELF)
    assert [(one.rule, one.path) for one in project.check()] == [("guard/history", f"skills/notes/{SHELF}")]
    assert skillsmith.restore(project.library, "notes").findings == []
    assert runs(1, 50)[0] in (shelved / SHELF).read_text()


def test_the_shelf_may_be_reformatted(project, shelved):
    (shelved / SHELF).write_bytes(
        (shelved / SHELF).read_bytes().replace(b" | ", b"  |  ").replace(b"\n", b"\r\n")
    )
    assert project.check() == []


def test_shelving_launders_no_edit(project):
    folder = project.prose()
    fill(folder, runs(300))
    project.commit_all()
    edit(folder / LEDGER, "R050 | 2027-01-04 | 0.1.0 | claude", "R050 | 2027-01-04 | 0.1.0 | codex")
    tidy(project)
    assert [(one.rule, one.subject) for one in project.check()] == [("guard/history", "R050")]


def test_tidy_commits_the_shelf_where_it_commits_the_ledger(project):
    write(project.root, {"skillsmith.yaml": "commit_ledger: true\n"})
    fill(project.prose(), runs(300))
    project.commit_all()
    assert (tidy(project).findings, project.git("status", "--short")) == ([], "")


def test_text_is_moved_by_hand(project):
    folder = project.prose()
    text = "".join(f"\nNote number {n}.\n" for n in range(150))
    edit(folder / LEDGER, "## Rules\n", f"## Rules\n{text}")
    project.commit_all()
    assert SHELF in tidy(project).findings[0].hint
    edit(folder / LEDGER, text, "")
    write(folder, {SHELF: text})
    assert project.check() == []


def test_a_ledger_that_is_too_large_to_adopt(project):
    write(project.folder("sweeper"), {**SWEEPER, LEDGER: (project.prose() / LEDGER).read_text()})
    fill(project.folder("sweeper"), runs(300))
    assert rules(skillsmith.adopt(project.library, ["sweeper"]).findings) == ["ledger/too-large"]
    assert skillsmith.tidy(project.library, ["sweeper"]).findings == []
    assert skillsmith.adopt(project.library, ["sweeper"]).adopted == ["sweeper"]
