"""The guardrails on the three lists, decided on the paths that they match and not on their spelling."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillsmith.findings import Finding, Refused
from skillsmith.formats.policy import LISTS, Lists, Policy
from skillsmith.patterns import parse, printable, witness, witnesses
from skillsmith.questions import Change, Question

_NEW_SKILL = "a skill that must do more is a new skill: `skillsmith new NAME --from {skill}`"


class Loosened(Finding):
    """A list that is less strict than it was."""


def loosened(before: Lists, after: Policy, path: str) -> list[Finding]:
    """Each list that is less strict than it was, with a file that shows it."""
    findings = []
    for key in LISTS:
        try:
            finding = _loosening(key, before, after.lists)
        except Refused as refusal:
            finding = _too_complex(refusal, key)
        if finding:
            findings.append(replace(finding, path=path, line=after.lines.get(key)))
    return findings


def question(loosening: Finding, before: Lists, after: Policy) -> Question:
    """For a successor, which may be looser if its owner says so."""
    key = loosening.subject or ""
    old, new = (json.dumps(getattr(lists, key), ensure_ascii=False) for lists in (before, after.lists))
    change = Change(loosening.path or "", loosening.line, f"{key}: {old}", f"{key}: {new}")
    hint = "make the list as strict as it was"
    return Question("ask/loosens", loosening.message, hint=hint, witness=loosening.witness, changes=(change,))


def _loosening(key: str, before: Lists, after: Lists) -> Finding | None:
    if key == "delete":
        return None if before.delete is None else _wider_deletion(before.delete, after.delete)
    covers = [after.protect] if key == "protect" else [after.protect, after.append_only]
    for pattern, file in witnesses([getattr(before, key)], covers):
        lost = "protected" if key == "protect" else "append-only"
        return Loosened(
            "guard/protect",
            f"{_shown(file)} would no longer be {lost}, as it was by {_shown(pattern)}",
            hint=f"keep `{key}` matching all that it did; {_NEW_SKILL}",
            witness=file,
            subject=key,
        )
    return None


def _wider_deletion(before: Sequence[str], after: Sequence[str] | None) -> Finding | None:
    if after is None:
        file = witness([["*"]], [before])
        message = "removing `delete` lifts the limit on what may be deleted"
        message += f", such as {_shown(file)}" if file else ""
        hint = f"put the key back (`delete: []` deletes nothing); {_NEW_SKILL}"
        return Loosened("guard/delete", message, hint=hint, witness=file, subject="delete")
    for pattern, file in witnesses([after], [before]):
        return Loosened(
            "guard/delete",
            f"`delete` would widen: {_shown(pattern)} matches {_shown(file)}, which it did not before",
            hint=f"keep `delete` within what it matched; {_NEW_SKILL}",
            witness=file,
            subject="delete",
        )
    return None


def futile(before: Lists, after: Policy, path: str) -> list[Finding]:
    """New patterns that cannot do what they say. Once applied, some could never be put right."""
    findings: list[Finding] = []
    for key in LISTS:
        found: list[Finding] = []
        try:
            for pattern, why, hint in _futile_patterns(key, before, after.lists):
                message = f"{_shown(pattern)} in `{key}` {why}"
                found.append(Finding("policy/invalid", message, hint=hint, subject=f"{key}: {pattern}"))
        except Refused as refusal:
            found.append(_too_complex(refusal, key))
        findings += [replace(finding, path=path, line=after.lines.get(key)) for finding in found]
    return findings


def _futile_patterns(key: str, before: Lists, after: Lists) -> Iterator[tuple[str, str, str]]:
    patterns: tuple[str, ...] = getattr(after, key) or ()
    old = set(getattr(before, key) or ())
    plain = []
    for pattern in dict.fromkeys(pattern for pattern in patterns if pattern not in old):
        if mistake := _mistake(pattern):
            yield pattern, *mistake
        elif not parse(pattern).negated:
            plain.append(pattern)
        elif not _unmatches_something(pattern, patterns):
            hint = "put it after the pattern that it excepts from; for a folder's file, after `dir/*`"
            yield pattern, "un-matches nothing", hint

    fresh = [pattern for pattern in patterns if pattern in plain or parse(pattern).negated]
    stronger = {name: getattr(after, name) for name in LISTS[: LISTS.index(key)] if getattr(after, name)}
    effective = dict(witnesses([fresh], list(stronger.values())))
    for pattern in (pattern for pattern in plain if pattern not in effective):
        if witness([[other for other in fresh if other == pattern or parse(other).negated]]):
            names = " or ".join(f"`{name}`" for name in stronger)
            yield pattern, f"has no effect: all that it matches is under {names}", f"remove it from `{key}`"
        else:
            yield pattern, "has no effect: a later `!` takes it all back", "move it after the `!` pattern"


def _unmatches_something(negation: str, patterns: tuple[str, ...]) -> bool:
    """Whether the list would match more without it, or it takes out something that stays out."""
    if witness([[pattern for pattern in patterns if pattern != negation]], [patterns]):
        return True
    at = patterns.index(negation)
    return witness([patterns[:at]], [patterns[: at + 1], patterns]) is not None


_RELATIVE = "patterns start at the folder where the skill runs: write `/name` for a file there"
_NO_BACKSLASH = "put `/` between folders, and `*` for any text: a pattern is not a regular expression"

# What people type with a shell or Windows in mind. Git takes each one literally.
_HABITS = (
    (r"^~[\w-]*/", "does not reach the home folder: `~` is not expanded", _RELATIVE),
    (r"(?<!\\)\$(?:\{\w+\}|[A-Z_]{2,}(?:/|$))|^%\w+%", "names a variable, which is not expanded", _RELATIVE),
    (r"^[A-Za-z]:[\\/]|^/(?:home|Users)/[^/*]+/", "is not read as an absolute path", _RELATIVE),
    (r"(?<!\\)\{[^{}]*(?:,|\.\.)[^{}]*\}", "has braces, which are not expanded", "write a pattern for each"),
    (r"(?<!\\)[@+?*!]\([^()]*\|", "has alternatives, which are not expanded", "write a pattern for each"),
    (r"(?<!\\)\\(?:\w|\.|\*\.|\*\*)", "has a backslash, which only escapes", _NO_BACKSLASH),
    (r"[\x00-\x1f]", "has a control character, such as YAML makes of `\\n` or `\\t`", "use `/` for folders"),
    (r"^\s", "starts with a space, which would have to be in the name", "remove it, or escape it as `\\ `"),
    (r"[^\\](?:,\s*|\s+)\*\.\w", "is read as one pattern, not several", "quote each one separately"),
    (r"(?<!\\)\[[^\]]*[^\x00-\x7f][^\]]*\]", "has `[ ]`, which is ASCII only", "write a pattern for each"),
)


def _mistake(pattern: str) -> tuple[str, str] | None:
    """Why a pattern on its own can't mean what its author meant, and what to write."""
    body = pattern.removeprefix("!")
    for habit, why, hint in _HABITS:
        if re.search(habit, body):
            return why, hint
    if fault := parse(pattern).fault:
        return f"matches no file: {fault}", "correct it; a backslash makes the next character literal"
    if not witness([["\\" + body if body.startswith(("!", "#")) else body]]):
        return "matches no file: a path has no `.`, `..` or empty part", _RELATIVE
    return None


def tightened(before: Lists, after: Lists) -> list[str]:
    """A sentence for each list that became stricter, since no later change can take that back."""
    changes = [
        ("`protect` grows for good", "can never be changed or deleted", after.protect, [before.protect]),
        (
            "`append_only` grows for good",
            "can never be rewritten",
            after.append_only,
            [before.append_only, before.protect, after.protect],
        ),
    ]
    if after.delete is not None:
        headline = "`delete` is declared for good" if before.delete is None else "`delete` narrows for good"
        allowed = ("*",) if before.delete is None else before.delete
        changes.append((headline, "can never be deleted", allowed, [after.delete]))

    sentences = []
    for headline, fate, inside, outside in changes:
        try:
            if file := witness([inside], outside):
                sentences.append(f"{headline}: {_shown(file)}, for one, {fate} by this skill.")
        except Refused:
            sentences.append(f"Possibly {headline}: the patterns are too complex to find an example.")
    return sentences


def _too_complex(refusal: Refused, key: str) -> Finding:
    return replace(refusal.findings[0], message=f"`{key}` is too complex to compare", subject=key)


def _shown(text: str) -> str:
    return f"`{printable(text)}`"
