"""Talking with an agent, as far as the loop needs to know of it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from skillsmith.findings import Finding, Unusable
from skillsmith.redact import redact

T = TypeVar("T")

Talk = Callable[[str], str]
"""Says something to an agent and returns its reply. It raises if the agent fails."""

_SEARCHED = 50_000


class Unavailable(Unusable):
    """The agent can do no work at all for now, so there is no point in bringing it the next piece."""


def ask(
    talk: Talk, request: str, shape: type[T], form: str, *, who: str, fits: Callable[[T], bool] = bool
) -> T:
    """The JSON object that ends a reply, as a `shape`. An agent that gives none is asked once more."""
    ending = f"End your reply with one JSON object of this form:\n{form}"
    for text in (f"{request}\n\n{ending}", f"Your reply could not be read. {ending}"):
        reply = talk(text)
        if (answer := _last_object(reply, shape)) is not None and fits(answer):
            return answer
    raise Unusable(
        Finding(
            "agent/unreadable",
            f"the {who} was asked twice, and gave no answer that can be read",
            hint=f"try again, or choose another {who}",
            detail=redact(reply)[-500:].strip() or None,
        )
    )


def _last_object(reply: str, shape: type[T]) -> T | None:
    """Agents put prose, fences and their own warnings around it."""
    from pydantic import TypeAdapter

    adapter, decoder = TypeAdapter(shape), json.JSONDecoder(strict=False)
    text = reply[-_SEARCHED:]
    for start in reversed(list(re.finditer(r'\{\s*"', text))):
        with suppress(ValueError, RecursionError):
            return adapter.validate_python(decoder.raw_decode(text, start.start())[0])
    return None
