"""Files with several names. A write through one of them changes all."""

from __future__ import annotations

import os
import stat
from functools import cached_property

from skillsmith.execution import files
from skillsmith.execution.net.terms import Rank, Ranking, Terms
from skillsmith.execution.net.watch.tracker import Original


class HardLinks:
    def __init__(self, terms: Terms, ranking: Ranking) -> None:
        self._terms, self._ranking = terms, ranking
        self._originals: dict[tuple[int, int], Original] = {}

    def __bool__(self) -> bool:
        """Whether the run has met any."""
        return bool(self._originals)

    def note(self, status: os.stat_result, original: Original, *, unless_known: bool = False) -> None:
        if not (unless_known and _identity(status) in self._originals):
            self._originals[_identity(status)] = original

    def original(self, status: os.stat_result) -> Original | None:
        """The one that the run has linked to this file, or has written to under another name."""
        linked = self._originals.get(_identity(status))
        return linked if linked and linked.change.place and linked.inode == status.st_ino else None

    def guarded_name(self, status: os.stat_result) -> str | None:
        """A name of this file that is protected or append-only."""
        return self._guarded.get(_identity(status))

    @cached_property
    def _guarded(self) -> dict[tuple[int, int], str]:
        """This walks the workspace, so it waits until the run writes to a file with several names."""
        found = {}
        terms = self._terms
        for _, entry in files.walk(terms.workspace) if terms.protect or terms.append_only else ():
            status = files.status_of(entry.path)
            has_other_names = status and stat.S_ISREG(status.st_mode) and status.st_nlink > 1
            if status and has_other_names and self._ranking.of(entry.path).rank >= Rank.APPEND_ONLY:
                found[_identity(status)] = entry.path
        return found


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
