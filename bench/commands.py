"""Every command, hook event and MCP tool, for a skill that is alone and for one in a large library."""

from __future__ import annotations

import asyncio
import json
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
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
        for round in range(ROUNDS):
            for work, timing in (
                *_commands(root, round),
                *_hooks(root, round),
                *asyncio.run(_tools(root, round)),
            ):
                times[work][root].append(timing.seconds)
    header("Work", "Alone", "In the large library")
    for work, by_root in times.items():
        row(work, *(ms(Timing(statistics.median(seconds))) for seconds in by_root.values()))


def _commands(root: Path, round: int) -> Samples:
    def one(*args: str, stdin: str = "", label: str = "") -> tuple[str, Timing]:
        return f"`{label or args[0]}`", ours(root, *args, stdin=stdin)

    yield one("new", f"made-{round}", "--description", "Take notes.")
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
    yield one("tidy")
    yield one("evolve", "--author", "gemini", "--reviewer", "gemini", label="evolve (nothing due)")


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
        ("revise", skill),
        ("draft_write", {**skill, **note, "text": "Notes.\n"}),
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
