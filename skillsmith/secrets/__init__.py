"""Find secrets in text. What we mask for display and what we keep out of a commit is this one scan.

A secret is known by its own shape (`shapes`), by the name that it is given (`names`), by where it
stands (`places`) or by being in the environment (`environment`). In each case the value has to look
the part as well (`values`). Randomness alone is no sign, since hashes and IDs have it too.

Every search starts from a literal cue and looks only a bounded way around it, or never gives back what
it took, so time is linear in the text. The finders load on first use, since most hooks scan nothing.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from skillsmith.findings import Finding
from skillsmith.secrets.secret import MASK, Secret

__all__ = ["MASK", "Secret", "each_text", "masking_report", "redact", "replaced", "scan"]


def scan(text: str, environ: Mapping[str, str] | None = None) -> Iterator[Secret]:
    """The secrets in the text, in order. Those that overlap are one, of the surest kind among them."""
    from skillsmith.secrets import environment, names, places, shapes

    lower = text.encode("ascii", "replace").lower().decode()  # As long as the text, and quick to search.
    found = [
        *shapes.find(text),
        *places.find(text, lower),
        *names.find(text, lower),
        *environment.find(text, os.environ if environ is None else environ),
    ]
    last = None
    for secret in sorted(found, key=lambda secret: secret.start):
        if last and secret.start < last.end:
            surest = secret if secret.certain and not last.certain else last
            last = replace(surest, start=last.start, end=max(last.end, secret.end))
            continue
        if last:
            yield last
        last = secret
    if last:
        yield last


def redact(text: str, environ: Mapping[str, str] | None = None) -> str:
    """The text with `[redacted]` for each secret that `scan` finds."""
    return replaced(text, lambda _: MASK, environ)


def replaced(text: str, mask: Callable[[str], str], environ: Mapping[str, str] | None = None) -> str:
    """The text with whatever `mask` makes of each secret."""
    pieces, done = [], 0
    for secret in scan(text, environ):
        pieces += [text[done : secret.start], mask(text[secret.start : secret.end])]
        done = secret.end
    return "".join(pieces) + text[done:]


def masking_report(field: str, text: str) -> list[Finding]:
    """The warning for whoever typed `text`, if `redact` changes it. It never holds the value."""
    if not (kinds := dict.fromkeys(secret.kind for secret in scan(text))):
        return []
    message = f"{field} is stored with {MASK} in place of {' and '.join(kinds)}"
    hint = "if that was no secret, say it again in other words; if it was, consider replacing it"
    return [Finding("secret/masked", message, "warning", hint=hint, subject=field)]


def each_text(value: Any, change: Callable[[str], str] = redact) -> Any:
    """JSON with each of its strings redacted, or changed in some other way."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
