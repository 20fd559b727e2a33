"""Growth, as `check`, `audit` and `apply` report it."""

from freezegun import freeze_time

import skillsmith
from skillsmith.store.baseline import Baseline
from skillsmith.store.uses import counter
from skillsmith.store.uses.rows import Uses
from tests.harness import edit, rules, write
from tests.reports.sample import skill_md

LONG = "Mind this step.\n" * 600
SAME = "Open a pull request for the current branch."


def add(project, top="skills", **descriptions):
    write(
        project.root / top, {f"{name}/SKILL.md": skill_md(name, text) for name, text in descriptions.items()}
    )


def found(findings):
    return [(f.rule, f.severity, f.path) for f in findings if f.rule.startswith(("size/", "library/"))]


def test_a_library_that_is_only_checked_gets_a_line_for_each_kind(project):
    write(project.root, {f"skills/{name}/SKILL.md": skill_md(name, SAME, LONG) for name in "abc"})

    done = project.cli("check")
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            "note: 3 size/body in a, b, c",
            "note: 2 library/twin in b, c",
            "  hint: `skillsmith check --notes` lists each, with its remedy",
            "3 skills checked: 5 notes.",
        ],
    )
    assert project.cli("check", "--notes").stdout.count("[library/twin]") == 2


def test_the_change_that_makes_a_skill_too_long_is_warned_and_goes_in(project):
    project.prose()
    edit(project.draft("notes") / "SKILL.md", "## Self-reflection", f"{LONG}\n## Self-reflection")

    assert rules(f for f in project.apply("notes").findings if f.severity == "warning") == ["size/body"]
    assert found(project.check()) == [("size/body", "warning", "skills/notes/SKILL.md")]


def test_rules_that_pile_up(project):
    project.prose()
    for number in range(13):
        skillsmith.rule(project.library, "notes", f"Name speaker {number} in full.")
    assert found(project.check()) == [("size/rules", "warning", "skills/notes/LEARNINGS.md")]
    skillsmith.rule(project.library, "notes", "speaker 12", retire=True)
    assert found(project.check()) == []


def test_twins_follow_the_descriptions_and_who_governs_them(project, monkeypatch):
    monkeypatch.setattr("skillsmith.store.cache.is_settled", lambda *_: True)
    add(project, a=SAME, b="Sort the mail.", c=SAME)
    assert found(project.check()) == [("library/twin", "note", "skills/c/SKILL.md")]
    add(project, b=SAME, c="Sort the mail.")
    assert found(project.check()) == [("library/twin", "note", "skills/b/SKILL.md")]
    skillsmith.adopt(project.library, ["a"])
    assert found(project.check()) == [("library/twin", "warning", "skills/b/SKILL.md")]
    add(project, b=f"{SAME}\ndisable-model-invocation: true")
    assert found(project.check()) == []


def test_a_skill_may_repeat_the_words_of_one_inside_it(project):
    add(project, outer=SAME)
    add(project, "skills/outer", inner=SAME)
    assert found(project.check()) == []


def test_each_package_has_a_listing_of_its_own(project):
    def many(letter):
        return {f"{letter}{n}": f"{letter}{n}x " * 230 for n in range(5)}

    add(project, **many("a"))
    add(project, "web/.claude/skills", **many("b"))
    assert found(project.check()) == []
    add(project, ".claude/skills", **many("c"))
    assert found(project.check()) == [("size/listing", "note", ".claude/skills")]
    write(project.root, {"skillsmith.yaml": "listing_characters: 40000\n"})
    assert project.check() == []


def test_an_audit_of_one_skill_does_not_take_its_twin_for_gone(project):
    add(project, a=SAME, b=SAME)
    write(project.root, {"skillsmith.yaml": "listing_characters: 10\n"})
    assert rules(skillsmith.audit(project.library).new) == [
        "ledger/ungoverned",
        "library/twin",
        "size/listing",
    ]
    assert skillsmith.audit(project.library, ["b"]).gone == []
    assert skillsmith.audit(project.library).new == set()
    add(project, b="Sort the mail.")
    assert rules(skillsmith.audit(project.library).gone) == ["library/twin"]


def test_a_skill_that_is_passed_over_while_others_are_used(project):
    def use(name, day, times=1):
        path = Uses.of(Baseline(project.library.find(name))).path
        with freeze_time(day):
            for _ in range(times):
                counter.add_use(path, "0.1.0", "claude")

    def audit(*names):
        with freeze_time("2027-12-01"):
            return skillsmith.audit(project.library, names)

    with freeze_time("2027-01-01"):
        add(project, busy="Sort the mail.", idle=SAME, manual="Deploy.\ndisable-model-invocation: true")
        skillsmith.adopt(project.library)
    use("busy", "2027-01-30", times=20)
    assert found(audit().findings) == []

    use("busy", "2027-01-31")
    findings = audit().findings
    assert found(findings) == [("library/unused", "note", "skills/idle/LEARNINGS.md")]
    assert [f.skill for f in findings if f.rule == "ledger/idle"] == ["busy", "manual"]
    assert (audit("idle").gone, found(project.check())) == ([], [])

    use("idle", "2027-02-01")
    assert found(audit().findings) == []
