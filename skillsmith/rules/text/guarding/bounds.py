"""Rules that neither forbid nor call for a precaution, but say how far something may go."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.guarding import narrowing
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import weight

LONGEST = 14
"""In words of substance. A longer sentence explains more than it rules."""

_NUMBER = r"\$?\d\S*"
_AT_MOST = cues.either(
    rf"""at most|up to|no more than|max|maximum|cap|capped|limit|limited
    |{_NUMBER}(?: \S+){{0,3}} at (?:time|once)""",
    "最多|至多|不准?超过|上限|限",
)
_AT_LEAST = cues.either("at least|no (?:less|fewer) than|min|minimum", "至少|不准?[少低]于|下限|底线")
_KEEPS = cues.either(r"keep\w*|kept|retain\w*", "保留|保存")
"""To keep fewer is to lose more."""
_ESTIMATE = cues.either(rf"(?:about|around|roughly|approximately) {_NUMBER}", r"(?:大约|大概|约) ?\d|左右")
_OR = cues.either("or", "或")


class Bound(Enum):
    AMOUNT = re.compile(
        rf"(?:{_AT_MOST.pattern}|{_AT_LEAST.pattern})(?:.{{0,16}}\d|(?<=time)|(?<=once))"
        rf"|\b(?:than|exceed|under|below|within|above|over|takes) (?:{_NUMBER}|once|twice)"
        r"|(?:超过|高于|低于).{0,8}\d|\d.{0,6}(?:以内|以下|以上|封顶)|逐[^步渐]"
    )
    SCOPE = cues.either(
        r"""(?<!not )(?<!read )only|solely|nobody|no 1|nowhere|can not|plays? no|stays? (?:in|out|as|with)
        |rests? with|both|^every|verbatim|word for word""",
        "(?<!不)[只仅]|方可|一律|都要|不算",
    )
    SEQUENCE = cues.either("before|until", "之前|先.+再|[后误].{0,3}[再才]")
    DUTY = cues.either("must|mandatory|always|blocks|blocker|needs?(?! to)|requires?", "须|务必|立即")


@lru_cache(maxsize=1 << 10)
def bounds(sentence: Sentence) -> frozenset[Bound]:
    """Those that it sets. A heading, a command, a question and a list's lead set none."""
    if (sentence.kind, sentence.stance) != ("prose", "do") or sentence.text[-1] in "?？:：":
        return frozenset()
    return frozenset(bound for bound in Bound if bound.value.search(_binding(sentence)))


def is_binding(sentence: Sentence) -> bool:
    """Whether it sets a bound, briefly and firmly, on something other than a way of writing."""
    if weight(sentence.terms) > LONGEST or not (found := bounds(sentence)):
        return False
    plain = _binding(sentence)
    if cues.ON_WRITING.search(plain):
        return False
    return Bound.AMOUNT in found or not (cues.HEDGE.search(plain) or _ESTIMATE.search(plain))


def is_tightened(new: Sentence, old: Sentence) -> bool:
    """Whether all that changes is that a ceiling comes down, or a floor goes up.

    Where the amount says to which things a duty or a ban applies, that may narrow the rule.
    """
    rest = _AT_LEAST.sub(" ", _AT_MOST.sub(" ", old.plain))
    if bounds(old) != {Bound.AMOUNT} or cues.NEGATION.search(rest):
        return False
    then, now = _amounts(old), _amounts(new)
    if _frame(old) != _frame(new) or not len(then) == len(now) == 1:
        return False
    is_ceiling, is_floor = (bool(cue.search(old.plain)) for cue in (_AT_MOST, _AT_LEAST))
    if is_ceiling == is_floor:
        return False
    return now > then if is_floor else now < then and not _KEEPS.search(old.plain)


def moves(new: Sentence, old: Sentence) -> bool:
    """Whether it has another amount, or gains another way to meet it."""
    then, now = _amounts(old), _amounts(new)
    if (then != now and _frame(old) == _frame(new)) or set(then) - set(now) - {1}:
        return True
    has_more_ways = len(_OR.findall(_binding(new))) > len(_OR.findall(_binding(old)))
    return has_more_ways and old.terms < new.terms and not cues.NEGATION.search(old.plain)


def _binding(sentence: Sentence) -> str:
    return " , ".join(map(words.spelled, narrowing.binding(sentence)))


def _amounts(sentence: Sentence) -> list[float]:
    """Its numbers, but for those in names and in code."""
    text = re.sub(r"`[^`]*`|(?<=\d),(?=\d{3}\b)", "", sentence.text)
    return [float(found[1]) for word in words.words(text) if (found := re.match(r"\$?(\d+(?:\.\d+)?)", word))]


def _frame(sentence: Sentence) -> str:
    """Its words without the digits."""
    return re.sub(r"[\d.\s]", "", sentence.plain)
