"""Uses stay out of git until something else is written, and are counted once wherever they are."""

from datetime import date, timedelta
from itertools import count

from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, Project, edit, refusal, rules
from tests.hooks.hosts import answer, use

SESSIONS = count()


def used(project, times=1):
    for _ in range(times):
        answer(project, use("claude", "sweeper"), str(next(SESSIONS)))


def counts(project):
    return {one.version: one.uses for one in project.show("sweeper").versions if one.uses}


def rows(project):
    """Those after the first, which is the adoption."""
    return [(run.version, run.trigger, run.reflection) for run in project.show("sweeper").runs[1:]]


def audited(project):
    return {(finding.rule, finding.severity) for finding in skillsmith.audit(project.library).findings}


def test_show_list_and_audit_include_them(project, sweeper):
    with freeze_time(date.today() + timedelta(100)):
        assert ("ledger/idle", "note") in audited(project)
        used(project, 2)
        assert ("ledger/idle", "note") not in audited(project)
        (listed,) = skillsmith.list_skills(project.library).skills
        assert (listed.uses, listed.last_run) == (2, date.today())
    assert f"0.1.0    {date.today()}  2  " in project.cli("show", "sweeper").stdout
    assert rows(project) == []


def test_being_adopted_is_a_note_until_the_first_use_whose_reflection_settles_it(project, sweeper):
    assert ("ledger/unreflected", "note") in audited(project)
    assert "unreflected" not in project.cli("list").stdout
    used(project)
    assert ("ledger/unreflected", "warning") in audited(project)
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    assert "ledger/unreflected" not in dict(audited(project))
    assert rows(project) == [("0.1.0", "claude", "clear")]


def test_apply_and_tidy_write_a_row_a_version(project, sweeper):
    used(project, 3)
    edit(project.draft("sweeper") / "SKILL.md", "to delete crash", "to remove crash")
    project.apply("sweeper")
    assert "so far 3 uses, 0 with friction" in project.git("show", "HEAD")
    used(project, 2)

    assert [one.counted for one in skillsmith.tidy(project.library).skills] == [1]
    assert skillsmith.tidy(project.library).skills == []

    assert [version for version, trigger, _ in rows(project) if trigger == "uses"] == ["0.1.0", "0.1.1"]
    assert counts(project) == {"0.1.0": 3, "0.1.1": 2}
    assert project.check() == []


def test_what_is_recorded_about_a_use_brings_its_one_row(project, sweeper):
    used(project, 2)
    skillsmith.reflect(project.library, "sweeper", CLEAR, runs=["U2"])
    project.commit_all()
    seen = project.observe("sweeper")
    learnt = skillsmith.learn(project.library, "sweeper", "Ask first.").observation

    assert rows(project) == [("0.1.0", "claude", "O001, O002")]
    assert seen.run == learnt.run == "R002"
    assert counts(project) == {"0.1.0": 2}
    assert project.check() == []
    with freeze_time(date.today() + timedelta(2)):
        assert project.observe("sweeper", text="another matter").run is None


def test_a_version_that_an_agent_has_used_cannot_be_amended(project, sweeper):
    edit(project.draft("sweeper") / "SKILL.md", "to delete crash", "to remove crash")
    project.apply("sweeper")
    used(project)
    edit(project.draft("sweeper") / "SKILL.md", "to remove crash", "to clear crash")
    assert "0.1.1 has been run" in project.cli("apply", "sweeper", "--amend", "--yes").stderr


def test_a_use_that_is_not_known_is_refused(project, sweeper):
    refused = refusal(skillsmith.reflect, project.library, "sweeper", CLEAR, runs=["U7"])
    assert rules(refused) == ["ledger/unknown-id"]


def test_worktrees_share_a_count_that_a_merge_does_not_double(project, sweeper, tmp_path):
    project.commit_all()
    project.git("worktree", "add", "--quiet", "-b", "side", str(tmp_path / "side"))
    side = Project(tmp_path / "side", init=False)
    for place in (side, project):
        used(place, 2)
        assert place.git("status", "--porcelain") == ""
        skillsmith.tidy(place.library)
        place.commit_all()

    project.git("merge", "--quiet", "--no-edit", "side")

    assert counts(project) == counts(side) == {"0.1.0": 4}


def test_another_clones_uses_add_up_and_a_discarded_row_loses_none(project, sweeper, tmp_path):
    used(project, 2)
    skillsmith.tidy(project.library)
    project.git("checkout", "--", "skills")
    assert counts(project) == {"0.1.0": 2}
    skillsmith.tidy(project.library)
    project.commit_all()

    other = project.clone(tmp_path / "other")
    used(other)

    assert (counts(project), counts(other)) == ({"0.1.0": 2}, {"0.1.0": 3})
