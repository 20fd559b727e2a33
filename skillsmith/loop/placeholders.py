"""Redaction that can be undone, for a file that an agent reads and writes back."""

from __future__ import annotations

import hmac
import re
import secrets
from collections.abc import Iterator

from skillsmith.secrets import MASK, redact

PLACEHOLDER = re.compile(r"\[redacted-[0-9a-f]{12}\]")

_KEY = secrets.token_bytes()
"""A placeholder stands for one secret wherever that moves, and is no help in guessing it."""


def masked(text: str) -> tuple[str, dict[str, str]]:
    """The text with a placeholder for each secret, and the secret of each placeholder."""
    first, *others = redact(text).split(MASK)
    parts, hidden = [first], {}
    for secret, piece in zip(_between(text, len(first), others), others, strict=True):
        placeholder = MASK if secret == MASK else _placeholder(secret)
        if placeholder != MASK:
            hidden[placeholder] = secret
        parts += [placeholder, piece]
    return "".join(parts), hidden


def _between(text: str, start: int, pieces: list[str]) -> Iterator[str]:
    """What stood before each of the pieces that redaction kept."""
    for count, piece in enumerate(pieces, 1):
        end = len(text) - len(piece) if count == len(pieces) else text.index(piece, start + 1)
        yield text[start:end]
        start = end + len(piece)


def _placeholder(secret: str) -> str:
    return f"[redacted-{hmac.digest(_KEY, secret.encode(), 'sha256').hex()[:12]}]"
