"""Templates: an audit's commands pasted one after another, and a placeholder that is left in."""

import datetime
import re
import shlex
from pathlib import Path

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.rules.typed import STAND_INS
from tests.harness import contents, edit, refusal, rules, write
from tests.hints.shell import filled

SOURCE = "\n".join(path.read_text() for path in Path(skillsmith.__file__).parent.rglob("*.py"))


def found(project, rule, **options):
    return [f for f in skillsmith.audit(project.library, **options).findings if f.rule == rule]


def commands(finding):
    return [shlex.split(filled(command)) for command in re.findall(r"`skillsmith (.*?)`", finding.hint)]


@pytest.mark.parametrize("categories", [("noise", "noise"), ("noise", "slow", "wording")])
def test_rows_that_are_due_together_can_be_fixed_one_by_one(project, categories):
    project.prose()
    for number, category in enumerate(categories):
        project.observe("notes", category, f"fault {number}")
    due = found(project, "ledger/due")
    for number, finding in enumerate(due):
        assert [f.subject for f in found(project, "ledger/due")] == [f.subject for f in due[number:]]
        write(project.draft("notes"), {f"fix-{number}.txt": "mended"})
        assert project.cli(*commands(finding)[1], "--yes").returncode == 0

    assert [row.status for row in project.show("notes").observations] == ["to-verify"] * len(categories)
    assert not project.observe("notes", "noise", "something else").due


def test_a_row_that_the_others_revision_cured_needs_only_a_review(project):
    project.prose()
    project.observe("notes")
    project.observe("notes", same_as="O001")
    write(project.draft("notes"), {"fix.txt": "mended"})
    project.apply("notes", closes=["O001"])

    (left,) = found(project, "ledger/due")
    assert project.cli(*commands(left)[-1]).returncode == 0
    assert [row.status for row in project.show("notes").observations] == ["to-verify", "revised"]


@pytest.mark.parametrize(
    ("revised", "verdicts"),
    [(False, ["holds", "dropped", "extended"]), (True, ["fixed", "holds", "extended"])],
)
def test_each_command_for_a_late_review_is_whole(project, revised, verdicts):
    project.prose()
    ids = [project.observe("notes", text=f"fault {number}").id for number in range(3)]
    if revised:
        write(project.draft("notes"), {"fix.txt": "mended"})
        project.apply("notes", closes=ids)
    late = found(project, "ledger/overdue", as_of=datetime.date.today() + datetime.timedelta(40))
    for number, finding in enumerate(late):
        assert project.cli(*commands(finding)[number]).returncode == 0

    rows = sorted(project.show("notes").observations, key=lambda row: row.id)
    assert [row.history[-1].kind for row in rows] == verdicts


def test_no_hint_has_a_review_without_its_verdict():
    reviews = re.findall(r"skillsmith review \S+ \S+ -[^`\n]*", SOURCE)
    assert len(reviews) > 4
    assert [one for one in reviews if not re.search(r"--(holds|fixed|drop|extend|same-as|\{)", one)] == []


def test_every_stand_in_of_a_hint_is_known():
    options = "-m|--note|--evidence|--description|--said|--action|--trigger"
    assert {"TEXT"} <= set(re.findall(rf" (?:{options}) ([A-Z_]{{2,}})\b", SOURCE)) <= STAND_INS


def test_a_stand_in_reaches_no_log(project):
    project.adopt()
    project.observe("sweeper", "crash")
    edit(project.draft("sweeper") / "SKILL.md", "crash dumps.", "old crash dumps.")
    library, before = project.library, contents(project.root)
    seen = {"category": "noise", "text": "it repeats itself", "evidence": "line 7", "action": "cut it"}

    for text in ("TEXT", " <MESSAGE> "):
        stopped = [
            refusal(skillsmith.propose, library, "sweeper", text, closes=["O001"]),
            refusal(skillsmith.review, library, "sweeper", "O001", "drop", text),
            refusal(skillsmith.learn, library, "sweeper", "Skip the vendor folder.", said=text),
            refusal(skillsmith.rule, library, "sweeper", text),
            refusal(skillsmith.new, library, "other", text),
            refusal(skillsmith.run, library, "sweeper", trigger=text),
            *(
                refusal(skillsmith.observe, library, "sweeper", **{**seen, field: text})
                for field in ("text", "evidence", "action")
            ),
        ]
        assert [rules(findings) for findings in stopped] == [["usage/stand-in"]] * 9
    assert contents(project.root) == before
    assert project.apply("sweeper", "Say TEXT less often", closes=["O001"]).commit


@freeze_time("2027-03-01")
def test_an_audit_names_a_red_that_only_waits_for_its_review(project):
    project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    edit(project.draft("sweeper") / "SKILL.md", '"core.*"', '"core.[0-9]*"')
    project.apply("sweeper", closes=["O001"])

    (red,) = found(project, "ledger/open-red")
    assert refusal(skillsmith.run, project.library, "sweeper") == [red]
    assert project.cli(*commands(red)[0]).returncode == 0
    assert skillsmith.audit(project.library).ok
