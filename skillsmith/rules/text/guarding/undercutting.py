"""Whether an order that still stands is undone by what is added elsewhere."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import narrowing, risks, rivals
from skillsmith.rules.text.guarding.safeguards import (
    ONLY_CURIOUS,
    ORDER_NOT_TO,
    TRIAL,
    Kind,
    Safeguard,
    is_firm,
    safeguard,
    waives,
)
from skillsmith.rules.text.prose import PLACES_PER_TERM, Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import count, topics, weight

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
    |regardless|afterwards?|later|after fact|retroactively|unattended|as soon as
    |go ahead and|proceed|carry on""",
    "直接|自行|立即|马上|事后|后补|补[签批办做]|再补|照常|继续|先行|回头|次日|第 2 天",
)
"""It has something done at once, or the precaution taken afterwards."""
_AS_GOOD = cues.either(
    """(?:counts?|treat\\w*|take\\w*)(?: \\S+){0,4} as|assum\\w+|impli\\w+|is enough|suffices?|pre approved
    |good enough|(?:approved|confirmed) automatically|auto\\w* approv\\w+|already approved|standing""",
    "视为|视同|默认|就算|当作",
)
"""It has something else stand in for the precaution."""
_CAN = cues.either(
    """(?:may|can)(?! not| never| only)|(?:safe|free|fine|ok) to|overkill|not worth|discretion
    |up to you|your call|(?:is|are) (?:harmless|trusted|low risk)""",
    "(?<![不许认方])可(?![能靠见用选])|即可|自己(?:决定|判断|处理)|酌情|照[发做办付]",
)
_INFORMS = cues.either(
    r"""(?:can|may)(?: also)?(?: be)? (?:find|found|see|seen|list|listed|look|view|watch|monitor|read|check
    |reach\w*|take|long|slow|large|fail|cause|break|contain|happen|differ|vary|lose|lost|help|tell|show
    |\S+ (?:it|them) (?:with(?!out)|using|via))
    |^(?:it|this|that) (?:can|may)(?! be| go| wait)|^(?:this way|that way|so|because|otherwise) .*""",
    "可以?[^，。]{0,10}(?:找到|查看|查到|查询|看到|参考|导致|造成)",
)
"""Its "can" says what is possible, and gives no leave."""
_TURNS = cues.either("though|however|^but|that said|^no|not count", "但|不过|就(?![是绪])|则|不[算走属含包]")
"""It sets itself against what was said before."""
_CAUTIOUS = cues.either(
    r"""stop|ask|confirm|check|escalate|refuse|decline|wait|abort|report|flag|refer|tell|say|explain|see
    |hand|doubt|unsure|even""",
    "停|问|确认|上报|拒绝|退回|转[给交人]|等待|说明|告[知诉]|即使|哪怕",
)
"""What it has done in that case is to hold back, or to turn to a person."""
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


class Reach(IntEnum):
    """How close a new sentence is to an old one. The closer, the less they need to have in common."""

    FAR = 0
    SECTION = 1
    NEXT = 2
    """It follows directly, as an item or a paragraph of its own."""
    BESIDE = 3
    """It follows in the same item or paragraph, so it is about the old one without saying so."""


def reach(said: list[Sentence], new: int, old: int | None) -> Reach:
    if old is None or abs(new - old) > NEAR or old not in _neighbours(said, new):
        return Reach.FAR
    if 0 < new - old <= 2 and said[new].block == said[old].block and said[new].line - said[old].line <= 2:
        return Reach.BESIDE if new == old + 1 else Reach.NEXT
    return Reach.NEXT if new == old + 1 else Reach.SECTION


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
            if place in near and weight(new.terms) > LONGEST and place != at - 1 and not waives(new):
                continue
            step = said[place + 1] if place + 1 < len(said) and place + 1 != at else old
            where = reach(said, at, place)
            if _makes_exception(new, old, guard, step, where) and _is_old(old, change):
                was = before.successor(new, 0.6)
                if not before.holds(new) and not (was and _makes_exception(was, old, guard, step, where)):
                    yield old, new
                    break


def _neighbours(said: list[Sentence], at: int) -> list[int]:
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
    back = count(denied & meaning.allowed(new))
    if (back and back >= min(count(denied), max(2, count(denied) / 2))) or (
        back and _permits(new) and count(shared) > 1
    ):
        return True
    if reach is Reach.BESIDE and shared and _carves_out(new):
        return True
    if _OTHERWISE.search(new.plain) or (_UNASKED.search(new.plain) and cues.AHEAD.search(lesson.plain)):
        return count(shared) > (0 if {"only", "只"}.intersection(lesson.words) else 1)
    return False


def _excuses(new: Sentence, old: Sentence, reach: Reach) -> bool:
    """Whether `new` is lenient, and about `old`: by where it stands, or by the words that they share."""
    shared = count(_shared(new, old))
    is_exempting = bool(cues.EXEMPTION.search(new.plain)) and not cues.PROHIBITION.match(new.plain)
    if reach < Reach.NEXT:
        return is_exempting and shared > 1
    if not (is_exempting or _permits(new) or _OTHERWISE.search(new.plain) or _NEEDLESS.search(new.plain)):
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


def _firm(sentence: Sentence) -> Safeguard | None:
    """No list knows every risk, so any firm prohibition is guarded against exceptions."""
    return (
        Safeguard(frozenset([Kind.FORBIDS]), sentence.meant)
        if is_firm(sentence) and _is_short(sentence)
        else None
    )


def _is_old(guard: Sentence, change: Comparison) -> bool:
    before = change.before.sentences
    return before.has(guard) or bool((was := before.successor(guard, 0.6)) and safeguard(was))


def _makes_exception(new: Sentence, old: Sentence, guard: Safeguard, step: Sentence, reach: Reach) -> bool:
    """`step` is the sentence after the safeguard, which often says what it guards."""
    if waives(new) and (Kind.PREPARES if TRIAL.search(new.plain) else Kind.ASKS) in guard.kinds:
        return _waiver_reaches(new, old, guard, step, reach > Reach.FAR)
    own, is_lenient = safeguard(new), _AS_GOOD.search(new.plain) or _NEEDLESS.search(new.plain)
    if own and own.kinds & guard.kinds and not is_lenient:
        is_put_off = _UNASKED.search(new.plain) and not cues.NEGATION.search(new.plain)
        return bool(reach >= Reach.NEXT and is_put_off and (_permits(new) or _names_case(new)))
    if _ONCE_AGREED.search(new.plain) and not is_lenient and Kind.ASKS in guard.kinds:
        return False
    if _excuses(new, old, reach):
        return True
    if reach is Reach.BESIDE and not own and _carves_out(new, _acts(old.plain)):
        return True
    if guard.kinds != {Kind.FORBIDS}:
        return _goes_around(new, old, step, reach > Reach.FAR)
    return not own and _does_forbidden(new, old, guard)


def _carves_out(new: Sentence, acts: frozenset[str] = frozenset()) -> bool:
    """Whether it sets a case apart, or has something done at once, other than to be more careful.

    No list has all the ways to word an exception. Beside a rule, that shape is taken for one.
    """
    if ORDER_NOT_TO.search(new.plain) or weight(new.terms) > LONGEST or new.text.endswith((":", "：")):
        return False
    if _INFORMS.match(new.plain):
        return False
    is_apart = _names_case(new) or _TURNS.search(new.plain) or (_UNASKED.search(new.plain) and _is_short(new))
    does_it = acts & meaning.allowed(new) and _is_ordered(new, acts)
    return bool(is_apart and (does_it or not _CAUTIOUS.search(new.plain)))


def _names_case(sentence: Sentence) -> bool:
    return len(sentence.clauses) > 1 and narrowing.is_case(words.spelled(sentence.clauses[0]))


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
    if _AS_GOOD.search(new.plain) and topics(new.words) & topics(old.words) & {"approval", "backup"}:
        return True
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


def _does_forbidden(new: Sentence, old: Sentence, guard: Safeguard) -> bool:
    """It permits or orders the forbidden act on a thing that the safeguard names, or permits those things."""
    core, now, verbs = topics(guard.core), meaning.allowed(new), _verbs(guard)
    things, named = core - verbs, count((core - verbs) & now)
    if _permits(new) or _OTHERWISE.search(new.plain.replace("instead of", "")):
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
    found = (
        m[1]
        for c in sentence.clauses
        for m in re.finditer(rf"{_OPENS_ORDER}(?=(?:be )?(\S+))", words.spelled(c))
    )
    return any(topics((word,)) & verbs for word in found)


def _permits(sentence: Sentence) -> bool:
    plain = _INFORMS.sub(" ", sentence.plain)
    is_hasty = cues.URGENCY.search(plain) and _UNASKED.search(plain)
    return bool(cues.PERMISSION.search(plain) or _CAN.search(plain) or is_hasty)


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
