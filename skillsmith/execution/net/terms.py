"""What a run may do, and how that ranks each file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from skillsmith.execution.net import housekeeping
from skillsmith.execution.net.housekeeping import Place
from skillsmith.frozen import Frozen
from skillsmith.patterns import PatternList

SMALL = 1 << 20
"""A file that `delete` lets go is still kept if it is smaller than this."""


class Terms(Frozen):
    """All paths are absolute and resolved."""

    workspace: str
    protect: Sequence[str] = ()
    append_only: Sequence[str] = ()
    delete: Sequence[str] | None = None
    repository: str | None = None
    """The root of the repository that the workspace is in."""
    housekeeping: Sequence[str] = ()
    """Further places, such as an agent's own state. A folder's path ends in a slash."""
    room: int = 10 << 30
    """How many bytes may be kept."""
    trial: bool = False
    """The workspace is a case's, to be thrown away. A breach is noted, and goes ahead."""
    scratch: Sequence[str] | None = None
    """In a trial, the only folders outside the workspace in which a script may try to delete. None is any."""


class Rank(IntEnum):
    """From the least guarded to the most."""

    HOUSEKEEPING = 0
    DELETABLE = 1
    UNLISTED = 2
    """No list speaks of it."""
    STAYS = 3
    """`delete` is declared, and does not allow it."""
    APPEND_ONLY = 4
    PROTECTED = 5


class Standing(NamedTuple):
    rank: Rank
    place: Place | None = None


class Ranking:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._workspace = terms.workspace.rstrip("/")
        self._places = [place for place in terms.housekeeping if not f"{self._workspace}/".startswith(place)]
        self._protect, self._append_only = _Patterns(terms.protect), _Patterns(terms.append_only)
        self._delete = _Patterns(terms.delete or ())
        # `*` is not meant to stop `git status` from refreshing its index.
        self._protected_folders = _Patterns([p for p in terms.protect if p.strip("*/")])
        self.links = dict(self._named_links())
        """Where each link that a list names really leads, and that name."""

    def of(self, path: str, typed: str | None = None) -> Standing:
        """A file's standing: the strictest that any of its names has."""
        names = [link + path[len(real) :] for real, link in self.links.items() if is_within(path, real)]
        standings = map(self._of, (path, *names, *filter(None, [typed])))
        return max(standings, key=lambda standing: standing.rank)

    def of_folder(self, path: str) -> Standing:
        """The standing of a folder's content, found by ranking a file in it that no pattern can name."""
        return self.of(f"{path}/\0")

    def is_inside(self, path: str) -> bool:
        return path.startswith(f"{self._workspace}/")

    def _of(self, path: str) -> Standing:
        top = self._workspace
        while not path.startswith(f"{top}/"):  # The names of the folders above the workspace don't count.
            top = top.rpartition("/")[0]
        if place := housekeeping.place_of(path, top, self._places):
            folder = os.path.dirname(place.path) if place.is_database else place.path
            if place.path.endswith(housekeeping.OURS) or not self._has_protected(folder, top):
                return Standing(Rank.HOUSEKEEPING, place)
            return Standing(Rank.PROTECTED)
        if self._matches(self._protect, path, top) or self._leads_to_protected(path, top):
            return Standing(Rank.PROTECTED)
        if self._matches(self._append_only, path, None):
            return Standing(Rank.APPEND_ONLY)
        inside = top == self._workspace
        if (self._delete.all if inside else self._delete.unanchored).matches(path[len(top) + 1 :]):
            return Standing(Rank.DELETABLE)
        return Standing(Rank.STAYS if inside and self._terms.delete is not None else Rank.UNLISTED)

    def _leads_to_protected(self, path: str, top: str) -> bool:
        return self._has_protected(path, top) and "\0" not in path and os.path.isdir(path)

    def _has_protected(self, folder: str, top: str) -> bool:
        return self._matches(self._protected_folders, f"{folder.rstrip('/')}/\0", top)

    def _matches(self, patterns: _Patterns, path: str, top: str | None) -> bool:
        """From the workspace or the repository's root; or elsewhere, without an anchor, from `top`."""
        if not patterns.all.patterns:
            return False
        roots = [root for root in self._roots() if path.startswith(f"{root}/")]
        if any(patterns.all.matches(path[len(root) + 1 :]) for root in roots):
            return True
        return top not in (None, self._workspace) and patterns.unanchored.matches(path[len(top or "") + 1 :])

    def _roots(self) -> Iterator[str]:
        yield self._workspace
        if self._terms.repository not in (None, self._terms.workspace):
            yield str(self._terms.repository).rstrip("/")

    def _named_links(self) -> Iterator[tuple[str, str]]:
        """Each link that a list names, after its real path. The kernel reports only the real one."""
        for pattern in (*self._terms.protect, *self._terms.append_only):
            plain = re.sub(r"[^/]*[*?[\\].*", "", pattern.removeprefix("**/")).strip("/")
            for root in self._roots() if plain and not plain.startswith("!") else ():
                if (real := os.path.realpath(named := f"{root}/{plain}")) != named:
                    yield real, named


class _Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self.all = PatternList(patterns)
        self.unanchored = PatternList(
            [p for p in patterns if "/" not in p.rstrip("/") or p.lstrip("!").startswith("**/")]
        )


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
