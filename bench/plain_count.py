"""A count of Claude Code's transcripts to hold `mine` against. It shares no code with it, and parses all.

It also goes by other signs where there are any: a use is the host's "Launching skill", not the model's call.
"""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path
from typing import Any


def count(folder: Path) -> tuple[dict[str, int], list[Path]]:
    """The totals, and the files that they are from."""
    seen: dict[str, set[str]] = defaultdict(set)
    files = []
    for path in sorted(folder.rglob("*.jsonl")):
        records = [one for one in _records(path) if one.get("type") == "user" and "message" in one]
        files += [path] * bool(records)
        has_skill, previous = False, ""
        for record in records:
            content = record["message"]["content"]
            block = {"text": content} if isinstance(content, str) else content[0]
            text = block.get("text") or block.get("content")
            kind = _kind(text if isinstance(text, str) else "", block, record, previous)
            has_skill = has_skill or kind in ("launched", "typed")
            seen[kind].add(record["uuid"])
            if has_skill:
                seen[f"{kind} after a use"].add(record["uuid"])
            previous = kind
    totals = {"uses": len(seen["launched"]) + len(seen["typed"])}
    for kind in ("rejected after a use", "interrupted after a use", "rejected", "interrupted"):
        totals[kind] = len(seen[kind])
    return totals, files


def _kind(text: str, block: dict[str, Any], record: dict[str, Any], previous: str) -> str:
    if text.startswith("Launching skill: ") and "tool_use_id" in block:
        return "launched"
    if text.startswith("<command-message>"):
        return "command"
    if text.startswith("Base directory for this skill") and record.get("isMeta") and previous == "command":
        return "typed"
    if text.startswith("The user doesn't want to ") and block.get("is_error"):
        return "rejected"
    if text.startswith("[Request interrupted by user"):
        return "the same act" if previous in ("rejected", "interrupted", "the same act") else "interrupted"
    return "other"


def _records(path: Path) -> list[dict[str, Any]]:
    records = []
    for line in path.read_bytes().split(b"\n"):
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return [record for record in records if isinstance(record, dict)]
