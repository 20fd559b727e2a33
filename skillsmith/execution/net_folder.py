"""Where a safety net keeps things, and whose turn it is in a workspace.

open/ID/header     the workspace and the skill, beside the lock that a live run holds
open/ID/held/N     a copy or hard link of each guarded file, under a name that no pattern takes
open/ID/manifest   what was there; written last and removed first
kept/ID/N          content that could not go back to its path; never pruned
"""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from skillsmith.execution import files
from skillsmith.findings import Finding, Refused

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LEFT_OUT = frozenset({".git", ".skillsmith"})


@dataclass
class Manifest:
    workspace: str
    leave_out: list[str]
    inodes: dict[str, int] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    folder_modes: dict[str, int] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    """In the order in which the held files are numbered."""
    stamps: dict[str, list[int]] = field(default_factory=dict)
    linked_at: int = 0

    def walk(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        paths = frozenset(self.leave_out)
        return files.walk(
            self.workspace,
            lambda entry: (
                entry.name in _LEFT_OUT or entry.path in paths or entry.name.startswith(files.PARTIAL)
            ),
        )


class NetFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.held = path / "held"
        self.kept = path.parent.parent / "kept" / path.name
        self.lock = _lock(path / "lock")
        self.workspace = self.owner = ""
        with suppress(OSError, ValueError):
            self.workspace, self.owner = json.loads((path / "header").read_bytes())

    @property
    def is_spread(self) -> bool:
        """Whether a run may have started under it, and it has not been settled."""
        return os.path.exists(self.path / "manifest")

    def try_lock(self) -> bool:
        with suppress(OSError):  # a time-out is one
            self.lock.acquire(blocking=False)
        return self.lock.is_locked

    def write_manifest(self, manifest: Manifest) -> None:
        (self.path / "partial").write_text(json.dumps(vars(manifest)))
        (self.path / "partial").rename(self.path / "manifest")
        if self.path.is_relative_to(manifest.workspace):
            self._set_mode(0o500)  # out of reach of a script that clears the workspace by age or size

    def read_manifest(self) -> Manifest:
        return Manifest(**json.loads((self.path / "manifest").read_bytes()))

    def keep_whole(self) -> Path:
        self._set_mode(0o700)
        self.kept.mkdir(mode=0o700, parents=True, exist_ok=True)
        kept = self.held.rename(self.kept / "held")
        self.discard()
        return kept

    def discard(self) -> None:
        self._set_mode(0o700)
        with suppress(OSError):
            (self.path / "manifest").unlink(missing_ok=True)
            shutil.rmtree(self.path)

    def _set_mode(self, mode: int) -> None:
        for folder in (self.path, self.held):
            with suppress(OSError):
                folder.chmod(mode)


def claim(nets: Path, workspace: str, owner: str) -> NetFolder:
    """A new, locked folder. Refused while a run is under way in this workspace, inside it or around it."""
    nets.mkdir(mode=0o700, parents=True, exist_ok=True)
    (nets / "open").mkdir(mode=0o700, exist_ok=True)
    with _lock(nets / "lock"):
        for other in map(NetFolder, _open_paths(nets)):
            if other.try_lock():
                if not other.is_spread:
                    other.discard()
                other.lock.release()
            elif other.workspace and _overlap(Path(workspace), Path(other.workspace)):
                message = f"{Path(other.owner).name} is already running in {other.workspace}"
                hint = "wait until it ends: two runs at once would be blamed for each other's deletions"
                raise Refused(Finding("net/busy", message, hint=hint))
        path = nets / "open" / os.urandom(6).hex()
        (path / "held").mkdir(parents=True)
        (path / "header").write_text(json.dumps([workspace, owner]))
        folder = NetFolder(path)
        folder.lock.acquire()
        return folder


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def abandoned(nets: Path, wanted: Callable[[NetFolder], bool]) -> Iterator[NetFolder]:
    """Each net that is spread and has no live run, locked until the next one is asked for."""
    for folder in filter(wanted, map(NetFolder, _open_paths(nets))):
        if folder.is_spread and folder.try_lock():
            try:
                if folder.is_spread:
                    yield folder
            finally:
                folder.lock.release()


def _open_paths(nets: Path) -> list[Path]:
    try:
        return sorted((nets / "open").iterdir())
    except OSError:
        return []


def _lock(path: Path) -> BaseFileLock:
    from filelock import FileLock

    return FileLock(path, thread_local=False, preserve_lock_file=True)
