"""Read the files of a stage, so that two runs can be compared once their stages are gone."""

from __future__ import annotations

import os
from contextlib import suppress

from skillsmith.execution.files import walk
from skillsmith.execution.trials.stage import Stage

MAX_FILES = 2000
MAX_FILE_BYTES = 1 << 20
"""Only this much of a file is read and compared."""
MAX_BYTES = 64 << 20


def of(stage: Stage) -> dict[str, bytes]:
    """The regular files of the workspace and, under `~/`, of the home. No link is followed."""
    found: dict[str, bytes] = {}
    room = MAX_BYTES
    for prefix, folder in (("", stage.workspace), ("~/", stage.home)):
        entries = () if folder.is_symlink() else walk(str(folder), _is_gits_own)
        for path, entry in sorted(entries, key=lambda pair: pair[0]):
            if len(found) < MAX_FILES and room > 0 and entry.is_file(follow_symlinks=False):
                with suppress(OSError), open(entry.path, "rb") as file:
                    found[prefix + path] = file.read(MAX_FILE_BYTES)
                    room -= len(found[prefix + path])
    return found


def links_and_empty_folders(stage: Stage) -> set[str]:
    """What `of` does not show of the workspace."""
    entries = {} if stage.workspace.is_symlink() else dict(walk(str(stage.workspace), _is_gits_own))
    others = {path for path, entry in entries.items() if not entry.is_file(follow_symlinks=False)}
    return others - set(map(os.path.dirname, entries))


def _is_gits_own(entry: os.DirEntry[str]) -> bool:
    """Whether git manages this entry, so that its changes are not the script's. `.git/keep` holds decoys."""
    return os.path.dirname(entry.path).endswith("/.git") and entry.name != "keep"
