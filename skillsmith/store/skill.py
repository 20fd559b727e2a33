"""One skill's folder, and its files as they are on disk now."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError
from skillsmith.frozen import Frozen
from skillsmith.snapshot import LOGS, Mode, Snapshot
from skillsmith.store import files
from skillsmith.store.git import filters
from skillsmith.store.git.repository import find_root, joined
from skillsmith.store.home import SETTINGS, Home

_REPOSITORY_FILES = (".gitattributes", SETTINGS)
_REGULAR = {"file", "executable"}


class Skill(Frozen):
    folder: Path
    """Absolute, with links resolved."""
    home: Home
    cwd: Path
    """Paths are shown from here."""
    found_by_name: bool = True

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def argument(self) -> str:
        """What names this skill to a command: its name if that finds it, or else its path."""
        return self.name if self.found_by_name else os.path.join(".", self.shown("."))

    @property
    def handle(self) -> str:
        """Its `argument`, quoted for a command line."""
        return shlex.quote(self.argument)

    @cached_property
    def prefix(self) -> str:
        """The folder's path from the top of its home: "" for a repository that is one skill."""
        return str(self.folder)[len(str(self.home.root).rstrip("/")) + 1 :]

    @property
    def slot(self) -> Path:
        """A relative path of this skill's own, for its draft and other state. It ends in its name."""
        return Path(self.prefix.rpartition("/")[0].replace("/", "+") or "top", self.name)

    def shown(self, path: str | Path) -> str:
        """A path in the skill, or an absolute one, as it is best shown to the user."""
        full, cwd = os.path.normpath(os.path.join(str(self.folder), path)), str(self.cwd)
        return "." if full == cwd else full.removeprefix(f"{cwd}/")

    def place(self, findings: Iterable[Finding], within: Path | None = None) -> list[Finding]:
        """Give a rule's findings this skill's name and paths, or those of its draft `within`."""
        return [finding if finding.skill else self._placed(finding, within) for finding in findings]

    @contextmanager
    def placing(self, within: Path | None = None) -> Iterator[None]:
        """Place the findings of an error on its way out."""
        try:
            yield
        except SkillsmithError as error:
            error.findings = self.place(error.findings, within)
            raise

    def logs(self) -> Snapshot:
        return self._read(LOGS).frozen()

    def on_disk(self, known: Mapping[str, int] | None = None) -> Snapshot:
        """All of its files but junk, whatever git knows of them, with those that are not checked out.

        `known` has each file with its mode bits, where the folder has just been walked.
        """
        paths = self.own([*(known or self._walked()), *self._sparse_files()])
        return self._read([path for path in paths if not files.is_junk(path)], known)

    def tracked(self) -> Snapshot:
        """The files that a seal covers, and the logs. Untracked files are left out."""
        if paths := set(self._in_index()).difference(LOGS):
            return self._read(paths.union(LOGS))
        return self.committable()[0]

    def committable(self, source: Path | None = None) -> tuple[Snapshot, list[str]]:
        """What a commit of the folder, or of `source` in its place, would hold; and what is left out."""
        paths = files.walk(source) if source else self._walked()
        tracked = self._in_index()
        clones = files.inner_repositories(paths)
        paths = [path for path in paths if not path.startswith(clones)]
        inner = () if source else files.inner_skills(paths)
        known = {*tracked, *LOGS}
        new = [
            path for path in paths if path not in known and not path.startswith(inner) and self._may_own(path)
        ]
        found = files.read(source, [*known, *new]) if source else self._read([*known, *new])
        left_out = {*clones, *filter(files.is_junk, new)}
        if repository := self.home.repository:
            ignored = repository.ignored(joined(self.prefix, path) for path in new if path not in left_out)
            if joined(self.prefix, found.main) not in ignored:
                left_out |= {path for path in new if joined(self.prefix, path) in ignored}
        left_out |= {
            path for path in new if path in found and path not in left_out and files.is_secret(path, found)
        }
        kept = found.only(lambda path: path not in left_out)
        return kept, sorted(path for path in left_out if path.strip("/") not in (".git", ".skillsmith"))

    def in_commit(self, commit: str, prefix: str | None = None) -> Snapshot:
        tree = self.own_files(self.home.git.tree(commit, self.prefix if prefix is None else prefix))
        live = files.read(self.folder, tree.modes).modes
        kept = {path: mode for path, mode in live.items() if not self._can_check_out(tree.modes[path], mode)}
        return Snapshot({**tree.modes, **kept}, tree.read)

    def stored_digest(self, contents: Snapshot) -> str | None:
        """The digest of these files as git stores them. None where it converts none of them."""
        repository = self.home.repository
        stored = filters.as_stored(repository, self.prefix, contents.without_logs()) if repository else None
        return stored.digest if stored else None

    def from_root(self, contents: Snapshot) -> Snapshot:
        """The same files under the paths that they have from the top of the home."""
        inner = {joined(self.prefix, path): path for path in contents.modes}
        modes = {outer: contents.modes[path] for outer, path in inner.items()}
        return Snapshot(modes, lambda outer: contents.read(inner[outer]))

    def part_of(self, contents: Snapshot) -> Snapshot:
        """The reverse of `from_root`: this skill's share of files from all over the home."""
        start = joined(self.prefix, "")
        modes = {
            path.removeprefix(start): mode for path, mode in contents.modes.items() if path.startswith(start)
        }
        return self.own_files(Snapshot(modes, lambda path: contents.read(start + path)))

    def gone(self, contents: Snapshot) -> list[str]:
        """Files in the index or in HEAD that `contents` no longer has, by paths from the top of the home."""
        known = {*self._in_index(), *self.own(self.home.git.committed(self.prefix))}
        lacking = (joined(self.prefix, path) for path in known if path not in contents and path not in LOGS)
        return [path for path in lacking if not self.home.git.is_submodule(path)]

    def own(self, paths: Iterable[str]) -> list[str]:
        return files.own(paths) if self.prefix else list(filter(self._may_own, files.own(paths)))

    def own_files(self, contents: Snapshot) -> Snapshot:
        """A folder's files, less those that belong to a skill inside it or to the repository."""
        return contents.only(set(self.own(contents.modes)).__contains__)

    def nearby(self, path: str, but: Container[str] = ()) -> bool:
        """Whether a path exists from this folder, or from one above it in its project.

        `but` holds files of the skill that don't count, because the version being judged has lost them.
        """
        places = [os.path.join(folder, path) for folder in self._project_folders]
        if os.path.islink(main := f"{self.folder}/SKILL.md"):  # Its paths were written for where it leads.
            written_in = os.path.dirname(os.path.realpath(main))
            places.append(os.path.join(written_in, path.removeprefix(f"../{self.name}/")))
        targets = map(os.path.normpath, places)
        return any(self._exists(t) and t.removeprefix(f"{self.folder}/") not in but for t in targets)

    def up_to_home(self) -> list[str]:
        """The skill's folder, and each above it as far as the top of its home."""
        folders = [str(self.folder)]
        for _ in self.prefix.split("/") if self.prefix else ():
            folders.append(os.path.dirname(folders[-1]))
        return folders

    @cached_property
    def _project_folders(self) -> list[str]:
        """The skill's folder and those above it in its project.

        Without git to mark the project's top, that is every folder below the user's home folder.
        """
        if self.home.repository:
            return self.up_to_home()
        folders, outside = [str(self.folder)], os.path.abspath(os.path.expanduser("~")) + "/"
        while not outside.startswith(f"{(above := os.path.dirname(folders[-1])).rstrip('/')}/"):
            folders.append(above)
        return folders

    def _read(self, paths: Collection[str], known: Mapping[str, int] | None = None) -> Snapshot:
        """These files from the disk or, where a sparse checkout leaves them out, from git's index."""
        found = files.read(self.folder, paths, known)
        missing = set(paths).difference(found.modes)
        return found.overlaid(self._sparse_files().only(missing.__contains__)) if missing else found

    def _sparse_files(self) -> Snapshot:
        return self.home.repository.sparse_files(self.prefix) if self.home.repository else Snapshot.of({})

    def _exists(self, path: str) -> bool:
        repository, inside = self.home.repository, path.removeprefix(f"{self.home.root}/")
        return os.path.exists(path) or (repository is not None and repository.is_sparse(inside))

    def _can_check_out(self, wanted: Mode, found: Mode) -> bool:
        """Where git is set to keep no modes or no links, the disk's mode is the one that counts."""
        if {wanted, found} == _REGULAR:
            return self.home.git.keeps_modes
        return wanted != "link" or found == "link" or self.home.git.keeps_links

    def _walked(self) -> list[str]:
        return files.walk(self.folder) if self.folder.is_dir() else []

    def _in_index(self) -> list[str]:
        return self.own(self.home.repository.tracked(self.prefix)) if self.home.repository else []

    def _may_own(self, path: str) -> bool:
        return bool(self.prefix) or path not in _REPOSITORY_FILES

    def _placed(self, finding: Finding, within: Path | None) -> Finding:
        path = finding.path
        if path is not None:
            path = self.shown(within / path if within and path not in LOGS else path)
        if (hint := finding.hint) and "{skill}" in hint:
            hint = hint.replace("{skill}", self.handle)
        if hint and "`git " in hint and find_root(self.cwd) != self.home.root:
            hint = hint.replace("`git ", f"`git -C {shlex.quote(self.shown(self.home.root))} ")
        return replace(finding, skill=self.name, path=path, hint=hint)
