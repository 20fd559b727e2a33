"""Lock, write, commit, recover. A kill at any moment leaves a state that the next command settles."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.snapshot import Snapshot
from skillsmith.store import files
from skillsmith.store.commits import Commit
from skillsmith.store.home import Home
from skillsmith.store.journal import Journal, Plan

LOCK_SECONDS = 300


class Reformatted(Refused):
    """A commit hook changed what we were committing, so all was undone. `files` is the hook's version."""

    def __init__(self, changed: Snapshot) -> None:
        what = ", ".join(changed) or "the staged files"
        message = f"a git hook changed {what} during the commit, so the commit was undone"
        super().__init__(Finding("git/reformatted", message, hint="let the hook skip these files"))
        self.files = changed


@contextmanager
def locked(home: Home, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """Be the home's only writer. Never hold this while a person is being asked something."""
    from filelock import FileLock, Timeout

    lock = FileLock(home.made_scratch() / "lock")
    try:
        lock.acquire(timeout=seconds, poll_interval=0.02)
    except Timeout:
        hint = "let it finish, then run the command again"
        raise Refused(
            Finding("store/busy", "another skillsmith command is writing here", hint=hint)
        ) from None
    try:
        home.forget()
        _recover(home)
        yield
    finally:
        home.forget()
        lock.release()


def settle(home: Home) -> None:
    """For readers: finish what a killed writer left, unless a live one is at work."""
    if Journal(home).folder.exists():
        try:
            with locked(home, seconds=0):
                pass
        except Refused as error:
            if error.findings[0].rule != "store/busy":
                raise


def write(home: Home, new: Snapshot, removed: Iterable[str] = ()) -> None:
    """Change files as one, without a commit. Paths are from the home's root."""
    journal = Journal(home)
    with _undone_on_error(journal):
        plan = journal.prepare(new, removed)
        journal.save(plan)
        journal.roll_forward(plan)
    journal.close()


def commit(
    home: Home, new: Snapshot, message: str, *, removed: Iterable[str] = (), spent: Sequence[Path] = ()
) -> str:
    """Write `new`, remove `removed` and commit exactly those paths, or else change nothing.

    Returns the commit. Raises Reformatted if a hook rewrote one of the files.
    """
    home.git.require_committable()
    journal = Journal(home)
    git = Commit(home.git, journal.folder)
    with _undone_on_error(journal):
        plan = journal.prepare(new, removed)
        plan.commits, plan.parent, plan.spent = True, home.git.head, [str(path) for path in spent]
        journal.save(plan)
        journal.roll_forward(plan)
        plan.tree = git.stage(plan.parent, plan.paths)
        journal.save(plan)
    refusal = None
    try:
        git.make(message)
    except Refused as error:
        refusal = error
    finally:
        now = files.read(home.root, new.modes)
        rewritten = now.only(lambda path: now.digest(path) != new.digest(path)).frozen()
        made = _conclude(journal, plan, spoilt=bool(rewritten.modes))
    if made:
        return made
    raise Reformatted(rewritten) if rewritten.modes or refusal is None else refusal


@contextmanager
def _undone_on_error(journal: Journal) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if plan := journal.plan:
            journal.roll_back(plan)
        journal.close()
        raise


def _recover(home: Home) -> None:
    journal = Journal(home)
    plan = journal.plan
    if plan is None:
        journal.close()
        return
    if plan.commits:
        finished = _conclude(journal, plan, spoilt=False) is not None
    else:
        finished = not journal.undoing
        (journal.roll_forward if finished else journal.roll_back)(plan)
        journal.close()
    import logging

    kept = f"; files edited since then are kept in {journal.set_aside}" if journal.set_aside else ""
    outcome = "completed" if finished else "undid"
    logging.getLogger("skillsmith").warning("skillsmith %s a write that was interrupted%s", outcome, kept)


def _conclude(journal: Journal, plan: Plan, *, spoilt: bool) -> str | None:
    """Let the change stand if its commit landed as we staged it. Otherwise undo all of it."""
    home = journal.home
    git = Commit(home.git, journal.folder)
    git.wait_for_orphan()
    home.forget()
    made = plan.tree and git.first_touching(plan.paths, since=plan.parent)
    if made and plan.tree:
        altered = spoilt or not git.differences(plan.tree, made).isdisjoint(plan.paths)
        if altered and made == home.git.head and (spoilt or git.head_is_ours()):
            git.undo(made, plan.parent)
            made = None
        else:
            git.update_users_index(plan.tree, plan.paths)
            for path in map(Path, plan.spent):
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    if not made:
        journal.roll_back(plan)
    journal.close()
    home.forget()
    return made or None
