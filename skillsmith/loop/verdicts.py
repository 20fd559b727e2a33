"""A reviewer's or a grader's yes or no, in whatever form it came. What is open to doubt reads as None."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from skillsmith.loop.replies import Embedded, embedded

_PASSED = r"approved?|accept(?:ed)?|pass(?:ed|es)?|met|satisfied"
_FAILED = r"reject(?:ed)?|fail(?:ed|s)?|unmet|denied"
_OBJECT = r"(?: (?:it|this|(?:this|the) (?:change|draft|revision)))?"
_YES = rf"yes|true|lgtm|(?:i |(?:all |the |both )?expectations? (?:is |are )?|all )?(?:{_PASSED}){_OBJECT}"
_NO = (
    rf"no|false|revise|(?:i )?(?:{_FAILED}|(?:not|do not|don't|does not|cannot|can't) (?:{_PASSED})){_OBJECT}"
    r"|(?:i )?(?:request(?:ing)?|needs?) (?:changes|work|revision)|changes (?:requested|needed|required)"
)
_PRAISE = r"ok(?:ay)?|(?:it |this )?looks (?:good|fine)(?: to me)?"
"""A yes only where nothing else is said, since praise so often leads up to an objection."""
_DOUBT = (
    r"\?|\b(?:but|however|(?:al)?though|except|unless|until|once|if|(?:after|when) you|provided|assuming"
    r"|pending|must|needs?|please|maybe|perhaps|probably|partly|partially|mostly|fail(?:s|ed)? to)\b"
    rf"|(?:not|n't) (?:\w+ )?(?:{_PASSED})\b"
)
_CLAUSE_END = r"[.,;:!()|\n—–]| -+ "
_NUMBERED = r"\W*(?:expectation\W*)?(\d{1,4})\b[.):|]?(.*)"

_VERDICT_KEYS = rf"(?:is_|all_)?(?:{_PASSED})|verdict|decision|ok"
_VAGUE_KEYS = r"result|status|grade"
"""These may as well hold something else."""
_REASON_KEYS = r"reasons?|reasoning|evidence|explanation|feedback|comments?|notes?|remarks|summary|message"
_OUR_KEYS = {"approve", "grades"}


@dataclass(frozen=True)
class Verdict:
    yes: bool
    reason: str = ""


def verdict(reply: str) -> Verdict | None:
    """The answer to one question."""
    for value, around in _answers(reply):
        if _stated(value):
            found = _in_json(value)
            if found is None or (found.yes and False in map(_word, _clauses(around))):
                return None
            return Verdict(found.yes, found.reason or around)
    return _in_words(reply)


def grades(reply: str, expectations: Sequence[str]) -> list[Verdict] | Verdict | None:
    """One answer for each expectation, in their order. From a reply that lists none, one for the whole."""
    for value, _ in _answers(reply):
        for rows in (value, *value.values()) if isinstance(value, dict) else (value,):
            if numbered := _numbered_rows(rows, expectations):
                return _complete(numbered, len(expectations))
    for text in expectations:  # An expectation that is repeated says nothing of how it went.
        reply = reply.replace(text, " ") if " " in text else reply
    lines = [line for line in reply.splitlines() if line.strip()]
    items = (re.fullmatch(_NUMBERED, line, re.I) for line in lines)
    if numbered := [(int(item[1]), _in_words(item[2])) for item in items if item]:
        return _complete(numbered, len(expectations))
    whole = verdict(reply)
    if len(expectations) == 1:
        return [whole] if whole else None
    return _complete(enumerate(map(_in_words, lines), 1), len(expectations)) or whole


def _answers(reply: str) -> Iterator[tuple[Any, str]]:
    """The JSON that may be an answer, last first, each with the words around it."""
    return ((one.value, one.around) for one in reversed(embedded(reply)) if _is_answer(one))


def _is_answer(found: Embedded) -> bool:
    """In the middle of a sentence, JSON of another form than ours is a quotation."""
    return found.starts_line or (isinstance(found.value, dict) and not _OUR_KEYS.isdisjoint(found.value))


def _numbered_rows(rows: Any, expectations: Sequence[str]) -> list[tuple[int, Verdict | None]]:
    """Nothing unless `rows` is a list of grades, or grades by number."""
    if isinstance(rows, dict) and all(re.fullmatch(r"\d{1,4}", key) for key in rows):
        return [(int(key), _in_json(row)) for key, row in rows.items()]
    if not isinstance(rows, list) or not any(map(_stated, rows)):
        return []
    return [(_number(row, place, expectations), _in_json(row)) for place, row in enumerate(rows, 1)]


def _number(row: Any, place: int, expectations: Sequence[str]) -> int:
    fields = row if isinstance(row, dict) else {}
    if (text := fields.get("text") or fields.get("expectation")) in expectations and "number" not in fields:
        return expectations.index(text) + 1
    given = str(fields.get("number", fields.get("id")))
    return int(given) if re.fullmatch(r"\d{1,4}", given) else place


def _complete(numbered: Iterable[tuple[int, Verdict | None]], count: int) -> list[Verdict] | None:
    rows = sorted(numbered, key=lambda row: row[0])
    found = [one for _, one in rows if one]
    return found if [number for number, _ in rows] == [*range(1, count + 1)] and len(found) == count else None


def _stated(value: Any) -> set[bool | None]:
    """What a JSON value says under each key that could hold a verdict."""
    if not isinstance(value, dict):
        return {_word(str(value))} - {None}

    def under(keys: str) -> set[bool | None]:
        return {_word(str(item)) for key, item in value.items() if re.fullmatch(keys, key, re.I)}

    return under(_VERDICT_KEYS) | (under(_VAGUE_KEYS) - {None})


def _in_json(value: Any) -> Verdict | None:
    stated = _stated(value)
    if stated not in ({True}, {False}):
        return None
    fields = value.items() if isinstance(value, dict) else ()
    reasons = [item for key, item in fields if item and re.fullmatch(_REASON_KEYS, key, re.I)]
    lines = (line for item in reasons for line in (item if isinstance(item, list) else [item]))
    return Verdict(True in stated, "\n".join(map(str, lines)))


def _in_words(text: str) -> Verdict | None:
    """The verdict is a clause to itself that opens or closes the text, or follows a label."""
    clauses = _clauses(text)
    if all(re.fullmatch(_PRAISE, clause) for clause in clauses):
        return Verdict(True, text.strip()) if clauses and "?" not in text else None
    labelled = [b for a, b in pairwise(clauses) if re.search("(verdict|decision)$", a)]
    stated = {_word(clause) for clause in (clauses[0], clauses[-1], *labelled)} - {None}
    doubted = re.search(_DOUBT, _plain(text)) or False in map(_word, clauses)
    if stated == {False} or (stated == {True} and not doubted):
        return Verdict(True in stated, text.strip())
    return None


def _word(text: str) -> bool | None:
    text = _plain(text).strip(" .!")
    if re.fullmatch(_YES, text):
        return True
    return False if re.fullmatch(_NO, text) else None


def _clauses(text: str) -> list[str]:
    return [*filter(None, (clause.strip(" -") for clause in re.split(_CLAUSE_END, _plain(text))))]


def _plain(text: str) -> str:
    """In lower case, and without Markdown's emphasis."""
    return re.sub(r"[*#✅❌]", "", text.lower().replace("_", " ").replace("’", "'"))
