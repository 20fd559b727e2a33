"""Finding the skills below a folder, through any links."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.folders import is_settled
from skillsmith.hosts import bundled_folders
from skillsmith.ownership import is_fixture
from skillsmith.store import files

MAX_DEPTH = 40


class Listing(NamedTuple):
    """What one folder holds. All paths have their links resolved."""

    names: list[str]
    """All that is in it, as `files.names_in` gives that."""
    skill: str | None
    """The skill that the folder is, or that its SKILL.md links to."""
    folders: dict[str, str]
    """The folders to search next, by the name that they have here."""
    links: dict[str, str]
    """The same, for those that are linked."""
    dangling: list[str]
    error: OSError | None = None


_NOTHING = Listing([], None, {}, {}, [])


class Scanner:
    """One look at the disk: each folder is read once, however many links lead to it."""

    def __init__(self) -> None:
        self._began = time.time_ns()
        self._listings: dict[str, Listing] = {}
        self._indexes: dict[Path, dict[str, list[Path]]] = {}
        self._tops: dict[Path, Listing] = {}
        self._real_path = cache(lambda folder, path: os.path.realpath(os.path.join(folder, path)))
        self._bundled = set(map(os.path.realpath, bundled_folders()))
        """Codex writes its own skills here, and replaces them when it is upgraded."""

    def below(self, top: Path, problems: list[Finding]) -> list[Path]:
        """Each skill at or below `top`, once. What could not be searched is added to `problems`."""
        seen = set(self._bundled)
        found = []
        pending = [(os.path.realpath(top), 0)] if os.path.isdir(top) else []
        while pending:
            folder, depth = pending.pop()
            if folder in seen:
                continue
            seen.add(folder)
            if depth > MAX_DEPTH:
                message, hint = (
                    f"skills are looked for only {MAX_DEPTH} folders deep",
                    "name this folder itself",
                )
                problems.append(Finding("file/too-large", message, "warning", path=folder, hint=hint))
                continue
            listing = self._listing(folder)
            if listing.error or listing.dangling:
                problems += _problems(folder, listing, is_top=not depth)
            if listing.skill:
                found.append(listing.skill)
            for inner in listing.folders.values():
                pending.append((inner, depth + 1))
            for target in listing.links.values():
                if not f"{folder}/".startswith(f"{target.rstrip('/')}/"):
                    pending.append((target, depth))
        return list(map(Path, dict.fromkeys(found)))

    def unread(self, tops: Iterable[Path], least: int) -> list[str]:
        """Read down from `tops` to a level with so many folders, and give those. There may be none."""
        level = [folder for top in tops for folder in self._top(top).folders.values()]
        for _ in range(MAX_DEPTH):
            if len(level) >= least:
                return level
            level = [inner for folder in level for inner in self._listing(folder).folders.values()]
        return []

    def read_tree(self, folder: str, depth: int = MAX_DEPTH) -> dict[str, Listing]:
        """A folder and those in it, for `learn`. Another process may call this."""
        found = {folder: (listing := self._read(folder))}
        for inner in listing.folders.values() if depth else ():
            found |= self.read_tree(inner, depth - 1)
        return found

    def learn(self, listings: Mapping[str, Listing]) -> None:
        self._listings |= listings

    def named(self, top: Path, name: str) -> list[Path]:
        """The skills of this name at any depth below `top`, and the one that a link so named leads to."""
        if top not in self._indexes:
            self._indexes[top] = defaultdict(list)
            for folder in self.below(top, []):
                self._indexes[top][folder.name].append(folder)
        found = [*self._indexes[top].get(name, ()), self.entry(top, name)]
        return sorted(set(filter(None, found)))

    def entry(self, top: Path, name: str) -> Path | None:
        """The skill that `top/name` is, or leads to."""
        listing = self._top(top)
        folder = listing.folders.get(name) or listing.links.get(name)
        return _skill_of(self._listing(folder)) if folder else None

    def folders_in(self, top: Path) -> dict[str, str]:
        """The folders directly in `top`, by name, each with its links resolved."""
        listing = self._top(top)
        return {**listing.folders, **listing.links}

    def skill_in(self, folder: Path) -> Path | None:
        """The skill that a folder is, if it has a SKILL.md."""
        listing = self._top(folder)
        if listing.error:
            raise listing.error
        return _skill_of(listing)

    def names_in(self, folder: str) -> list[str]:
        """As `files.names_in`. A folder is read again only if it may have changed since the search."""
        listing = self._listings.get(folder)
        if listing and not listing.error and is_settled(os.stat(folder).st_ctime_ns, self._began):
            return listing.names
        return files.names_in(folder)

    def _top(self, top: Path) -> Listing:
        if top not in self._tops:
            self._tops[top] = self._listing(os.path.realpath(top)) if os.path.isdir(top) else _NOTHING
        return self._tops[top]

    def _listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = self._read(folder)
        return self._listings[folder]

    def _read(self, folder: str) -> Listing:
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            return _NOTHING._replace(error=error)
        skill = None
        for entry in entries:
            if files.is_main(entry.name) and _is_file(entry):
                skill = _holder(folder, entry)
                break
        listing = Listing(files.names_of(entries), skill, {}, {}, [])
        for name, entry in zip(listing.names, entries, strict=True):
            if name[-1] == "/":
                if not (entry.name in files.JUNK or (skill and is_fixture(name))):
                    listing.folders[entry.name] = entry.path
            elif skill or name in files.JUNK or not entry.is_symlink():
                continue
            elif target := self._linked_folder(folder, entry.path):
                listing.links[entry.name] = target
            elif not os.path.exists(entry):
                listing.dangling.append(entry.path)
        return listing

    def _linked_folder(self, folder: str, link: str) -> str | None:
        """Most links lead side by side into a folder that was read already, and need no resolving each."""
        parent, slash, name = os.readlink(link).rpartition("/")
        if (target := f"{self._real_path(folder, parent + slash)}/{name}") in self._listings:
            return target
        return os.path.realpath(link) if os.path.isdir(link) else None


def _skill_of(listing: Listing) -> Path | None:
    return Path(listing.skill) if listing.skill else None


def _is_file(entry: os.DirEntry[str]) -> bool:
    return entry.is_file(follow_symlinks=False) or os.path.isfile(entry)


def _holder(folder: str, main: os.DirEntry[str]) -> str:
    """The folder that a SKILL.md belongs to. A link to another SKILL.md stands for that skill."""
    is_alias = main.is_symlink() and files.is_main(os.path.basename(target := os.path.realpath(main)))
    return os.path.dirname(target) if is_alias else folder


def _problems(folder: str, listing: Listing, *, is_top: bool) -> list[Finding]:
    if listing.error:
        message, hint = f"cannot read the folder: {listing.error.strerror}", "check its permissions"
        return [Finding("file/unreadable", message, "warning", path=folder, hint=hint)]
    hint = "remove the link, or point it at a skill"
    return [
        Finding(
            "skill/dangling-link",
            f"this link leads nowhere: {os.readlink(link)}",
            "warning",
            path=link,
            hint=hint,
        )
        for link in listing.dangling
        if is_top or folder.endswith("/skills") or files.is_main(os.path.basename(link))
    ]
