"""The four questions, and the answers that a program sends."""

from __future__ import annotations

import datetime
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from skillsmith.findings import Unusable
from skillsmith.formats import dates, yaml_text
from skillsmith.logs.four_questions import QUESTIONS
from skillsmith.logs.ledger import words
from skillsmith.logs.rows import CATEGORIES, Signal

MAX_TEXT = 10_000
MAX_OBSERVATIONS = 100


def category_named(word: str) -> str | None:
    """A category by its English or Chinese name."""
    return words.CATEGORIES.read(word)


def _signal(word: Any) -> Any:
    return {"🔴": "red", "🟡": "yellow"}.get(str(word)) or words.SIGNALS.read(str(word)) or word


def _category(word: Any) -> Any:
    if category := category_named(str(word)):
        return category
    raise ValueError(f"`{word}` is not a category; use one of {', '.join(CATEGORIES)}")


def _date(value: Any) -> Any:
    return dates.parse(value) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


Text = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(lambda text: "" if text is None else text)]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Sighting(_Shape):
    """Something that was seen to be wrong."""

    category: Annotated[str, BeforeValidator(_category), Field(json_schema_extra={"enum": list(CATEGORIES)})]
    text: Text
    evidence: Text = Field(default="", description="Required: where it shows.")
    action: Text = Field(default="", description="A possible fix.")
    signal: Annotated[Signal | None, BeforeValidator(_signal)] = None
    review_by: Annotated[datetime.date | None, BeforeValidator(_date)] = None
    same_as: str | None = Field(default=None, description="ID of the observation it repeats.")


class Answer(_Shape):
    """What was seen, or else what was checked."""

    checked: Text = Field(default="", description="What you compared with what, if you found nothing.")
    observations: Annotated[list[Sighting], BeforeValidator(_listed), Field(max_length=MAX_OBSERVATIONS)] = []

    @model_validator(mode="before")
    @classmethod
    def _bare_text(cls, value: Any) -> Any:
        return {"checked": value} if value is None or isinstance(value, str) else value


class Answers(_Shape):
    consistency: Answer = Field(default=Answer(), description=QUESTIONS["consistency"])
    accuracy: Answer = Field(default=Answer(), description=QUESTIONS["accuracy"])
    noise: Answer = Field(default=Answer(), description=QUESTIONS["noise"])
    surprises: Answer = Field(default=Answer(), description=QUESTIONS["surprises"])
    rules: Annotated[list[Text], BeforeValidator(_listed)] = Field(
        default=[], description="One-line lessons to keep."
    )

    def by_question(self) -> Iterator[tuple[str, Answer]]:
        return ((question, getattr(self, question)) for question in QUESTIONS)


_HINT = "see the shape with `skillsmith reflect --help`"
_KEYWORDS = ("category", "signal", "review_by", "same_as")
"""Keys whose value is one word, so that what follows it can only be a comment."""


def parse(text: str, path: str | None = None) -> Answers:
    """Read JSON or YAML. Raises Unusable, as `answers/invalid`, with each place that doesn't fit."""
    with suppress(ValueError, RecursionError):
        json.loads(text.removeprefix("\ufeff"))
        text = yaml_text.from_json(text)
    document = yaml_text.load(text, yaml_text.Source("answers/invalid", path))
    cuts = (cut for cut in document.cuts() if cut.looks_like_text and cut.keys[-1] not in _KEYWORDS)
    if faults := [cut.fault for cut in cuts]:
        raise Unusable(*faults)
    return document.validate(Answers.model_validate, _HINT)


def of(data: Answers | Mapping[str, Any]) -> Answers:
    return data if isinstance(data, Answers) else parse(json.dumps(data, default=str))


def sighting(data: Mapping[str, Any]) -> Sighting:
    document = yaml_text.load(json.dumps(data, default=str), yaml_text.Source("answers/invalid"))
    return document.validate(Sighting.model_validate, "see `skillsmith observe --help`")
