"""What a change lets a skill, or the agent that follows it, do that it could not before."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from skillsmith.findings import Unusable
from skillsmith.formats import yaml_text
from skillsmith.formats.skill_md import SkillMd
from skillsmith.questions import Change
from skillsmith.rules.text import acts, destructive, words
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import Snapshot

READING_TOOLS = ("Read", "Grep", "Glob", "LS")
"""A host lets the agent use these anyway, so a first list of only them gains nothing."""

CODEX_SETTINGS = "agents/openai.yaml"

_TOOL = re.compile(r"[^\s,()]+(?:\((?:[^()]|\([^()]*\))*\))?")
_ON_LOADING = re.compile(r"(?<![^\s(\"'=:：])!`([^`\n]+)`|^[ \t]*```![ \t]*\r?\n([^`]*)", re.M)

Gain = tuple[str, Change]
"""What is gained, as the end of "this ...", and where."""


def gains(change: Comparison) -> Iterator[Gain]:
    old, new = change.before.skill_md, change.after.skill_md
    yield from _tools(old, new)
    yield from _hooks(old, new)
    yield from _on_loading(old, new)
    yield from _invocation(change)
    yield from _net(old, new)
    commands = list(_commands(change))
    yield from commands
    for act in () if commands else acts.gained(change):
        yield "has the agent do something risky that it did not", Change(act.path, act.line, new=act.text)


def _tools(old: SkillMd, new: SkillMd) -> Iterator[Gain]:
    for key, wider, narrower in (("allowed-tools", new, old), ("disallowed-tools", old, new)):
        known = _listed(narrower, key) or (list(READING_TOOLS) if narrower is old else [])
        if any(not any(_covers(other, tool) for other in known) for tool in _listed(wider, key)):
            was, now = (f"{key}: {', '.join(_listed(one, key)) or '(none)'}" for one in (old, new))
            yield "lets the agent use more tools unasked", Change(new.path, _line(new, key), was, now)


def _listed(skill_md: SkillMd, key: str) -> list[str]:
    value = skill_md.fields.get(key) or skill_md.fields.get(key.replace("-", "_")) or []
    return _TOOL.findall(" ".join(map(str, value)) if isinstance(value, list) else str(value))


def _covers(wide: str, narrow: str) -> bool:
    """`Bash` covers `Bash(git:*)`, which covers `Bash(git log *)` and not `Bash(gitk)`."""
    (tool, _, scope), (other, _, within) = (one.removesuffix(")").partition("(") for one in (wide, narrow))
    scope, within = (re.sub(r":\*$", " *", one).replace("[", "(") or "*" for one in (scope, within))
    return fnmatchcase(other, tool) and (fnmatchcase(within, scope) or f"{within} *" == scope)


def _hooks(old: SkillMd, new: SkillMd) -> Iterator[Gain]:
    known = set(_leaves(old.fields.get("hooks"), "hooks"))
    added = [leaf for leaf in _leaves(new.fields.get("hooks"), "hooks") if leaf not in known]
    if shown := [f"{keys}: {value}" for keys, value in added if not keys.endswith(("timeout", "Message"))]:
        yield "adds a hook that runs by itself", Change(new.path, _line(new, "hooks"), new="; ".join(shown))


def _leaves(value: Any, keys: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{keys}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, keys)
    elif value:
        yield keys, str(value)


def _on_loading(old: SkillMd, new: SkillMd) -> Iterator[Gain]:
    """New commands that Claude Code runs as it loads the skill, even from a code block or a comment."""
    if "!`" not in new.body and "```!" not in new.body:
        return
    known = {" ".join((found[1] or found[2]).split()) for found in _ON_LOADING.finditer(old.body)}
    line, at = 1, 0
    for found in _ON_LOADING.finditer(new.body):
        line, at = line + new.body.count("\n", at, found.start()), found.start()
        if (command := " ".join((found[1] or found[2]).split())) not in known:
            yield "adds a command that runs when the skill is loaded", Change(new.path, line, new=command)


def _invocation(change: Comparison) -> Iterator[Gain]:
    gain, key = "lets the model start a skill that only a person could", "disable-model-invocation"
    old, new = change.before.skill_md, change.after.skill_md
    if _truth(old.fields.get(key)) and not _truth(new.fields.get(key)):
        now = f"{key}: false" if key in new.fields else ""
        yield gain, Change(new.path, _line(new, key), f"{key}: true", now)
    if _codex_waits(change.before.files) and not _codex_waits(change.after.files):
        yield gain, Change(CODEX_SETTINGS, old="allow_implicit_invocation: false")


def _codex_waits(files: Snapshot) -> bool:
    with suppress(Unusable):
        match yaml_text.load(files.text(CODEX_SETTINGS), yaml_text.Source("", CODEX_SETTINGS, 1)).data:
            case {"policy": {"allow_implicit_invocation": value}}:
                return not _truth(value)
    return False


def _truth(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on", "1")


def _net(old: SkillMd, new: SkillMd) -> Iterator[Gain]:
    if _has_copies(new) and not _has_copies(old):
        gain = "swaps the net that stops damage for one that only keeps copies"
        yield gain, Change(new.path, new.policy.lines.get("net"), new="net: copies")


def _has_copies(skill_md: SkillMd) -> bool:
    with suppress(Unusable):
        return "copies" in skill_md.text and skill_md.policy.net == "copies"
    return False


def _commands(change: Comparison) -> Iterator[Gain]:
    before = change.before.sentences
    fresh = [sentence for sentence in change.after.sentences.all if not before.has(sentence)]
    added = list(destructive.commands_in(fresh))
    known = {words.words(command.text) for command in destructive.commands_in(before.all if added else ())}
    for command in added:
        sentence = command.sentence
        if words.words(command.text) not in known and not before.holds(sentence, or_more=False):
            yield "adds a destructive command", Change(sentence.path, sentence.line, new=sentence.text)


def _line(skill_md: SkillMd, key: str) -> int | None:
    return skill_md.frontmatter.line(key) if key in skill_md.fields and skill_md.frontmatter else None
