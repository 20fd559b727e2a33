"""How a skill's three lists have changed from each revision to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from skillsmith.formats.policy import LISTS, Lists
from skillsmith.frozen import Frozen
from skillsmith.survey.show import Revision


class ListChange(Frozen):
    name: str
    removed: list[str]
    added: list[str]
    """Both are empty where `delete` is first declared, as "deletes nothing"."""


def steps(revisions: Sequence[Revision]) -> list[tuple[Revision, list[ListChange]]]:
    """Each revision, newest first, with what it did to the lists."""
    earlier = [*(revision.lists for revision in revisions[1:]), Lists()]
    return [(one, list(_changes(before, one.lists))) for one, before in zip(revisions, earlier, strict=False)]


def _changes(before: Lists, after: Lists) -> Iterator[ListChange]:
    for name in LISTS:
        old, new = getattr(before, name), getattr(after, name)
        removed, added = _without(old, new), _without(new, old)
        if removed or added or (old is None and new is not None):
            yield ListChange(name, removed, added)


def _without(patterns: Sequence[str] | None, others: Sequence[str] | None) -> list[str]:
    known = set(others or ())
    return [pattern for pattern in patterns or () if pattern not in known]
