"""Changing several files as one. The journal holds their old and new content until the change is over."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.folders import write_atomically
from skillsmith.snapshot import CHANGELOG, Snapshot
from skillsmith.store import files
from skillsmith.store.home import Home


@dataclass
class Plan:
    """Paths are relative to the home's root."""

    written: dict[str, str]
    """Each new file's digest."""
    removed: list[str]
    commits: bool = False
    parent: str | None = None
    """HEAD before the commit."""
    replaces: str | None = None
    """The commit that is amended. HEAD steps back to `parent` meanwhile, and returns if no commit is made."""
    tree: str | None = None
    """The tree that we asked git to commit."""
    users_work: list[str] = field(default_factory=list)
    """Uncommitted files, and folders with their slash, that must stay out of the commit."""
    spent: dict[str, str] = field(default_factory=dict)
    """Folders, such as an applied draft, that go once the change stands: absolute paths and digests."""

    @property
    def paths(self) -> list[str]:
        return [*self.written, *self.removed]

    def own(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that the change holds, or that would break a seal which it writes."""
        sealed = tuple(path.removesuffix(CHANGELOG) for path in self.written if Path(path).name == CHANGELOG)
        held = set(self.paths)
        return {path for path in paths if path in held or path.startswith(sealed)}

    def swept(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that are the user's uncommitted work, which a hook may have added."""
        work = set(self.users_work)
        return {path for path in paths if work & {path, *(f"{above}/" for above in Path(path).parents)}}


class Journal:
    """Used only under the home's lock. A change has begun once its plan is on disk."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.scratch / "journal"
        self.set_aside: Path | None = None
        """Where files went that somebody else had written in the middle of the change."""

    @property
    def plan(self) -> Plan | None:
        path = self.folder / "plan.json"
        return Plan(**json.loads(path.read_bytes())) if path.exists() else None

    @property
    def undoing(self) -> bool:
        return (self.folder / "undoing").exists()

    def prepare(self, new: Snapshot, removed: Iterable[str]) -> Plan:
        """Take all the disk space that the change needs. Doing or undoing it is then only renames."""
        plan = Plan({path: new.digest_of(path) for path in new}, sorted(removed))
        if blockers := self._blockers(plan):
            message = "this is in the way of the change, and git doesn't have it"
            hint = "move or delete it, then run the command again"
            paths = (str(self.home.root / path) for path in blockers)
            raise Refused(*(Finding("file/in-the-way", message, path=path, hint=hint) for path in paths))
        old = files.read(self.home.root, plan.paths)
        old.write_to(self.folder / "old")
        new.write_to(self.folder / "new")
        for path, mode in old.modes.items():
            if mode != "link":
                shutil.copymode(self.home.root / path, self.folder / "old" / path)
                if new.modes.get(path) == mode:
                    shutil.copymode(self.home.root / path, self.folder / "new" / path)
        return plan

    def save(self, plan: Plan) -> None:
        write_atomically(self.folder / "plan.json", json.dumps(asdict(plan)).encode())

    def roll_forward(self, plan: Plan) -> None:
        before = files.read(self.folder / "old", plan.paths)
        waiting = files.read(self.folder / "new", plan.written)
        self._set_aside_outside_edits([*waiting, *plan.removed], before, plan)
        for path in plan.removed:
            self._remove(path)
        for path in waiting:
            self._move_in("new", path)

    def roll_back(self, plan: Plan) -> None:
        """Put the old files back. What somebody else wrote meanwhile is set aside first."""
        paths = plan.paths
        if not self.undoing:
            before = files.read(self.folder / "old", paths)
            self._set_aside_outside_edits(paths, before, plan)
            for path in plan.written:
                if path not in before:
                    self._remove(path)
            os.replace(self.folder / "new", self.folder / "undoing")
        for path in files.read(self.folder / "old", paths):
            self._move_in("old", path)

    def close(self) -> None:
        (self.folder / "plan.json").unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _blockers(self, plan: Plan) -> list[str]:
        """Files that would stay where a folder must be, or in a folder that must become a file."""
        root = self.home.root
        found = set(files.read(root, {str(above) for path in plan.written for above in Path(path).parents}))
        for path in plan.written:
            if _is_folder(root / path):
                found.update(f"{path}/{inner}" for inner in files.walk(root / path))
        return sorted(found.difference(plan.removed))

    def _set_aside_outside_edits(self, paths: list[str], before: Snapshot, plan: Plan) -> None:
        """Set aside files that hold neither their old content nor their new."""

        def is_outside_edit(path: str) -> bool:
            return now.digest_of(path) not in (
                plan.written.get(path),
                path in before and before.digest_of(path),
            )

        now = files.read(self.home.root, paths)
        if (edited := now.only(is_outside_edit)).modes:
            self.set_aside = self.home.aside("interrupted")
            edited.write_to(self.set_aside)

    def _move_in(self, side: str, path: str) -> None:
        """Rename a file into place. One that is as it should be keeps its inode and its times."""
        wanted, found = files.read(self.folder / side, [path]), files.read(self.home.root, [path])
        if wanted.modes != found.modes or wanted.read(path) != found.read(path):
            target = self.home.root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if _is_folder(target):
                shutil.move(target, self.home.aside(target.name))
            os.replace(self.folder / side / path, target)

    def _remove(self, path: str) -> None:
        if path in files.read(self.home.root, [path]):
            (self.home.root / path).unlink()
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self.home.root / parent).rmdir()


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and os.path.realpath(path) == str(path)
