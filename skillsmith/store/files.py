"""Which files on disk are a skill's own, and which must never go into git."""

from __future__ import annotations

import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from skillsmith.findings import Finding, Unusable
from skillsmith.ownership import is_fixture
from skillsmith.snapshot import VOLATILE, Mode, Snapshot

MAX_FILES = 20_000
MAX_FILE_BYTES = 100 * 2**20

JUNK = VOLATILE | {"node_modules", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}

_LEFTOVER = (".pyc", ".swp", "~", ".skillsmith-tmp")
_SECRET_NAME = re.compile(
    r"(\.env(\.(?!example|sample|template|dist)[\w.-]+)?|\.netrc|\.pypirc|id_(rsa|dsa|ecdsa|ed25519)|.*\.(p12|pfx))"
)
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\n)+([\w-]+: .*\s+)*[A-Za-z0-9+/]{40}"
)


def is_main(name: str) -> bool:
    return len(name) == 8 and name.lower() == "skill.md"


def is_junk(path: str) -> bool:
    return path.endswith(_LEFTOVER) or not JUNK.isdisjoint(path.split("/"))


def is_secret(path: str, files: Snapshot) -> bool:
    return bool(_SECRET_NAME.fullmatch(path.rpartition("/")[2]) or _PRIVATE_KEY.search(files.read(path)))


def inner_skills(paths: Iterable[str]) -> tuple[str, ...]:
    """The folders, each with its slash, of skills inside this one. Under tests/ they are fixtures."""
    mains = [path for path in paths if path[-9:-8] == "/" and is_main(path[-8:])]
    return tuple(path[:-8] for path in mains if not is_fixture(path))


def inner_repositories(paths: Iterable[str]) -> tuple[str, ...]:
    """The folders, each with its slash, of submodules and clones. Git takes none of their files."""
    splits = (path.rstrip("/").rpartition("/") for path in paths)
    return tuple(f"{folder}/" for folder, _, name in splits if folder and name == ".git")


def own(paths: Iterable[str]) -> list[str]:
    """Those of a folder's paths that belong to the skill at its top."""
    paths = [path for path in paths if VOLATILE.isdisjoint(path.split("/"))]
    inner = inner_skills(paths)
    return [path for path in paths if not path.startswith(inner)] if inner else paths


def names_of(entries: Iterable[os.DirEntry[str]]) -> list[str]:
    """A folder's name has a slash at its end, unless it is a link."""
    return [f"{entry.name}/" if entry.is_dir(follow_symlinks=False) else entry.name for entry in entries]


def names_in(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        return names_of(entries)


def walk(folder: Path, names_in: Callable[[str], list[str]] = names_in) -> list[str]:
    """Every path below a folder. A junk folder is listed, with a slash at its end, but not entered."""
    paths, pending = [], [(str(folder), "")]
    while pending:
        place, prefix = pending.pop()
        for name in names_in(place):
            if name[-1] == "/" and name[:-1] not in JUNK:
                pending.append((f"{place}/{name[:-1]}", prefix + name))
            else:
                paths.append(prefix + name)
        if len(paths) > MAX_FILES:
            message = f"a skill is limited to {MAX_FILES:,} files"
            raise Unusable(Finding("file/too-large", message, path=".", hint="move data out of its folder"))
    return paths


def status(folder: str, path: str) -> os.stat_result:
    """Only a SKILL.md is followed, if it is a link."""
    return os.stat(f"{folder}/{path}") if is_main(path) else os.lstat(f"{folder}/{path}")


def read(folder: Path, paths: Iterable[str], known: Mapping[str, int] | None = None) -> Snapshot:
    """A snapshot of those of `paths` that are files or links on disk. As for git, none lies behind a link.

    `known` has the mode bits of files that a walk has just found.
    """
    top, linked = str(folder), {"": False}

    def bits_of(path: str) -> int:
        try:
            return 0 if _is_linked(top, path.rpartition("/")[0], linked) else status(top, path).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return 0

    modes: dict[str, Mode] = {}
    for path in paths:
        bits = (known and known.get(path)) or bits_of(path)
        if stat.S_ISLNK(bits):
            modes[path] = "link"
        elif stat.S_ISREG(bits):
            modes[path] = "executable" if bits & stat.S_IXUSR else "file"

    def load(path: str) -> bytes:
        if modes[path] == "link":
            return os.fsencode(os.readlink(f"{top}/{path}"))
        if (data := content(f"{top}/{path}")) is None:
            message = f"a skill's file is limited to {MAX_FILE_BYTES >> 20} MB"
            raise Unusable(Finding("file/too-large", message, path=path, hint="keep it outside the skill"))
        return data

    return Snapshot(modes, load)


def content(path: str) -> bytes | None:
    """None if the file is too large. This takes half the system calls that `open` does."""
    file = os.open(path, os.O_RDONLY)
    try:
        if (size := os.fstat(file).st_size) > MAX_FILE_BYTES:
            return None
        data = os.read(file, size + 1)
        return data if len(data) == size else data + io.FileIO(file, closefd=False).readall()
    except OSError as error:
        error.filename = path
        raise
    finally:
        os.close(file)


def _is_linked(top: str, folder: str, answers: dict[str, bool]) -> bool:
    if folder not in answers:
        above = os.path.dirname(folder)
        answers[folder] = os.path.islink(f"{top}/{folder}") or _is_linked(top, above, answers)
    return answers[folder]
