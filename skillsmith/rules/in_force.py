"""Which of a ledger's one-line rules an agent is to follow, and how they follow their observations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from skillsmith.logs.rows import Observation, Rule
from skillsmith.rules import triage


def newest_first(
    rules: Iterable[Rule], observations: Sequence[Observation], is_here: Callable[[str], bool]
) -> list[Rule]:
    """The rules in force. `is_here` says whether a project's name means the one that we are in.

    A rule's age is its place in the list. A correction's rule is appended again when it comes back from the
    archive, so corrections are ordered among themselves by when each was last given.
    """
    gone = {row.id for row in observations if row.is_withdrawn}
    live = [
        rule
        for rule in rules
        if not rule.archived and rule.source not in gone and (not rule.project or is_here(rule.project))
    ]
    roots = triage.same_as_roots(observations)
    last = {roots[row.id]: at for at, row in enumerate(observations) if row.is_correction}
    given = {row.id: last[roots[row.id]] for row in observations if row.is_correction}
    in_order = iter(sorted((rule for rule in live if rule.source in given), key=lambda r: given[r.source]))
    return [next(in_order) if rule.source in given else rule for rule in live][::-1]


def of_correction(row: Observation, rules: Iterable[Rule], observations: Sequence[Observation]) -> list[Rule]:
    """A correction's rules, retired or not: its own, or else those of the corrections that it repeats."""
    if not row.is_correction:
        return []
    roots = triage.same_as_roots(observations)
    kin = {
        other.id
        for other in observations
        if other.is_correction and not other.is_withdrawn and roots[other.id] == roots.get(row.id)
    }
    related = [rule for rule in rules if rule.source in kin]
    return [rule for rule in related if rule.source == row.id] or related


def following(
    moved: Iterable[Observation], rules: Sequence[Rule], observations: Sequence[Observation]
) -> Iterator[Rule]:
    """The rules that move because some of the `observations` take the states in `moved`.

    A dropped one takes its rules along. A correction that is open again after a revision has its own back.
    """
    earlier = {row.id: row for row in observations}
    for now in moved:
        was = earlier.get(now.id, now)
        if now.is_withdrawn and not was.is_withdrawn:
            yield from (replace(rule, archived=True) for rule in rules if rule.source == now.id)
        elif now.status == "watching" != was.status:
            yield from (replace(rule, archived=False) for rule in of_correction(now, rules, observations))
