"""Which files `mine` looks at, and which of them are this project's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from skillsmith.findings import Finding, Unusable
from skillsmith.hosts import HOSTS
from skillsmith.hosts.transcripts import READERS
from skillsmith.store.git.repository import Repository, find_root
from skillsmith.store.library import Library

OnError = Callable[[OSError], None]


def given(path: Path, on_error: OnError) -> dict[str, list[str]]:
    """A file, or every file below a folder, under the place that they were found in."""
    if not os.path.exists(path):
        hint = "give a folder that holds transcripts, or leave out --transcripts for this project's"
        raise Unusable(Finding("usage/transcripts", f"there is nothing at {path}", hint=hint))
    return {str(path): list(_files(str(path), on_error)) if path.is_dir() else [str(path)]}


def stored(on_error: OnError) -> dict[str, list[str]]:
    """The transcripts of every project, under the folder of the host that keeps them."""
    found = {}
    for name, reader in READERS.items():
        folder = HOSTS[name].user_folder()
        try:
            tops = list(filter(os.path.isdir, reader.stored(folder)))
        except OSError as error:
            on_error(error)
            continue
        found[folder] = [
            path for top in tops for path in _files(top, on_error) if path.endswith(reader.suffixes)
        ]
    return found


def in_project(library: Library) -> Callable[[str], bool]:
    """Whether a folder lies in the repository or one of its worktrees, and in no repository inside those."""
    root = library.surroundings().root
    listed = Repository(root).run("worktree", "list", "--porcelain").split("\n") if root else []
    others = (line.removeprefix("worktree ") for line in listed if line.startswith("worktree "))
    roots = {Path(os.path.realpath(top)) for top in (str(root or library.cwd), *others)}

    @cache
    def holds(folder: str) -> bool:
        if not os.path.isabs(folder) or ".skillsmith" in folder.split("/"):  # There we drive the agent.
            return False
        try:
            path = Path(os.path.realpath(folder))
        except ValueError:  # No folder can have this name.
            return False
        return any(map(path.is_relative_to, roots)) and find_root(path) in (*roots, None)

    return holds


def _files(top: str, on_error: OnError) -> Iterator[str]:
    for folder, folders, names in os.walk(top, onerror=on_error):
        folders[:] = sorted(set(folders) - {".git"})
        yield from (f"{folder}/{name}" for name in sorted(names))
