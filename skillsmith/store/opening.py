"""The one way to open a skill: `opened` to read or change it, and `editing` to add to its ledger.

A library that has not changed is checked without the parsers, so those load only when a skill is opened.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from skillsmith.findings import Finding, Refused, SkillsmithError
from skillsmith.store import inbox_paths, plugins, transaction
from skillsmith.store.git.commits import ORPHAN_SECONDS
from skillsmith.store.governed import may_be_governed
from skillsmith.store.home import Home
from skillsmith.store.journal import Journal
from skillsmith.store.skill import Skill

if TYPE_CHECKING:
    from skillsmith.store.baseline import Baseline
    from skillsmith.store.ledgers import LedgerEdit

LOCK_SECONDS = 300
BUSY_SECONDS = 20
"""How long a row waits for the lock before it goes to the inbox."""


class Busy(Refused):
    """Another command holds the lock."""


@contextmanager
def opened(skill: Skill, *, to_write: bool = False, governed: bool = True) -> Iterator[Baseline]:
    """The skill as it is now, once whatever a killed command left half done is settled.

    An error that leaves the block has its findings placed. `to_write` holds the lock for the block.
    A skill that is not governed is refused, unless `governed` is False.
    """
    from skillsmith.store.baseline import Baseline

    with skill.placing(), ExitStack() as stack:
        if to_write:
            _refuse_early(skill, governed)
            stack.enter_context(locked(skill.home))
        else:
            skill.home.forget()
            settle(skill.home)
        yield Baseline.required(skill) if governed else Baseline(skill)


def current(skill: Skill, *, governed: bool = True) -> Baseline:
    """As `opened`, for a caller that needs no `with` block."""
    with opened(skill, governed=governed) as baseline:
        return baseline


def glanced(skill: Skill) -> Baseline:
    """As `current`, for a hook: the skill need not be governed, and nothing is waited for."""
    from skillsmith.store.baseline import Baseline

    with suppress(SkillsmithError, OSError):
        settle(skill.home, orphan_seconds=0)
    return Baseline(skill)


@contextmanager
def editing(skill: Skill) -> Iterator[LedgerEdit]:
    """Rows go to an inbox where the skill is read-only, or the lock stays busy."""
    from skillsmith.store.baseline import Baseline
    from skillsmith.store.ledgers import InboxEdit, LedgerEdit

    with skill.placing(), ExitStack() as stack:
        _refuse_early(skill, governed=True)
        obstacle = None
        try:
            inbox_paths.try_writing(skill.folder)
            stack.enter_context(locked(skill.home, BUSY_SECONDS, orphan_seconds=BUSY_SECONDS))
        except SkillsmithError:
            obstacle = "another command is writing here"
        except OSError as error:
            if not inbox_paths.is_read_only(error):
                raise
            obstacle = "the skill is read-only from here"
        baseline = Baseline.required(skill)
        edit = InboxEdit(baseline, obstacle) if obstacle else LedgerEdit(baseline)
        yield edit
        edit.save()


@contextmanager
def locked(
    home: Home, seconds: float = LOCK_SECONDS, *, orphan_seconds: float = ORPHAN_SECONDS
) -> Iterator[None]:
    """Be the home's only writer. Never hold this while a person is being asked something.

    It waits `seconds` for a live writer, and `orphan_seconds` for the `git commit` of a killed one.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(home.made_scratch() / "lock")
    try:
        lock.acquire(timeout=seconds, poll_interval=0.02)
    except Timeout:
        hint = "let it finish, then run the command again"
        raise Busy(Finding("store/busy", "another skillsmith command is writing here", hint=hint)) from None
    try:
        home.forget()
        transaction.recover(home, orphan_seconds)
        _file_inbox(home)
        yield
        _file_inbox(home)
    finally:
        home.forget()
        lock.release()


def settle(*homes: Home, orphan_seconds: float = ORPHAN_SECONDS) -> None:
    """For readers: finish what a killed writer left and file the inbox, unless a live writer is at work."""
    for home in (home for home in homes if Journal(home).folder.exists() or _has_deliveries(home)):
        try:
            with suppress(Busy), locked(home, seconds=0, orphan_seconds=orphan_seconds):
                pass
        except OSError as error:
            if Journal(home).folder.exists() or not inbox_paths.is_read_only(error):
                raise


def _refuse_early(skill: Skill, governed: bool) -> None:
    """Refuse a skill before the lock is taken, which would leave a folder behind."""
    plugins.require_outside(skill)
    if governed and not may_be_governed(skill):
        current(skill)


def _has_deliveries(home: Home) -> bool:
    if not inbox_paths.delivery_files(home.cwd, home.root):
        return False
    from skillsmith.store.inbox import waiting

    return bool(waiting(home))


def _file_inbox(home: Home) -> None:
    if _has_deliveries(home):
        from skillsmith.store.ledgers import file_inbox

        file_inbox(home)
