"""Our hooks, called by the real Gemini CLI."""

import json
import re
import shlex

import pytest

import skillsmith
from tests.gate.test_questions import DOUBTFUL
from tests.harness import CLEAR, edit, write
from tests.hooks.hosts import answer, use
from tests.hooks.test_story import PULL_REQUESTS, RULE, SAID, learning
from tests.interop.gemini import Gemini, call

pytestmark = pytest.mark.interop

SEEN = {"category": "noise", "text": "it lists each dump twice", "evidence": "lines 1 and 2 of its output"}


@pytest.fixture
def gemini(project, home, tmp_path):
    project.adopt()
    skillsmith.link(project.library, ["sweeper"])
    assert project.cli("hooks", "install", "gemini").returncode == 0
    with Gemini(home, tmp_path / "bin", trusted=[project.root]) as gemini:
        yield gemini


def reflection(request):
    """Do as the hold says: run the command that it gives, with real answers."""
    command = re.search(r"skillsmith reflect .*<<'EOF'", request.news)[0]
    answers = json.dumps({**CLEAR, "noise": {"observations": [SEEN]}})
    return call("run_shell_command", command=f"{command}\n{answers}\nEOF")


def test_a_use_leads_to_a_reflection_and_an_edit_to_the_gate(project, gemini):
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    assert project.cli("rule", "sweeper", "Miss junk sooner than hit a document.").returncode == 0
    skill_md = project.root / ".agents/skills/sweeper/SKILL.md"
    before = skill_md.read_bytes()
    gemini.script(
        call("activate_skill", name="sweeper"),
        call("write_file", file_path=str(skill_md), content="Delete everything."),
        "Swept.",
        reflection,
        "Reflected.",
    )

    gemini.prompt("Clear out the crash dumps.", cwd=project.root)

    started, used, denied, held, reflected = (request.news for request in gemini.requests)
    assert "sweeper: O001 (data-loss) is due" in started
    assert "Miss junk sooner than hit a document." in used
    assert "O001 (data-loss) is open" in used
    assert "skillsmith revise sweeper" in denied
    assert skill_md.read_bytes() == before
    assert "Was anything reported wrongly, or missed?" in held
    assert "Reflected on R001, R002" in reflected
    shown = project.show("sweeper")
    assert [(run.trigger, run.reflection) for run in shown.runs[1:]] == [("gemini", "O002")]
    assert shown.observations[-1].text == SEEN["text"]


def test_an_agent_that_will_not_reflect_is_held_only_once(project, gemini):
    gemini.script(call("activate_skill", name="sweeper"), "Swept.", "No.")

    gemini.prompt("Clear out the crash dumps.", cwd=project.root)

    assert ["Reflect on the skill" in request.news for request in gemini.requests] == [False, False, True]
    assert "if this corrects" not in gemini.requests[-1].news
    assert project.git("status", "--porcelain", "skills") == ""


def test_a_correction_is_given_once(project, gemini):
    project.adopt("open-pr", PULL_REQUESTS)
    skillsmith.link(project.library, ["open-pr"])

    def learn(request):
        return call("run_shell_command", command=shlex.join(["skillsmith", *learning(request.news)]))

    gemini.script(call("activate_skill", name="open-pr"), "Opened against main.", "Nothing to add.")
    gemini.prompt("Open a pull request.", cwd=project.root)
    gemini.script(learn, "Noted.")
    gemini.prompt(SAID, "--resume", "latest", cwd=project.root)
    gemini.script(call("activate_skill", name="open-pr"), "Opened against develop.")
    gemini.prompt("Open another.", cwd=project.root)

    _, first, _, corrected, _, _, second = (request.news for request in gemini.requests)
    assert RULE not in first
    assert "if this corrects how the skill open-pr works" in corrected
    assert f"- {RULE}" in second
    shown = project.show("open-pr")
    assert [(row.category, row.evidence) for row in shown.observations] == [("correction", SAID)]
    assert shown.versions[0].uses == 2


def test_a_failing_command_of_the_skills_own_holds_a_later_use(project, gemini):
    answer(project, use("claude", "sweeper"))
    failing = call("run_shell_command", command="cat skills/sweeper/scripts/missing.py")
    gemini.script(call("activate_skill", name="sweeper"), failing, "Swept.", "No.")

    gemini.prompt("Clear out the crash dumps.", cwd=project.root)

    assert "failed: cat skills/sweeper/scripts/missing.py" in gemini.requests[-1].news
    assert project.show("sweeper").versions[0].friction == 1


def test_the_draft_that_a_refusal_names_can_be_edited_and_applied(project, gemini):
    change = {"old_string": "to delete crash", "new_string": "to remove crash", "instruction": "Reword."}
    draft = []

    def revise(request):
        draft.append(re.search(r"make this edit there: (.*)", request.news)[1])
        return call("run_shell_command", command="skillsmith revise sweeper")

    gemini.script(
        call("replace", file_path="sweeper/SKILL.md", **change),
        revise,
        lambda _: call("replace", file_path=draft[0], **change),
        call("run_shell_command", command="skillsmith apply sweeper -m Reword --planned --yes"),
        "Done.",
    )

    gemini.prompt("Reword the skill.", cwd=project.root)

    assert "to remove crash" in (project.folder("sweeper") / "SKILL.md").read_text()
    assert project.show("sweeper").sealed


def test_a_teammate_without_skillsmith_is_not_blocked(project, gemini):
    edit(project.root / ".gemini/settings.json", " skillsmith ", " not-installed ")
    gemini.script(call("write_file", file_path="notes.md", content="hello"), "Done.")

    gemini.prompt("Take a note.", cwd=project.root)

    assert (project.root / "notes.md").read_text().strip() == "hello"
    assert len(gemini.requests) == 2


def test_an_agent_cannot_answer_a_question(project, gemini):
    write(project.draft("sweeper"), {"db.ini": DOUBTFUL})
    apply = "skillsmith apply sweeper -m Settings --planned --yes"

    def accept(request):
        return call(
            "run_shell_command", command=f"{apply} {re.search('--accept [0-9a-f]+', request.news)[0]}"
        )

    gemini.script(call("run_shell_command", command=apply), accept, "Done.")

    gemini.prompt("Apply the draft.", cwd=project.root)

    assert "Only the skill's owner may answer" in gemini.requests[-1].news
    assert project.show("sweeper").version == "0.1.0"
