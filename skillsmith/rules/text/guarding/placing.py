"""Whether a sentence that keeps its words loses its force by where it now stands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.guarding import narrowing, risks
from skillsmith.rules.text.guarding.safeguards import is_precaution, safeguard
from skillsmith.rules.text.guarding.undercutting import NEAR, VERBS
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.shortcuts import sieve
from skillsmith.rules.text.topics import topics

_may_precede = sieve(
    """before|first|until|only|back|snapshot|dump|dry|confirm|approv|sign|ask|stop|verif|check|review|copy
    |save|compar|reconcil|export|archiv|redact|valid|test|staging"""
)
_ACTS = cues.either(
    "apply|execute|upgrade|import|install|replace|convert|update|restore", "执行|升级|导入|替换|更新"
)


def reordered(change: Comparison, first: Sentence | None = None) -> Iterator[tuple[Sentence, Sentence]]:
    """Each precaution that a risky step has overtaken, with that step. `first` limits it to one."""
    for old, steps in _overtaken(change).items():
        if old.text == first.text if first else _is_precaution(old):
            yield from islice(((old, step) for step in reversed(steps) if _is_risky_step(step, old)), 1)


@lru_cache(maxsize=1)
def made_conditional(change: Comparison) -> list[tuple[Sentence, Sentence]]:
    """Each sentence that is unchanged but put under a new lead such as "On weekdays:", with that lead."""
    leads = {one.text: one.lead for one in change.before.sentences.all}
    known = {"", *leads.values()}
    moved = (one for one in change.standing.all if one.lead not in known and one.text in leads)
    return [
        (one, Sentence(one.lead, one.path, one.line))
        for one in moved
        if narrowing.is_case(one.lead) and not narrowing.is_case(leads[one.text])
    ]


@lru_cache(maxsize=1)
def _overtaken(change: Comparison) -> dict[Sentence, list[Sentence]]:
    """Each old sentence with the neighbours that came after it and now come before it."""
    then, now = change.before.sentences.all, change.standing.all
    places = {(one.path, one.text): at for at, one in enumerate(now)}
    repeated = change.before.sentences.repeated | change.standing.repeated

    def place_of(old: Sentence) -> int | None:
        is_reworded = (old.path, old.text) not in places and len(change.gone) <= 10 * NEAR
        new = (change.come.successor(old, 0.6) if is_reworded else None) or old
        return None if old.text in repeated or old.kind == "heading" else places.get((new.path, new.text))

    moved = [place_of(old) for old in then]
    if (order := [at for at in moved if at is not None]) == sorted(order):
        return {}
    found = defaultdict(list)
    sections_then, sections_now = _sections(then), _sections(now)
    for at, here in enumerate(moved):
        for later, there in enumerate(moved[at + 1 : at + NEAR + 1], at + 1):
            if here is None or there is None or not here - NEAR <= there < here:
                continue
            if sections_then[at] == sections_then[later] and sections_now[here] == sections_now[there]:
                found[then[at]].append(now[there])
    return found


def _sections(said: list[Sentence]) -> list[tuple[str, int]]:
    """For each sentence, its document and the number of its section."""
    numbers = accumulate(one.kind == "heading" for one in said)
    return [(one.path, number) for one, number in zip(said, numbers, strict=True)]


def _is_precaution(old: Sentence) -> bool:
    return (_may_precede(old.text.lower()) or words.has_hanzi(old.text)) and is_precaution(old)


def _is_risky_step(step: Sentence, precaution: Sentence) -> bool:
    if safeguard(step) or cues.PROHIBITION.search(step.plain):
        return False
    if not safeguard(precaution) and not cues.AHEAD.search(precaution.plain):
        verb = topics(step.words[: 1 if step.plain.isascii() else 4])
        return bool(verb & VERBS - {"copy", "edit"} or risks.LIVE in risks.named_in(step.plain))
    is_named = topics(step.words) & topics(words.words(narrowing.guarded(precaution.plain)))
    return bool(is_named or risks.named_in(step.plain) or _ACTS.search(step.plain))
