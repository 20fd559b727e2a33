"""Governed skills that have left a repository, and whose removal nobody has confirmed."""

from __future__ import annotations

import datetime
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillsmith.snapshot import CHANGELOG
from skillsmith.store import files
from skillsmith.store.git.repository import joined
from skillsmith.store.home import Home
from skillsmith.store.library.packages import is_sample
from skillsmith.store.skill import Skill

REPORTED_DAYS = 30
TRAILER = "Removed-skill"
"""A line `Removed-skill: PATH` in a commit's message confirms a removal, in that commit or an earlier one."""

_DELETED_SKILLS = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
_MAINS = ("--", ":(glob,icase)**/SKILL.md")
_CONFIRMATION = re.compile(rf"^\W*{TRAILER}:[ \t]*(.+?)/?\s*$", re.MULTILINE | re.IGNORECASE)


class Removal(NamedTuple):
    prefix: str
    """The folder that the skill had, from the repository's root."""
    commit: str | None = None
    """None until the removal is committed."""


def from_disk(home: Home, present: Sequence[Skill], *, since: str | None = None) -> list[Removal]:
    """The removals that are not committed, and those of the last days; or else all `since` a commit.

    `present` is the library as it is now.
    """
    repository = home.repository
    if repository is None or (start := since or repository.head) is None:
        return []
    here = {skill.prefix for skill in present if skill.home.root == home.root}
    missing = {p for p in home.seals(start).prefixes() if p not in here and not _is_there(home, p)}
    if not missing:
        return []
    commits: dict[str, str | None] = {} if since else {**_committed(home, missing)}
    # Git knows a file that was deleted from one that a sparse checkout leaves out.
    commits |= dict.fromkeys(_folders(repository.names("diff-index", *_DELETED_SKILLS, start, *_MAINS)))
    removals = [Removal(prefix, commit) for prefix, commit in sorted(commits.items()) if prefix in missing]
    return _not_moved(home, removals, map(_changelog, present))


def from_index(home: Home, env: Mapping[str, str] | None) -> list[Removal]:
    """The removals that committing the index would make. `env` may name another index to git."""
    repository = home.git
    if repository.head is None:
        return []
    staged = ("diff-index", "--cached", *_DELETED_SKILLS, repository.head, *_MAINS)
    deleted = _folders(repository.names(*staged, env=env))
    if not deleted:
        return []
    governed = set(home.seals(repository.head).prefixes())
    kept = _folders(repository.names("ls-files", "-z", *_MAINS, env=env))
    removals = [Removal(prefix) for prefix in sorted(deleted & governed - kept)]
    logs = (
        repository.run("show", f":./{joined(p, CHANGELOG)}", env=env, ok=(0, 128)) for p in kept - governed
    )
    return _not_moved(home, removals, logs)


def _is_there(home: Home, prefix: str) -> bool:
    """Whether the folder is still a skill, and not a link to some other."""
    folder = home.root / prefix
    with suppress(OSError):
        return folder.resolve() == folder and any(files.is_main(path.name) for path in folder.iterdir())
    return False


def _folders(mains: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[0] for path in mains}


def _committed(home: Home, missing: Collection[str]) -> dict[str, str]:
    """The commit that removed each of these lately, unless a message since then confirms it.

    A removal on a branch counts from the day of its merge.
    """
    repository = home.git
    since = f"--since={datetime.date.today() - datetime.timedelta(REPORTED_DAYS)} 00:00"
    log = ("log", since, "--no-show-signature", "--no-follow", "--encoding=UTF-8")
    removed: dict[str, str] = {}
    commit = ""
    for record in repository.names(*log, "--first-parent", "-m", "--format=%H", *_DELETED_SKILLS, *_MAINS):
        folder, _, name = record.lstrip("\n").rpartition("/")
        if not files.is_main(name):
            commit = name
        elif folder in missing:
            removed.setdefault(folder, commit)
    for commit in set(removed.values()):
        messages = repository.run("log", "--format=%B", "-i", f"--grep={TRAILER}:", f"{commit}^..HEAD")
        confirmed = set(_CONFIRMATION.findall(messages))
        removed = {
            prefix: by
            for prefix, by in removed.items()
            if by != commit or confirmed.isdisjoint((prefix or ".", prefix.rpartition("/")[2]))
        }
    return removed


def _not_moved(home: Home, removals: Iterable[Removal], changelogs: Iterable[str]) -> list[Removal]:
    """A skill that was moved or renamed has taken its seals along, into one of `changelogs`."""
    removals = [removal for removal in removals if not any(map(is_sample, removal.prefix.split("/")[:-1]))]
    if not removals:
        return []
    history = home.seals(home.git.head)
    present = {entry for text in changelogs for entry in re.findall(r'"skill":\s*"([^"]*)"', text)}
    return [one for one in removals if present.isdisjoint(s.seal.skill for s in history.at(one.prefix))]


def _changelog(skill: Skill) -> str:
    try:
        return (skill.folder / CHANGELOG).read_text("utf-8", "replace")
    except OSError:
        return ""
