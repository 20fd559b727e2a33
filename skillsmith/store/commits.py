"""One commit of our paths alone, through the user's hooks and signing.

It is built in an index of its own, so the user's staged work stays staged and a kill leaves no
index.lock behind.
"""

from __future__ import annotations

import fcntl
import shutil
import time
from pathlib import Path

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.store.git import Repository, nul_separated

ORPHAN_SECONDS = 30


class Commit:
    def __init__(self, repository: Repository, scratch: Path) -> None:
        self.git = repository
        self._message = scratch / "message"
        self._index = scratch / "index"
        self._env = {"GIT_INDEX_FILE": str(self._index), "GIT_REFLOG_ACTION": "skillsmith"}

    def stage(self, parent: str | None, paths: list[str]) -> str:
        """Take `paths` as they are on disk, on top of `parent`. Returns the tree."""
        users = self.git.root / self.git.run("rev-parse", "--git-path", "index").removesuffix("\n")
        if users.exists():
            shutil.copy2(users, self._index)  # Its cached stats spare git from hashing the whole work tree.
        self.git.run("read-tree", *(("--reset", parent) if parent else ("--empty",)), env=self._env)
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self.git.run(*add, stdin=nul_separated(paths), env=self._env)
        return self.git.run("write-tree", env=self._env).strip()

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

    def wait_for_orphan(self) -> None:
        """A `git commit` can outlive the process that started it. What it did is known once it ends."""
        if not self._message.exists():
            return None
        deadline = time.monotonic() + ORPHAN_SECONDS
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

    def differences(self, one: str, other: str) -> set[str]:
        return set(self.git.names("diff-tree", "-r", "-z", "--no-renames", "--name-only", one, other))

    def first_touching(self, paths: list[str], since: str | None) -> str | None:
        """The first commit after `since` that changed one of `paths`."""
        if self.git.head in (None, since):
            return None
        later = self.git.run("rev-list", "--first-parent", "HEAD", *([f"^{since}"] if since else []), "--")
        changes = ("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only")
        wanted = set(paths)
        return next((c for c in reversed(later.split()) if wanted & set(self.git.names(*changes, c))), None)

    def head_is_ours(self) -> bool:
        last_move = self.git.run("log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", "HEAD")
        return last_move.startswith("skillsmith")

    def undo(self, made: str, parent: str | None) -> None:
        """Take back a commit that we have just made, and no other."""
        self.git.run("update-ref", *(("HEAD", parent) if parent else ("-d", "HEAD")), made)

    def update_users_index(self, tree: str, paths: list[str]) -> None:
        """Make the user's index agree with the commit on our paths, and on any that a hook added."""
        staged = self.git.names("diff-index", "--cached", "-z", "--no-renames", "--name-only", tree)
        by_hooks = self.differences(tree, "HEAD") - set(staged)
        wanted = nul_separated(f":(literal){path}" for path in {*paths, *by_hooks})
        self.git.run(
            "reset", "--quiet", "HEAD", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=wanted
        )
