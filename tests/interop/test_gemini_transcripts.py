"""`mine` on what the real Gemini CLI writes down."""

import pytest

import skillsmith
from tests.harness import write
from tests.interop.gemini import Gemini, call

pytestmark = pytest.mark.interop


def test_mine_finds_a_use_and_the_skills_failing_script(project, home, tmp_path):
    folder = project.prose()
    write(folder, {"save.sh": "echo 'no such notebook'; exit 3\n"})
    skillsmith.link(project.library, ["notes"])
    own = "sh .agents/skills/notes/save.sh"
    with Gemini(home, tmp_path / "gemini", trusted=[project.root]) as gemini:
        commands = (call("run_shell_command", command=line) for line in (own, "false", f"{own} || true"))
        gemini.script(call("activate_skill", name="notes"), *commands, "It failed.")
        gemini.prompt("Take notes.", cwd=project.root)

    result = skillsmith.mine(project.library)
    (notes,) = result.skills
    assert (notes.path, notes.uses, result.findings) == (folder, 1, [])
    assert [(episode.kind, episode.call) for episode in notes.episodes] == [("failed", own)]
