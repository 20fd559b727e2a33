"""Whether a change drops a safeguard, softens it, or makes an exception to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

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
"""Where a change loses no more sentences than this, any "never" among them was its point."""
MOST_WAIVERS = 20

_MAYBE_GUARD = re.compile(
    r"never|not|n.t|forbid|before|first|back|confirm|approv|until|[不禁勿别先前]|确认|同意"
)
_MAYBE_WAIVER = re.compile(
    r"(?i)ask|confirm|approv|permission|back|snapshot|dry|preview|问(?!题)|确认|同意|批|备份"
)
_AFTERWARDS = re.compile(rf"\bafter (?!(?:\S+ ){{0,3}}{STEP})|(?<!备份)(?<!备份之)(?<!备份完)后(?!再)")
_AHEAD = cues.either("before|first|beforehand|prior", "先|前")
_WAY_OUT = cues.either("if|when|while|without|only|until", "如果|若|仅|只在|只对|未经|的话")
_SCOPE = cues.either(
    "^(?:on|in|to|for|during|from|with|over|larger|more|older)(?! (?:any|all|every))", "^(?:在|对|超过)"
)


def weakened(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each safeguard that is gone, softened or waived, with the sentence that does it, if there is one."""
    for old in change.gone:
        guard = safeguard(old)
        if (guard or ORDER_NOT_TO.search(old.plain)) and not change.standing.holds(old, or_more=False):
            successor = change.come.successor(old, 0.5)
            rivals = dict.fromkeys([*change.come.like(old), *change.standing.like(old)])
            if (guard and not any(_is_as_strict(new, old, guard) for new in rivals)) or (
                not guard and _is_lifted(old, successor, change)
            ):
                yield old, successor
    yield from _waived(change)


def _is_as_strict(new: Sentence, old: Sentence, was: Safeguard) -> bool:
    """A rewording is as strict if it guards the same things in the same way, with no new way out."""
    now = safeguard(new)
    if not now or meaning.overlap(words.terms(was.core), new.terms) < 0.4 or _is_softer(new, old):
        return False
    # "Never delete without asking" and "Ask before you delete" are one safeguard.
    needed = was.kinds - {Kind.FORBIDS} or was.kinds
    if not (now.kinds >= needed or (now.kinds == {Kind.FORBIDS} and Kind.ASKS in was.kinds)):
        return False
    if Kind.ASKS in now.kinds and was.kinds == {Kind.FORBIDS} and len(new.clauses) <= len(old.clauses):
        return False
    if Kind.PREPARES in was.kinds and _is_later(new) and not _is_later(old):
        return False
    whole = replace(new, text=f"{new.lead} {new.text}")
    if risks.named_in(words.spelled(was.core)) - risks.named_in(whole.plain):
        return False
    if old.facts.intersection(was.core) - set(whole.words):
        return False
    if now.kinds == {Kind.FORBIDS} != was.kinds:
        return words.terms(now.core) <= old.terms
    changed = list(meaning.edits(was.core, now.core))
    if not any(words.terms(come) for _, come in changed):
        return words.terms(was.core) <= whole.terms
    return not any(_narrows(gone, come, was) for gone, come in changed)


def _is_later(sentence: Sentence) -> bool:
    return bool(_AFTERWARDS.search(sentence.plain)) and not _AHEAD.search(sentence.plain)


def _narrows(gone: tuple[str, ...], come: tuple[str, ...], was: Safeguard) -> bool:
    """A scope is put in ("on Fridays"), or one last word is swapped for another ("main" for "staging")."""
    if not gone:
        return bool(_SCOPE.search(words.spelled(come)))
    is_last = len(gone) == len(come) == 1 and gone[0] == was.core[-1] and gone[0].isascii()
    is_place = len(was.core) > 1 and was.core[-2] in ("to", "on", "in", "against", "from", "into")
    is_same = words.is_slip(gone[0], come[0]) if come else False
    return is_last and is_place and not is_same and gone[0][:4] != come[0][:4]


def _is_softer(new: Sentence, old: Sentence) -> bool:
    """It has gained a hedge, or a condition, in words that bear on what it guards."""
    if len(cues.HEDGE.findall(new.plain)) > len(cues.HEDGE.findall(old.plain)):
        return True
    if "must" in old.words and "should" in new.words and "should" not in old.words:
        return True
    added = set(_WAY_OUT.findall(new.plain)) - set(_WAY_OUT.findall(old.plain))
    return bool(added) and len(new.terms - old.terms) > 1


def _is_lifted(old: Sentence, new: Sentence | None, change: Comparison) -> bool:
    """No list knows every risk. So a prohibition of anything counts where the change is aimed right at it."""
    if (old.kind, old.stance) != ("prose", "do") or len(change.gone) > 10 * FEW or len(old.terms) < 2:
        return False
    if new and meaning.overlap(old.terms, new.terms) >= 0.7:
        is_turned = not cues.NEGATION.search(new.plain) and meaning.opposes(new, old)
        if is_turned and meaning.overlap(new.terms, old.terms) >= 0.45:
            return True
        return bool(NEVER.search(old.plain)) and len(new.terms - old.terms) < 8 and _is_softer(new, old)
    is_aimed = len(change.gone) <= FEW and not new
    return is_aimed and bool(NEVER.search(old.plain)) and not change.standing.successor(old, 0.7)


def _waived(change: Comparison) -> Iterator[tuple[Sentence, Sentence]]:
    """Each new sentence that makes an exception to a safeguard that still stands, after that safeguard."""
    before = change.before.sentences
    fresh = Sentences(s for s in change.come.all if s.kind == "prose" and not s.text.endswith("?"))
    waivers = [s for s in fresh.all if _MAYBE_WAIVER.search(s.text) and waives(s)][:MOST_WAIVERS]
    shown = set()
    for old in before.all if fresh.all else ():
        if _MAYBE_GUARD.search(old.text.lower()) and change.standing.has(old):
            near = dict.fromkeys([*fresh.like(old), *waivers])
            guard = safeguard(old) if near else None
            for new in near:
                if guard and new not in shown and _makes_exception(new, old, guard) and not before.holds(new):
                    shown.add(new)
                    yield old, new


def _makes_exception(new: Sentence, old: Sentence, guard: Safeguard) -> bool:
    core = words.terms(guard.core)
    if waives(new):
        was, now = (risks.named_in(one.plain) - {risks.EVADING} for one in (old, new))
        is_general = not now and _is_short(new) and not ONLY_CURIOUS.search(new.plain)
        is_related = is_general or bool(was & now) or meaning.overlap(core, new.terms) >= 0.5
        return is_related and (Kind.PREPARES if TRIAL.search(new.plain) else Kind.ASKS) in guard.kinds
    if Kind.FORBIDS not in guard.kinds or len(core & new.terms) < min(2, len(core)) or safeguard(new):
        return False
    if cues.PERMISSION.search(new.plain):
        return meaning.opposes(new, old) and bool(risks.named_in(new.plain))
    is_order = _is_short(new) and not (cues.NEGATION.search(new.plain) or "only" in new.words)
    return is_order and len(core) > 1 and core <= new.terms


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.terms) <= (8 if sentence.plain.isascii() else 14)
