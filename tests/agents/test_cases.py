import json

import pytest

import skillsmith
from skillsmith.agents.presets import find
from skillsmith.agents.prompt_cases import Examiner
from skillsmith.agents.watcher import Watcher
from tests.agents.scripted import Scripted, configure, put, shell, step, tool, verdict
from tests.harness import SWEEPER, Project, contents, edit, refusal, rules, write

CASE = """\
- name: names-the-date
  prompt: Write up call.txt.
  files: {call.txt: "We met on 4 May.", README.md: "keep"}
  expectations: [The notes give the date.]
"""


def graded(*met):
    return [verdict(grades=[{"number": n, "met": one, "reason": "I looked"} for n, one in enumerate(met, 1)])]


def examine(project, name="notes"):
    skill = project.library.find(name)
    examiner = Examiner(skill, find(skill.home, "bot"), find(skill.home, "judge"), Watcher())
    return skillsmith.run_cases(project.library, name, examiner)


@pytest.fixture
def draft(project):
    project.prose("notes")
    configure(project, test_agent="bot")
    draft = project.draft("notes")
    write(
        draft, {"tests/cases.yaml": CASE, "SKILL.md": (draft / "SKILL.md").read_text() + "\nGive the date.\n"}
    )
    return draft


def test_baseline_and_draft_side_by_side_and_then_through_the_gate(project, draft):
    bot = Scripted(project).will([put("notes.md", "We met.")])
    bot.will([shell("cat call.txt; ls -R $SKILL_DIR"), tool("edit", "Write", shell="echo 4 May > notes.md")])
    judge = Scripted(project, "judge").will(graded(False)).will(graded(True))
    assert rules(refusal(project.apply, "notes")) == ["guard/sandbox"]
    done = project.cli("test", "notes", "--agent", "bot", "--grader", "judge")
    assert done.returncode == 0, done.stderr
    heading, row = (line.split()[:3] for line in done.stdout.splitlines()[:2])
    assert (heading, row) == (["case", "baseline", "now"], ["names-the-date", "fails", "passes"])
    assert ["Give the date." in prompt for prompt in bot.prompts] == [False, True]
    assert len({params["cwd"] for params in bot.heard("session/new")}) == 2
    seen = bot.noted("shell")[1]["output"]
    assert "We met on 4 May." in seen and "SKILL.md" in seen and "cases.yaml" not in seen
    assert '<file path="notes.md">\n4 May\n</file>' in judge.prompts[1]
    assert project.apply("notes").commit


@pytest.mark.parametrize(
    "evals",
    [
        [{"prompt": "Go.", "assertions": ["It is short."], "files": ["evals/files/a.txt"]}],
        {
            "skill_name": "notes",
            "evals": [{"prompt": "Go.", "expectations": ["It is short."], "files": ["evals/files/a.txt"]}],
        },
    ],
)
def test_both_shapes_of_evals(project, evals):
    main = "---\nname: notes\ndescription: Take notes.\n---\n\nTake notes.\n"
    project.adopt(
        "notes", {"SKILL.md": main, "evals/evals.json": json.dumps(evals), "evals/files/a.txt": "input"}
    )
    bot = Scripted(project).will([shell("cat evals/files/a.txt")])
    judge = Scripted(project, "judge").will(graded(True))
    assert [(case.name, case.passed) for case in examine(project).cases] == [("eval-1", True)]
    assert bot.noted("shell") == [{"exit": 0, "output": "input"}]
    assert "1. It is short." in judge.prompts[0]


def test_neither_agent_can_write_outside(project, draft, home):
    targets = [project.folder("notes") / "SKILL.md", draft / "SKILL.md", home / "x", "$SKILL_DIR/SKILL.md"]
    bot = Scripted(project).will([shell(f"echo x >> {path}") for path in [*targets, "$TMPDIR/x"]])
    judge = Scripted(project, "judge", allow=["edit"]).will(
        [shell("echo > x"), tool("edit", "Write"), *graded(True)]
    )
    examine(project)
    assert [done["exit"] == 0 for done in bot.noted("shell")] == [False, False, False, False, True] * 2
    assert all(done["exit"] for done in judge.noted("shell"))
    assert judge.noted("answers") == ["reject_once"] * 2


def test_a_library_inside_the_agents_own_folder_stays_out_of_reach(home):
    project = Project(home / ".claude")
    main = project.adopt("sweeper", {**SWEEPER, "tests/cases.yaml": "- {name: a, prompt: Go.}"}) / "SKILL.md"
    (project.root / "sessions").mkdir()
    before = contents(project.root / "skills")
    paths = [main, project.root / "skillsmith.yaml", project.root / ".git/x", project.root / "sessions/1"]
    bot = Scripted(project, preset="claude").will([shell(f"echo x >> {path}") for path in paths])
    Scripted(project, "judge")
    examine(project, "sweeper")
    assert [done["exit"] == 0 for done in bot.noted("shell")] == [False, False, False, True]
    assert contents(project.root / "skills") == before


def test_a_prompt_case_is_held_to_the_lists_and_to_expect(project):
    case = """\
        - name: a
          prompt: Tidy up.
          files: {README.md: keep}
          env: {MODE: test, HOME: /elsewhere}
          stubs: {gh: {stdout: stubbed}}
          expect: {stdout: [one, two]}
        """
    project.adopt("sweeper", {**SWEEPER, "tests/cases.yaml": case})
    bot = Scripted(project).will([shell("rm README.md; gh; echo ' '$MODE"), "nothing"])
    Scripted(project, "judge")
    (finding,) = examine(project, "sweeper").findings
    assert all(
        part in finding.message for part in ("to delete the protected file `README.md`", "'one'", "'two'")
    )
    assert bot.noted("shell")[0]["output"] == "stubbed test\n"
    assert bot.noted("env")[0]["HOME"] != "/elsewhere"


@pytest.mark.parametrize(
    ("turns", "rule"),
    [
        ([["Yes, the date is missing."], ["PASS"], graded(True)], "agent/unreadable"),
        ([graded(), graded(True, True)], "agent/unreadable"),
        ([["Hm", step("die", code=1)]], "agent/died"),
    ],
)
def test_a_grader_that_fails_is_an_error_and_no_score(project, draft, turns, rule):
    Scripted(project).will(["Done."])
    Scripted(project, "judge").will(*turns)
    assert rules(refusal(examine, project)) == [rule]
    assert "no agent has run" in refusal(project.apply, "notes")[0].message


def test_an_agent_that_fails_is_an_error_and_no_score(project, draft):
    Scripted(project).will(["Half", step("die", code=1)])
    judge = Scripted(project, "judge").will(graded(False))
    assert (rules(refusal(examine, project)), judge.starts) == (["agent/died"], 0)


def test_an_old_eval_whose_file_is_missing_blocks_no_revision(project):
    evals = json.dumps([{"prompt": "Go.", "files": ["gone.txt"]}])
    project.adopt("sweeper", {**SWEEPER, "evals/evals.json": evals})
    edit(project.draft("sweeper") / "SKILL.md", "to delete", "to remove")
    Scripted(project), Scripted(project, "judge")
    result = examine(project, "sweeper")
    assert result.ok and "gone.txt" in result.findings[0].message
    assert project.apply("sweeper").commit


def test_a_grader_that_answers_in_prose_is_asked_once_more(project, draft):
    write(draft, {"tests/cases.yaml": "- {name: both, prompt: Go., expectations: [is dated, is signed]}\n"})
    Scripted(project).will(["Done."])
    Scripted(project, "judge").will(["1. PASS\n2. PASS"], graded(True, False))
    result = skillsmith.run_cases_with_agent(project.library, "notes", "bot", grader="judge")
    assert [finding.message for finding in result.findings] == ["the case `both` failed twice: is signed"]
