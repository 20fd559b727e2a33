"""Reading and running a git repository, with results that don't depend on the user's git settings."""

from __future__ import annotations

import os
import re
import stat
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from subprocess import PIPE
from typing import Any, BinaryIO, NamedTuple, NoReturn

from skillsmith import local
from skillsmith.findings import Finding, Unusable
from skillsmith.snapshot import Mode, Snapshot
from skillsmith.store.git import answers, processes

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding", "text", "eol")
_OBJECT_OF = ("rev-parse", "--quiet", "--verify", "--end-of-options")
_TREES_KEPT = 32
_MODES: dict[str, Mode] = {"100644": "file", "100755": "executable", "120000": "link"}
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Attributes(NamedTuple):
    """What .gitattributes asks git to do to a file's content."""

    filter: str | None
    ident: bool
    encoded: bool
    force_text: bool
    """Line ends are converted even if the file looks binary."""

    @property
    def rewrite(self) -> bool:
        return self.filter is not None or self.ident or self.encoded


def find_root(folder: Path) -> Path | None:
    """The top of the work tree around `folder`, found without starting git."""
    return next((above for above in (folder, *folder.parents) if is_root(above)), None)


def is_root(folder: Path | str) -> bool:
    git = f"{folder}/.git"
    return os.access(git, os.F_OK) and (os.path.isfile(git) or os.path.exists(f"{git}/HEAD"))


def joined(prefix: str, path: str) -> str:
    return f"{prefix}/{path}" if prefix else path


def pathspec(prefix: str) -> str:
    """What names a folder to git, whatever characters it has."""
    return f":(literal){prefix or '.'}/"


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _may_be_sparse(folder: Path) -> bool:
    """Whether the index may have skip-worktree entries. Version 2 of its format can't."""
    try:
        with open(folder / "index", "rb") as index:
            return index.read(8) != b"DIRC\0\0\0\2" or any(folder.glob("sharedindex.*"))
    except OSError:
        return False


def _holds(paths: list[str], path: str) -> bool:
    """Whether some sorted paths have this one."""
    place = bisect_left(paths, path)
    return paths[place : place + 1] == [path]


def _below(paths: list[str], prefix: str) -> list[str]:
    """Those of some sorted paths that lie in a folder, relative to it."""
    if not prefix:
        return paths
    start, end = bisect_left(paths, f"{prefix}/"), bisect_left(paths, f"{prefix}0")
    return [path[len(prefix) + 1 :] for path in paths[start:end]]


def _failure(command: str, output: bytes) -> Unusable:
    from skillsmith.secrets import redact

    said = redact(output.decode(errors="replace").strip()[-4000:])
    hint = "mend what git reports, then run the command again"
    return Unusable(Finding("git/failed", f"git {command} failed", hint=hint, detail=said or None))


class Repository:
    """Paths are relative to `root`. What is read stays cached until `forget`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._helpers: dict[tuple[int, str], processes.Helper] = {}
        self._trees: dict[str, dict[bytes, bytes]] = {}

    def run(
        self,
        *args: str,
        stdin: bytes | BinaryIO = b"",
        env: Mapping[str, str] | None = None,
        ok: tuple[int, ...] = (0,),
    ) -> str:
        """Git's output. Raises Unusable, with git's own words, unless it exits with a code in `ok`."""
        process = processes.start(self.root, args, PIPE if isinstance(stdin, bytes) else stdin, env)
        out, err = process.communicate(stdin if isinstance(stdin, bytes) else None)
        if process.returncode not in ok:
            raise _failure(args[0], err + out)
        return os.fsdecode(out)

    def names(self, *args: str, **options: Any) -> list[str]:
        """The records of a command that is given `-z`."""
        return self.run(*args, **options).split("\0")[:-1]

    def forget(self) -> None:
        self._helpers.clear()
        self._trees.clear()
        for name in ("head", "shallow_commits", "_index", "_skipped", "_head_paths", "_head_folders"):
            self.__dict__.pop(name, None)

    @cached_property
    def head(self) -> str | None:
        """The current commit, or None before the first."""
        said = self._remembered(self._files_of_head(), *_OBJECT_OF, "HEAD^{commit}", ok=(0, 1))
        return said.strip() or None

    @cached_property
    def shallow_commits(self) -> bytes:
        """Where a shallow clone's history ends. Empty if it has all of it."""
        path = self.common_folder / "shallow"
        return path.read_bytes() if path.exists() else b""

    @cached_property
    def has_remote(self) -> bool:
        return bool(self.run("remote").strip())

    @cached_property
    def keeps_modes(self) -> bool:
        return self.run("config", "--type=bool", "--default=true", "core.filemode").strip() == "true"

    @cached_property
    def keeps_links(self) -> bool:
        return self.run("config", "--type=bool", "--default=true", "core.symlinks").strip() == "true"

    @cached_property
    def filters(self) -> set[str]:
        """The names of the filters that are set up."""
        keys = self.names("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
        return {key.removeprefix("filter.").rpartition(".")[0] for key in keys}

    @cached_property
    def folder(self) -> Path:
        """Git's own folder for this work tree."""
        return Path(local.git_folder(str(self.root)))

    @property
    def common_folder(self) -> Path:
        """Git's folder for what all work trees share."""
        return Path(local.shared_git_folder(str(self.root)))

    @property
    def under_way(self) -> str | None:
        """The git command, such as `merge`, that has stopped half-way."""
        return next((work for marker, work in _UNDER_WAY.items() if (self.folder / marker).exists()), None)

    def commit_of(self, ref: str) -> str | None:
        return self.run(*_OBJECT_OF, f"{ref}^{{commit}}", ok=(0, 1)).strip() or None

    def tracked(self, prefix: str) -> list[str]:
        """The files in the index below a folder, relative to it."""
        return _below(self._index, prefix)

    def committed(self, prefix: str) -> list[str]:
        """The files in HEAD below a folder, relative to it."""
        return _below(self._head_paths, prefix)

    def sparse_files(self, prefix: str) -> Snapshot:
        """The files below a folder that a sparse checkout has in the index, and not on disk."""
        paths = (joined(prefix, path) for path in _below(self._skipped, prefix))
        absent = {path for path in paths if not os.path.lexists(f"{self.root}/{path}")}
        staged = self.names("ls-files", "-z", "--stage", "--", pathspec(prefix)) if absent else ()
        records = (record.partition("\t") for record in staged)
        entries = {path: facts.split()[:2] for facts, _, path in records if path in absent}
        return self._checked_out(prefix, entries)

    def is_sparse(self, path: str) -> bool:
        """Whether a sparse checkout leaves out this file, or files in this folder."""
        skipped = self._skipped
        return bool(skipped and (_holds(skipped, path) or _below(skipped, path)))

    def attributes(self, path: str) -> Attributes:
        reply = self._helper("check-attr", "-z", "--stdin", *_ATTRIBUTES).ask(nul_separated([path]))
        answer = b""
        while answer.count(0) < 3 * len(_ATTRIBUTES):
            answer += reply.read1() or self._ended("check-attr")
        name, ident, encoding, text, eol = os.fsdecode(answer).split("\0")[2::3]
        absent = ("unspecified", "unset")
        force_text = text == "set" or (text == "unspecified" and eol not in absent)
        name_or_none = None if name in (*absent, "set") else name
        return Attributes(name_or_none, ident == "set", encoding not in absent, force_text)

    def is_submodule(self, path: str) -> bool:
        if not (self.root / path).is_dir():
            return False
        entries = self.names("ls-files", "-z", "--stage", "--", f":(literal){path}")
        return any(entry.startswith("160000") and entry.endswith(f"\t{path}") for entry in entries)

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that are ignored and not tracked. They need not exist."""
        asked = {path: f"./{self._up_to_link(path)}" for path in paths if not _holds(self._index, path)}
        given = nul_separated(asked.values())
        check = ("check-ignore", "--no-index", "-z", "--stdin")  # Or git would read the index on each call.
        found = set(self.names(*check, stdin=given, ok=(0, 1)) if given else ())
        return {path for path in asked if asked[path] in found}

    def read(self, name: str) -> bytes | None:
        """A blob, by its ID or as `COMMIT:PATH`. None where there is none."""
        _, kind, data = self._object(name)
        return data if kind == "blob" else None

    def tree_id(self, commit: str, prefix: str) -> str | None:
        """What names a folder's content in a commit, if the commit has that folder."""
        if not prefix:
            return commit
        if commit == self.head:
            return self._head_folders.get(prefix)
        parent, _, name = prefix.rpartition("/")
        return self._folders_in(f"{commit}:{parent}").get(os.fsencode(name), b"").hex() or None

    def files(self, commit: str, prefix: str, names: Iterable[str]) -> Snapshot:
        """A few named files of a folder in a commit, as a checkout gives them."""
        tree = self.tree_id(commit, prefix)
        found = {name: self._smudged(joined(prefix, name), f"{tree}:{name}") for name in names if tree}
        return Snapshot.of({name: data for name, data in found.items() if data is not None})

    def tree(self, commit: str, prefix: str, *, stored: bool = False) -> Snapshot:
        """All files of a folder in a commit or tree: as a checkout gives them, or as they are `stored`."""
        listed = self.names("ls-tree", "-r", "-z", commit, "--", pathspec(prefix))
        records = (record.partition("\t") for record in listed)
        return self._checked_out(prefix, {path: facts.split()[::2] for facts, _, path in records}, stored)

    def differences(self, one: str | None, other: str) -> set[str]:
        """The paths in which two commits or trees differ. None is the empty tree."""
        if one is None:
            return set(self.names("ls-tree", "-r", "-z", "--name-only", other))
        return set(self.names("diff-tree", "-r", "-z", "--no-renames", "--name-only", one, other))

    def _object(self, name: str) -> tuple[str, str, bytes]:
        """Its ID, type and content. All are empty where there is none."""
        if "\n" in name:  # The helper takes one name to a line.
            name = self.run(*_OBJECT_OF, name, ok=(0, 1, 128)).strip()
        reply = self._helper("cat-file", "--batch").ask(os.fsencode(name) + b"\n")
        header = os.fsdecode(reply.readline() or self._ended("cat-file")).split()
        if len(header) != 3 or not header[2].isdigit():
            return "", "", b""
        return header[0], header[1], reply.read(int(header[2]) + 1)[:-1]

    def _folders_in(self, tree: str) -> dict[bytes, bytes]:
        """Their names and IDs. The last trees are kept, since one may hold thousands of skills."""
        if tree not in self._trees:
            if len(self._trees) == _TREES_KEPT:
                self._trees.clear()
            id, kind, data = self._object(tree)
            entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(id) // 2)
            entries = re.findall(entry, data) if kind == "tree" else []
            self._trees[tree] = {name: raw for mode, name, raw in entries if int(mode, 8) == stat.S_IFDIR}
        return self._trees[tree]

    def _remembered(self, rests_on: Iterable[Path], *args: str, ok: tuple[int, ...] = (0,)) -> str:
        return answers.remembered(self.root, args, rests_on, lambda: self.run(*args, ok=ok))

    def _files_of_head(self) -> list[Path]:
        return answers.files_of_head(self.folder, self.common_folder)

    def _up_to_link(self, path: str) -> str:
        """Git won't speak of a path behind a link, which a draft has if it turns the link into a folder."""
        folders = (path[:end] for end, character in enumerate(path) if character == "/")
        return next((folder for folder in folders if os.path.islink(f"{self.root}/{folder}")), path)

    def _checked_out(self, prefix: str, entries: Mapping[str, Sequence[str]], raw: bool = False) -> Snapshot:
        """`entries` gives git's mode and the blob for each path."""
        modes = {
            path.removeprefix(f"{prefix}/"): _MODES[mode]
            for path, (mode, _) in entries.items()
            if mode in _MODES
        }

        def load(path: str) -> bytes:
            blob = entries[full := joined(prefix, path)][1]
            data = self.read(blob) if raw or modes[path] == "link" else self._smudged(full, blob)
            if data is None:
                raise _failure("cat-file", os.fsencode(f"this clone lacks {full}, and could not fetch it"))
            return data

        return Snapshot(modes, load)

    def _smudged(self, path: str, blob: str) -> bytes | None:
        data = self.read(blob)
        if data is not None and self.attributes(path).rewrite:
            return os.fsencode(self.run("cat-file", "--filters", f"--path={path}", blob))
        return data

    @cached_property
    def _index(self) -> list[str]:
        names = self._remembered([self.folder / "index"], "ls-files", "-z").split("\0")[:-1]
        return sorted(dict.fromkeys(names))  # Git's order is kept, so the sort is quick.

    @cached_property
    def _skipped(self) -> list[str]:
        """The paths that are marked skip-worktree."""
        if not _may_be_sparse(self.folder):
            return []
        return sorted(entry[2:] for entry in self.names("ls-files", "-z", "-t") if entry[0] == "S")

    @cached_property
    def _head_paths(self) -> list[str]:
        return sorted(self.names("ls-tree", "-r", "-z", "--name-only", self.head)) if self.head else []

    @cached_property
    def _head_folders(self) -> dict[str, str]:
        """Each folder's tree ID. All are listed at once, since skills may lie under as many parents."""
        said = self._remembered(self._files_of_head(), "ls-tree", "-r", "-d", "-z", str(self.head))
        records = (record.partition("\t") for record in said.split("\0")[:-1])
        return {path: facts.rpartition(" ")[2] for facts, _, path in records}

    def _helper(self, *args: str) -> processes.Helper:
        """A long-running git process for this command. A forked worker starts its own."""
        key = os.getpid(), args[0]
        if key not in self._helpers:
            self._helpers[key] = processes.Helper(self.root, args)
        return self._helpers[key]

    def _ended(self, command: str) -> NoReturn:
        """A helper has given up, as it does where a partial clone can't reach its remote."""
        raise _failure(command, self._helpers.pop((os.getpid(), command)).last_words())
