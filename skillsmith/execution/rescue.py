"""Undo what can be undone after a run, without writing over anything. Each step is safe to repeat."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from skillsmith.execution import files
from skillsmith.execution.net_folder import Manifest, NetFolder
from skillsmith.execution.workspace import Breach, Survey, compare
from skillsmith.patterns import printable


@dataclass(frozen=True)
class Rescue:
    path: str
    """Relative to the workspace."""
    message: str
    kept: Path | None = None
    """Where the earlier content is, if it could not go back."""


def rescue(folder: NetFolder, manifest: Manifest) -> list[Rescue]:
    numbers = {path: number for number, path in enumerate(manifest.rules)}

    def held(path: str) -> files.Content | None:
        return files.Content.at(f"{folder.held}/{numbers[path]}") if path in numbers else None

    links = frozenset(manifest.links)
    before = Survey(manifest.inodes, links, manifest.rules, held, manifest.linked_at, manifest.stamps)
    found = compare(before, Path(manifest.workspace), manifest.walk())
    return [_rescue_one(breach, held(breach.path), folder, manifest) for breach in found]


def _rescue_one(
    breach: Breach, earlier: files.Content | None, folder: NetFolder, manifest: Manifest
) -> Rescue:
    happened = f"the run {breach.what} {printable(breach.path)}"
    if earlier is None:
        return Rescue(
            breach.path, f"{happened}; there is no copy: it could not be read, or the copy went too"
        )
    if breach.gone:
        try:
            _make_folders(manifest, breach.path)
            files.place(earlier.path, os.path.join(manifest.workspace, breach.path))
        except OSError as error:
            happened += f", and it can't go back ({error.strerror})"
        else:
            return Rescue(breach.path, f"{happened}; it has been put back")
    kept = _keep(Path(earlier.path), folder, os.path.join(manifest.workspace, breach.path))
    return Rescue(breach.path, f"{happened}; what it was before is kept at {kept}", kept)


def _make_folders(manifest: Manifest, path: str) -> None:
    """Make the missing folders above a file, as private as they were, and never through a link."""
    for parent in map(str, reversed(PurePosixPath(path).parents)):
        folder = os.path.normpath(os.path.join(manifest.workspace, parent))
        if not os.path.lexists(folder):
            os.mkdir(folder, 0o700)
            os.chmod(folder, manifest.folder_modes.get(parent, 0) | 0o700)
        elif not stat.S_ISDIR(os.lstat(folder).st_mode):
            raise NotADirectoryError(errno.ENOTDIR, f"{printable(parent)} is no longer a folder")


def _keep(held: Path, folder: NetFolder, original: str) -> Path:
    """Move content out of the net for good. Failing that, it stays where it is, and so does the net."""
    kept = folder.kept / held.name
    try:
        folder.kept.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            files.place(str(held), str(kept))
        with open(folder.kept / "index", "ab") as index:
            index.write(os.fsencode(f"{held.name}\t{original}\n"))
    except OSError:
        return held
    return kept
