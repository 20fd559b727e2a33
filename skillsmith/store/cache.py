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
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TypeVar

from skillsmith import __version__
from skillsmith.findings import SkillsmithError
from skillsmith.folders import cache_folder, is_settled, key_of, may_cache
from skillsmith.store import files
from skillsmith.store.skill import Skill

T = TypeVar("T")
_Stamps = dict[str, tuple[int, ...]]

UNUSED_DAYS = 30
_PARSERS = ("ruamel.yaml", "markdown_it", "pydantic")


class Look:
    """What the caches of many skills share. `names_in` may answer from folders that were read already."""

    def __init__(self, names_in: Callable[[str], list[str]] = files.names_in) -> None:
        self.names_in = names_in
        self.may_cache = may_cache()

    @cached_property
    def folder(self) -> str:
        return str(_folder(os.environ.get("XDG_CACHE_HOME"), os.environ.get("HOME")))

    def has_entries(self, count: int) -> bool:
        """Whether so many skills, of any library, are in the cache."""
        with suppress(OSError), os.scandir(self.folder) as entries:
            return len(list(islice(entries, count))) == count
        return False


class Cache:
    """A context manager. The files are stamped on entry, before any work reads them."""

    def __init__(self, skill: Skill, look: Look | None = None) -> None:
        look = look or Look()
        self._stamps = _stamps(skill.folder, look) if look.may_cache else None
        self._parts: dict[str, bytes] = {}
        self._changed = False
        if self._stamps is not None:
            self._path = f"{look.folder}/{key_of(skill.folder)}"
            self._parts = _load(self._path, self._stamps)

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, *_: object) -> None:
        if self._changed and self._stamps is not None:
            with suppress(OSError):
                _store(self._path, pickle.dumps((self._stamps, self._parts)))

    @property
    def modes(self) -> dict[str, int]:
        """Each stamped file with its mode bits, so that the work need not walk the folder again."""
        return {path: stamp[0] for path, stamp in (self._stamps or {}).items()}

    def has_stamped(self, path: str) -> bool:
        return self._stamps is not None and path in self._stamps

    def get(self, name: str, work: Callable[[], T], *, holds: Callable[[T], bool] = lambda _: True) -> T:
        """The kept result if it still `holds`; or else that of `work`, which is kept in its place."""
        kept = self.kept(name, holds)
        return self.keep(name, work()) if kept is None else kept

    def kept(self, name: str, holds: Callable[[T], bool]) -> T | None:
        if name in self._parts and holds(kept := pickle.loads(self._parts[name])):
            return kept  # type: ignore[no-any-return]
        return None

    def keep(self, name: str, result: T) -> T:
        self._parts[name], self._changed = pickle.dumps(result), True
        return result


def _load(path: str, stamps: _Stamps) -> dict[str, bytes]:
    """An entry's parts, if it has these stamps. A damaged entry is no entry."""
    try:
        kept, parts = pickle.loads(files.content(path) or b"")
    except Exception:
        return {}
    return parts if kept == stamps else {}


def _store(path: str, data: bytes) -> None:
    """Write an entry. A new file is written in place, since half of one does not load."""
    try:
        _create(path, data)
    except FileExistsError:
        _create(temporary := f"{path}.{os.urandom(4).hex()}", data)
        os.replace(temporary, path)


def _create(path: str, data: bytes) -> None:
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        os.write(file, data)
    finally:
        os.close(file)


def _stamps(folder: Path, look: Look) -> _Stamps | None:
    """None if a file changed so lately that it could change again, and keep its stamp."""
    stamps: _Stamps = {}
    now, top = time.time_ns(), str(folder)
    try:
        for path in files.walk(folder, look.names_in):
            if path[-1] != "/":
                status = files.status(top, path)
                changed = status.st_ctime_ns
                if not is_settled(changed, now):
                    return None
                stamps[path] = (status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, changed)
    except (OSError, SkillsmithError):
        return None
    return stamps


@cache
def _folder(*_environment: str | None) -> Path:
    """One folder for each state of our code. Those that have long had no new entry go.

    The arguments are what the cache's place depends on, so that it is looked up only once.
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
    package = os.path.dirname(os.path.dirname(__file__))
    own = [f"{package}/{path}" for path in files.walk(Path(package)) if path.endswith(".py")]
    parsers = [spec.origin for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    for path in (*own, *parsers):
        status = os.stat(path)
        yield path, status.st_size, status.st_ctime_ns
