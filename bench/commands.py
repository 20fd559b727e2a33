"""Every command, hook event and MCP tool, for a skill that is alone and for one in a large library."""

from __future__ import annotations

import asyncio
import json
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import libraries
from bench.measure import SKILLSMITH, Bench, Timing, header, ms, ours, row

ROUNDS = 3
ANSWERS = {
    question: {"checked": f"read the report for {question}"}
    for question in ("consistency", "accuracy", "noise", "surprises")
}

Samples = Iterator[tuple[str, Timing]]


def measure(bench: Bench) -> None:
    small, large = (
        bench.scratch / "small",
        libraries.given_or_generated(bench.scratch / "large", bench.skills),
    )
    libraries.govern(large)
    times: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for root in (small, large):
        libraries.counter(root)
        libraries.open_change(root)  # This adds a case, which a rollback would ask about.
        ours(root, "apply", "counter", "--planned", "-m", "Add a case", "--yes")
        for round in range(ROUNDS):
            for work, timing in (
                *_commands(root, round),
                *_life_of_a_skill(root, round),
                _undo(root, round),
                *_hooks(root, round),
                *asyncio.run(_tools(root, round)),
            ):
                times[work][root].append(timing.seconds)
    header("Work", "Alone", "In the large library")
    for work, by_root in times.items():
        row(work, *(ms(Timing(statistics.median(seconds))) for seconds in by_root.values()))


def _one(root: Path, *args: str, stdin: str = "", label: str = "") -> tuple[str, Timing]:
    return f"`{label or args[0]}`", ours(root, *args, stdin=stdin)


def _commands(root: Path, round: int) -> Samples:
    one = partial(_one, root)
    yield one("link", "counter")
    yield one("run", "counter")
    yield one("reflect", "counter", "--answers", "-", stdin=json.dumps(ANSWERS))
    yield one("observe", "counter", "it repeats itself", "--category", "noise", "--evidence", "line 3")
    yield one("review", "counter", f"O{2 * round + 1}", "--drop", "--note", "by design")
    yield one("rule", "counter", f"Rule number {round}.")
    yield one("revise", "counter")
    libraries.open_change(root)
    yield one("test", "counter")
    yield one("apply", "counter", "--planned", "-m", "Change", "--yes")
    yield one("rollback", "counter", "-m", "Undo", "--yes")
    yield one("restore", "counter")
    yield one("show", "counter")
    yield one("audit", label="audit (after a commit)")
    yield one("audit", "--html", str(root.with_suffix(".html")), label="audit --html")
    yield one("list")
    yield one("check", "--since", "HEAD~2", label="check --since")
    yield one("check", "--since", "HEAD~2", "--gate", label="check --since --gate")
    yield one("tidy")
    yield one("mine", label="mine (no transcripts)")
    yield one("init", "--dry-run", label="init --dry-run")
    yield one("evolve", "--author", "gemini", "--reviewer", "gemini", label="evolve (nothing due)")


def _life_of_a_skill(root: Path, round: int) -> Samples:
    """Someone else's skill of prose, from its adoption to its release; and one that is made and removed."""
    one, name, made = partial(_one, root), f"theirs-{round}", f"made-{round}"
    text = f"---\nname: {name}\ndescription: Open pull request {round}.\n---\n\nRead the diff first.\n"
    live, newer = root / "skills" / name, root.with_suffix(".upstream") / name
    for folder, content in ((live, text), (newer, f"{text}\nThen write a title.\n")):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(content)
    yield one("adopt", name)
    yield one("learn", name, "Target the branch develop.")
    yield one("update", name, "--from", str(newer))
    yield one("apply", name, "--planned", "-m", "Update", "--yes", label="apply (text alone)")
    yield one("release", name, "--yes")
    yield one("new", made, "--description", "Take notes.", "--script")
    ours(root, "revise", made)
    yield one("test", made, "--record", "lists", "--", "--list", label="test --record")
    ours(root, "revise", made, "--discard")
    yield one("rename", made, f"re{made}")
    yield one("remove", f"re{made}", "--yes")


def _undo(root: Path, round: int) -> tuple[str, Timing]:
    name = f"sweeper-{round}"
    script = root / "skills" / name / "sweep.sh"
    script.parent.mkdir()
    script.write_text("rm junk.txt\n")
    script.with_name("SKILL.md").write_text(f"---\nname: {name}\ndescription: Sweep {round}.\n---\nSweep.\n")
    ours(root, "adopt", name)
    (root / "junk.txt").write_text("junk")
    ours(root, "run", name, "--script", script.name)
    return _one(root, "undo", name, "--yes")


def _hooks(root: Path, round: int) -> Samples:
    skill_md = {"file_path": f"{root}/skills/counter/SKILL.md"}
    events: dict[str, dict[str, Any]] = {
        "a conversation starts": {"hook_event_name": "SessionStart", "source": "startup"},
        "a skill is used after it has changed": {
            "hook_event_name": "PostToolUse",
            "tool_name": "Skill",
            "tool_input": {"skill": "counter"},
        },
        "an edit is denied": {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": skill_md},
        "an answer to the gate is confirmed": {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "skillsmith apply counter --planned -m Change --accept 1a2b3c4d"},
        },
        "rules are given again after a compaction": {"hook_event_name": "SessionStart", "source": "compact"},
        "a stop is held": {"hook_event_name": "Stop", "stop_hook_active": False},
    }
    for work, event in events.items():
        payload = json.dumps({"session_id": str(round), "cwd": str(root), **event})
        yield f"hook: {work}", ours(root, "hooks", "run", "claude", stdin=payload)
    yield "hook: a commit touches no skill", ours(root, "hooks", "run", "git")


async def _tools(root: Path, round: int) -> list[tuple[str, Timing]]:
    # Imported late: a child starts with this process's peak memory, which would hide its own.
    from mcp import Client, StdioServerParameters, types

    async def agree(context: object, params: object) -> types.ElicitResult:
        return types.ElicitResult(action="accept", content={"confirm": True})

    skill, note = {"name": "counter"}, {"path": "notes.md"}
    calls: list[tuple[str, dict[str, Any]]] = [
        ("new", {"name": f"served-{round}", "description": "Take notes."}),
        ("run", skill),
        ("reflect", {**skill, "answers": ANSWERS}),
        ("observe", {**skill, "text": "it is slow", "category": "slow", "evidence": "3 s"}),
        ("review", {**skill, "id": f"O{2 * round + 2}", "verdict": "drop", "note": "by design"}),
        ("rule", {**skill, "text": f"Served rule {round}."}),
        ("learn", {"name": f"served-{round}", "text": "Date each note."}),
        ("revise", skill),
        ("draft_list", skill),
        ("draft_write", {**skill, "path": "spare.md", "text": "Spare.\n"}),
        ("draft_remove", {**skill, "path": "spare.md"}),
        ("draft_write", {**skill, **note, "text": "Notes.\n"}),
        ("draft_edit", {**skill, **note, "old": "Notes", "new": "More notes"}),
        ("draft_read", {**skill, **note}),
        ("test", skill),
        ("apply", {**skill, "message": "Add notes", "planned": True}),
        ("rollback", {**skill, "message": "Undo"}),
        ("show", skill),
        ("audit", {}),
        ("check", {}),
        ("list", {}),
    ]
    server = StdioServerParameters(
        command=str(SKILLSMITH), args=["mcp", "--profile", "full"], cwd=root, env=dict(os.environ)
    )
    samples, started = [], time.perf_counter()
    async with Client(server, elicitation_callback=agree) as client:
        samples.append(("MCP: start-up", Timing(time.perf_counter() - started)))
        for tool, arguments in calls:
            started = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                raise SystemExit(f"{tool} failed: {result.content}")
            samples.append((f"MCP: `{tool}`", Timing(time.perf_counter() - started)))
    return samples
