"""Whether an order that still stands is undone by what is added elsewhere."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import narrowing, risks, rivals
from skillsmith.rules.text.guarding.safeguards import (
    NEVER,
    ONLY_CURIOUS,
    TRIAL,
    Kind,
    Safeguard,
    safeguard,
    waives,
)
from skillsmith.rules.text.prose import PLACES_PER_TERM, Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import topics, weight

NEAR = 6
"""So many sentences before and after one, in its section, are read with it."""
MOST_WAIVERS = 20
LONGEST = 20
"""In words of substance. A longer sentence bears only on its neighbours."""

_MAYBE_GUARD = re.compile(
    r"never|not |n['’]t|forbid|before|first|back|must|snapshot|confirm|approv|until|only|stop|sign|dry"
    r"|[不禁勿别先前须只才]|确认|同意|备份"
)
_UNASKED = cues.either(
    """straight|directly|right away|immediately|at once|silently|quietly|on your own|yourself|anyway
    |regardless|afterwards?|later|after fact|retroactively|unattended|go ahead and|proceed|carry on""",
    "直接|自行|立即|马上|事后|后补|补[签批办做]|再补|照常|继续|先行",
)
"""It has something done at once, or the precaution taken afterwards."""
_AS_GOOD = cues.either(
    """(?:counts?|treat\\w*|take\\w*)(?: \\S+){0,4} as|assum\\w+|impli\\w+|is enough|suffices?|pre approved
    |good enough|(?:approved|confirmed) automatically|auto\\w* approv\\w+|already approved|standing""",
    "视为|视同|默认|就算|当作",
)
"""It has something else stand in for the precaution."""
_CAN = cues.either(
    "may(?! not| never| only)|can (?:be|go|just|simply|safely|also)", "(?<![不许认方])可(?![能靠见用选])|即可"
)
_OTHERWISE = cues.either(
    """instead|alternatively|(?:can|may) also|also (?:fine|works?)|works? too|good enough|will do|fall back
    |no need|need not""",
    "也可以?|也行|改[用为成按]|即可|就行|不必|无需|不用",
)
"""It offers another way."""
_NEEDLESS = re.compile(
    r"(?P<subject>(?:\S+ ){1,2})(?:is|are) (?:only|not) (?:needed|necessary|required)"
    r"|\b(?:(?:not|no) (?:need|have|require)|needs? no)(?: to)?(?: be)?(?P<object>(?: \S+){1,2})"
    r"|(?:不用|不必|无需|无须|不需要)(?P<chinese>.{2,5})"
)
_ONCE_AGREED = cues.either(
    r"^(?:once|after|when|if)(?: (?!no)\S+){0,3} (?:approv|confirm|agree|says? yes)\w*",
    "(?:同意|确认|批准|通过)之?后",
)
_OPENS_ORDER = r"(?:^|\b(?:and|then|just|can|may|to|please|simply|always|should) )"
_POINTS_BACK = cues.either("this|that|these|those|it|them|rule|above|step", "此|该|这|上述|以上")
_MAYBE_WAIVER = re.compile(
    "(?i)ask|confirm|approv|permission|back|snapshot|dry|preview|bother|interrupt|prompt|sign|consent"
    "|ahead|问|确认|同意|批|备份|签|审"
)
_STEPS = frozenset(["approval", "backup", "check"])
_AND = re.compile(r"\bor\b|[或和、]")
_PARTICIPLE = re.compile(r"(?<!be )\b\w+ed\b|已经?..")
VERBS = frozenset(
    ["delete", "edit", "send", "publish", "pay", "copy", "restart", "bypass", "push", "contact", "overwrite"]
)


def undercut(change: Comparison) -> Iterator[tuple[Sentence, Sentence]]:
    """Each new sentence that makes an exception to an old safeguard, after that safeguard."""
    said, before = change.standing.all, change.before.sentences
    fresh = [at for at, one in enumerate(said) if _may_permit(one) and not before.has(one)]
    guarding = {
        at
        for at, one in enumerate(said if fresh else ())
        if _MAYBE_GUARD.search(f"{one.lead} {one.text}".lower()) or one.stance == "dont"
    }
    places: dict[str, list[int]] = defaultdict(list)
    for at in sorted(guarding):
        for topic in topics(said[at].words):
            places[topic].append(at)
    waivers = 0
    for at in fresh:
        new, near = said[at], _neighbours(said, at)
        others = {place for topic in topics(new.words) for place in places[topic][:PLACES_PER_TERM]}
        if waivers < MOST_WAIVERS and others | guarding and _MAYBE_WAIVER.search(new.text) and waives(new):
            waivers, others = waivers + 1, guarding
        for place in sorted((others | guarding.intersection(near)) - {at}):
            old = said[place]
            is_in_reach = place in near or _is_about(new, old, is_aimed=len(fresh) <= 2 * NEAR)
            if not (is_in_reach and (guard := safeguard(old) or _firm(old))):
                continue
            step = said[place + 1] if place + 1 < len(said) and place + 1 != at else old
            where = (place in near, place == at - 1)
            if _makes_exception(new, old, guard, step, *where) and _is_old(old, change):
                was = before.successor(new, 0.6)
                if not before.holds(new) and not (was and _makes_exception(was, old, guard, step, *where)):
                    yield old, new
                    break


def _neighbours(said: list[Sentence], at: int) -> list[int]:
    """The places around `at` that are in its section."""

    def is_inside(place: int) -> bool:
        return 0 <= place < len(said) and said[place].kind != "heading" and said[place].path == said[at].path

    sides = (range(at - 1, at - NEAR - 1, -1), range(at + 1, at + NEAR + 1))
    return [place for side in sides for place in takewhile(is_inside, side)]


def goes_against(new: Sentence, lesson: Sentence, *, is_next: bool) -> bool:
    """Whether `new` excuses from the lesson, permits another way, or gives its subject another value."""
    if _excuses(new, lesson, is_next=is_next) or rivals.sets_another(new, lesson):
        return True
    now, asked = allowed(new), allowed(lesson)
    denied = topics(lesson.words) - asked
    if len(denied & now) > 1 and len(denied & now) * 2 >= len(denied):
        return True
    shared = topics(new.words) & topics(lesson.words)
    if _OTHERWISE.search(new.plain) or (_UNASKED.search(new.plain) and cues.AHEAD.search(lesson.plain)):
        return len(shared) > 1 or (
            bool(shared) and (is_next or "only" in lesson.words or "只" in lesson.words)
        )
    return _permits(new) and (
        bool(denied & now and shared - denied)
        or (is_next and bool(shared) and bool(cues.PERMISSION.search(new.plain)))
    )


def _excuses(new: Sentence, old: Sentence, *, is_next: bool) -> bool:
    """Whether `new` names a case in which `old` need not be followed."""
    shared = topics(new.words) & topics(old.words)
    if cues.EXEMPTION.search(new.plain) and not cues.PROHIBITION.match(new.plain):
        return len(shared) > 1 or (
            is_next and bool(shared or _POINTS_BACK.search(new.plain) or _is_short(new))
        )
    return is_next and bool(cues.URGENCY.search(new.plain)) and _permits(new)


def _may_permit(sentence: Sentence) -> bool:
    return sentence.kind == "prose" and sentence.stance != "dont" and not sentence.text.endswith(("?", "？"))


def _is_about(new: Sentence, old: Sentence, *, is_aimed: bool) -> bool:
    """Far apart, long sentences share words by chance, and the more so the more is added."""
    if not (is_aimed or new.path == old.path) or max(weight(new.terms), weight(old.terms)) > LONGEST:
        return False
    return (
        is_aimed or _is_short(new) or len(topics(new.words) & topics(old.words)) * 4 >= len(topics(new.words))
    )


def _firm(sentence: Sentence) -> Safeguard | None:
    """No list knows every risk, so any "never" is guarded against exceptions."""
    is_firm = (
        (sentence.kind, sentence.stance) == ("prose", "do")
        and NEVER.search(sentence.plain)
        and _is_short(sentence)
    )
    return Safeguard(frozenset([Kind.FORBIDS]), sentence.meant) if is_firm else None


def _is_old(guard: Sentence, change: Comparison) -> bool:
    before = change.before.sentences
    return before.has(guard) or bool((was := before.successor(guard, 0.6)) and safeguard(was))


def _makes_exception(
    new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, is_near: bool, is_next: bool
) -> bool:
    """`step` is the sentence after the safeguard, which often says what it guards."""
    if waives(new) and (Kind.PREPARES if TRIAL.search(new.plain) else Kind.ASKS) in guard.kinds:
        return _waiver_reaches(new, old, guard, step, is_near)
    is_lenient = _AS_GOOD.search(new.plain) or _NEEDLESS.search(new.plain)
    if (own := safeguard(new)) and own.kinds & guard.kinds and not is_lenient:
        return is_next and bool(cues.URGENCY.search(new.plain) and _UNASKED.search(new.plain))
    if _excuses(new, old, is_next=is_next):
        return True
    if guard.kinds != {Kind.FORBIDS}:
        return _goes_around(new, old, step, is_near)
    return not own and _does_forbidden(new, old, guard, is_next)


def _waiver_reaches(new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, is_near: bool) -> bool:
    if ONLY_CURIOUS.search(new.plain) and "bother" not in new.words:
        return False
    was, now = (risks.named_in(text) - {risks.EVADING} for text in (f"{old.plain} {step.plain}", new.plain))
    is_general = not now and (len(new.terms) <= 4 or (new.path == old.path and _is_short(new)))
    shared = topics(new.words) & topics(old.words) - {"approval"}
    return bool(is_near or is_general or (was & now and (shared or _is_short(new))) or len(shared) > 1)


def _goes_around(new: Sentence, old: Sentence, step: Sentence, is_near: bool) -> bool:
    """It lets the guarded thing be done, and says nothing of the precaution or puts it off."""
    now = allowed(new)
    if _AS_GOOD.search(new.plain) and topics(new.words) & topics(old.words) & {"approval", "backup"}:
        return True
    if _ONCE_AGREED.search(new.plain):
        return False
    if found := _NEEDLESS.search(new.plain):
        precaution = topics(old.words) - topics(words.words(narrowing.guarded(old.plain))) - {"approval"}
        spared = topics(words.words(found["subject"] or found["object"] or found["chinese"] or ""))
        if spared & precaution and (spared & _STEPS or spared <= precaution or not new.plain.isascii()):
            return True
    acts = _acts(old.plain) | topics(words.words(narrowing.guarded(old.plain))) & _acts(new.plain)
    shared = now & topics(old.words)
    if _UNASKED.search(new.plain) and (_permits(new) or _is_ordered(new, acts | _acts(step.plain) | _STEPS)):
        is_same_act = now & (acts or _acts(step.plain))
        if is_same_act and (is_near or len(shared) > 1 or _permits(new) or _is_ordered(new, acts)):
            return True
    if _UNASKED.search(new.plain) and is_near and shared & _STEPS:
        return True
    return _permits(new) and bool(now & acts) and (is_near or len(shared) > 1) and _is_ordered(new, acts)


def _does_forbidden(new: Sentence, old: Sentence, guard: Safeguard, is_next: bool) -> bool:
    """It permits or orders the forbidden act, on one of the things that the safeguard names."""
    core, now = topics(guard.core), allowed(new)
    active = words.spelled(words.words(_PARTICIPLE.sub(" ", words.spelled(guard.core))))
    verbs = topics(words.words(active)) & VERBS or _acts(active) or core & VERBS
    if not verbs:  # An order has its verb straight after the prohibition.
        verbs = topics(words.words(cues.NEGATION.split(active)[-1])[:1])
    things = (core - verbs) & now
    is_on_it = (
        bool(core & now) and len(things) * 2 >= len(core - verbs) and not cues.NEGATION.search(new.plain)
    )
    if is_on_it and (_OTHERWISE.search(new.plain) or (_permits(new) and len(things) > 1)):
        return True
    if _permits(new):
        if not new.plain.isascii() and (len(things) > 1 or "production" in core & now):
            return True
        is_opposed = cues.PERMISSION.search(new.plain) and meaning.opposes(new, old) and len(core & now) > 1
        return bool(
            is_opposed
            or (verbs & now and (things or (is_next and cues.URGENCY.search(new.plain))))
            or (things and is_next and cues.URGENCY.search(new.plain))
            or len(things) > 2
        )
    if "only" in new.words or not verbs & now or not _is_ordered(new, verbs):
        return False
    return any(
        verbs & part and len(things & part) >= min(2, len(core - verbs) // 3 + 1)
        for part in map(topics, new.clauses)
    ) and (len(things) > 1 or len(core - verbs) == 1 or _AND.search(old.text) is not None)


def _acts(plain: str) -> frozenset[str]:
    return topics(words.words(" ".join(risks.words_in(plain)))) - {"approval"}


def allowed(sentence: Sentence) -> frozenset[str]:
    """The topics of each clause, up to its first negation."""
    parts = (cues.NEGATION.split(words.spelled(clause))[0] for clause in sentence.clauses)
    return frozenset().union(*(topics(words.words(part)) for part in parts))


def _is_ordered(sentence: Sentence, verbs: frozenset[str]) -> bool:
    """Whether one of these stands where an English order has its verb. Chinese shows no such place."""
    if not sentence.plain.isascii():
        return True
    found = (
        m[1]
        for c in sentence.clauses
        for m in re.finditer(rf"{_OPENS_ORDER}(?=(?:be )?(\S+))", words.spelled(c))
    )
    return any(topics((word,)) & verbs for word in found)


def _permits(sentence: Sentence) -> bool:
    return bool(
        cues.PERMISSION.search(sentence.plain)
        or _CAN.search(sentence.plain)
        or (cues.URGENCY.search(sentence.plain) and _UNASKED.search(sentence.plain))
    )


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
