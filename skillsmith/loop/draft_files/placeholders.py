"""Redaction that can be undone, for a file that an agent reads and writes back."""

from __future__ import annotations

import hmac
import re
import secrets

from skillsmith.secrets import replaced

PLACEHOLDER = re.compile(r"\[redacted-[0-9a-f]{12}\]")

_KEY = secrets.token_bytes()
"""Keys the placeholders' hash, so that a secret always gets the same one and can't be guessed from it."""


def masked(text: str) -> tuple[str, dict[str, str]]:
    """The text with a placeholder for each secret, and the secret of each placeholder."""
    hidden = {}

    def hide(secret: str) -> str:
        placeholder = f"[redacted-{hmac.digest(_KEY, secret.encode(), 'sha256').hex()[:12]}]"
        hidden[placeholder] = secret
        return placeholder

    return replaced(text, hide), hidden
