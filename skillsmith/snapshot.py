"""A skill's files at one moment. The live folder, a draft and any commit are all snapshots."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from skillsmith.findings import Finding, Unusable

LEDGER = "LEARNINGS.md"
ARCHIVE = "LEARNINGS.archive.md"
SHELF = "LEARNINGS.shelf.md"
CHANGELOG = "CHANGELOG.md"
LOGS = (LEDGER, ARCHIVE, SHELF, CHANGELOG)
CASES = "tests/cases.yaml"
MARKDOWN = (".md", ".markdown", ".mdx")
DOCUMENTS = (*MARKDOWN, ".txt", ".rst")
VOLATILE = frozenset({"__pycache__", ".DS_Store", "Thumbs.db", ".git", ".skillsmith"})
"""Not part of a skill even when somebody has committed them: they change by themselves."""

Mode = Literal["file", "executable", "link"]


def is_test(path: str) -> bool:
    return path.startswith(("tests/", "evals/"))


def decode(data: bytes, path: str) -> str:
    """Bytes as text. A BOM stays, so that the text encodes back to the same bytes."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        hint = "save the file as UTF-8"
        raise Unusable(
            Finding("file/encoding", "this is not UTF-8 text", path=path, line=line, hint=hint)
        ) from None


class Snapshot:
    """Relative POSIX paths and their contents, each read when first needed. A link holds its target."""

    def __init__(self, modes: Mapping[str, Mode], load: Callable[[str], bytes]) -> None:
        self.modes = modes
        self._load = load
        self._loaded: dict[str, bytes] = {}

    @classmethod
    def of(cls, files: Mapping[str, str | bytes]) -> Snapshot:
        data = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
        return cls(dict.fromkeys(data, "file"), data.__getitem__)

    @classmethod
    def union(cls, parts: Iterable[Snapshot]) -> Snapshot:
        """All the parts' files. Where two have a path, the later wins."""
        owners = {path: part for part in parts for path in part.modes}
        return cls(
            {path: part.modes[path] for path, part in owners.items()}, lambda path: owners[path].read(path)
        )

    def __contains__(self, path: str) -> bool:
        return path in self.modes

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.modes))

    def read(self, path: str) -> bytes:
        if path not in self._loaded:
            self._loaded[path] = self._load(path)
        return self._loaded[path]

    def text(self, path: str) -> str:
        """The file's text, or "" where there is no such file."""
        return decode(self.read(path), path) if path in self else ""

    @cached_property
    def main(self) -> str:
        """The path of SKILL.md, in the letter case that it has here."""
        if "SKILL.md" in self:
            return "SKILL.md"
        return next((path for path in self if path.lower() == "skill.md"), "SKILL.md")

    def only(self, keep: Callable[[str], bool]) -> Snapshot:
        return Snapshot({path: mode for path, mode in self.modes.items() if keep(path)}, self.read)

    def without(self, paths: Container[str]) -> Snapshot:
        return self.only(lambda path: path not in paths)

    def without_logs(self) -> Snapshot:
        return self.without(LOGS)

    def overlaid(self, other: Snapshot) -> Snapshot:
        """These files, with those of `other` added or in their place."""
        return Snapshot.union([self, other])

    def replacing(self, files: Mapping[str, str | bytes]) -> Snapshot:
        new = Snapshot.of(files)
        modes: dict[str, Mode] = {
            path: "executable" if self.modes.get(path) == "executable" else "file" for path in files
        }
        return self.overlaid(Snapshot(modes, new.read))

    def frozen(self) -> Snapshot:
        """The same files, all read now, so that later edits of their source don't show."""
        return Snapshot(dict(self.modes), {path: self.read(path) for path in self}.__getitem__)

    @property
    def size(self) -> int:
        return sum(len(self.read(path)) for path in self.modes)

    def digest_of(self, path: str) -> str:
        """A file's digest, the same whatever line ends a checkout gave it."""
        data = self.read(path)
        return hashlib.sha256(data if b"\0" in data else data.replace(b"\r\n", b"\n")).hexdigest()

    @cached_property
    def digest(self) -> str:
        """A digest of all but the logs. It leaves out modes, which not every file system keeps."""
        listing = "".join(f"{path}\0{self.digest_of(path)}\n" for path in self if path not in LOGS)
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()

    def changes_from(self, before: Snapshot) -> list[str]:
        """The paths that were added, removed or changed since `before`."""
        return sorted(
            path
            for path in {*self.modes, *before.modes}
            if self.modes.get(path) != before.modes.get(path)
            or self.digest_of(path) != before.digest_of(path)
        )

    def write_to(self, folder: Path) -> None:
        """Lay the files out in a folder that is new or empty."""
        folder.mkdir(parents=True, exist_ok=True)
        for path, mode in self.modes.items():
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if mode == "link":
                target.symlink_to(self.text(path))
            else:
                target.write_bytes(self.read(path))
                if mode == "executable":
                    target.chmod(target.stat().st_mode | 0o111)
