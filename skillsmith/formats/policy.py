"""The policy block: the one place for what a skill may do."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import field
from typing import Any, Literal

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import yaml_text
from skillsmith.frozen import Frozen

LISTS = ("protect", "append_only", "delete")
KEYS = ("run", *LISTS, "settings", "net")
NETS = ("watch", "copies")
MAX_PATTERNS = 1000
MAX_PATTERN_LENGTH = 500

_SLIPS = (
    (r"^\s?[“”‘’]", "it is in curly quotes, which would be part of the name"),
    (r"[,，、]", "its comma would be part of the name"),
    (r"^\s|\s$|^\u200b|\u200b$", "an unusual space at its edge would be part of the name"),
)
"""Typing slips that YAML takes as part of an unquoted pattern, which would then match nothing."""


class Lists(Frozen):
    """The three lists of gitignore patterns."""

    protect: tuple[str, ...] = ()
    append_only: tuple[str, ...] = ()
    delete: tuple[str, ...] | None = None
    """None is "not declared yet"; an empty tuple is "deletes nothing"."""


class Policy(Frozen):
    run: str | None = None
    lists: Lists = Lists()
    settings: Mapping[str, Any] = field(default_factory=dict)
    net: Literal["watch", "copies"] | None = None
    """The safety net that this skill needs, whatever the library's settings say."""
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    """The line in SKILL.md of each key that is given."""

    def to_json(self) -> dict[str, Any]:
        """The keys that have a value, as a script finds them in SKILL_POLICY."""
        values = {
            "run": self.run,
            "protect": list(self.lists.protect) or None,
            "append_only": list(self.lists.append_only) or None,
            "delete": None if self.lists.delete is None else list(self.lists.delete),
            "settings": dict(self.settings) or None,
            "net": self.net,
        }
        return {key: value for key, value in values.items() if value is not None}


def parse(text: str, path: str, first_line: int) -> Policy:
    """Read a block's content, or raise Unusable with all its faults as `policy/invalid`."""
    document = yaml_text.load(text, yaml_text.Source("policy/invalid", path, first_line))
    data = {} if document.data is None else document.data
    if not isinstance(data, dict):
        raise Unusable(
            document.fault("the policy is not `key: value` lines", f"its keys are {', '.join(KEYS)}")
        )
    if faults := [fault for key in data for fault in _faults(document, key)]:
        raise Unusable(*faults)
    delete = tuple(data["delete"]) if "delete" in data else None
    return Policy(
        run=data.get("run"),
        lists=Lists(tuple(data.get("protect", ())), tuple(data.get("append_only", ())), delete),
        settings=document.typed("settings") or {},
        net=data.get("net"),
        lines={key: document.line(key) for key in data},
    )


def _faults(document: yaml_text.Document, key: str) -> list[Finding]:
    value = document.data[key]
    if key in LISTS:
        return _list_faults(document, key)
    if key == "settings" and not isinstance(value, dict):
        return [document.fault("`settings` is not a mapping", "write it as `settings: {name: value}`", key)]
    if key == "settings":
        hint = "start the line at the left margin, or give the setting another name"
        return [
            document.fault(f"`{name}` is inside `settings`, where it guards nothing", hint, key, name)
            for name in LISTS
            if isinstance(value.get(name), list) and name not in document.data
        ]
    if key == "run" and not _is_command(value):
        hint = "write one line with closed quotes, such as `run: python3 $SKILL_DIR/scripts/main.py`"
        return [document.fault("`run` is not a command line", hint, key)]
    if key == "net" and value not in NETS:
        return [document.fault("`net` names no safety net", "write `net: copies`, or leave it out", key)]
    if key not in KEYS:
        from difflib import get_close_matches

        close = get_close_matches(key.lower(), KEYS, n=1)
        hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(KEYS)}"
        return [document.fault(f"unknown policy key `{key}`", hint, key)]
    return []


def _is_command(value: object) -> bool:
    try:
        return isinstance(value, str) and "\0" not in value and bool(shlex.split(value))
    except ValueError:
        return False


def _list_faults(document: yaml_text.Document, key: str) -> list[Finding]:
    patterns = document.data[key]
    if not isinstance(patterns, list):
        hint = f'write `{key}: ["pattern", "another"]`, or `{key}: []` for none'
        return [document.fault(f"`{key}` is not a list", hint, key)]
    if len(patterns) > MAX_PATTERNS:
        return [document.fault(f"`{key}` has over {MAX_PATTERNS} patterns", "join some with wildcards", key)]
    hint = f"give one quoted pattern of at most {MAX_PATTERN_LENGTH} characters, as a line of .gitignore"
    retype = f'type each pattern in straight quotes, with plain commas and spaces: `{key}: ["a", "b"]`'
    return [
        document.fault(f"item {index + 1} of `{key}` is not a pattern", hint, key, index)
        for index, pattern in enumerate(patterns)
        if not _is_pattern(pattern)
    ] or [
        document.fault(f"item {index + 1} of `{key}`, `{pattern}`: {slip}", retype, key, index)
        for index, pattern in enumerate(patterns)
        if (slip := _slip(document, key, index))
    ]


def _slip(document: yaml_text.Document, key: str, index: int) -> str | None:
    """What is amiss with an unquoted pattern. One in straight quotes is taken as meant."""
    found = document.entry(key, index)
    node: Any = found and found[1]
    if node.style:
        return None
    if node.start_mark.line != node.end_mark.line:
        return "two lines have run together"
    return next((cause for pattern, cause in _SLIPS if re.search(pattern, node.value)), None)


def _is_pattern(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return bool(value.strip()) and len(value) <= MAX_PATTERN_LENGTH and not set(value) & set("\r\n\0")


def policy_block(policy: Policy) -> str:
    """The policy as SKILL.md has it, fences included."""
    lines = (f"{key}: {yaml_text.one_line(value)}\n" for key, value in policy.to_json().items())
    return f"```yaml skill-policy\n{''.join(lines)}```\n"
