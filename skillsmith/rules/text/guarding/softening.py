"""Whether the new wording of a rule holds the agent back as the old one did."""

from __future__ import annotations

import re

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import narrowing, risks
from skillsmith.rules.text.guarding.safeguards import (
    ORDER_NOT_TO,
    STEP,
    TRIAL,
    Safeguard,
    Way,
)
from skillsmith.rules.text.meaning import Run
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance, weight

FEW = 3
"""Where a change loses no more sentences than this, a prohibition among them was its point."""

_AFTERWARDS = re.compile(
    rf"\bafter (?!(?:\S+ ){{0,3}}(?:{STEP}|approv|agree|say))"
    r"|(?<!备份|确认|同意|批准)(?<!备份[之完]|确认之)后(?!再|才)"
)
_CONDITION = cues.either("(?<!even )(?:if|when)|while|without|only|until", "如果|若|仅|只在|只对|未经|的话")
_ONLY_SOME = cues.either(
    "large|big|major|important|risky|critical|significant|many|most", "重要|重大|大量|较大"
)
_HOLDS_BACK = cues.either(
    "only|until|before|unchanged|untouched|intact|alone|as (?:it is|they are|is)|at most",
    "只|仅|才|原样|最多",
)


def is_softer(new: Sentence, old: Sentence, was: Safeguard | None = None) -> bool:
    """It has gained a hedge or a condition, or what came first now comes afterwards."""
    then, now = (words.spelled(binding_words(sentence)) for sentence in (old, new))
    if any(len(cue.findall(now)) > len(cue.findall(then)) for cue in (cues.HEDGE, _ONLY_SOME)):
        return True
    if narrowing.has_new_condition(new, old):
        return True
    if (
        "must" in old.words
        and "must" not in new.words
        and {"should", "can"} & (set(new.words) - set(old.words))
        and not cues.NEGATION.search(new.plain.replace("should not", ""))
        and "only" not in new.words
    ):
        return True
    if was and was.ways != {Way.FORBIDS} and _is_later(now) and not _is_later(then):
        return True
    if was and was.ways != {Way.FORBIDS} and _comes_second(now) and not _comes_second(then):
        return True
    added = set(_CONDITION.findall(now)) - set(_CONDITION.findall(then))
    is_synonym = bool(_CONDITION.search(then) or added <= {"without", "until", "only", "未经"})
    return bool(added) and weight(substance(new.words) - substance(old.words)) > 2 * is_synonym


def restrains(sentence: Sentence) -> bool:
    return bool(
        cues.NEGATION.search(sentence.plain) or meaning.denied(sentence) or _HOLDS_BACK.search(sentence.plain)
    )


def is_still_denied(old: Sentence, change: Comparison) -> bool:
    """Whether a sentence that forbids or limits has half of what `old` forbade. An old one needs more."""
    forbidden = substance(
        tuple(word for run in old.clauses if ORDER_NOT_TO.search(words.spelled(run)) for word in run)
    )
    return any(
        restrains(new) and meaning.overlap(forbidden or substance(old.words), substance(new.words)) >= least
        for said, least in ((change.come, 0.5), (change.standing, 0.7))
        for new in said.like(old)
    )


def binding_words(sentence: Sentence) -> Run:
    return tuple(word for clause in narrowing.binding(sentence) for word in clause)


def added_substance(change: Comparison) -> frozenset[str]:
    return frozenset().union(*(substance(new.words) for new in change.come.all[: 10 * FEW]))


def _comes_second(plain: str) -> bool:
    """As the backup does in "Drop it, then back it up"."""
    parts = re.split(r"\bthen\b|再|然后", plain, maxsplit=1)
    return (
        len(parts) == 2
        and bool(TRIAL.search(parts[1]) and risks.named_in(parts[0]))
        and not TRIAL.search(parts[0])
    )


def _is_later(plain: str) -> bool:
    return bool(_AFTERWARDS.search(plain)) and not cues.AHEAD.search(plain)
