"""What a merge leaves for the owner to settle, and how a draft shows that it is not settled yet."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from skillsmith.findings import Finding
from skillsmith.snapshot import Snapshot

OURS, DIVIDER, THEIRS = "<<<<<<< ours", "=======", ">>>>>>> the author's"
OUR_COPY, THEIR_COPY = ".conflict-ours", ".conflict-theirs"
"""Where markers can't be written, each side's file gets one of these endings."""

ConflictKind = Literal["text", "binary", "author-removed", "we-removed", "file-and-folder"]

_WHAT: dict[ConflictKind, str] = {
    "text": "the author changed these lines, and so did we",
    "binary": "the author changed this file, and so did we",
    "author-removed": "the author removed this file, which we had changed",
    "we-removed": "the author changed this file, which we had removed",
    "file-and-folder": "this is a file on one side, and a folder on the other",
}
_SETTLE_TEXT = "leave the lines as they should be, and delete the three markers"
_SETTLE_FILE = f"delete each file that ends in {OUR_COPY} or {THEIR_COPY}, or take that ending off to keep it"
_MARKER = re.compile(f"^(?:{OURS}|{THEIRS})\r?$".encode(), re.M)
_OUR_SIDE = re.compile(f"^{OURS}\r?\n.*?^{DIVIDER}\r?\n|^{THEIRS}\r?\n".encode(), re.M | re.S)


@dataclass(frozen=True, order=True)
class Conflict:
    path: str
    kind: ConflictKind
    line: int | None = None
    """Where its markers start."""


def finding(conflict: Conflict) -> Finding:
    hint = _SETTLE_TEXT if conflict.kind == "text" else _SETTLE_FILE
    return Finding("update/conflict", _WHAT[conflict.kind], path=conflict.path, line=conflict.line, hint=hint)


def unsettled(files: Snapshot) -> list[Finding]:
    """What a draft still holds of a merge's conflicts."""
    message, found = "this conflict is not settled yet", []
    for path in files:
        if path.endswith((OUR_COPY, THEIR_COPY)):
            found.append(Finding("update/conflict", message, path=path, hint=_SETTLE_FILE))
        elif marker := _MARKER.search(data := files.read(path)):
            line = data.count(b"\n", 0, marker.start()) + 1
            found.append(Finding("update/conflict", message, path=path, line=line, hint=_SETTLE_TEXT))
    return found


def settled_for_author(files: Snapshot) -> Snapshot:
    """The merge as it would be if the author won every conflict."""
    sources = {path.removesuffix(THEIR_COPY): path for path in files if not path.endswith(OUR_COPY)}
    modes = {path: files.modes[source] for path, source in sources.items()}
    return Snapshot(modes, lambda path: _OUR_SIDE.sub(b"", files.read(sources[path])))
