"""Write, commit, recover. A kill at any moment leaves a state that the next command settles."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import files
from skillsmith.store.git import filters, readiness
from skillsmith.store.git.commits import Commit
from skillsmith.store.home import Home
from skillsmith.store.journal import Journal, Plan


class Reformatted(Refused):
    """A commit hook changed what we were committing, so all was undone. `files` is the hook's version."""

    def __init__(self, changed: Snapshot, kept: Path | None = None) -> None:
        what = ", ".join(changed) or "the staged files"
        message = f"a git hook changed {what} during the commit, so the commit was undone"
        hint, detail = "let the hook skip these files", f"the changed files are in {kept}" if kept else None
        super().__init__(Finding("git/reformatted", message, hint=hint, detail=detail))
        self.files, self.kept = changed, kept


def write(home: Home, new: Snapshot, removed: Iterable[str] = ()) -> None:
    """Change files as one, without a commit. Paths are from the home's root."""
    journal = Journal(home)
    with _undone_on_error(journal):
        plan = journal.prepare(new, removed)
        journal.save(plan)
        journal.roll_forward(plan)
    journal.close()


def commit(
    home: Home,
    new: Snapshot,
    message: str,
    *,
    removed: Iterable[str] = (),
    spent: Sequence[Path] = (),
    amend: bool = False,
) -> str:
    """Write `new`, remove `removed` and commit exactly those paths, or else change nothing.

    Returns the commit. Raises Reformatted if a hook rewrote one of the files, unless it only re-padded
    logs: no seal covers those, so its version is taken. The `spent` folders go once the commit stands.
    With `amend`, the commit takes the place of HEAD.
    """
    removed = list(removed)
    try:
        return _commit(home, new, message, removed, spent, amend)
    except Reformatted as error:
        if not error.files.modes or not all(_same_log(path, new, error.files) for path in error.files):
            raise
        made = _commit(home, new.overlaid(error.files), message, removed, spent, amend)
        if error.kept:
            shutil.rmtree(error.kept, ignore_errors=True)
        return made


def _commit(
    home: Home, new: Snapshot, message: str, removed: list[str], spent: Sequence[Path], amend: bool
) -> str:
    readiness.require_committable(home.git)
    new = new.without(_as_committed(home, new))
    journal = Journal(home)
    git = Commit(home.git, journal.folder)
    with _undone_on_error(journal):
        plan = journal.prepare(new, removed)
        plan.commits, plan.parent = True, home.git.commit_of("HEAD")
        if amend:
            plan.replaces, plan.parent = plan.parent, home.git.commit_of("HEAD^")
        plan.spent = {str(folder): _digest_of(folder) for folder in spent}
        journal.save(plan)
        journal.roll_forward(plan)
        home.forget()  # The change may hold a .gitattributes.
        filters.require_filters(home.git, plan.written)
        plan.tree = git.stage(plan.replaces or plan.parent, list(plan.written), plan.removed)
        plan.users_work = git.users_work()
        journal.save(plan)
    refusal, landed = None, False
    try:
        if plan.replaces:  # Unlike `git commit --amend`, this shows hooks the change against the parent.
            git.undo(plan.replaces, plan.parent)
        git.make(message)
        git.require_parent(plan.parent, plan.tree)
        landed = True
    except Refused as error:
        refusal = error
    finally:  # Also after Ctrl-C.
        added = home.git.differences(plan.tree, "HEAD") if landed else set()
        now = files.read(home.root, plan.own([*new, *added]))
        rewritten = now.only(lambda path: now.digest_of(path) != plan.written.get(path)).frozen()
        made = _conclude(journal, plan, landed=landed, spoilt=bool(rewritten.modes))
    if made:
        return made
    if swept := sorted(plan.swept(added) - plan.own(added)):
        message = f"a git hook added your uncommitted {', '.join(swept)} to the commit, so it was undone"
        hint = "commit or stash that work first, or let the hook stage only the files that it is given"
        raise Refused(Finding("git/commit", message, hint=hint))
    raise refusal if refusal and not rewritten.modes else Reformatted(rewritten, journal.set_aside)


def _as_committed(home: Home, new: Snapshot) -> set[str]:
    """The files that a sparse checkout leaves out and the change leaves alone. They stay off the disk."""
    absent = {path for path in new if home.git.is_sparse(path) and not os.path.lexists(home.root / path)}
    if not absent or home.git.head is None:
        return set()
    committed = home.git.tree(home.git.head, "").only(absent.__contains__)
    same = absent.difference(new.only(absent.__contains__).changes_from(committed))
    # Git may not read attributes that are left out, and would then pass over a neighbour's filter.
    needed = {
        str(above / ".gitattributes") for path in new if path not in same for above in Path(path).parents
    }
    return same - needed


def _same_log(path: str, ours: Snapshot, theirs: Snapshot) -> bool:
    from skillsmith.logs.changelog import Changelog
    from skillsmith.rules.guardrails import history

    name = path.rpartition("/")[2]
    if name not in LOGS or path not in ours:
        return False
    before, after = (Snapshot.of({name: side.read(path)}) for side in (ours, theirs))
    old, new = ([entry.seal for entry in Changelog.of(logs).entries] for logs in (before, after))
    return old == new and not history.rewritten(before, after)


def _digest_of(folder: Path) -> str:
    return files.read(folder, files.walk(folder)).digest


@contextmanager
def _undone_on_error(journal: Journal) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if plan := journal.plan:
            journal.roll_back(plan)
        journal.close()
        raise


def recover(home: Home, orphan_seconds: float) -> None:
    journal = Journal(home)
    plan = journal.plan
    if plan is None:
        journal.close()
        return
    if plan.commits:
        Commit(home.git, journal.folder).wait_for_orphan(orphan_seconds)
        finished = _conclude(journal, plan) is not None
    else:
        finished = not journal.undoing
        (journal.roll_forward if finished else journal.roll_back)(plan)
        journal.close()
    import logging

    kept = f"; files edited since then are kept in {journal.set_aside}" if journal.set_aside else ""
    outcome = "completed" if finished else "undid"
    logging.getLogger("skillsmith").warning("skillsmith %s a write that was interrupted%s", outcome, kept)


def _conclude(journal: Journal, plan: Plan, *, landed: bool = False, spoilt: bool = False) -> str | None:
    """Let the change stand, and return HEAD, if its commit is as we staged it. Otherwise undo all of it.

    Where the user's own commits have moved its paths on since a kill, their files and index are left alone.
    """
    home = journal.home
    git = Commit(home.git, journal.folder)
    git.wait_for_orphan()
    home.forget()
    head = home.git.head
    unmoved = head == plan.replaces and not landed
    if head is None or unmoved or not (landed or home.git.differences(plan.parent, head) & set(plan.paths)):
        head = None
    elif plan.tree:
        extra = home.git.differences(plan.tree, head)
        exact = not (spoilt or plan.own(extra) or plan.swept(extra))
        ours = landed or git.moved_head()
        if ours and not exact and home.git.commit_of("HEAD^") == plan.parent:
            git.undo(head, plan.parent)
            head = None
        elif ours or exact:
            git.update_users_index(plan.tree, plan.paths, extra)
            _remove_spent(home, plan.spent)
    if head is None:
        if plan.replaces and home.git.commit_of("HEAD") == plan.parent:
            home.git.run("update-ref", "HEAD", plan.replaces, plan.parent or "")
        journal.roll_back(plan)
    journal.close()
    home.forget()
    return head


def _remove_spent(home: Home, spent: dict[str, str]) -> None:
    """Remove the folders that the commit has used up, except any that was edited meanwhile.

    Each is renamed first, so that nobody sees it half removed.
    """
    for path, digest in spent.items():
        if (folder := Path(path)).is_dir() and _digest_of(folder) == digest:
            shutil.rmtree(folder.rename(home.aside(folder.name)), ignore_errors=True)
