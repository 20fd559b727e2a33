"""One commit of our paths alone, through the user's hooks and signing.

It is built in an index of its own, so the user's staged work stays staged and a kill leaves no
index.lock behind.
"""

from __future__ import annotations

import fcntl
import shutil
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable
from skillsmith.store.git import readiness
from skillsmith.store.git.repository import Repository, nul_separated

ORPHAN_SECONDS = 30


class Commit:
    def __init__(self, repository: Repository, scratch: Path) -> None:
        self.git = repository
        self._message = scratch / "message"
        self._index = scratch / "index"
        self._env = {"GIT_INDEX_FILE": str(self._index), "GIT_REFLOG_ACTION": "skillsmith"}

    def stage(self, parent: str | None, paths: list[str], removed: Iterable[str] = ()) -> str:
        """Take `paths` as they are on disk, on top of `parent` less `removed`. Returns the tree."""
        if (users := self.git.folder / "index").exists():
            shutil.copy2(users, self._index)  # Its cached stats spare git from hashing the whole work tree.
        self.git.run("read-tree", *(("--reset", parent) if parent else ("--empty",)), env=self._env)
        # Git would pass over a file that is marked assume-unchanged or skip-worktree.
        listed = self.git.names("ls-files", "-z", "-v", env=self._env)
        if marked := {entry[2:] for entry in listed if entry[0] != "H"}.intersection(paths):
            self._update("--no-assume-unchanged", paths=marked)
            self._update("--no-skip-worktree", paths=marked)
        self._update("--force-remove", paths=removed)
        self._update("--add", "--replace", paths=paths)
        return self.git.run("write-tree", env=self._env).strip()

    def users_work(self) -> list[str]:
        """The files that differ from what `stage` has staged, and the new files and folders."""
        new = ("--others", "--directory", "--no-empty-directory", "--exclude-standard")
        return self.git.names("ls-files", "-z", "--modified", *new, env=self._env)

    def make(self, message: str) -> None:
        self._message.write_bytes(message.encode())
        with self._message.open("rb") as file:
            # Git holds this lock, as its standard input, for as long as it lives: see `wait_for_orphan`.
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                self.git.run(
                    "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=file, env=self._env
                )
            except Unusable as error:
                hint = "mend what git or its hook reports, then run the command again"
                said = error.findings[0].detail
                raise Refused(
                    Finding("git/commit", "git did not make the commit", hint=hint, detail=said)
                ) from None

    def require_parent(self, parent: str | None, tree: str) -> None:
        """If somebody committed between `stage` and `make`, our commit would take their work back."""
        made, *parents = self.git.run("rev-list", "--parents", "--max-count=1", "HEAD", "--").split()
        if (
            parents
            and parents[0] != parent
            and not self.git.differences(tree, made)
            and self.git.differences(tree, parents[0])
        ):
            self.undo(made, parents[0])
            message = "another commit was made at the same moment, so ours was undone"
            raise Refused(Finding("git/busy", message, hint="run the command again"))

    def wait_for_orphan(self, seconds: float = ORPHAN_SECONDS) -> None:
        """A `git commit` can outlive the process that started it. What it did is known once it ends."""
        if not self._message.exists():
            return None
        deadline = time.monotonic() + seconds
        with self._message.open("rb") as file:
            while True:
                try:
                    return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        message = "the `git commit` of an interrupted command is still running"
                        hint = "wait for its hook to finish, then run the command again"
                        raise Refused(Finding("git/busy", message, hint=hint)) from None
                    time.sleep(0.05)

    def moved_head(self) -> bool:
        """Whether HEAD's last move was ours, or that of a hook of ours."""
        last_move = self.git.run("log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", "HEAD")
        return last_move.startswith("skillsmith")

    def undo(self, made: str, parent: str | None) -> None:
        """Take back a commit that we have just made, and no other."""
        self.git.run("update-ref", *(("HEAD", parent) if parent else ("-d", "HEAD")), made)

    def update_users_index(self, tree: str, paths: list[str], added: set[str]) -> None:
        """Make the user's index agree with the commit on our paths, and on those that a hook `added`."""
        staged = ("diff-index", "--cached", "-z", "--no-renames", "--name-only", tree)
        wanted = added.difference(self.git.names(*staged) if added else ()).union(paths)
        # `git reset` would hold each of the paths against each entry of the index.
        behind = self.git.names("diff-index", "--cached", "-z", "--no-renames", "--no-abbrev", "HEAD", "--")
        entries = [
            f"{facts.split()[0][1:]} {facts.split()[2]}\t{path}"
            for facts, path in zip(behind[::2], behind[1::2], strict=True)
            if path in wanted
        ]
        try:
            readiness.wait_for_index(self.git)
            self.git.run("update-index", "--replace", "-z", "--index-info", stdin=nul_separated(entries))
            self.git.run("update-index", "-q", "--refresh", ok=(0, 1, 128))  # Only stats, which git can redo.
        except SkillsmithError as error:
            message = "the commit is made, but git's index could not be brought up to it"
            hint = f"{error.findings[0].hint}; the next skillsmith command finishes the job"
            raise Unusable(replace(error.findings[0], message=message, hint=hint)) from None

    def _update(self, *options: str, paths: Iterable[str]) -> None:
        if listed := nul_separated(paths):
            self.git.run("update-index", *options, "-z", "--stdin", stdin=listed, env=self._env)
