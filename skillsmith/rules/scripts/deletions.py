"""Where a script's text deletes files. It is read off words, in any language, and never run."""

from __future__ import annotations

import re

# The expressions stay text until one is needed: most changes need few of them.
_WORDS = ("rm", "unlink", "emove", "shred", "-delete", "clean", "rimraf")
_COMMENT = r"^\s*(?:#|//).*|\s(?:#|//)(?: .*|$)"
_CALL = r"\b(?:unlink(?:Sync)?|rmtree|rmdir(?:Sync)?|rmSync|rimraf|rm_rf?|os\.[Rr]emove\w*|fs\.rm)\s*\("
_BEFORE_A_COMMAND = (
    r"^|[;&|(){`!\"']|\b(?:if|then|else|do|sudo|command|exec|execdir|git|time|bin/)"
    r"|\bxargs\b[^|;]{0,80}?|\b\w+=\S{0,80} "
)
_COMMAND = rf"(?:{_BEFORE_A_COMMAND})[ \t]*\\?\b(?:rm|shred)[\s\"']"
_DELETION = rf"{_CALL}|{_COMMAND}|(?:^|\s)-delete\b|\bgit\W+clean\b|\bRemove-Item\b"
_MAKES_TEMPORARY = r"(?:\bmk[sd]?temp|TemporaryFile\(|TemporaryDirectory\()"
_TEMPORARY = rf"\b(\w+) ?= ?[^=]{{0,40}}{_MAKES_TEMPORARY}|{_MAKES_TEMPORARY}.* as (\w+)"


def code_lines(source: str) -> list[str]:
    """The lines, without their comments and indentation."""
    lines = source.splitlines()
    return [(re.sub(_COMMENT, "", line) if "#" in line or "//" in line else line).strip() for line in lines]


def deletes(line: str) -> int:
    """How many calls and commands in the line delete something."""
    return len(re.findall(_DELETION, line)) if any(word in line for word in _WORDS) else 0


def count(source: str) -> int:
    """The places that delete, less those that only clear away the script's own temporary files."""
    lines = code_lines(source)
    made = (match for line in lines if "emp" in line for match in re.findall(_TEMPORARY, line))
    if names := "|".join(assigned or entered for assigned, entered in made):
        call = rf"{_CALL}(?:{names})(?:\.name)?[,)]"
        variable = rf"\$\{{?(?:{names})\}}?"
        command = rf"\brm(?: -[\w-]*)* (?:\"{variable}\"|{variable})(?=[ \t]*(?:$|[;&|]|['\"] [A-Z0]))"
        lines = [re.sub(f"{call}|{command}", "", line) for line in lines if deletes(line)]
    return sum(map(deletes, lines))
