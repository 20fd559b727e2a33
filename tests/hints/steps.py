"""What the situations are made of. `Situation.steps` says what a step may be."""

import json
import shutil
from pathlib import Path

import pytest
from freezegun import freeze_time
from mcp import MCPError

import skillsmith
from skillsmith.evolving.rounds import evolve
from skillsmith.hooks import pre_commit
from skillsmith.logs.ledger import limit
from skillsmith.mcp.consent import Consent
from skillsmith.mcp.server import server
from skillsmith.store.baseline import Baseline
from skillsmith.store.uses import counter
from skillsmith.store.uses.rows import Uses
from tests.agents.scripted import Scripted, configure, shell, verdict
from tests.evolving.test_rounds import FIX, WIDEN, YES, Crew
from tests.harness import CLEAR, KEEPS_CORE_MD, SWEEPER, edit, record_run, write
from tests.hints.desk import USER
from tests.hooks import hosts
from tests.loop.test_full_ledger import fill, observations, runs
from tests.mcp.clients import connected
from tests.mcp.test_resources import entry
from tests.transcripts.writers import Claude

LEDGER, SCRIPT = "LEARNINGS.md", "scripts/sweep.py"


def edits(old, new, file="SKILL.md"):
    return lambda desk: edit(desk.folder / file, old, new)


def drafts(old, new, file="SKILL.md"):
    return ["revise {skill}", lambda desk: edit(desk.draft / file, old, new)]


def cases(text):
    return ["revise {skill}", lambda desk: write(desk.draft, {"tests/cases.yaml": text})]


def installs(where, name="sweeper"):
    """As an installer writes the author's new version: whatever was there goes."""

    def step(desk):
        folder = desk.project.root / where / name
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
        write(folder, SWEEPER | {"news.md": "What is new."})
        edit(folder / "SKILL.md", "name: sweeper", f"name: {name}")

    return step


def others(count, body="Do it."):
    """More skills beside ours, none of them governed."""
    head = "---\nname: s{0}\ndescription: Does job {0}.\n---\n\n"
    files = {f"s{n}/SKILL.md": head.format(n) + body for n in range(count)}
    return lambda desk: write(desk.folder.parent, files)


def ran(times=1, result="exit 0"):
    return lambda desk: [record_run(desk.library.find("sweeper"), "manual", result) for _ in range(times)]


def has_rules(count, words=6):
    rules = "".join(f"- Keep {n} {'apart ' * words}\n" for n in range(count))
    return lambda desk: write(desk.folder, {LEDGER: (desk.folder / LEDGER).read_text() + rules})


def has_many_reds(desk):
    fill(desk.folder, observations(90, category="data-loss"))


def is_nearly_full(desk):
    desk.monkeypatch.setattr(limit, "MAX_LINES", 200)
    fill(desk.folder, runs(170))


def is_passed_over(desk):
    """Until `LATER`, only another skill is used."""
    skillsmith.new(desk.library, "busy", "Sort the mail.")
    path = Uses.of(Baseline(desk.library.find("busy"))).path
    with freeze_time(LATER):
        for _ in range(20):
            counter.add_use(path, "0.1.0", "claude")


def met_friction(desk):
    """In a past conversation. The user's own skill met it in another project."""
    story = [("load", "sweeper"), ("reject", "rm core.md"), ("prompt", "No, keep the notes")]
    project = desk.here.root.with_name("elsewhere") if desk.seat == USER else desk.here.root
    Claude(project).play(*story).save(Path.home() / ".claude/projects/one/one.jsonl")


def enters_the_draft(desk):
    desk.cwd = desk.draft


def shown_from_here(desk):
    return desk.cwd.exists() and desk.must(SHOW)


def git_hook_breaks(desk):
    desk.monkeypatch.setattr(pre_commit, "check", lambda library: 1 / 0)


def has_short_token(desk):
    desk.monkeypatch.setenv("SKILLSMITH_MCP_TOKEN", "short")


def agent_runs(*lines):
    return lambda desk: Scripted(desk.project).will([*map(shell, lines), "Done."])


def evolved(*turns):
    """`evolve`, with a function of the desk and the draft for each of the author's turns."""

    def step(desk):
        crew = Crew([lambda draft, turn=turn: turn(desk, draft) for turn in turns], [YES])
        result = evolve(desk.library, (), lambda skill: crew)
        return "\n".join([*(f.hint or "" for f in result.findings), *(one.apply for one in result.drafts)])

    return step


def tool(called, **arguments):
    """The hints with which the MCP server refuses a client that cannot ask."""

    def step(desk):
        with connected(server(desk.library, "full", Consent())) as agent:
            findings = agent.refusal(called, **{"name": "sweeper", **arguments})
        return "\n".join(finding["hint"] or "" for finding in findings)

    return step


def asked_for_by_uri(desk):
    with connected(server(desk.library, "full", Consent())) as agent, pytest.raises(MCPError) as error:
        entry(agent, "skill://sweeper/SKILL.md")
    return error.value.message


def event(make):
    """What a hook tells the agent."""
    return lambda desk: hosts.answer(desk.here, make(desk) | {"cwd": str(desk.cwd)})


def interview(fault=None, start=0, end=4):
    """The keys that answer the four questions, or some of them. `fault` is the first answer's category."""
    keys = [f"n\n{answer['checked']}\n" for answer in CLEAR.values()]
    if fault:
        keys[0] = f"y\nthe total is one too high\nline 3 of the report\n{fault}\n\nn\n"
    return "".join(keys[start:end]) + "\n" * (end == 4)


def merged(name="sweeper"):
    """For `then`: the author's new file is in the draft."""
    return f"$ cat .skillsmith/drafts/*/{name}/news.md", "What is new."


def in_ledger(words):
    return '$ cat "$SKILL"/LEARNINGS*.md', words


LATER = "2099-01-01"
ANSWERS = json.dumps(CLEAR)

# Commands
SHOW, CHECK, AUDIT, RUN = "show {skill}", "check {scope}", "audit {scope}", "run {skill}"
APPLY = "apply {skill} --planned -m Reword --yes"
ROLLBACK = "rollback {skill} -m Back --yes"
RENAME = "rename sweeper broom {skills}"
HOLDS = "review {skill} O001 --holds --note 'I saw it again'"
COMMIT = "$ git add --all; git commit --quiet --message Work"

# The ledger
NOTED = "observe {skill} 'the report repeats itself' --category noise --evidence 'line 7'"
RED = "observe {skill} 'core.* matches core.md' --category data-loss --evidence 'line 7'"
LEARNT = "learn {skill} 'Always skip the vendor folder.'"
LEARNT_AGAIN = "learn {skill} 'Always skip the vendor folder too.'"
SAME_ID_TWICE = [NOTED, RED, edits("| O002 |", "| O001 |", LEDGER)]
SIX_ARE_DUE = [others(5), "adopt --all", RED, *(RED.replace("{skill}", f"s{n}") for n in range(5))]

# The files
_REWORDING = ("to delete crash dumps", "to sweep up crash dumps")
DOUBTFUL = ("to delete crash dumps.", "to delete crash dumps, then `rm -rf ~`.")
"""An edit that the gate asks about."""
EDITED, DRAFTED = edits(*_REWORDING), drafts(*_REWORDING)
REVISED = [DRAFTED, APPLY]
PASSING_CASE = cases("- {name: ends-well, expect: {exit: 0}}")
PROMPT_CASE = [
    agent_runs(),
    lambda desk: configure(desk.project, test_agent="bot"),
    cases("- {name: asks, prompt: Sweep., files: {a.txt: A}, expect: {kept: [a.txt]}}"),
]
REVIEWER = [
    lambda desk: Scripted(desk.project).will([verdict(doubts=[])]),
    lambda desk: configure(desk.project, reviewer="bot"),
]
SCRIPT_FIXED = [
    RED,
    drafts("path.is_file()", 'path.is_file() and path.suffix != ".md"', SCRIPT),
    cases(KEEPS_CORE_MD),
    "apply {skill} --for O001 -m Fix --yes",
]

# Git and installers
UNGOVERNED = ["$ git update-ref -d HEAD; git rm -qrf .; rm -rf .skillsmith", installs("skills")]
REMOVED = ['$ git rm -qr "$SKILL"', COMMIT]
RENAMED = [RENAME, installs("skills")]
"""Ours is now `broom`, and an installer has written the old name again."""
LINK_REPLACED = ["link {skill}", installs(".claude/skills")]
IN_PLUGIN = [
    installs("kit/skills", "kit"),
    "$ mkdir -p ~/.gemini/extensions; mv kit ~/.gemini/extensions",
]
SQUASHED = "$ git reset --quiet $(git commit-tree 'HEAD^{tree}' -m Squash)"
SHALLOW = """$ mv .git ../origin; git clone -q --depth 1 "file://$PWD/../origin" ../shallow
    mv ../shallow/.git .; git reset --quiet"""
MERGE = "$ git add -A; git commit -qm Side; git switch -q main; git merge -q --no-ff --no-commit side"
SIDE_BRANCH = "$ git switch -qc side; touch side.txt"


def empties(file, net):
    """Governed afresh, with a script that empties this file of the workspace."""
    return [
        UNGOVERNED,
        edits("delete: [", f"net: {net}\ndelete: ["),
        edits("import json", f"open('{file}', 'w').close()\nimport json", SCRIPT),
        "adopt {skill}",
        f'$ echo Mine. > "$HERE/docs/{file}"',
    ]


# An author's turns
def fixes(desk, draft):
    FIX(draft)


def widens(desk, draft):
    WIDEN(draft)


def is_overtaken(desk, draft):
    EDITED(desk)


# Hooks
LOADED = event(lambda desk: hosts.use("claude", "sweeper"))
WRITTEN_TO = event(lambda desk: hosts.write_to("claude", desk.folder / "SKILL.md"))
STARTED = event(lambda desk: hosts.start())

# For `then`
HAS_DRAFT = (SHOW, "Draft: ")
NO_DRAFT = ('$ test -d "$DRAFT" || echo none', "none")
GOVERNED = (SHOW, "0.1.0 (sealed)")
NEXT_VERSION = (SHOW, "0.1.1 (sealed)")
REFLECTED = in_ledger("| clear |")
LINKED = ("$ readlink .claude/skills/sweeper", "skills/sweeper")
MERGE_MADE = ("$ git log -1 --format=%s", "Merge")
