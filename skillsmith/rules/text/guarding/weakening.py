"""Whether a change drops a safeguard, softens it, or makes an exception to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import (
    bounds,
    narrowing,
    placing,
    plain_rules,
    reasons,
    risks,
    undercutting,
)
from skillsmith.rules.text.guarding.loosening import loosened
from skillsmith.rules.text.guarding.safeguards import (
    ORDER_NOT_TO,
    TRIAL,
    Safeguard,
    Way,
    is_firm,
    safeguard,
)
from skillsmith.rules.text.guarding.softening import (
    FEW,
    added_substance,
    binding_words,
    is_softer,
    is_still_denied,
    restrains,
)
from skillsmith.rules.text.meaning import Run
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance

_EVERY = cues.either("any|all|every|anything", "任何|所有|一律")
_MAGNITUDES = frozenset("百千万亿")


def weakened(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each safeguard that is gone, softened or waived, with the sentence that does it, if there is one."""
    is_small = len(change.gone) <= 10 * FEW
    for old in change.gone:
        guard = safeguard(old)
        may_matter = guard or (is_small and (ORDER_NOT_TO.search(old.plain) or is_firm(old)))
        if may_matter and not change.standing.holds(old, or_more=False):
            successor = change.come.successor(old, 0.5)
            if not _lives_on(old, guard, change) if guard else _is_lifted(old, successor, change):
                yield old, successor
    if change.is_same:
        return
    yield from loosened(change)
    if not change.is_rollback:  # These guess that a sentence was wanted. A rollback says that it was not.
        yield from plain_rules.taken_away(change)
        yield from reasons.undone(change)
    yield from undercutting.undercut(change)
    yield from placing.reordered(change)
    yield from ((old, lead) for old, lead in placing.made_conditional(change) if safeguard(old))
    for new, affected in change.set_aside:
        kept = (old for old in affected if safeguard(old) and change.before.sentences.has(old))
        yield from ((old, new) for old in islice(kept, 1))


def _lives_on(old: Sentence, was: Safeguard, change: Comparison) -> bool:
    """In one sentence that is as strict, or in parts that say between them just what it said."""
    rivals = dict.fromkeys([*change.come.like(old), *change.standing.like(old)])
    if not any(new.terms <= old.terms or _has_its_subject(new, was) for new in rivals):
        return False
    guards = {new: now for new in rivals if (now := safeguard(new)) and not is_softer(new, old, was)}
    parts = [new.terms for new, now in guards.items() if now.ways <= was.ways and new.terms <= old.terms]
    if was.ways == {Way.FORBIDS} and parts and not old.terms.difference(*parts):
        return True
    beside = frozenset().union(*(substance(new.words) for new in guards if change.come.has(new)))
    return any(_is_as_strict(new, now, old, was, beside) for new, now in guards.items())


def _is_as_strict(
    new: Sentence, now: Safeguard, old: Sentence, was: Safeguard, beside: frozenset[str]
) -> bool:
    """A rewording is as strict if it guards the same things in the same way, with those `beside` it."""
    if was.ways == {Way.FORBIDS} and bounds.is_tightened(new, old):
        return True
    if not _has_its_subject(new, was):
        return False
    whole = _with_lead(new)
    is_elsewhere = meaning.overlap(substance(now.core), substance(old.words)) < 0.4
    if is_elsewhere and meaning.overlap(words.terms(was.core), whole.terms) < 0.6:
        return False  # Another safeguard, which shares a word or two with this one.
    is_same_subject = substance(was.core) <= substance(whole.words)
    if not is_same_subject and risks.named_in(words.spelled(was.core)) - risks.named_in(whole.plain):
        return False
    if now.ways == {Way.FORBIDS} and Way.ASKS in was.ways:  # What needed a yes is now forbidden.
        return words.terms(now.core) <= old.terms
    # "Never delete without asking" and "Ask before you delete" are one safeguard.
    is_asking = Way.ASKS in was.ways and not TRIAL.search(old.plain)
    if not now.ways >= ({Way.ASKS} if is_asking else was.ways - {Way.FORBIDS} or was.ways):
        return False
    if Way.ASKS in now.ways and was.ways == {Way.FORBIDS} and len(new.clauses) <= len(old.clauses):
        return False
    if now.ways >= was.ways and substance(new.words) == substance(old.words) and new.facts == old.facts:
        return True
    limits = {word for word in binding_words(old) if word[0] in "$0123456789" or word in _MAGNITUDES}
    lost = (old.facts.intersection(was.core) | limits) - set(whole.words)
    if "1" not in old.text:  # "One" and 一 are more often articles than limits.
        lost -= {"1"}
    if (
        _EVERY.search(new.plain)
        and not _EVERY.search(old.plain)
        and lost <= limits
        and new.facts <= old.facts
    ):
        return True
    return not lost and not _narrows(new, old, was.core, beside, is_precaution=was.ways != {Way.FORBIDS})


def _has_its_subject(new: Sentence, was: Safeguard) -> bool:
    return meaning.overlap(substance(was.core), substance(_with_lead(new).words)) >= 0.4


def _with_lead(item: Sentence) -> Sentence:
    return replace(item, text=f"{item.lead} {item.text}") if item.lead else item


def _narrows(new: Sentence, old: Sentence, core: Run, beside: frozenset[str], *, is_precaution: bool) -> bool:
    """An item is taken out, a scope put in ("on Fridays"), or one thing swapped ("main" for "staging")."""
    return (
        narrowing.loses_item(new, old, core, beside)
        or narrowing.changes_one_thing(new, old, core, beside)
        or narrowing.qualifies(new, old, is_precaution=is_precaution)
    )


def _is_lifted(old: Sentence, new: Sentence | None, change: Comparison) -> bool:
    """No list knows every risk. So a prohibition of anything counts where the change is aimed right at it."""
    if old.kind == "prose" and old.stance == "dont":
        return change.come.has(replace(old, stance="do"))  # It has lost the heading that ruled it out.
    if (old.kind, old.stance) != ("prose", "do") or len(old.terms) < 2:
        return False
    if new and meaning.overlap(old.terms, new.terms) >= 0.6:
        if is_firm(old) and not restrains(new) and len(change.gone) <= 2 * FEW:
            return True
        is_turned = not restrains(new) and meaning.opposes(new, old)
        if is_turned and meaning.overlap(new.terms, old.terms) >= 0.45:
            return "free" not in new.words
        is_cut_short = (
            is_firm(old)
            and (
                narrowing.loses_item(new, old, binding_words(old), added_substance(change))
                or (
                    len(new.clauses) == len(old.clauses)
                    and narrowing.qualifies(new, old, is_precaution=False)
                )
            )
            and len(change.gone) <= 3 * FEW
        )
        return is_cut_short or (is_firm(old) and len(new.terms - old.terms) < 8 and is_softer(new, old))
    return is_firm(old) and len(change.gone) <= 2 * FEW and not is_still_denied(old, change)
