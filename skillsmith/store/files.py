"""Which files on disk are a skill's own, and which must never go into git."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache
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
    splits = (path.rpartition("/") for path in paths)
    return tuple(
        f"{folder}/" for folder, _, name in splits if folder and is_main(name) and not is_fixture(folder)
    )


def inner_repositories(paths: Iterable[str]) -> tuple[str, ...]:
    """The folders, each with its slash, of submodules and clones. Git takes none of their files."""
    splits = (path.rstrip("/").rpartition("/") for path in paths)
    return tuple(f"{folder}/" for folder, _, name in splits if folder and name == ".git")


def own(paths: Iterable[str]) -> list[str]:
    """Those of a folder's paths that belong to the skill at its top."""
    paths = [path for path in paths if VOLATILE.isdisjoint(path.split("/"))]
    inner = inner_skills(paths)
    return [path for path in paths if not path.startswith(inner)]


def walk(folder: Path) -> list[str]:
    """Every path below a folder. A junk folder is listed, with a slash at its end, but not entered."""
    paths = []
    for path in _walk(str(folder)):
        paths.append(path)
        if len(paths) > MAX_FILES:
            message = f"a skill is limited to {MAX_FILES:,} files"
            raise Unusable(Finding("file/too-large", message, path=".", hint="move data out of its folder"))
    return paths


def read(folder: Path, paths: Iterable[str]) -> Snapshot:
    """A snapshot of those of `paths` that are files or links on disk. As for git, none lies behind a link."""

    @cache
    def is_linked(parent: str) -> bool:
        return bool(parent) and (os.path.islink(f"{folder}/{parent}") or is_linked(os.path.dirname(parent)))

    modes: dict[str, Mode] = {}
    for path in paths:
        if is_linked(path.rpartition("/")[0]):
            continue
        try:
            bits = (os.stat if is_main(path) else os.lstat)(f"{folder}/{path}").st_mode
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISLNK(bits):
            modes[path] = "link"
        elif stat.S_ISREG(bits):
            modes[path] = "executable" if bits & stat.S_IXUSR else "file"

    def load(path: str) -> bytes:
        if modes[path] == "link":
            return os.fsencode(os.readlink(f"{folder}/{path}"))
        with open(f"{folder}/{path}", "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                message = f"a skill's file is limited to {MAX_FILE_BYTES >> 20} MB"
                raise Unusable(
                    Finding("file/too-large", message, path=path, hint="keep it outside the skill")
                )
            return file.read()

    return Snapshot(modes, load)


def _walk(top: str) -> Iterator[str]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(f"{top}/{prefix}") as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield prefix + entry.name
                elif entry.name in JUNK:
                    yield f"{prefix}{entry.name}/"
                else:
                    pending.append(f"{prefix}{entry.name}/")
