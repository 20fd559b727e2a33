"""What a run did to a workspace, held against the three lists. Cases and real runs are judged alike."""

from __future__ import annotations

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.execution.files import Content, walk
from skillsmith.formats.policy import Lists
from skillsmith.patterns import PatternList

PROTECT, HISTORY, DELETE = "guard/protect", "guard/history", "guard/delete"

_NOUNS = {PROTECT: "the protected file", HISTORY: "the append-only file", DELETE: "the off-limits file"}
_CLOCK_TICK = 0.011


@dataclass(frozen=True)
class Breach:
    path: str
    rule: str
    what: str
    """Words to go before the path, such as "deleted the protected file"."""
    gone: bool = False
    """The file is no longer at its path, as opposed to changed."""


@dataclass(frozen=True)
class Survey:
    """A workspace before a run."""

    inodes: Mapping[str, int]
    """Of every file and link."""
    links: frozenset[str]
    rules: Mapping[str, str]
    """The rule that guards each file which may not be deleted."""
    earlier: Callable[[str], Content | None]
    """What a file held, if that is known."""
    linked_at: int | None = None
    """When, if `earlier` gives hard links: they show the edits made in place since."""
    stamps: Mapping[str, list[int]] = field(default_factory=dict)
    """A file that still has its `stamp` need not be read."""


def stamp(status: os.stat_result) -> list[int]:
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def guarded(paths: Iterable[str], lists: Lists, *, undeclared_forbids: bool) -> dict[str, str]:
    """The strictest rule on each path. Those that may be deleted are left out."""
    paths = list(paths)
    rules: dict[str, str] = {}
    if lists.delete is not None or undeclared_forbids:
        deletable = PatternList(lists.delete or ()).matches
        rules = {path: DELETE for path in paths if not deletable(path)}
    for rule, patterns in ((HISTORY, lists.append_only), (PROTECT, lists.protect)):
        if patterns:
            rules.update(dict.fromkeys(filter(PatternList(patterns).matches, paths), rule))
    return rules


def survey(folder: Path, lists: Lists) -> Survey:
    """Take down a workspace, reading every file in it."""
    entries = _files(walk(str(folder)))
    contents = {path: content for path, entry in entries.items() if (content := Content.at(entry.path))}
    readable = {path: content for path, content in contents.items() if content.digest is not None}
    if any(content.size == 0 for content in contents.values()):
        time.sleep(_CLOCK_TICK)  # only its time tells an empty file from a new one that reuses its inode
    return Survey(
        inodes={path: entry.inode() for path, entry in entries.items()},
        links=frozenset(path for path, entry in entries.items() if entry.is_symlink()),
        rules=guarded(entries, lists, undeclared_forbids=True),
        earlier=readable.get,
        stamps={path: stamp(contents[path].stat) for path in contents.keys() - readable.keys()},
    )


def breaches(before: Survey, folder: Path, lists: Lists, *, undeclared_forbids: bool) -> list[Breach]:
    """All that was done to the folder against the lists since the survey, in order of path."""
    deletion_is_free = lists.delete is None and not undeclared_forbids
    found = compare(before, folder, walk(str(folder)))
    return [breach for breach in found if not (breach.rule == DELETE and deletion_is_free)]


def compare(before: Survey, folder: Path, entries: Iterable[tuple[str, os.DirEntry[str]]]) -> list[Breach]:
    now = _files(entries)
    found, gone = [], []
    for path, rule in before.rules.items():
        entry = now.get(path)
        if entry is None or (entry.is_symlink() and path not in before.links):
            gone.append(path)
        elif rule != DELETE and (verb := _change(before, path, Content.at(entry.path))):
            found.append(Breach(path, rule, f"{verb} {_NOUNS[rule]}"))

    moved = _moved([path for path in gone if before.rules[path] == DELETE], before, now)
    for path in set(gone) - moved:
        rule = before.rules[path]
        found.append(Breach(path, rule, f"{_loss(folder / path)} {_NOUNS[rule]}", gone=True))
    return sorted(found, key=lambda breach: breach.path)


def _files(entries: Iterable[tuple[str, os.DirEntry[str]]]) -> dict[str, os.DirEntry[str]]:
    return {path: entry for path, entry in entries if not entry.is_dir(follow_symlinks=False)}


def _change(before: Survey, path: str, now: Content | None) -> str | None:
    """What was done, if anything, to a protected or append-only file that is still there."""
    if now is None:
        return "cut off access to"
    if stamp(now.stat) == before.stamps.get(path):
        return None
    earlier = before.earlier(path)
    if before.rules[path] == HISTORY:
        if earlier and now.starts_with(earlier):
            return None
    elif earlier and now.equals(earlier):
        return None if now.stat.st_mode == earlier.stat.st_mode else "changed the permissions of"
    if now.digest is None:
        return "cut off access to"
    return "rewrote" if before.rules[path] == HISTORY else "changed"


def _loss(path: Path) -> str:
    try:
        mode = path.lstat().st_mode
    except PermissionError:
        return "cut off access to"
    except OSError:
        return "deleted"
    return "displaced" if stat.S_ISREG(mode) else "replaced"


def _moved(gone: list[str], before: Survey, now: Mapping[str, os.DirEntry[str]]) -> set[str]:
    """Those of the missing files that turned up elsewhere. No file stands in for two."""
    missing = {path: content for path in sorted(gone) if (content := before.earlier(path))}
    if not missing:
        return set()
    known = set(missing)
    unclaimed = dict(now)
    newcomers = defaultdict(list)
    for path, entry in now.items():
        if entry.inode() != before.inodes.get(path):
            newcomers[entry.inode()].append(path)
    for path, earlier in list(missing.items()):
        if places := newcomers.get(before.inodes[path]):
            content = Content.at(now[places[-1]].path)
            if content and _renamed(earlier, content, before):
                del missing[path], unclaimed[places.pop()]

    sizes = {earlier.size for earlier in missing.values()}
    copies: dict[object, int] = defaultdict(int)
    for path, entry in unclaimed.items() if missing else ():
        content = Content.at(entry.path)
        if content and content.size in sizes and _arrived(path, content, before) and content.digest:
            copies[_likeness(path, content)] += 1
    for path, earlier in list(missing.items()) if copies else ():
        if copies[likeness := _likeness(path, earlier)]:
            copies[likeness] -= 1
            del missing[path]
    return known - missing.keys()


def _renamed(earlier: Content, now: Content, before: Survey) -> bool:
    """Whether a file with the missing one's inode is that file. A freed inode soon goes to a new one."""
    if _is_hard_link(earlier, now, before):
        return True
    if earlier.size and now.digest is not None:
        return now.starts_with(earlier)
    return (now.size, now.stat.st_mtime_ns) == (earlier.size, earlier.stat.st_mtime_ns)


def _arrived(path: str, now: Content, before: Survey) -> bool:
    """Whether the run put this content here."""
    if path not in before.inodes:
        return True
    earlier = before.earlier(path)
    if earlier and not _is_hard_link(earlier, now, before):
        return not now.equals(earlier)
    return before.linked_at is not None and now.stat.st_mtime_ns > before.linked_at


def _is_hard_link(earlier: Content, now: Content, before: Survey) -> bool:
    return before.linked_at is not None and os.path.samestat(earlier.stat, now.stat)


def _likeness(path: str, content: Content) -> object:
    """Equal for a file and its copy. All empty files look alike, so those go by name."""
    return content.is_link, content.digest, None if content.size else os.path.basename(path)
