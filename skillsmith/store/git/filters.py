"""Files that git converts on their way in and out: LFS, git-crypt, `ident`, encodings, line ends.

Their bytes on disk differ from clone to clone. What git stores for them is the same everywhere.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from skillsmith.findings import Finding, Refused
from skillsmith.snapshot import Snapshot
from skillsmith.store.git.repository import Repository, joined


def converted(git: Repository, prefix: str, files: Snapshot) -> list[str]:
    """The files in a folder that git converts by more than their line ends."""

    def is_converted(path: str) -> bool:
        attributes = git.attributes(joined(prefix, path))
        return attributes.rewrite or (attributes.force_text and b"\0" in files.read(path))

    return [path for path in files if files.modes[path] != "link" and is_converted(path)]


def as_stored(git: Repository, prefix: str, files: Snapshot) -> Snapshot | None:
    """A folder's files as a commit would hold them. None where git converts none of them."""
    paths = converted(git, prefix, files)
    stored = {path: _cleaned(git, joined(prefix, path), files.read(path)) for path in paths}
    return files.replacing(stored) if stored else None


def hides_content(git: Repository, prefix: str, files: Snapshot) -> bool:
    """Whether this checkout can't tell what some file was on the disk where it was committed.

    That is so where a filter has not run, as with an LFS pointer, and where git has filled in an `$Id$`.
    """

    def is_hidden(path: str, data: bytes) -> bool:
        attributes = git.attributes(path)
        is_raw = attributes.filter is not None and data == git.read(f":0:{path}")
        return is_raw or (attributes.ident and b"$Id:" in data)

    return any(is_hidden(joined(prefix, path), files.read(path)) for path in converted(git, prefix, files))


def require_filters(git: Repository, paths: Iterable[str]) -> None:
    """Where a filter is not set up, git commits the file as it is: a secret in the clear, say."""
    findings = []
    for path in paths:
        name, file = git.attributes(path).filter, git.root / path
        if name is None or name in git.filters or file.is_symlink():
            continue
        if file.read_bytes() != git.read(f"HEAD:{path}"):
            message = f"git is to store this file through the filter `{name}`, which is not set up here"
            hint = "set it up, as `git lfs install` or `git-crypt unlock` does, then run the command again"
            findings.append(Finding("git/no-filter", message, path=str(file), hint=hint))
    if findings:
        raise Refused(*findings)


def _cleaned(git: Repository, path: str, data: bytes) -> bytes:
    """The blob for this content. It is made in a store of its own, so that looking adds nothing to git."""
    if data == git.read(f":0:{path}"):
        return data
    import tempfile

    with tempfile.TemporaryDirectory() as objects:
        env = {"GIT_OBJECT_DIRECTORY": objects}
        blob = git.run("hash-object", "-w", f"--path={path}", "--stdin", stdin=data, env=env).strip()
        return os.fsencode(git.run("cat-file", "blob", blob, env=env))
