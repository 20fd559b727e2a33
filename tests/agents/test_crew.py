import shlex
import subprocess
import sys

from tests.agents.scripted import Scripted, put, shell, tool, verdict
from tests.harness import KEEPS_CORE_MD, contents, rules


def test_evolve_leaves_a_draft_and_cannot_touch_the_live_skill(project):
    live = project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    before = contents(live)
    narrower = (live / "SKILL.md").read_text().replace("core.*", "core.[0-9]*")
    author = Scripted(project, "author").will(
        [
            shell(f"echo x >> {live}/SKILL.md"),
            tool("edit", "Write", locations=[{"path": "SKILL.md"}]),
            put("SKILL.md", narrower),
            put("tests/cases.yaml", KEEPS_CORE_MD),
            verdict(message="Don't take `core.md` for $JUNK", closes=["O001"]),
        ]
    )
    reviewer = Scripted(project, "reviewer", prompt="You review.")
    reviewer.will(
        [shell(f"rm {live}/SKILL.md"), shell("rm SKILL.md"), verdict(approve=True, reasons="It fits.")]
    )
    args = ("evolve", "--author", "author", "--reviewer", "reviewer")

    done = project.cli(*args)
    assert done.returncode == 0, done.stderr
    assert contents(live) == before
    assert author.noted("answers") == ["allow_once"]
    assert [one["exit"] == 0 for one in author.noted("shell") + reviewer.noted("shell")] == [0, 1, 1, 0, 0]
    assert reviewer.prompts[0].startswith("You review.") and '+delete: ["core.[0-9]*"]' in reviewer.prompts[0]
    assert author.survivors + reviewer.survivors == []

    assert project.cli(*args).stdout == project.cli("evolve", "--list").stdout == done.stdout
    assert (author.starts, reviewer.starts) == (1, 1)
    _, *apply = shlex.split(done.stdout.partition("Next: ")[2])
    assert project.cli(*apply, "--yes").returncode == 0
    assert project.show("sweeper").revisions[0].message == "Don't take `core.md` for $JUNK"
    assert project.cli(*args).stdout == "Nothing is due.\n"


def test_a_missing_reviewer_is_noticed_before_the_author_spends(project):
    project.adopt()
    project.observe("sweeper", "crash", "it fails on an empty folder")
    author = Scripted(project, "author").will([])
    Scripted(project, "reviewer", command="./not-installed")
    result = project.json("evolve", "--author", "author", "--reviewer", "reviewer")
    assert (rules(result["findings"]), result["drafts"], author.starts) == (["agent/missing"], [], 0)


def test_a_misspelt_agent_is_noticed_though_nothing_is_due(project):
    project.adopt()
    assert rules(project.json("evolve", "--author", "claud", "--reviewer", "codex")["findings"]) == [
        "agent/unknown"
    ]


def test_the_api_loads_no_protocol_until_an_agent_starts(project):
    project.adopt()
    code = (
        "import skillsmith, sys;"
        "assert skillsmith.evolve(skillsmith.Library(), author='claude', reviewer='codex').ok;"
        "sys.exit('acp' in sys.modules or 'mcp' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code], cwd=project.root) == 0


def test_a_reviewers_prose_approves_nothing(project):
    narrower = (project.adopt() / "SKILL.md").read_text().replace("core.*", "core.[0-9]*")
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    offer = verdict(message="Spare documents")
    edits = [put("SKILL.md", narrower), put("tests/cases.yaml", KEEPS_CORE_MD)]
    author = Scripted(project, "author").will([*edits, offer], [offer], [offer])
    reviewer = Scripted(project, "reviewer").will(["Yes, this is a regression."], ["Yes."])
    (draft,) = project.json("evolve", "--author", "author", "--reviewer", "reviewer")["drafts"]
    assert (draft["state"], len(reviewer.prompts)) == ("stuck", 6)
    assert "Yes, this is a regression." in author.prompts[1]
