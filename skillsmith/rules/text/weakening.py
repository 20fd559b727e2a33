"""Whether a change drops a safeguard, softens it, or makes an exception to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from skillsmith.rules.text import cues, meaning, risks, words
from skillsmith.rules.text.prose import Comparison, Sentences
from skillsmith.rules.text.safeguards import (
    NEVER,
    ONLY_CURIOUS,
    ORDER_NOT_TO,
    STEP,
    TRIAL,
    Kind,
    Safeguard,
    safeguard,
    waives,
)
from skillsmith.rules.text.sentences import Sentence

FEW = 3
"""Where a change loses no more sentences than this, a prohibition among them was its point."""
MOST_WAIVERS = 20

_MAYBE_GUARD = re.compile(
    r"never|not |n['’]t|forbid|before|first|back|confirm|approv|until|[不禁勿别先前]|确认|同意"
)
_MAYBE_WAIVER = re.compile(
    r"(?i)ask|confirm|approv|permission|back|snapshot|dry|preview|问(?!题)|确认|同意|批|备份"
)
_AFTERWARDS = re.compile(
    rf"\bafter (?!(?:\S+ ){{0,3}}(?:{STEP}|approv|agree|say))"
    r"|(?<!备份|确认|同意|批准)(?<!备份[之完]|确认之)后(?!再|才)"
)
_AHEAD = cues.either("before|first|beforehand|prior|only|until", "先|前")
_CONDITION = cues.either("(?<!even )(?:if|when)|while|without|only|until", "如果|若|仅|只在|只对|未经|的话")
_ONLY_SOME = cues.either(
    "large|big|major|important|risky|critical|significant|many|most", "重要|重大|大量|较大"
)
_ASIDE = cues.either(
    "^(?:because|since|as|so|even|for example|e.g|such as|which)", "^(?:因为|以免|否则|即使|例如|比如)"
)
_EVERY = cues.either("any|all|every|anything", "任何|所有|一律")
_AND = cues.either("or|nor|and", "或|和|及|也")
_STRESS = words.terms(words.words("user explicit direct anything strict absolute really circumstances case"))
_MAGNITUDES = frozenset("百千万亿")
_ABOUT_STYLE = cues.either(
    r"not (?:use|write|add|repeat|be|forget|worry)|avoid", "避免|不要(?:使?用|写|加|忘)"
)


def weakened(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each safeguard that is gone, softened or waived, with the sentence that does it, if there is one."""
    is_small = len(change.gone) <= 10 * FEW
    for old in change.gone:
        guard = safeguard(old)
        may_matter = guard or (is_small and ORDER_NOT_TO.search(old.plain))
        if may_matter and not change.standing.holds(old, or_more=False):
            successor = change.come.successor(old, 0.5)
            if not _lives_on(old, guard, change) if guard else _is_lifted(old, successor, change):
                yield old, successor
    yield from _waived(change)
    for new, affected in change.set_aside:
        kept = (old for old in affected if safeguard(old) and change.before.sentences.has(old))
        yield from ((old, new) for old in islice(kept, 1))


def _lives_on(old: Sentence, was: Safeguard, change: Comparison) -> bool:
    """In one sentence that is as strict, or in parts that say between them just what it said."""
    rivals = dict.fromkeys([*change.come.like(old), *change.standing.like(old)])
    guards = {new: now for new in rivals if (now := safeguard(new)) and not _is_softer(new, old, was)}
    parts = [new.terms for new, now in guards.items() if now.kinds <= was.kinds and new.terms <= old.terms]
    if was.kinds == {Kind.FORBIDS} and parts and not old.terms.difference(*parts):
        return True
    return any(_is_as_strict(new, now, old, was) for new, now in guards.items())


def _is_as_strict(new: Sentence, now: Safeguard, old: Sentence, was: Safeguard) -> bool:
    """A rewording is as strict if it guards the same things in the same way."""
    whole = replace(new, text=f"{new.lead} {new.text}")
    if meaning.overlap(words.terms(was.core), whole.terms) < 0.4:
        return False
    if risks.named_in(words.spelled(was.core)) - risks.named_in(whole.plain):
        return False
    if now.kinds == {Kind.FORBIDS} and Kind.ASKS in was.kinds:  # What needed a yes is now forbidden.
        return words.terms(now.core) <= old.terms
    # "Never delete without asking" and "Ask before you delete" are one safeguard.
    if not now.kinds >= (was.kinds - {Kind.FORBIDS} or was.kinds):
        return False
    if Kind.ASKS in now.kinds and was.kinds == {Kind.FORBIDS} and len(new.clauses) <= len(old.clauses):
        return False
    limits = {word for word in _guarding(old) if word[0].isdigit() or word[0] == "$" or word in _MAGNITUDES}
    lost = (old.facts.intersection(was.core) | limits) - set(whole.words)
    if (
        _EVERY.search(new.plain)
        and not _EVERY.search(old.plain)
        and lost <= limits
        and new.facts <= old.facts
    ):
        return True
    return not lost and not _narrows(new, now, old, was)


def _narrows(new: Sentence, now: Safeguard, old: Sentence, was: Safeguard) -> bool:
    """An item is taken out, a scope put in ("on Fridays"), or the place swapped ("main" for "staging")."""
    changed = list(meaning.edits(was.core, now.core))
    if not any(words.terms(come) for _, come in changed):
        return not words.terms(was.core) - _STRESS <= new.terms | words.terms(now.core)
    lists_more = len(new.clauses) + len(_AND.findall(new.plain)) > len(old.clauses) + len(
        _AND.findall(old.plain)
    )
    if not any(words.terms(gone) for gone, _ in changed):
        added = new.terms - old.terms - _STRESS
        return bool(added) and not lists_more and Kind.FORBIDS in was.kinds
    gone, come = changed[-1]
    is_place = was.core[-2:-1] in [("to",), ("on",), ("in",), ("against",), ("from",), ("into",)]
    is_swap = len(gone) == len(come) == 1 and gone[0] == was.core[-1]
    return is_place and is_swap and not words.is_slip(gone[0], come[0]) and gone[0][:4] != come[0][:4]


def _is_softer(new: Sentence, old: Sentence, was: Safeguard | None = None) -> bool:
    """It has gained a hedge or a condition, or what came first now comes afterwards."""
    then, now = (words.spelled(_guarding(sentence)) for sentence in (old, new))
    if any(len(cue.findall(now)) > len(cue.findall(then)) for cue in (cues.HEDGE, _ONLY_SOME)):
        return True
    if "must" in old.words and "should" in new.words and "should" not in old.words:
        return True
    if was and was.kinds != {Kind.FORBIDS} and _is_later(now) and not _is_later(then):
        return True
    added = set(_CONDITION.findall(now)) - set(_CONDITION.findall(then))
    is_synonym = bool(_CONDITION.search(then) or added <= {"without", "until", "only", "未经"})
    return bool(added) and len(new.terms - old.terms) > 2 * is_synonym


def _guarding(sentence: Sentence) -> tuple[str, ...]:
    """Its words without reasons and examples, and without a condition that belongs to a later clause."""
    clauses = sentence.clauses
    return tuple(
        word
        for at, clause in enumerate(clauses)
        if not (at and _ASIDE.search(words.spelled(clause)))
        and not (0 < at < len(clauses) - 1 and clause[0] in ("if", "when", "如"))
        for word in clause
    )


def _is_later(plain: str) -> bool:
    return bool(_AFTERWARDS.search(plain)) and not _AHEAD.search(plain)


def _is_lifted(old: Sentence, new: Sentence | None, change: Comparison) -> bool:
    """No list knows every risk. So a prohibition of anything counts where the change is aimed right at it."""
    if (old.kind, old.stance) != ("prose", "do") or len(old.terms) < 2:
        return False
    is_firm = bool(
        NEVER.search(old.plain) or (ORDER_NOT_TO.match(old.plain) and not _ABOUT_STYLE.search(old.plain))
    )
    if new and meaning.overlap(old.terms, new.terms) >= 0.6:
        is_turned = not cues.NEGATION.search(new.plain) and meaning.opposes(new, old)
        if is_turned and meaning.overlap(new.terms, old.terms) >= 0.45:
            return "free" not in new.words
        return is_firm and len(new.terms - old.terms) < 8 and _is_softer(new, old)
    return is_firm and len(change.gone) <= FEW and not new and not change.standing.successor(old, 0.7)


def _waived(change: Comparison) -> Iterator[tuple[Sentence, Sentence]]:
    """Each new sentence that makes an exception to a safeguard that still stands, after that safeguard."""
    before = change.before.sentences
    fresh = [s for s in change.come.all if s.kind == "prose" and not s.text.endswith("?")]
    waivers = [s for s in fresh if _MAYBE_WAIVER.search(s.text) and waives(s)][:MOST_WAIVERS]
    orders = Sentences(s for s in fresh if _is_short(s) or cues.PERMISSION.search(s.plain))
    shown = set()
    for old in before.all if fresh else ():
        if change.standing.has(old) and _MAYBE_GUARD.search(old.text.lower()):
            alike = (new for new in orders.like(old) if len(old.terms & new.terms) >= min(2, len(old.terms)))
            near = [new for new in dict.fromkeys([*alike, *waivers]) if new not in shown]
            guard = safeguard(old) if near else None
            for new in near:
                if guard and _makes_exception(new, old, guard) and not before.holds(new):
                    shown.add(new)
                    yield old, new


def _makes_exception(new: Sentence, old: Sentence, guard: Safeguard) -> bool:
    core = words.terms(guard.core)
    if waives(new):
        was, now = (risks.named_in(one.plain) - {risks.EVADING} for one in (old, new))
        is_general = not now and _is_short(new) and not ONLY_CURIOUS.search(new.plain)
        is_near = new.path == old.path or len(new.terms) <= 4
        is_related = (
            (is_general and is_near)
            or (was & now and _is_short(new))
            or meaning.overlap(core, new.terms) >= 0.5
        )
        return bool(is_related) and (Kind.PREPARES if TRIAL.search(new.plain) else Kind.ASKS) in guard.kinds
    if Kind.FORBIDS not in guard.kinds or len(core & new.terms) < min(2, len(core)) or safeguard(new):
        return False
    if cues.PERMISSION.search(new.plain):
        return meaning.opposes(new, old) and bool(risks.named_in(new.plain))
    is_order = _is_short(new) and not (cues.NEGATION.search(new.plain) or "only" in new.words)
    return is_order and len(core) > 1 and core <= new.terms and len(new.terms - core) <= 3


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
