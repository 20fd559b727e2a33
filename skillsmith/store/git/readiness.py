"""Whether a repository can be written to now, and what to do if it can't."""

from __future__ import annotations

import time

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.store.git.repository import Repository

INDEX_SECONDS = 2


def require_idle(repository: Repository) -> None:
    """Raise Refused in the middle of a merge, a rebase or the like."""
    if work := repository.under_way:
        hint = f"finish it with `git {work} --continue`, or give it up with `git {work} --abort`"
        raise Refused(Finding("git/busy", f"the repository is in the middle of a {work}", hint=hint))


def require_committable(repository: Repository) -> None:
    """Raise unless a commit made now would land on a branch, under somebody's name."""
    require_idle(repository)
    if not repository.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)):
        hint = "get on a branch with `git switch -c NAME`"
        raise Refused(Finding("git/detached", "HEAD is detached, so the commit would be lost", hint=hint))
    wait_for_index(repository)
    _require_identity(repository)


def wait_for_index(repository: Repository) -> None:
    """Editors and prompts run `git status` all the time, and each run locks the index for a moment."""
    lock, deadline = repository.folder / "index.lock", time.monotonic() + INDEX_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            hint = f"wait for the other git command; if there is none, delete {lock}"
            raise Refused(Finding("git/busy", "git's index is locked", hint=hint))
        time.sleep(0.02)


def _require_identity(repository: Repository) -> None:
    if not all(repository.run("var", f"GIT_{role}_IDENT", ok=(0, 128)) for role in ("AUTHOR", "COMMITTER")):
        hint = "run `git config --global user.name NAME` and `git config --global user.email EMAIL`"
        raise Unusable(Finding("git/no-identity", "git has no identity to commit under", hint=hint))
