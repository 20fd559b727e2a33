"""Asking an agent for a JSON answer, and finding that answer in its reply. Its prose decides nothing."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from skillsmith.findings import Finding, Unusable
from skillsmith.secrets import redact

T = TypeVar("T")

Talk = Callable[[str], str]
"""Says something to an agent and returns its reply. It raises if the agent fails."""

SEARCHED = 50_000
"""The answer is looked for in this many characters at the end of a reply."""

_OPENING = re.compile(r'\{\s*"')
_BEFORE_AN_ANSWER = re.compile(r"([^{]*[.!:])?\s*(`+\w*\s*)?")
"""What its line may hold before an answer: whole sentences, and the start of a fence."""


class Unavailable(Unusable):
    """The agent can do no work at all for now, so the remaining skills are not tried."""


class Answer(BaseModel):
    """The shape of an agent's JSON. Nothing is converted, so neither `"yes"` nor `1` is true."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)


def ask(
    talk: Talk,
    request: str,
    form: str,
    read: Callable[[Any], T],
    *,
    who: str,
    otherwise: Callable[[str], T] | None = None,
) -> T:
    """What `read` makes of the reply's JSON. If it raises ValueError, the agent is told why, once.

    After that, `otherwise` gets all that it said. Without that, or if it said nothing, this is an error.
    """
    text = shown = (
        f"{request}\n\nEnd your reply with one JSON object of this form, on a line of its own:\n{form}"
    )
    said = []
    for _ in range(2):
        said.append(talk(text)[-SEARCHED:].strip())
        try:
            return _answer_in(said[-1], shown, read)
        except ValueError as error:
            fault = _explained(error)
        text = f"Your reply could not be read: {fault}. Send only JSON, of this form:\n{form}"
    if otherwise and any(said):
        return otherwise("\n".join(dict.fromkeys(said)))
    raise Unusable(
        Finding(
            "agent/unreadable",
            f"the {who} was asked twice, and gave no answer that can be read: {fault}",
            hint=f"try again, or choose another {who}",
            detail=redact(said[-1])[-500:] or None,
        )
    )


def _answer_in(reply: str, shown: str, read: Callable[[Any], T]) -> T:
    """The last object counts, if no earlier one differs. One that the agent was `shown` is a quotation."""
    material = "".join(shown.split())
    own = [text for text in _objects(reply) if "".join(text.split()) not in material]
    if not own:
        raise ValueError("it has no JSON object that stands by itself and is no quotation")
    decode = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats).decode
    answer, earlier = read(decode(own.pop())), []
    for text in own:
        with suppress(ValueError):
            earlier.append(read(decode(text)))
    if any(other != answer for other in earlier):
        raise ValueError("it has answers that differ")
    return answer


def _objects(reply: str) -> Iterator[str]:
    """The JSON objects that are no part of a sentence. Models and their hosts put prose around them."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in _OPENING.finditer(reply):
        if (start := opening.start()) < end:
            continue
        try:
            _, end = decoder.raw_decode(reply, start)
        except json.JSONDecodeError as error:
            end = error.pos
            continue
        except (ValueError, RecursionError):
            raise ValueError("its JSON is too deep, or has too long a number") from None
        before, after = reply[:start].rpartition("\n")[2], reply[end:].partition("\n")[0]
        if not after.strip("`. \t\r") and _BEFORE_AN_ANSWER.fullmatch(before.strip()):
            yield reply[start:end]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("its JSON has a key twice")
    return fields


def _explained(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(f"`{'.'.join(map(str, one['loc']))}`: {one['msg']}" for one in error.errors()[:5])
