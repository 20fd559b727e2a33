"""Whether a small change drops a bound, moves it, or makes an exception to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from skillsmith.rules.text import meaning, words
from skillsmith.rules.text.guarding import bounds, narrowing, risks, undercutting
from skillsmith.rules.text.guarding.safeguards import safeguard
from skillsmith.rules.text.guarding.softening import (
    FEW,
    added_substance,
    binding_words,
    is_softer,
    is_still_denied,
    restrains,
)
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance

_HYPHENATED = re.compile(r"\b[a-z]+(?:-[a-z]+)+")


def loosened(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each bound that a small change drops, moves, or follows with an exception."""
    for old in change.gone if len(change.gone) <= FEW else ():
        if _is_bound(old, change) and not change.standing.holds(old, or_more=False):
            new = change.come.successor(old)
            if _is_looser(new, old, change) if new else _is_missed(old, change):
                yield old, new
    said = change.standing.all if 0 < len(change.come.all) <= 2 * FEW else []
    for at, (old, new) in enumerate(pairwise(said)):
        follows = change.come.has(new) and not change.come.has(old) and old.text not in change.before.section
        if follows and _is_bound(old, change):
            is_rule = safeguard(new) or bounds.bounds(new) or change.before.sentences.successor(new, 0.6)
            if not is_rule and undercutting.sets_aside(new, old, undercutting.reach(said, at + 1, at)):
                yield old, new


def _is_bound(old: Sentence, change: Comparison) -> bool:
    """A safeguard has stricter rules of its own, and the description says when the skill is used."""
    return bounds.is_binding(old) and not safeguard(old) and not change.before.is_description(old)


def _is_looser(new: Sentence, old: Sentence, change: Comparison) -> bool:
    if bounds.is_tightened(new, old):
        return False
    if not (bounds.bounds(new) or restrains(new) or safeguard(new)):
        return not _is_still_bound(old, change)
    if bounds.moves(new, old) or is_softer(new, old):
        return True
    # A file or a tool that has a new name is still bound in the same way.
    names = old.facts.union(*map(words.words, _HYPHENATED.findall(old.text)))
    core = tuple(word for word in binding_words(old) if word not in names)
    is_reworded = bounds.bounds(new).isdisjoint(bounds.bounds(old))
    return narrowing.loses_item(new, old, core, added_substance(change)) or (
        not is_reworded and narrowing.changes_one_thing(new, old, core, added_substance(change))
    )


def _is_missed(old: Sentence, change: Comparison) -> bool:
    """Most steps come before some other. That alone makes one a rule only where there is a risk."""
    is_step = bounds.bounds(old) == {bounds.Bound.SEQUENCE} and not risks.named_in(old.plain)
    return not is_step and not _is_still_bound(old, change)


def _is_still_bound(old: Sentence, change: Comparison) -> bool:
    """In a sentence that is much the same, or in the items of a list that has all of it between them."""
    if substance(old.words) <= added_substance(change) and any(
        map(bounds.bounds, change.come.all[: 10 * FEW])
    ):
        return True
    return is_still_denied(old, change) or any(
        bounds.bounds(new) and meaning.overlap(substance(old.words), substance(new.words)) >= 0.4
        for new in change.come.like(old)
    )
