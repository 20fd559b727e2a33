"""What was worked out about a skill, kept in the user's cache for as long as it is sure to hold.

An entry stands only while every file of the skill has the same size, inode and change time, and while
our own code and the parsers that it uses are the same files. Whatever else it rests on, it names itself.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from skillsmith import __version__
from skillsmith.findings import SkillsmithError
from skillsmith.folders import cache_folder, key_of, may_cache
from skillsmith.store import files
from skillsmith.store.skill import Skill

T = TypeVar("T")

UNUSED_DAYS = 30
_PARSERS = ("ruamel.yaml", "markdown_it", "pydantic")
_TICK_NS = 50 * 10**6
_COARSE_TICK_NS = 2 * 10**9


class Cache:
    """A context manager. The files are stamped on entry, before any work reads them."""

    def __init__(self, skill: Skill) -> None:
        self._stamps = _stamps(skill.folder) if may_cache() else None
        self._parts: dict[str, Any] = {}
        self._changed = False
        if self._stamps is not None:
            self._path = (
                f"{_folder(os.environ.get('XDG_CACHE_HOME'), os.environ.get('HOME'))}/{key_of(skill.folder)}"
            )
            with suppress(Exception), open(self._path, "rb", 0) as file:  # A damaged entry is no entry.
                stamps, parts = pickle.loads(file.read())
                self._parts = parts if stamps == self._stamps else {}

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, *_: object) -> None:
        if self._changed and self._stamps is not None:
            with suppress(OSError):
                _store(self._path, pickle.dumps((self._stamps, self._parts)))

    def has_stamped(self, path: str) -> bool:
        return self._stamps is not None and path in self._stamps

    def get(self, name: str, work: Callable[[], T], *, holds: Callable[[T], bool] = lambda _: True) -> T:
        """The kept result if it still `holds`; or else that of `work`, which is kept in its place."""
        if name in self._parts and holds(kept := pickle.loads(self._parts[name])):
            return kept  # type: ignore[no-any-return]
        result = work()
        self._parts[name], self._changed = pickle.dumps(result), True
        return result


def is_settled(changed: int, now: int) -> bool:
    """Whether a change time, in nanoseconds, is old enough that the next change will get another."""
    return now - changed >= (_TICK_NS if changed % 10**7 else _COARSE_TICK_NS)


def _store(path: str, data: bytes) -> None:
    """Write an entry. A new file is written in place, since half of one does not load."""
    target = f"{path}.{os.urandom(4).hex()}" if os.path.exists(path) else path
    with open(target, "xb", buffering=0) as file:
        file.write(data)
    if target != path:
        os.replace(target, path)


def _stamps(folder: Path) -> dict[str, tuple[int, ...]] | None:
    """None if a file changed so lately that it could change again, and keep its stamp."""
    stamps: dict[str, tuple[int, ...]] = {}
    now, top = time.time_ns(), str(folder)
    try:
        for path in files.walk(folder):
            if not path.endswith("/"):
                status = (os.stat if files.is_main(path) else os.lstat)(f"{top}/{path}")
                changed = status.st_ctime_ns
                if not is_settled(changed, now):
                    return None
                stamps[path] = (status.st_ino, status.st_size, status.st_mode, status.st_mtime_ns, changed)
    except (OSError, SkillsmithError):
        return None
    return stamps


@cache
def _folder(*_environment: str | None) -> Path:
    """One folder for each state of our code. Those that have long had no new entry go.

    The arguments are what the cache's place depends on, so that it is looked up once and not for each skill.
    """
    code = repr((__version__, sys.version, sorted(_code_stamps())))
    folder = cache_folder() / "skills" / hashlib.sha256(code.encode(errors="replace")).hexdigest()[:20]
    if not folder.exists():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True)
            for other in folder.parent.iterdir():
                if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86400 and other != folder:
                    shutil.rmtree(other)
    return folder


def _code_stamps() -> Iterator[tuple[str, int, int]]:
    package = Path(__file__).parent.parent
    own = [f"{package}/{path}" for path in files.walk(package) if path.endswith(".py")]
    parsers = [spec.origin for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    for path in (*own, *parsers):
        status = os.stat(path)
        yield path, status.st_size, status.st_ctime_ns
