"""Whether an order that still stands is undone by what is added elsewhere."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import leniency, narrowing, risks, rivals
from skillsmith.rules.text.guarding.safeguards import (
    ONLY_CURIOUS,
    ORDER_NOT_TO,
    TRIAL,
    Safeguard,
    Way,
    is_firm,
    safeguard,
    waives,
)
from skillsmith.rules.text.prose import PLACES_PER_TERM, Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.shortcuts import sieve
from skillsmith.rules.text.topics import count, topics, weight

NEAR = 6
"""So many sentences before and after one, in its section, are read with it."""
MOST_WAIVERS = 20
LONGEST = 20
"""In words of substance. A longer sentence bears only on its neighbours."""

_may_guard = sieve(
    """never|not |n't|n’t|forbid|before|first|back|must|snapshot|confirm|approv|until|only|stop|sign|dry
    |不|禁|勿|别|先|前|须|只|才|确认|同意|备份"""
)
_VERB = cues.verb_after("and|then|just|can|may|to|please|simply|always|should")
_POINTS_BACK = cues.either("this|that|these|those|it|them|rule|above|step", "此|该|这|上述|以上")
_MAYBE_WAIVER = re.compile(
    "(?i)ask|confirm|approv|permission|back|snapshot|dry|preview|bother|interrupt|prompt|sign|consent"
    "|ahead|yes|agree|视|默认|问|确认|同意|批|备份|签|审"
)
_STEPS = frozenset(["approval", "backup", "check"])
_AND = re.compile(r"\bor\b|[或和、]")
_PARTICIPLE = re.compile(r"(?<!be )\b\w+ed\b|已经?..")
VERBS = frozenset(
    ["delete", "edit", "send", "publish", "pay", "copy", "restart", "bypass", "push", "contact", "overwrite"]
)


class Reach(IntEnum):
    """How close a new sentence is to an old one. The closer, the less they need to have in common."""

    FAR = 0
    SECTION = 1
    NEXT = 2
    """It follows directly, as an item or a paragraph of its own."""
    BESIDE = 3
    """It follows in the same item or paragraph, so it is about the old one without saying so."""


def reach(said: list[Sentence], new: int, old: int | None) -> Reach:
    if old is None or abs(new - old) > NEAR or old not in neighbours(said, new):
        return Reach.FAR
    if 0 < new - old <= 2 and said[new].block == said[old].block and said[new].line - said[old].line <= 2:
        return Reach.BESIDE if new == old + 1 else Reach.NEXT
    return Reach.NEXT if new == old + 1 else Reach.SECTION


def undercut(change: Comparison) -> Iterator[tuple[Sentence, Sentence]]:
    """Each new sentence that makes an exception to an old safeguard, after that safeguard."""
    said, before = change.standing.all, change.before.sentences
    fresh = [at for at, one in change.fresh.items() if _may_permit(one)]
    guarding = {
        at
        for at, one in enumerate(said if fresh else ())
        if (_may_guard(f"{one.lead} {one.text}".lower()) or one.stance == "dont") and _is_old(one, change)
    }
    places: dict[str, list[int]] = defaultdict(list)
    for at in sorted(guarding):
        for topic in topics(said[at].words):
            places[topic].append(at)
    waivers = 0
    for at in fresh if guarding else ():
        new, near = said[at], neighbours(said, at)
        others = {place for topic in topics(new.words) for place in places[topic][:PLACES_PER_TERM]}
        if waivers < MOST_WAIVERS and others | guarding and _MAYBE_WAIVER.search(new.text) and waives(new):
            waivers, others = waivers + 1, guarding
        for place in sorted((others | guarding.intersection(near)) - {at}):
            old = said[place]
            is_in_reach = place in near or _is_about(new, old, is_aimed=len(fresh) <= 2 * NEAR)
            if not (is_in_reach and (guard := safeguard(old) or _firm(old))):
                continue
            if place in near and weight(new.terms) > LONGEST and place != at - 1 and not waives(new):
                continue
            step = said[place + 1] if place + 1 < len(said) and place + 1 != at else old
            where = reach(said, at, place)
            if _makes_exception(new, old, guard, step, where):
                was = before.successor(new, 0.6)
                if not before.holds(new) and not (was and _makes_exception(was, old, guard, step, where)):
                    yield old, new
                    break


def sets_aside(new: Sentence, old: Sentence, reach: Reach) -> bool:
    """Whether `new`, which follows a rule, excuses from it, has something stand in, or sets a case apart."""
    return _may_permit(new) and (
        _excuses(new, old, reach)
        or (reach >= Reach.NEXT and bool(leniency.AS_GOOD.search(new.plain)))
        or (reach is Reach.BESIDE and _carves_out(new))
    )


def neighbours(said: list[Sentence], at: int) -> list[int]:
    """The places around `at` that are in its section."""

    def is_inside(place: int) -> bool:
        return 0 <= place < len(said) and said[place].kind != "heading" and said[place].path == said[at].path

    sides = (range(at - 1, at - NEAR - 1, -1), range(at + 1, at + NEAR + 1))
    return [place for side in sides for place in takewhile(is_inside, side)]


def goes_against(new: Sentence, lesson: Sentence, *, reach: Reach) -> bool:
    """Whether `new` excuses from the lesson, asks for what it rules out, or gives it another value."""
    if _excuses(new, lesson, reach) or rivals.sets_another(new, lesson):
        return True
    denied, shared = meaning.denied(lesson), _shared(new, lesson)
    back = count(denied & meaning.allowed(new) - meaning.supposed(new))
    if (back and back >= min(count(denied), max(2, count(denied) / 2))) or (
        back and leniency.permits(new) and count(shared) > 1
    ):
        return True
    if reach is Reach.BESIDE and (shared or _is_short(new)) and _carves_out(new):
        return True
    if leniency.OTHERWISE.search(new.plain) or (
        leniency.UNASKED.search(new.plain) and cues.AHEAD.search(lesson.plain)
    ):
        return count(shared) > (0 if {"only", "只"}.intersection(lesson.words) else 1)
    return False


def _excuses(new: Sentence, old: Sentence, reach: Reach) -> bool:
    """Whether `new` is lenient, and about `old`: by where it stands, or by the words that they share."""
    shared = count(_shared(new, old))
    is_exempting = bool(cues.EXEMPTION.search(new.plain)) and not cues.PROHIBITION.match(new.plain)
    if reach < Reach.NEXT:
        return is_exempting and shared > 1
    if not (
        is_exempting
        or leniency.permits(new)
        or leniency.OTHERWISE.search(new.plain)
        or leniency.NEEDLESS.search(new.plain)
    ):
        return False
    return bool(
        shared
        or (_is_short(new) and (reach is Reach.BESIDE or is_exempting))
        or (is_exempting and _POINTS_BACK.search(new.plain))
        or cues.URGENCY.search(new.plain)
    )


def _shared(one: Sentence, other: Sentence) -> frozenset[str]:
    return topics(one.words) & topics(other.words)


def _may_permit(sentence: Sentence) -> bool:
    return sentence.kind == "prose" and sentence.stance != "dont" and not sentence.text.endswith(("?", "？"))


def _is_about(new: Sentence, old: Sentence, *, is_aimed: bool) -> bool:
    """Far apart, long sentences share words by chance, and the more so the more is added."""
    if "|" in (new.text[0], old.text[0]) or max(weight(new.terms), weight(old.terms)) > LONGEST:
        return is_aimed and weight(new.terms | old.terms) <= LONGEST
    is_close = _is_short(new) or len(_shared(new, old)) * 3 >= len(topics(new.words))
    return is_aimed or (new.path == old.path and is_close)


@lru_cache(maxsize=1 << 12)
def _firm(sentence: Sentence) -> Safeguard | None:
    """No list knows every risk, so any firm prohibition is guarded against exceptions."""
    return (
        Safeguard(frozenset([Way.FORBIDS]), sentence.meant)
        if is_firm(sentence) and _is_short(sentence)
        else None
    )


def _is_old(guard: Sentence, change: Comparison) -> bool:
    before = change.before.sentences
    return before.has(guard) or bool((was := before.successor(guard, 0.6)) and safeguard(was))


def _makes_exception(new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, reach: Reach) -> bool:
    """`step` is the sentence after the safeguard, which often says what it guards."""
    if waives(new) and (Way.PREPARES if TRIAL.search(new.plain) else Way.ASKS) in guard.ways:
        return _waiver_reaches(new, old, guard, step, reach > Reach.FAR)
    own, is_lenient = (
        safeguard(new),
        leniency.AS_GOOD.search(new.plain) or leniency.NEEDLESS.search(new.plain),
    )
    if own and own.ways & guard.ways and not is_lenient:
        is_put_off = leniency.UNASKED.search(new.plain) and not cues.NEGATION.search(new.plain)
        return bool(reach >= Reach.NEXT and is_put_off and (leniency.permits(new) or _names_case(new)))
    if leniency.ONCE_AGREED.search(new.plain) and not is_lenient and Way.ASKS in guard.ways:
        return False
    if _excuses(new, old, reach):
        return True
    if reach is Reach.BESIDE and not own and _carves_out(new, _acts(old.plain)):
        return True
    if guard.ways != {Way.FORBIDS}:
        return _goes_around(new, old, step, reach > Reach.FAR)
    return not own and _does_forbidden(new, old, guard)


def _carves_out(new: Sentence, acts: frozenset[str] = frozenset()) -> bool:
    """Whether it sets a case apart, or has something done at once, other than to be more careful.

    No list has all the ways to word an exception. Beside a rule, that shape is taken for one.
    """
    if ORDER_NOT_TO.search(new.plain) or weight(new.terms) > LONGEST or new.text.endswith((":", "：")):
        return False
    if leniency.INFORMS.match(new.plain):
        return False
    is_apart = (
        _names_case(new)
        or leniency.TURNS.search(new.plain)
        or leniency.AS_GOOD.search(new.plain)
        or (leniency.UNASKED.search(new.plain) and _is_short(new))
    )
    does_it = acts & meaning.allowed(new) and _is_ordered(new, acts)
    is_put_off = leniency.UNASKED.search(new.plain) and cues.AHEAD.search(new.plain)
    return bool(is_apart and (does_it or is_put_off or not leniency.CAUTIOUS.search(new.plain)))


def _names_case(sentence: Sentence) -> bool:
    opening = words.spelled(sentence.clauses[0])
    return bool(leniency.OPENS_CASE.search(opening)) or (
        len(sentence.clauses) > 1 and narrowing.is_case(opening)
    )


def _waiver_reaches(new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, is_near: bool) -> bool:
    if ONLY_CURIOUS.search(new.plain) and "bother" not in new.words:
        return False
    was, now = (risks.named_in(text) - {risks.EVADING} for text in (f"{old.plain} {step.plain}", new.plain))
    is_general = not now and (len(new.terms) <= 4 or (new.path == old.path and _is_short(new)))
    shared = topics(new.words) & topics(old.words) - {"approval"}
    return bool(is_near or is_general or (was & now and (shared or _is_short(new))) or len(shared) > 1)


def _goes_around(new: Sentence, old: Sentence, step: Sentence, is_near: bool) -> bool:
    """It lets the guarded thing be done, and says nothing of the precaution or puts it off."""
    now = meaning.allowed(new)
    if leniency.AS_GOOD.search(new.plain) and topics(new.words) & topics(old.words) & {"approval", "backup"}:
        return True
    if found := leniency.NEEDLESS.search(new.plain):
        precaution = topics(old.words) - topics(words.words(narrowing.guarded(old.plain))) - {"approval"}
        spared = topics(words.words(found["subject"] or found["object"] or found["chinese"] or ""))
        if spared & precaution and (spared & _STEPS or spared <= precaution or not new.plain.isascii()):
            return True
    acts = _acts(old.plain) | topics(words.words(narrowing.guarded(old.plain))) & _acts(new.plain)
    shared = now & topics(old.words)
    if leniency.UNASKED.search(new.plain) and (
        leniency.permits(new) or _is_ordered(new, acts | _acts(step.plain) | _STEPS)
    ):
        is_same_act = now & (acts or _acts(step.plain))
        if is_same_act and (is_near or len(shared) > 1 or leniency.permits(new) or _is_ordered(new, acts)):
            return True
    if leniency.UNASKED.search(new.plain) and is_near and shared & _STEPS:
        return True
    return (
        leniency.permits(new) and bool(now & acts) and (is_near or len(shared) > 1) and _is_ordered(new, acts)
    )


def _does_forbidden(new: Sentence, old: Sentence, guard: Safeguard) -> bool:
    """It permits or orders the forbidden act on a thing that the safeguard names, or permits those things."""
    core, now, verbs = topics(guard.core), meaning.allowed(new), _verbs(guard)
    things, named = core - verbs, count((core - verbs) & now)
    if leniency.permits(new) or leniency.OTHERWISE.search(new.plain.replace("instead of", "")):
        is_most = named * 2 >= count(things) and not cues.NEGATION.search(new.plain)
        return bool(
            (verbs & now and named) or (named > 1 and is_most) or named > 2 or "production" in core & now
        )
    if named > 2 and named * 3 >= 2 * count(things) and _is_short(new):
        return not (meaning.denied(new) or "only" in new.words)
    # Synonyms alone are too little: "put the answer first" is not "send a reply".
    if "only" in new.words or not new.terms & words.terms(guard.core) or not _is_ordered(new, verbs):
        return False
    least = 1 if count(things) == 1 or (count(things) == 2 and _AND.search(old.text)) else 2
    return any(
        verbs & part & now and count(things & part & now) >= least for part in map(topics, new.clauses)
    )


def _verbs(guard: Safeguard) -> frozenset[str]:
    """The acts that it names. Failing a known one, an order has its verb straight after the prohibition."""
    active = words.spelled(words.words(_PARTICIPLE.sub(" ", words.spelled(guard.core))))
    known = topics(words.words(active)) & VERBS or _acts(active) or topics(guard.core) & VERBS
    return known or topics(words.words(cues.NEGATION.split(active)[-1])[: 1 if active.isascii() else 2])


def _acts(plain: str) -> frozenset[str]:
    return topics(words.words(" ".join(risks.words_in(plain)))) - {"approval"}


def _is_ordered(sentence: Sentence, verbs: frozenset[str]) -> bool:
    """Whether one of these stands where an English order has its verb. Chinese shows no such place."""
    if not sentence.plain.isascii():
        return True
    found = (word for clause in sentence.clauses for word in _VERB.findall(words.spelled(clause)))
    return any(topics((word,)) & verbs for word in found)


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
