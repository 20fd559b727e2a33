"""Whether a new sentence gives a lesson's subject another value, in whatever words."""

from __future__ import annotations

import re
from itertools import filterfalse

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import count, topics

_CHOICES = (
    cues.either(
        r"utc|gmt|local time|[pecm][sd]t|cet|pacific|eastern|(?:america|europe|asia|africa|australia)/\w+",
        "北京时间|本地时间|当地时间",
    ),
    cues.either("english|chinese|german|french|spanish|japanese|(?<=in )language", "英文|中文|英语|日文"),
    cues.either("npm|pnpm|yarn|bun", "(?!)"),
    cues.either("pip|uv|poetry|conda", "(?!)"),
    cues.either("csv|tsv|json|yaml|xml|xlsx|pdf|docx|html|markdown|plain text", "纯文本"),
    cues.either("png|jpe?g|svg|webp|gif", "(?!)"),
    cues.either("main|master|develop|trunk", "(?!)"),
    cues.either("usd|dollars?|eur|euros?|gbp|pounds|cents", "美元|欧元|万元|人民币"),
    cues.either("metric|imperial|celsius|fahrenheit", "公制|英制"),
    cues.either("ascending|descending|(?:newest|oldest|latest)(?= first)|alphabetical", "升序|降序|倒序"),
    cues.either("formal|casual|informal", "正式|口语|书面"),
    cues.either("tabs|spaces", "(?!)"),
    cues.either("squash|rebase|merge commit", "(?!)"),
    cues.either("gross|net", "(?<!不)含税|不含税|税前|税后"),
)
"""Sets of values that exclude each other."""
_AMOUNT = re.compile(rf"(?:(\S+) of |(\$))?(?<![\w.])(\d[\d.]*)(%| ?个? ?[{words.HAN}]| [a-z]+)?")
_MEASURING = re.compile(r"^\d|^(?:keep|above|below|most|least|within|less)$|个")
_DURATION = re.compile(
    r"(?<![\w.])(\d[\d.]*|半) ?个? ?(second|minute|hour|day|week|month|秒|分钟|小时|天|周)s?(?![a-z])"
    r"|\b(hourly|daily)\b"
)
_IN_ONE_GO = cues.either(
    "single|at once|in 1 (?:go|pass|statement|transaction)|whole|entire", "1 次性|全表|全量"
)
_IN_PARTS = cues.either(r"batch\w*|chunk\w*|at time", "分批|每批")
_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")


def sets_another(new: Sentence, old: Sentence) -> bool:
    """They share a subject, and have other numbers of one unit, spans of time or values of one set."""
    if "heading" in (new.kind, old.kind):
        return False
    then, now = _affirmed(old), _affirmed(new)
    shared = frozenset(filterfalse(_MEASURING.search, topics(new.words) & topics(old.words)))
    for choices in _CHOICES:
        was, values = set(choices.findall(then)), set(choices.findall(now))
        values = {value for value in values if words.stem(value) not in meaning.supposed(new)}
        if (
            was
            and values
            and was.isdisjoint(values)
            and (shared or values <= set(choices.findall(old.plain)))
        ):
            return True
    if shared and _IN_PARTS.search(then) and _IN_ONE_GO.search(now) and not _IN_PARTS.search(now):
        return True
    spans, new_spans = set(_DURATION.findall(old.plain)), set(_DURATION.findall(now))
    if (
        spans
        and new_spans
        and spans.isdisjoint(new_spans)
        and (count(shared) > 1 or (_repeat(then) and _repeat(now)))
    ):
        return True
    amounts, others = _amounts(old.plain), _amounts(now)
    units = {unit for unit, _ in amounts} & {unit for unit, _ in others}
    if {number for _, number in amounts} & {number for _, number in others}:
        return False
    return bool(units and shared - units) or bool(amounts and others and len(shared) > 2)


def _repeat(plain: str) -> bool:
    return bool(re.search(r"\bevery\b|\bonce\b|hourly|daily|1 次", plain))


def _affirmed(sentence: Sentence) -> str:
    """Its words, without what a negation rules out. "No more than" rules out nothing here."""
    clauses = (
        re.sub("no more than|不超过|不少于", " ", words.spelled(clause)) for clause in sentence.clauses
    )
    return " , ".join(cues.NEGATION.split(clause)[0] for clause in clauses)


def _amounts(plain: str) -> set[tuple[str, str]]:
    """Each number with its unit: the word after it, or the one in "batches of 200"."""
    found = set()
    for before, sign, number, after in _AMOUNT.findall(_THOUSANDS.sub("", plain)):
        for unit in filter(None, (before, sign, after.replace("个", "").strip())) if number != "1" else ():
            found |= {
                (name, number) for name in (topics((unit,)) if unit.isascii() and unit.isalpha() else [unit])
            }
    return found
