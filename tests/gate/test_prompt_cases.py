"""Which results of prompt cases let a draft through. The agent is a table of what each attempt misses."""

import pytest

import skillsmith
from skillsmith.gate.prompt_cases import Grade
from tests.harness import edit, refusal, write

MAIN = "---\nname: notes\ndescription: Take notes.\n---\n\nTake notes.\n"
CASE = "- {name: dated, prompt: Write it up., expectations: [date, names]}\n"
PROOF = "- {name: dated, prompt: Write it up., expectations: [date], covers: O001}\n"


def revised(project, old_cases, new_cases):
    project.adopt("notes", {"SKILL.md": MAIN, "tests/cases.yaml": old_cases})
    draft = project.draft("notes")
    edit(draft / "SKILL.md", "\nTake notes.", "\nTake short notes.")
    write(draft, {"tests/cases.yaml": new_cases})
    return draft


def examine(project, *misses):
    """Each run of a case takes the next of `misses`, and all must be used."""
    waiting = list(misses)
    result = skillsmith.run_cases(project.library, "notes", lambda *_: Grade(waiting.pop(0)))
    assert not waiting
    return result


@pytest.mark.parametrize(
    ("old_cases", "misses", "passes"),
    [
        (CASE, ([], []), True),
        (CASE, ([], ["date"], []), True),
        (CASE, ([], ["date"], ["date"]), False),
        (CASE, ([], ["date"], ["names"]), False),
        (CASE, (["date"], ["date"]), True),
        (CASE, (["date"], ["names"], ["names"]), False),
        ("", (["date"], ["date"], ["date"]), False),
    ],
    ids=[
        "holds",
        "bad luck",
        "worse",
        "worse in two ways",
        "no worse",
        "one fault for another",
        "new and failing",
    ],
)
def test_a_case_that_is_worse_twice_refuses_the_change(project, old_cases, misses, passes):
    revised(project, old_cases, CASE)
    assert examine(project, *misses).ok == passes
    if passes:
        assert project.apply("notes").commit
    else:
        assert "`dated` failed twice" in refusal(project.apply, "notes")[0].message


def test_gains_do_not_outweigh_one_loss(project):
    cases = "".join(f"- {{name: c{n}, prompt: Task {n}., expectations: [it]}}\n" for n in range(4))
    revised(project, cases, cases)
    result = examine(project, *[["it"], []] * 3, [], ["it"], ["it"])
    assert [case.passed for case in result.cases] == [True, True, True, False]
    assert [finding.subject for finding in refusal(project.apply, "notes")] == ["c3"]


def test_cases_that_no_agent_has_run_are_logged_and_do_not_block(project):
    revised(project, CASE, CASE)
    assert "Not run, for want of an agent: dated" in project.apply("notes").notes


def test_a_result_counts_only_for_the_very_draft(project):
    draft = revised(project, CASE, CASE)
    write(project.root, {"skillsmith.yaml": "test_agent: claude\n"})
    examine(project, [], [])
    edit(draft / "SKILL.md", "short", "brief")
    assert "no agent has run these files" in refusal(project.apply, "notes")[0].message
    edit(draft / "SKILL.md", "brief", "short")
    assert project.apply("notes").commit


@pytest.mark.parametrize(
    ("misses", "status"),
    [((["date"], []), "revised"), (([], []), "to-verify"), ((["date"], ["date"], []), "to-verify")],
)
def test_proof_is_a_failure_before_and_a_pass_at_once(project, misses, status):
    revised(project, "", PROOF)
    project.observe("notes", "crash", "it stops at the date")
    examine(project, *misses)
    assert project.apply("notes", closes=["O001"]).closes == {"O001": status}


def test_an_edited_case_also_runs_as_it_was(project):
    revised(project, CASE, CASE.replace("Write it up.", "Say yes."))
    result = examine(project, [], [], [], ["date"], ["date"])
    assert [(case.as_it_was, case.passed) for case in result.cases] == [(False, True), (True, False)]
    assert not result.ok


def test_with_no_change_there_is_nothing_to_compare(project):
    project.adopt("notes", {"SKILL.md": MAIN, "tests/cases.yaml": CASE})
    (case,) = examine(project, []).cases
    assert (case.passed, case.passed_before) == (True, None)
