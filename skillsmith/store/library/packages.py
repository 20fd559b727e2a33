"""The folders of skills further down a repository, such as a monorepo's `apps/web/.claude/skills`.

They may be untracked, so git's index can't list them. The repository's tree of folders is kept in the user's
cache instead, and a folder is read again only when its entries have changed.
"""

from __future__ import annotations

import os
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillsmith.findings import SkillsmithError
from skillsmith.folders import cache_folder, is_settled, key_of, may_cache, write_atomically
from skillsmith.hosts import LIBRARY_FOLDERS
from skillsmith.store import files
from skillsmith.store.git.repository import Repository, nul_separated

_SAMPLES = {"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"}
_NO_PACKAGES = {"skills", *_SAMPLES, "vendor", "third_party", "site-packages", *files.JUNK}
_HOLDERS = {folder.partition("/")[0] for folder in LIBRARY_FOLDERS}


class _Folder(NamedTuple):
    """What is remembered of a folder."""

    changed: int | None
    """Its change time. None if that was so recent that another change could leave it the same."""
    inner: tuple[str, ...] = ()
    """The names of the folders in it that could be packages."""
    may_hold_skills: bool = False
    ignore_changed: int | None = None
    """The change time of its .gitignore, if it has one."""


def is_sample(name: str) -> bool:
    """Whether the skills in a folder so named are test data."""
    return name in _SAMPLES


def packages_below(start: Path, root: Path) -> list[Path]:
    """The folders below `start` that may have a folder of skills, in the repository at `root`."""
    tree = _Tree(root, start)
    packages = tree.packages()
    tree.save()
    return sorted(map(Path, packages))


class _Tree:
    def __init__(self, root: Path, start: Path) -> None:
        self._repository = Repository(root)
        self._start = str(start)
        self._path = cache_folder() / "folders-1" / key_of(start)
        self._outer_ignores = [
            _change_time(f"{folder}/.gitignore") for folder in start.parents if folder.is_relative_to(root)
        ]
        self._known: dict[str, _Folder] = {}
        self._known_ignored: set[str] = set()
        with suppress(Exception):  # A damaged cache is no cache.
            outer_ignores, known, ignored = pickle.loads(self._path.read_bytes() if may_cache() else b"")
            if outer_ignores == self._outer_ignores:
                self._known, self._known_ignored = known, ignored
        self._folders: dict[str, _Folder] = {}
        self._ignored: set[str] = set()
        self._has_ignores = any(self._outer_ignores)

    def packages(self) -> list[str]:
        """The folders that may hold skills. A level at a time, so that git is asked once for each."""
        level = [self._start]
        while level:
            self._folders.update((path, self._folder(path)) for path in level)
            inner = [f"{path}/{name}" for path in level for name in self._folders[path].inner]
            self._ignored |= self._ignored_of(inner)
            level = [path for path in inner if path not in self._ignored]
        return [path for path, own in self._folders.items() if own.may_hold_skills and path != self._start]

    def save(self) -> None:
        if may_cache() and (self._folders, self._ignored) != (self._known, self._known_ignored):
            data = pickle.dumps((self._outer_ignores, self._folders, self._ignored))
            with suppress(OSError):
                write_atomically(self._path, data, durable=False)

    def _folder(self, path: str) -> _Folder:
        known, changed = self._known.get(path), _change_time(path)
        if known is None or known.changed != changed:
            folder = self._read(path, changed)
        elif known.ignore_changed is None:
            return known
        else:
            folder = known._replace(ignore_changed=_change_time(f"{path}/.gitignore"))
        self._has_ignores |= folder.ignore_changed is not None
        if known and known.ignore_changed != folder.ignore_changed:
            self._known, self._known_ignored = {}, set()
        return folder

    def _read(self, path: str, changed: int) -> _Folder:
        stamp = changed if is_settled(changed, time.time_ns()) else None
        try:
            entries = {entry.name: entry for entry in os.scandir(path)}
        except OSError:
            return _Folder(stamp)
        if ".git" in entries and path != self._start:  # A project of its own.
            return _Folder(stamp)
        inner = (name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False))
        return _Folder(
            stamp,
            tuple(name for name in inner if name not in _NO_PACKAGES and not name.startswith(".")),
            not _HOLDERS.isdisjoint(entries),
            _change_time(f"{path}/.gitignore") if ".gitignore" in entries else None,
        )

    def _ignored_of(self, paths: list[str]) -> set[str]:
        """Those folders that git ignores, and tracks nothing in. It is asked only about new ones."""
        ignored = self._known_ignored.intersection(paths)
        skip = len(str(self._repository.root)) + 1
        new = {f"./{path[skip:]}": path for path in paths if path not in self._known and path not in ignored}
        if new and self._has_ignores:
            with suppress(SkillsmithError):  # Without git, nothing is ignored.
                check = ("check-ignore", "--no-index", "-z", "--stdin")
                found = self._repository.names(*check, stdin=nul_separated(new), ok=(0, 1))
                ignored |= {new[name] for name in found if not self._repository.tracked(name[2:])}
        return ignored


def _change_time(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return 0
