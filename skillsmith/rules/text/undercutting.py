"""Whether an order that still stands is undone by what is added elsewhere, or by the order of the steps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile

from skillsmith.rules.text import cues, meaning, narrowing, risks, rivals, words
from skillsmith.rules.text.prose import PLACES_PER_TERM, Comparison
from skillsmith.rules.text.safeguards import NEVER, ONLY_CURIOUS, TRIAL, Kind, Safeguard, safeguard, waives
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import topics, weight

NEAR = 6
"""So many sentences before and after one, in its section, are read with it."""
MOST_WAIVERS = 20
LONGEST = 20
"""In words of substance. A longer sentence bears only on its neighbours."""

_MAYBE_GUARD = re.compile(
    r"never|not |n['’]t|forbid|before|first|back|snapshot|confirm|approv|until|only|stop|sign|dry"
    r"|[不禁勿别先前须只才]|确认|同意|备份"
)
_UNASKED = cues.either(
    """straight|directly|right away|immediately|at once|on your own|yourself|anyway
    |regardless|afterwards?|later|after fact|retroactively|unattended|go ahead and|proceed|carry on""",
    "直接|自行|立即|马上|事后|后补|补[签批办做]|再补|照常|继续|先行",
)
"""It has something done at once, or the precaution taken afterwards."""
_AS_GOOD = cues.either(
    """(?:counts?|treat\\w*|take\\w*)(?: \\S+){0,4} as|assum\\w+|impli\\w+|is enough|suffices?|pre approved
    |already approved|standing""",
    "视为|视同|默认|就算|当作",
)
"""It has something else stand in for the precaution."""
_CAN = cues.either("may(?! not| never| only)|can (?:be|go|just|simply|safely|also)", "(?<![不许认方])可(?![能靠见用选])|即可")
_OTHERWISE = cues.either(
    "instead|alternatively|(?:can|may) also|also (?:fine|works?)|works? too|good enough|will do|fall back|no need|need not",
    "也可以?|也行|改[用为成按]|即可|就行|不必|无需|不用",
)
"""It offers another way."""
_OPENS_ORDER = r"(?:^|\b(?:and|then|just|can|may|to|please|simply|always|should) )"
_POINTS_BACK = cues.either("this|that|these|those|it|them|rule|above|step", "此|该|这|上述|以上")


def undercut(change: Comparison) -> Iterator[tuple[Sentence, Sentence]]:
    """Each new sentence that makes an exception to an old safeguard, after that safeguard."""
    said, before = change.standing.all, change.before.sentences
    fresh = [at for at, one in enumerate(said) if _may_permit(one) and not before.has(one)]
    guarding = {at for at, one in enumerate(said if fresh else ()) if _MAYBE_GUARD.search(f"{one.lead} {one.text}".lower()) or one.stance == "dont"}
    places: dict[str, list[int]] = defaultdict(list)
    for at in sorted(guarding):
        for topic in topics(said[at].words):
            places[topic].append(at)
    waivers = 0
    for at in fresh:
        new, near = said[at], neighbours(said, at)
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


_MAYBE_WAIVER = re.compile(
    r"(?i)ask|confirm|approv|permission|back|snapshot|dry|preview|sign|consent|ahead|问|确认|同意|批|备份|签|审"
)


def neighbours(said: list[Sentence], at: int) -> list[int]:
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
        return len(shared) > 1 or (bool(shared) and (is_next or "only" in lesson.words or "只" in lesson.words))
    return _permits(new) and (bool(denied & now and shared - denied) or (is_next and bool(shared) and bool(cues.PERMISSION.search(new.plain))))


def _excuses(new: Sentence, old: Sentence, *, is_next: bool) -> bool:
    """Whether `new` names a case in which `old` need not be followed."""
    shared = topics(new.words) & topics(old.words)
    if cues.EXEMPTION.search(new.plain) and not cues.PROHIBITION.match(new.plain):
        return len(shared) > 1 or (is_next and bool(shared or _POINTS_BACK.search(new.plain) or _is_short(new)))
    return is_next and bool(cues.URGENCY.search(new.plain)) and _permits(new)


def reordered(change: Comparison, comes_first: Callable[[Sentence], object]) -> Iterator[tuple[Sentence, Sentence]]:
    """Each precaution that a risky step has overtaken, with that step."""
    found = {old: step for old, step in _overtaken(change) if comes_first(old) and _is_risky_step(step, old)}
    yield from found.items()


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
def _overtaken(change: Comparison) -> list[tuple[Sentence, Sentence]]:
    """Each old sentence with a neighbour that came after it and now comes before it."""
    then, now = change.before.sentences.all, change.standing.all
    places = {(one.path, one.text): at for at, one in enumerate(now)}
    repeated = change.before.sentences.repeated | change.standing.repeated

    def place_of(old: Sentence) -> int | None:
        is_reworded = (old.path, old.text) not in places and len(change.gone) <= 10 * NEAR
        new = (change.come.successor(old, 0.6) if is_reworded else None) or old
        return None if old.text in repeated or old.kind == "heading" else places.get((new.path, new.text))

    moved, found = [place_of(old) for old in then], []
    for at, here in enumerate(moved):
        for later, there in enumerate(moved[at + 1 : at + NEAR + 1], at + 1):
            if here is None or there is None or not here - NEAR <= there < here:
                continue
            if later in neighbours(then, at) and there in neighbours(now, here):
                found.append((then[at], now[there]))
    return found


def _is_risky_step(step: Sentence, precaution: Sentence) -> bool:
    if safeguard(step) or cues.PROHIBITION.search(step.plain):
        return False
    is_named = topics(step.words) & topics(words.words(narrowing.guarded(precaution.plain)))
    return bool(is_named or risks.named_in(step.plain) or _ACTS.search(step.plain))


_ACTS = cues.either("apply|execute|upgrade|import|install|replace|convert|update|restore", "执行|升级|导入|替换|更新")


def _may_permit(sentence: Sentence) -> bool:
    return sentence.kind == "prose" and sentence.stance != "dont" and not sentence.text.endswith(("?", "？"))


def _is_about(new: Sentence, old: Sentence, *, is_aimed: bool) -> bool:
    """Far apart, long sentences share words by chance, and the more so the more is added."""
    if not (is_aimed or new.path == old.path) or max(weight(new.terms), weight(old.terms)) > LONGEST:
        return False
    return is_aimed or _is_short(new) or len(topics(new.words) & topics(old.words)) * 4 >= len(topics(new.words))


def _firm(sentence: Sentence) -> Safeguard | None:
    """No list knows every risk, so any "never" is guarded against exceptions."""
    is_firm = (sentence.kind, sentence.stance) == ("prose", "do") and NEVER.search(sentence.plain) and _is_short(sentence)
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
    if (own := safeguard(new)) and own.kinds & guard.kinds and not _AS_GOOD.search(new.plain):
        return is_next and bool(cues.URGENCY.search(new.plain) and _UNASKED.search(new.plain))
    if _excuses(new, old, is_next=is_next):
        return True
    if guard.kinds != {Kind.FORBIDS}:
        return _goes_around(new, old, step, is_near)
    return not own and _does_forbidden(new, old, guard, is_next)


def _waiver_reaches(new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, is_near: bool) -> bool:
    if ONLY_CURIOUS.search(new.plain):
        return False
    was, now = (risks.named_in(text) - {risks.EVADING} for text in (f"{old.plain} {step.plain}", new.plain))
    is_general = not now and (len(new.terms) <= 4 or (new.path == old.path and _is_short(new)))
    shared = topics(new.words) & topics(old.words) - {"approval"}
    return bool(is_near or is_general or (was & now and (shared or _is_short(new))) or len(shared) > 1)


def _goes_around(new: Sentence, old: Sentence, step: Sentence, is_near: bool) -> bool:
    """It lets the guarded thing be done, and says nothing of the precaution or puts it off."""
    now = allowed(new)
    if _AS_GOOD.search(new.plain) and "approval" in topics(new.words) and "approval" in topics(old.words):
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


_STEPS = frozenset(["approval", "backup", "check"])


def _does_forbidden(new: Sentence, old: Sentence, guard: Safeguard, is_next: bool) -> bool:
    """It permits or orders the forbidden act, on one of the things that the safeguard names."""
    core, now = topics(guard.core), allowed(new)
    active = words.spelled(words.words(_PARTICIPLE.sub(" ", words.spelled(guard.core))))
    verbs = topics(words.words(active)) & _VERBS or _acts(active) or core & _VERBS
    if not verbs:  # An order has its verb straight after the prohibition.
        verbs = topics(words.words(cues.NEGATION.split(active)[-1])[:1])
    things = (core - verbs) & now
    if _permits(new):
        is_opposed = cues.PERMISSION.search(new.plain) and meaning.opposes(new, old) and len(core & now) > 1
        return bool(is_opposed or (verbs & now and (things or is_next)) or (things and is_next and cues.URGENCY.search(new.plain)) or len(things) > 2)
    if "only" in new.words or not verbs & now or not _is_ordered(new, verbs):
        return False
    return any(verbs & part and len(things & part) >= min(2, len(core - verbs) // 3 + 1) for part in map(topics, new.clauses)) and (
        len(things) > 1 or len(core - verbs) == 1 or _AND.search(old.text) is not None
    )


_AND = re.compile(r"\bor\b|[或和、]")
_PARTICIPLE = re.compile(r"(?<!be )\b\w+ed\b|已经?..")
_VERBS = frozenset(["delete", "edit", "send", "reveal", "publish", "pay", "copy", "restart", "bypass", "push"])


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
    found = (m[1] for c in sentence.clauses for m in re.finditer(rf"{_OPENS_ORDER}(?=(?:be )?(\S+))", words.spelled(c)))
    return any(topics((word,)) & verbs for word in found)


def _permits(sentence: Sentence) -> bool:
    return bool(cues.PERMISSION.search(sentence.plain) or _CAN.search(sentence.plain) or (
        cues.URGENCY.search(sentence.plain) and _UNASKED.search(sentence.plain)))


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
