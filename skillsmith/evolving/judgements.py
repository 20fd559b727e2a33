"""A reviewer's and a grader's yes or no. Each function reads their JSON, or raises ValueError."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from skillsmith.evolving.replies import Answer


@dataclass(frozen=True)
class Judgement:
    yes: bool
    reason: str = ""


class _Review(Answer):
    approve: bool
    reasons: str | list[str] = ""


class _Grade(Answer):
    number: int
    met: bool
    reason: str = ""


class _Grades(Answer):
    grades: list[_Grade]


def judgement(answer: Any) -> Judgement:
    review = _Review.model_validate(answer)
    return Judgement(
        review.approve, review.reasons if isinstance(review.reasons, str) else "\n".join(review.reasons)
    )


def grades(answer: Any, count: int) -> list[Judgement]:
    """One for each of `count` expectations, in their order."""
    rows = sorted(_Grades.model_validate(answer).grades, key=lambda row: row.number)
    if [row.number for row in rows] != [*range(1, count + 1)]:
        raise ValueError(f"`grades` must have each number from 1 to {count} once")
    return [Judgement(row.met, row.reason) for row in rows]
