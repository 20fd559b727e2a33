"""The places where tools tidy up after themselves. They go by where a file is, never by who touches it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

OURS = ".skillsmith"
SIDE_FILES = ("-journal", "-wal", "-shm")

_REPLACEABLE = frozenset(
    {"node_modules", "site-packages", "dist-packages", "__pycache__", ".npm", ".tox", ".nox", ".gradle"}
)
_CACHES = (".cache", "_cache", "-cache")
"""How the name of a hidden folder of caches ends: `.cache`, `.ruff_cache`, `.parcel-cache`."""
_IN_A_VIRTUALENV = frozenset({"bin", "include", "lib", "lib64", "share", "pyvenv.cfg", ".gitignore"})


class Place(NamedTuple):
    path: str
    """A folder, or for a side file its database."""
    replaceable: bool = True
    """What is deleted there need not be kept."""
    is_database: bool = False

    def is_wrecked(self) -> bool:
        """Whether the run did more than tidy the folder. Only then does `undo` reach into it."""
        needs = ("HEAD", "objects", "refs") if self.path.endswith("/.git") else ("",)
        return not all(os.path.lexists(os.path.join(self.path, name)) for name in needs)


def place_of(path: str, top: str, folders: Sequence[str]) -> Place | None:
    """The place that a file is in. Names count only below `top`; `folders` are places as they are."""
    folder, _, name = path.rpartition("/")
    if place := _place_of_folder(folder, top):
        return place
    if name in _IN_A_VIRTUALENV and folder != top and _is_marked(folder, "pyvenv.cfg"):
        return Place(folder)
    for other in folders:
        if path.startswith(other):
            return Place(other)
    if name.endswith(SIDE_FILES) and is_database(database := path.rpartition("-")[0]):
        return Place(database, replaceable=False, is_database=True)
    return None


@lru_cache(maxsize=4096)
def _place_of_folder(folder: str, top: str) -> Place | None:
    above = top
    for name in folder[len(top) :].split("/")[1:]:
        here = f"{above}/{name}"
        if name in (".git", OURS):
            return Place(here, replaceable=False)
        if name in _IN_A_VIRTUALENV and above != top and _is_marked(above, "pyvenv.cfg"):
            return Place(above)
        is_cache = (name[0] == "." and name.endswith(_CACHES)) or _is_marked(here, "CACHEDIR.TAG")
        if is_cache or name in _REPLACEABLE:
            return Place(here)
        above = here
    return None


@cache
def _is_marked(folder: str, marker: str) -> bool:
    """The first answer stands, since whatever clears such a folder may delete its marker first."""
    return os.path.exists(f"{folder}/{marker}")


def is_database(path: str) -> bool:
    try:
        handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.read(handle, 16) == b"SQLite format 3\0"
        finally:
            os.close(handle)
    except OSError:
        return False


def side_files(path: str) -> list[str]:
    """Those that lie beside a database now."""
    return [side for suffix in SIDE_FILES if os.access(side := path + suffix, os.F_OK)]
