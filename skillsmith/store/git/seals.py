"""Every seal that a repository's history ever added, also those that a revert took out again."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from skillsmith.folders import cache_folder, key_of, may_cache, write_atomically
from skillsmith.snapshot import CHANGELOG
from skillsmith.store.git.repository import Repository

if TYPE_CHECKING:  # A library that has not changed is checked without reading a seal.
    from skillsmith.logs.seal import Seal

# `-a` is `--text`, which GitPython takes for `--textconv` cut short, and refuses.
_LOG = (
    *("log", "--full-history", "--topo-order", "--root", "--format=%x00%H", "--encoding=UTF-8"),
    *("--patch", "--unified=0", "-a", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-follow"),
)
_LINEAGE = re.compile(r'"skill":\s*"([^"]*)"')

Record = tuple[str, str, str, bool]
"""A commit, a folder, the line that its changelog gained, and whether that releases the skill."""


class Sealing(NamedTuple):
    """The commit that added a seal, and the folder that the skill had then."""

    commit: str
    prefix: str
    seal: Seal


class SealHistory:
    def __init__(self, records: Iterable[Record]) -> None:
        self._by_name: dict[str, list[Record]] = defaultdict(list)
        self._by_lineage: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._by_name[record[1].rpartition("/")[2]].append(record)
            if lineage := _LINEAGE.search(record[2]):
                self._by_lineage[lineage[1]].append(record)

    @classmethod
    def read(cls, repository: Repository, commit: str) -> SealHistory:
        return cls(_records(repository, commit))

    def prefixes(self) -> list[str]:
        """Each folder that ever held a governed skill, but for those that were released."""
        every = {prefix for records in self._by_name.values() for _, prefix, _, _ in records}
        return sorted(prefix for prefix in every if not self.is_released(prefix))

    def is_released(self, prefix: str) -> bool:
        """Whether the folder was released after its last seal."""
        records = self._by_name.get(prefix.rpartition("/")[2], ())
        return next((releases for _, place, _, releases in records if place == prefix), False)

    def commits(self, name: str) -> list[str]:
        """Those that sealed a folder of this name."""
        return [commit for commit, _, _, _ in self._by_name.get(name, ())]

    def named(self, name: str) -> list[Sealing]:
        """Newest first, for folders of this name anywhere in the repository: a library may move."""
        return _sealings(self._by_name.get(name, ()))

    def at(self, prefix: str) -> list[Sealing]:
        """Newest first, for every skill that has been in this very folder."""
        return [sealing for sealing in self.named(prefix.rpartition("/")[2]) if sealing.prefix == prefix]

    def of(self, lineage: str) -> list[Sealing]:
        """Newest first, for one skill under any name, and its copies."""
        return _sealings(self._by_lineage.get(lineage, ()))


def _sealings(records: Sequence[Record]) -> list[Sealing]:
    if not records:
        return []
    from skillsmith.logs.seal import Seal

    found = []
    for commit, prefix, line, _ in records:
        with suppress(ValueError):  # A damaged seal is reported where it stands, not in old commits.
            if seal := Seal.from_line(line):
                found.append(Sealing(commit, prefix, seal))
    return found


def _records(repository: Repository, head: str) -> list[Record]:
    """Only the commits since the last call are read. A shallow clone can deepen, so it isn't cached."""
    path = cache_folder() / "seals-2" / f"{key_of(repository.root)}.json"
    try:
        known_head, rows = json.loads(path.read_bytes())
        known = [(commit, prefix, line, releases) for commit, prefix, line, releases in rows]
    except (OSError, ValueError, TypeError):
        known_head, known = None, []
    if known_head == head:
        return known
    if known_head and repository.run("merge-base", known_head, head, ok=(0, 1, 128)).strip() == known_head:
        records = _scan(repository, f"{known_head}..{head}") + known
    else:
        records = _scan(repository, head)
    if head == repository.head and not repository.shallow_commits and may_cache():
        with suppress(OSError):
            write_atomically(path, json.dumps([head, records]).encode(), durable=False)
    return records


def _scan(repository: Repository, commits: str) -> list[Record]:
    from skillsmith.logs.seal import RELEASE_MARK

    records = []
    commit = prefix = previous = ""
    for line in repository.run(*_LOG, commits, "--", f":(glob)**/{CHANGELOG}").split("\n"):
        if line.startswith("\0"):
            commit = line[1:]
        elif line.startswith("+++ ") and previous.startswith("--- "):
            prefix = _unquoted(line[4:].rstrip("\t"))[2:].rpartition("/")[0]
        elif line.startswith("+") and ("<!-- skillsmith" in line or RELEASE_MARK in line):
            records.append((commit, prefix, line[1:].strip(), RELEASE_MARK in line))
        previous = line
    return records


def _unquoted(path: str) -> str:
    """Undo the C-style quoting that git gives an unusual path in a patch."""
    if not path.startswith('"'):
        return path
    return os.fsdecode(os.fsencode(path[1:-1]).decode("unicode_escape").encode("latin-1"))
