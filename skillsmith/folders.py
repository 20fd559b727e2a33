"""The user's cache and state folders, and writes that a kill cannot tear."""

from __future__ import annotations

import hashlib
import os
import shutil
from pathlib import Path

from skillsmith import local

NO_CACHE = "SKILLSMITH_NO_CACHE"
TEMPLATES = Path(__file__).with_name("templates")
"""The built-in templates."""
_TICK_NS = 50 * 10**6
_COARSE_TICK_NS = 2 * 10**9


def cache_folder() -> Path:
    """The folder for data that can be recomputed."""
    return Path(local.cache())


def may_cache() -> bool:
    return not os.environ.get(NO_CACHE)


def is_settled(changed: int, now: int) -> bool:
    """Whether a change time, in nanoseconds, is old enough that the next change will get another."""
    return now - changed >= (_TICK_NS if changed % 10**7 else _COARSE_TICK_NS)


def state_folder() -> Path:
    """For safety nets and spare copies, which must outlive the library's own folders."""
    return Path(local.state())


def kept_folder(skill: Path) -> Path:
    """For the records of a skill's real runs, with what they deleted and overwrote."""
    return state_folder().resolve() / "kept" / key_of(skill)


def key_of(path: Path) -> str:
    """A folder name that stands for `path`."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:20]


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Leave the old content or the new, whatever happens. The file keeps its mode, and a link its target."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.skillsmith-tmp")
    try:
        with temporary.open("wb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def keep_newest(folder: Path, count: int) -> None:
    """Prune a folder whose file names sort by age."""
    for old in sorted(folder.glob("[!.]*"))[:-count]:
        old.unlink(missing_ok=True)
