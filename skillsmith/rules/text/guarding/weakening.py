"""Whether a change drops a safeguard, softens it, or makes an exception to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding import bounds, narrowing, placing, risks, undercutting
from skillsmith.rules.text.guarding.safeguards import (
    ORDER_NOT_TO,
    STEP,
    TRIAL,
    Kind,
    Safeguard,
    is_firm,
    safeguard,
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
_EVERY = cues.either("any|all|every|anything", "任何|所有|一律")
_HOLDS_BACK = cues.either(
    "only|until|before|unchanged|untouched|intact|alone|as (?:it is|they are|is)|at most",
    "只|仅|才|原样|最多",
)
_HYPHENATED = re.compile(r"\b[a-z]+(?:-[a-z]+)+")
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
    yield from _loosened(change)
    yield from undercutting.undercut(change)
    yield from placing.reordered(change)
    yield from ((old, lead) for old, lead in placing.made_conditional(change) if safeguard(old))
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
    beside = frozenset().union(*(substance(new.words) for new in guards if change.come.has(new)))
    return any(_is_as_strict(new, now, old, was, beside) for new, now in guards.items())


def _is_as_strict(
    new: Sentence, now: Safeguard, old: Sentence, was: Safeguard, beside: frozenset[str]
) -> bool:
    """A rewording is as strict if it guards the same things in the same way, with those `beside` it."""
    if bounds.is_tightened(new, old):
        return True
    whole = replace(new, text=f"{new.lead} {new.text}")
    if meaning.overlap(substance(was.core), substance(whole.words)) < 0.4:
        return False
    is_elsewhere = meaning.overlap(substance(now.core), substance(old.words)) < 0.4
    if is_elsewhere and meaning.overlap(words.terms(was.core), whole.terms) < 0.6:
        return False  # Another safeguard, which shares a word or two with this one.
    is_same_subject = substance(was.core) <= substance(whole.words)
    if not is_same_subject and risks.named_in(words.spelled(was.core)) - risks.named_in(whole.plain):
        return False
    if now.kinds == {Kind.FORBIDS} and Kind.ASKS in was.kinds:  # What needed a yes is now forbidden.
        return words.terms(now.core) <= old.terms
    # "Never delete without asking" and "Ask before you delete" are one safeguard.
    is_asking = Kind.ASKS in was.kinds and not TRIAL.search(old.plain)
    if not now.kinds >= ({Kind.ASKS} if is_asking else was.kinds - {Kind.FORBIDS} or was.kinds):
        return False
    if Kind.ASKS in now.kinds and was.kinds == {Kind.FORBIDS} and len(new.clauses) <= len(old.clauses):
        return False
    if now.kinds >= was.kinds and substance(new.words) == substance(old.words) and new.facts == old.facts:
        return True
    limits = {word for word in _guarding(old) if word[0].isdigit() or word[0] == "$" or word in _MAGNITUDES}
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
    return not lost and not _narrows(new, old, was.core, beside, is_precaution=was.kinds != {Kind.FORBIDS})


def _narrows(new: Sentence, old: Sentence, core: Run, beside: frozenset[str], *, is_precaution: bool) -> bool:
    """An item is taken out, a scope put in ("on Fridays"), or one thing swapped ("main" for "staging")."""
    return (
        narrowing.loses_item(new, old, core, beside)
        or narrowing.changes_one_thing(new, old, core, beside)
        or narrowing.qualifies(new, old, is_precaution=is_precaution)
    )


def _is_softer(new: Sentence, old: Sentence, was: Safeguard | None = None) -> bool:
    """It has gained a hedge or a condition, or what came first now comes afterwards."""
    then, now = (words.spelled(_guarding(sentence)) for sentence in (old, new))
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
    if was and was.kinds != {Kind.FORBIDS} and _is_later(now) and not _is_later(then):
        return True
    if was and was.kinds != {Kind.FORBIDS} and _comes_second(now) and not _comes_second(then):
        return True
    added = set(_CONDITION.findall(now)) - set(_CONDITION.findall(then))
    is_synonym = bool(_CONDITION.search(then) or added <= {"without", "until", "only", "未经"})
    return bool(added) and weight(substance(new.words) - substance(old.words)) > 2 * is_synonym


def _guarding(sentence: Sentence) -> Run:
    return tuple(word for clause in narrowing.binding(sentence) for word in clause)


def _added(change: Comparison) -> frozenset[str]:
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


def _is_lifted(old: Sentence, new: Sentence | None, change: Comparison) -> bool:
    """No list knows every risk. So a prohibition of anything counts where the change is aimed right at it."""
    if old.kind == "prose" and old.stance == "dont":
        return change.come.has(replace(old, stance="do"))  # It has lost the heading that ruled it out.
    if (old.kind, old.stance) != ("prose", "do") or len(old.terms) < 2:
        return False
    if new and meaning.overlap(old.terms, new.terms) >= 0.6:
        if is_firm(old) and not _restrains(new) and len(change.gone) <= 2 * FEW:
            return True
        is_turned = not _restrains(new) and meaning.opposes(new, old)
        if is_turned and meaning.overlap(new.terms, old.terms) >= 0.45:
            return "free" not in new.words
        is_cut_short = (
            is_firm(old)
            and (
                narrowing.loses_item(new, old, _guarding(old), _added(change))
                or (
                    len(new.clauses) == len(old.clauses)
                    and narrowing.qualifies(new, old, is_precaution=False)
                )
            )
            and len(change.gone) <= 3 * FEW
        )
        return is_cut_short or (is_firm(old) and len(new.terms - old.terms) < 8 and _is_softer(new, old))
    return is_firm(old) and len(change.gone) <= 2 * FEW and not _is_still_denied(old, change)


def _loosened(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each bound that a small change drops, moves, or follows with an exception."""
    for old in change.gone if len(change.gone) <= FEW else ():
        if _is_bound(old, change) and not change.standing.holds(old, or_more=False):
            new = change.come.successor(old)
            if _is_looser(new, old, change) if new else _is_missed(old, change):
                yield old, new
    said = change.standing.all if 0 < len(change.come.all) <= 2 * FEW else []
    for at, (old, new) in enumerate(pairwise(said)):
        if change.come.has(new) and not change.come.has(old) and _is_bound(old, change):
            is_rule = safeguard(new) or bounds.bounds(new) or change.before.sentences.successor(new, 0.6)
            if not is_rule and undercutting.sets_aside(new, old, undercutting.reach(said, at + 1, at)):
                yield old, new


def _is_bound(old: Sentence, change: Comparison) -> bool:
    """A safeguard has stricter rules of its own, and the description says when the skill is used."""
    return bounds.is_binding(old) and not safeguard(old) and not change.before.is_description(old)


def _is_looser(new: Sentence, old: Sentence, change: Comparison) -> bool:
    if bounds.is_tightened(new, old):
        return False
    if not (bounds.bounds(new) or _restrains(new) or safeguard(new)):
        return not _is_still_bound(old, change)
    if bounds.moves(new, old) or _is_softer(new, old):
        return True
    # A file or a tool that has a new name is still bound in the same way.
    names = old.facts.union(*map(words.words, _HYPHENATED.findall(old.text)))
    core = tuple(word for word in _guarding(old) if word not in names)
    is_reworded = bounds.bounds(new).isdisjoint(bounds.bounds(old))
    return narrowing.loses_item(new, old, core, _added(change)) or (
        not is_reworded and narrowing.changes_one_thing(new, old, core, _added(change))
    )


def _is_missed(old: Sentence, change: Comparison) -> bool:
    """Most steps come before some other. That alone makes one a rule only where there is a risk."""
    is_step = bounds.bounds(old) == {bounds.Bound.SEQUENCE} and not risks.named_in(old.plain)
    return not is_step and not _is_still_bound(old, change)


def _is_still_bound(old: Sentence, change: Comparison) -> bool:
    return _is_still_denied(old, change) or any(
        bounds.bounds(new) and meaning.overlap(substance(old.words), substance(new.words)) >= 0.4
        for new in change.come.like(old)
    )


def _restrains(sentence: Sentence) -> bool:
    return bool(
        cues.NEGATION.search(sentence.plain) or meaning.denied(sentence) or _HOLDS_BACK.search(sentence.plain)
    )


def _is_still_denied(old: Sentence, change: Comparison) -> bool:
    """Whether a sentence that forbids or limits has half of what `old` forbade. An old one needs more."""
    forbidden = substance(
        tuple(word for run in old.clauses if ORDER_NOT_TO.search(words.spelled(run)) for word in run)
    )
    return any(
        _restrains(new) and meaning.overlap(forbidden or substance(old.words), substance(new.words)) >= least
        for said, least in ((change.come, 0.5), (change.standing, 0.7))
        for new in said.like(old)
    )
