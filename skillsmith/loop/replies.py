"""Talking with an agent, as far as the loop needs to know of it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from skillsmith.findings import Finding, Unusable
from skillsmith.secrets import redact

T = TypeVar("T")

Talk = Callable[[str], str]
"""Says something to an agent and returns its reply. It raises if the agent fails."""

_SEARCHED = 50_000
_KEPT = 20


class Unavailable(Unusable):
    """The agent can do no work at all for now, so there is no point in bringing it the next piece."""


@dataclass(frozen=True)
class Embedded:
    """A JSON object or list in a reply."""

    value: Any
    starts_line: bool
    around: str
    """The rest of the reply."""


def ask(
    talk: Talk,
    request: str,
    form: str,
    read: Callable[[str], T | None],
    *,
    who: str,
    otherwise: Callable[[str], T] | None = None,
) -> T:
    """What `read` makes of the reply. If that is nothing, the agent is asked once more.

    After that, `otherwise` gets all that it said. Without that, or if it said nothing, this is an error.
    """
    ending = f"End your reply with one JSON object of this form:\n{form}"
    said = []
    for text in (f"{request}\n\n{ending}", f"Your reply could not be read. {ending}"):
        said.append(talk(text)[-_SEARCHED:].strip())
        if (answer := read(said[-1])) is not None:
            return answer
    if otherwise and any(said):
        return otherwise("\n".join(dict.fromkeys(said)))
    raise Unusable(
        Finding(
            "agent/unreadable",
            f"the {who} was asked twice, and gave no answer that can be read",
            hint=f"try again, or choose another {who}",
            detail=redact(said[-1])[-500:] or None,
        )
    )


def embedded(reply: str) -> list[Embedded]:
    """The last few, nested ones aside. Agents put prose, fences and their own warnings around them."""
    decoder, spans, end = json.JSONDecoder(strict=False), [], 0
    for opening in re.finditer(r'\{\s*"|\[\s*[{"tf]', reply):
        if (start := opening.start()) >= end:
            with suppress(ValueError, RecursionError):
                value, end = decoder.raw_decode(reply, start)
                spans.append((value, start, end))
    return [
        Embedded(
            value, not reply[:start].rpartition("\n")[2].strip(), f"{reply[:start]}\n{reply[end:]}".strip()
        )
        for value, start, end in spans[-_KEPT:]
    ]
