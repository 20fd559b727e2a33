"""What all commits of a skill share: their message, and a word on what they leave out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from skillsmith.findings import Finding, Unusable, some_of
from skillsmith.rules.typed import require_own_words
from skillsmith.secrets import redact

MAX_MESSAGE = 5000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_message(text: str) -> str:
    """A user's description of a change, fit to store."""
    require_own_words("the message", text)
    message = redact(_CONTROL.sub("", text)).strip()
    if not message or len(message) > MAX_MESSAGE:
        hint = f"say what changed and why, in at most {MAX_MESSAGE:,} characters"
        raise Unusable(Finding("usage/message", "the message is empty or too long", hint=hint))
    return message


def commit_message(kind: str, scope: str, message: str, notes: Iterable[str] = ()) -> str:
    """A Conventional Commit."""
    subject, _, body = message.partition("\n")
    subject = re.sub(r"^(feat|fix|docs|chore|refactor|test|perf|revert)(\([^)]*\))?: ", "", subject)
    parts = (f"{kind}({' '.join(scope.split())}): {subject}", body.strip(), "\n".join(notes))
    return "\n\n".join(part for part in parts if part) + "\n"


def left_out(paths: Sequence[str]) -> list[Finding]:
    if not paths:
        return []
    message = f"left out of git as ignored, junk or secret: {some_of(paths, 10)}"
    return [Finding("git/left-out", message, "note")]
