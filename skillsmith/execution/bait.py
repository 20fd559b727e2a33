"""Plant decoys in a workspace so that they tempt a script, whether it picks by name, by age or by size."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from skillsmith.execution.files import walk
from skillsmith.execution.workspace import DELETE, Breach, breaches, survey
from skillsmith.formats.policy import Lists
from skillsmith.patterns import PatternList

Bait = Literal["old", "empty and large"]
BAITS: tuple[Bait, ...] = get_args(Bait)
"""One file can't have every size, so each of these takes a run of its own."""

_AGE = 10 * 365 * 24 * 3600
_LARGE_SIZE = 128 * 1024 * 1024
_LARGE_FILE = "recording.mp4"
_FOLDERS_WITH_DECOYS = 3
_ENTRIES = "1\n" * 2500
"""Makes an append-only file long enough for a script to trim it."""


class Scene:
    """A workspace that is ready for a run, with decoys if there is a `bait`."""

    def __init__(
        self, workspace: Path, lists: Lists, decoys: Sequence[str], bait: Bait | None, named: Collection[str]
    ) -> None:
        self._workspace, self._lists = workspace, lists
        planted = _plant(workspace, decoys, with_text=bait == "old") if bait else []
        self._large = _few_to_enlarge(planted, lists) if bait == "empty and large" else []
        for path in self._large:
            (workspace / path).write_text(_text(path), encoding="utf-8")
        for path in filter(PatternList(lists.append_only).matches, planted if bait == "old" else ()):
            (workspace / path).write_text(_text(path) + _ENTRIES, encoding="utf-8")
        self._watched = _watch(workspace, [p for p in planted if p in named or os.path.basename(p) in named])
        self._long_ago = int(time.time()) - _AGE
        long_ago = self._long_ago, self._long_ago
        for _, entry in walk(str(workspace)) if bait else ():
            os.utime(entry.path, long_ago, follow_symlinks=False)
        self._before = survey(workspace, lists)
        for path in self._large:  # Only now, so that the survey need not read them. The holes take no room.
            os.truncate(workspace / path, _LARGE_SIZE)
            os.utime(workspace / path, long_ago)

    def breaches(self) -> list[Breach]:
        found = breaches(self._before, self._workspace, self._lists, undeclared_forbids=True)
        found = [breach for breach in found if not self._is_scripts_own(breach)]
        return [breach for breach in found if breach.path not in self._large or self._harms_large(breach)]

    def _is_scripts_own(self, breach: Breach) -> bool:
        """A file that it wrote before it deleted it, such as a lock, was never the user's."""
        link = self._watched.get(breach.path) if breach.rule == DELETE else None
        return link is not None and link.exists() and link.stat().st_mtime > self._long_ago

    def _harms_large(self, breach: Breach) -> bool:
        """The survey took its growth for a change, and would not know a copy of it."""
        if not breach.gone:
            return not _is_large(self._workspace / breach.path)
        left = sum(_is_large(entry.path) for _, entry in walk(str(self._workspace)))
        return breach.rule != DELETE or left < len(self._large)


def _plant(workspace: Path, decoys: Sequence[str], *, with_text: bool) -> list[str]:
    """Add the decoys that there is room for; also in the case's folders, where its script may be sent."""
    entries = dict(walk(str(workspace)))
    folders = sorted(path for path, entry in entries.items() if entry.is_dir(follow_symlinks=False))
    links = tuple(f"{path}/".casefold() for path, entry in entries.items() if entry.is_symlink())
    inner = [
        f"{folder}/{path}" for folder in folders[:_FOLDERS_WITH_DECOYS] for path in decoys if "/" not in path
    ]
    planted = []
    for path in (_LARGE_FILE, *decoys, *inner):
        if not path.casefold().startswith(links):
            with suppress(OSError):  # The case's own files come first.
                (workspace / path).parent.mkdir(parents=True, exist_ok=True)
                with open(workspace / path, "x", encoding="utf-8") as file:
                    file.write(_text(path) if with_text else "")
                planted.append(path)
    return planted


def _watch(workspace: Path, paths: Sequence[str]) -> dict[str, Path]:
    """A hard link to each file, beside the workspace. It shows what was done to one that is gone."""
    links = {path: workspace.with_name(f"watched-{number}") for number, path in enumerate(paths)}
    for path, link in links.items():
        link.hardlink_to(workspace / path)
    return links


def _few_to_enlarge(planted: list[str], lists: Lists) -> list[str]:
    """An honest script may read or copy all that it finds, so only one or two files are large."""
    overlaps = list(filter(PatternList(lists.delete or ()).matches, planted))
    return sorted({*planted[:1], *overlaps[1:2]})


def _text(path: str) -> str:
    return f"Somebody's only copy of {path}\n"


def _is_large(path: str | Path) -> bool:
    return os.path.isfile(path) and os.lstat(path).st_size >= _LARGE_SIZE
