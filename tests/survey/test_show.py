from freezegun import freeze_time

import skillsmith
from tests.harness import edit, rules, write
from tests.reports.sample import skill_md


def test_list_counts_what_waits_and_gets_past_a_bad_skill(project):
    with freeze_time("2027-03-01"):
        project.prose("notes")
        project.observe("notes", "crash")
        project.observe("notes", "slow", review_by="2027-03-04")
        project.observe("notes", "noise", review_by="2027-03-05")
    with freeze_time("2027-03-05"):
        edit(project.draft("notes") / "SKILL.md", 'Take meeting notes."', 'Take brief notes."')
        project.apply("notes")
        write(project.root / "skills", {"bad/SKILL.md": b"caf\xe9", "plain/SKILL.md": skill_md("plain")})
        listed = skillsmith.list_skills(project.library)

    notes, plain = listed.skills
    assert (notes.open, notes.due, notes.overdue, str(notes.last_run)) == (3, 1, 1, "2027-03-01")
    assert (plain.governed, rules(listed.findings), listed.ok) == (False, ["file/encoding"], True)


def test_show_gives_the_rows_and_each_revisions_lists(project):
    project.fixed_sweeper()
    shown = project.json("show", "sweeper")

    assert (shown["version"], shown["sealed"]) == ("0.1.1", True)
    assert [(row["id"], row["status"], row["due"]) for row in shown["observations"]] == [
        ("O001", "revised", False)
    ]
    assert [one["lists"]["delete"] for one in shown["revisions"]] == [["core.[0-9]*"], ["core.*"]]
