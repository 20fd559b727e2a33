"""`spec/*`: is this a skill, by the Agent Skills specification?"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from skillsmith.findings import Finding, Severity, Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.formats.yaml_text import Document
from skillsmith.snapshot import Snapshot

MAX_LENGTH = {"name": 64, "description": 1024, "compatibility": 500}
SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
HOST_KEYS = {
    "Claude Code": (
        "when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable",
        "disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths", "shell",
    ),
    "OpenClaw": ("homepage", "command-dispatch", "command-tool", "command-arg-mode"),
    "Hermes": (
        "version", "author", "platforms", "prerequisites", "required_environment_variables",
        "required_credential_files",
    ),
}  # fmt: skip
NESTED_METADATA = ("openclaw", "hermes")

_KEYS = (*SPEC_KEYS, *(key for keys in HOST_KEYS.values() for key in keys))
_NOT_A_TOOL = re.compile(r"[-+]?[\d.]+|true|false", re.I)


def check(files: Snapshot, folder_name: str) -> list[Finding]:
    """All that is wrong with the frontmatter, or the one reason why it cannot be read."""
    if files.main not in files:
        hint = "add one that starts with `name` and `description` between two `---` lines"
        return [Finding("spec/file", "there is no SKILL.md", path=files.main, hint=hint, subject="missing")]
    try:
        head = _frontmatter(SkillMd.of(files))
    except Unusable as error:
        return [replace(finding, subject="unreadable") for finding in error.findings]
    return [
        *_file_name(files.main),
        *_name(head, folder_name),
        *_text(head, "description", "say what the skill does and when to use it"),
        *_optional_text(head),
        *_metadata(head),
        *_allowed_tools(head),
        *_unknown_keys(head),
    ]


def name_fault(name: str) -> str | None:
    """Why this cannot be a skill's name, as the end of a sentence about it."""
    name = unicodedata.normalize("NFKC", name)
    if not 0 < len(name) <= MAX_LENGTH["name"]:
        return f"must have 1 to {MAX_LENGTH['name']} characters"
    if not all(map(_is_word, name.split("-"))):
        return "may hold only letters, digits and hyphens"
    if name != name.lower():
        return "must be in lower case"
    return None if all(name.split("-")) else "may have only single hyphens, and none at either end"


def _is_word(word: str) -> bool:
    """Letters and digits. Hindi, Thai and many other scripts write their vowels as marks on a letter."""
    return word.isalnum() or all(
        character.isalnum() or (index and unicodedata.category(character) in ("Mn", "Mc"))
        for index, character in enumerate(word)
    )


def _frontmatter(skill: SkillMd) -> Document:
    head = skill.frontmatter
    if head is not None and isinstance(head.data, dict):
        return head
    if head is not None:
        message, hint = "the frontmatter has no `key: value` lines", "give it a `name` and a `description`"
    elif re.match(r"\ufeff?---[ \t]*(?:\r?\n|$)", skill.text):
        message, hint = "the frontmatter is never closed", "end it with a line that is just `---`"
    elif re.match(r"\ufeff?---[ \t]*\r", skill.text):
        message, hint = "lines end in a bare CR, which hides the frontmatter", "save it with LF line ends"
    elif re.match(r"\ufeff?\s+---", skill.text):
        message, hint = "the frontmatter is not at the very start", "remove the white space before `---`"
    else:
        message = f"{skill.path} does not start with frontmatter"
        hint = "start it with `name` and `description` between two `---` lines"
    raise Unusable(Finding("spec/frontmatter", message, path=skill.path, line=1, hint=hint))


def _file_name(path: str) -> Iterator[Finding]:
    if path != "SKILL.md":
        severity: Severity = "warning" if path == "skill.md" else "error"
        message = f"where letter case matters, hosts look for SKILL.md and miss {path}"
        yield Finding("spec/file", message, severity, path=path, hint="rename it to SKILL.md", subject="case")


def _name(head: Document, folder_name: str) -> Iterator[Finding]:
    usable = name_fault(folder_name) is None
    hint = (
        f"write `name: {folder_name}`" if usable else "give the skill and its folder a name like `my-skill`"
    )
    if faults := list(_text(head, "name", hint)):
        yield from faults
        return
    name = head.data["name"].strip()
    if fault := name_fault(name):
        yield _finding(head, "name", "form", f"the name `{name}` {fault}", hint)
    elif unicodedata.normalize("NFKC", name) != unicodedata.normalize("NFKC", folder_name):
        message = f"the name `{name}` differs from the folder's, `{folder_name}`"
        rename = f"rename the folder to {name}"
        yield _finding(head, "name", "folder", message, f"{hint}, or {rename}" if usable else rename)


def _text(head: Document, key: str, hint: str) -> Iterator[Finding]:
    value = head.data.get(key)
    if isinstance(value, list | dict):
        message = f"`{key}` is {'a list' if isinstance(value, list) else 'a mapping'}, not text"
        yield _finding(head, key, "type", message, "write it as one value, in quotes")
    elif not (value and value.strip()):
        if any(cut.keys == (key,) for cut in head.cuts()):
            hint = "a value that starts with `#` is a comment: put it in quotes"
        yield _finding(head, key, "missing", f"`{key}` is {'empty' if key in head.data else 'missing'}", hint)
    elif key in MAX_LENGTH and (length := len(value.strip())) > MAX_LENGTH[key]:
        message = f"`{key}` has {length:,} characters, and the limit is {MAX_LENGTH[key]:,}"
        yield _finding(head, key, "length", message, "shorten it")


def _optional_text(head: Document) -> Iterator[Finding]:
    if "compatibility" in head.data:
        yield from _text(head, "compatibility", "say what the skill needs, or remove the key")
    if head.data.get("license"):
        yield from _text(head, "license", "name the licence, or remove the key")


def _metadata(head: Document) -> Iterator[Finding]:
    metadata = head.data.get("metadata") or {}
    if not isinstance(metadata, dict):
        hint = "put indented `key: value` lines under it"
        yield _finding(head, "metadata", "type", "`metadata` is not a mapping", hint)
        return
    for key, value in metadata.items():
        if isinstance(value, list | dict) and key not in NESTED_METADATA:
            message = f"`metadata.{key}` is not text, and a host may drop it"
            finding = _finding(head, "metadata", key, message, "write it as one value, in quotes")
            yield replace(finding, severity="warning", line=head.line("metadata", key))


def _allowed_tools(head: Document) -> Iterator[Finding]:
    value = head.data.get("allowed-tools") or []
    tools = value if isinstance(value, list) else [value]
    if not all(isinstance(tool, str) and not _NOT_A_TOOL.fullmatch(tool) for tool in tools):
        message = "`allowed-tools` holds something other than names of tools"
        yield _finding(
            head, "allowed-tools", "type", message, "write it like `allowed-tools: Read Bash(git:*)`"
        )


def _unknown_keys(head: Document) -> Iterator[Finding]:
    for key in head.data:
        if key not in _KEYS:
            meant = _meant(key)
            hint = f"did you mean `{meant}`?" if meant else "move it under `metadata`, as text"
            # Hosts pass over a key that they don't know, so only a misspelt one loses anything.
            severity: Severity = "error" if meant else "warning"
            message = f"neither the specification nor a main host defines the key `{key}`"
            yield replace(_finding(head, key, key, message, hint), rule="spec/unknown-key", severity=severity)


@lru_cache(maxsize=256)
def _meant(key: str) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.8)), None)


def _finding(head: Document, key: str, subject: str, message: str, hint: str) -> Finding:
    return replace(head.fault(message, hint, key), rule=f"spec/{key}", subject=subject)
