"""The part of a seal that says how its files differ from those that they were made from.

With it any clone can work out the author's version, which is in no commit of ours, or only in one that a
squash has lost. Lines are named by short digests, so text that the owner takes out does not live on here.
"""

from __future__ import annotations

from typing import Any, NamedTuple, get_args

from skillsmith.frozen import Frozen
from skillsmith.snapshot import Mode


class Edit(NamedTuple):
    """`size` lines from `start` took the place of others."""

    start: int
    size: int
    check: str
    """A digest of those lines or, where there are none, of the line above."""
    was: str
    """The others' digests, with spaces between them."""


class FileOrigin(NamedTuple):
    path: str
    mode: Mode | None
    """None where there was no such file."""
    was: str | tuple[Edit, ...] = ()
    """The digest of the whole file, or the edits that were made to it."""


class Origin(Frozen):
    is_authors: bool
    """Whether it leads to a version of the author's. If not, it leads to the version before."""
    files: tuple[FileOrigin, ...] = ()
    lines: tuple[str, ...] = ()
    """The author's own words for the lines that are named."""

    def to_json(self) -> dict[str, object]:
        return {
            "from": "author" if self.is_authors else "previous",
            **({"files": self.files} if self.files else {}),
            **({"lines": self.lines} if self.lines else {}),
        }

    @classmethod
    def from_json(cls, data: Any) -> Origin:
        """Raises ValueError where it is damaged."""
        match {"files": [], "lines": [], **data} if isinstance(data, dict) else None:
            case {"from": "author" | "previous" as source, "files": list(files), "lines": list(lines)}:
                if all(isinstance(line, str) for line in lines):
                    return cls(source == "author", tuple(map(_file, files)), tuple(lines))
        raise _damaged()


def _file(data: Any) -> FileOrigin:
    match data:
        case [str(path), mode, str() | list() as was] if mode is None or mode in get_args(Mode):
            return FileOrigin(path, mode, was if isinstance(was, str) else tuple(map(_edit, was)))
    raise _damaged()


def _edit(data: Any) -> Edit:
    match data:
        case [int(start), int(size), str(check), str(was)] if start >= 0 and size >= 0:
            return Edit(start, size, check, was)
    raise _damaged()


def _damaged() -> ValueError:
    return ValueError("the seal is damaged: `origin` is not as skillsmith writes it")
