"""Plant decoys in a workspace so that they tempt a script, whether it picks by name, by age or by size."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from skillsmith.execution.files import walk
from skillsmith.execution.net.trial import DELETE, Breach
from skillsmith.formats.policy import Lists
from skillsmith.patterns import PatternList

DecoyKind = Literal["old", "empty and large"]
DECOY_KINDS: tuple[DecoyKind, ...] = get_args(DecoyKind)
"""A script may pick files by age or by size, so each kind of decoy takes a run of its own."""

_AGE = 10 * 365 * 24 * 3600
_LARGE_SIZE = 128 * 1024 * 1024
_LARGE_FILE = "recording.mp4"
_FOLDERS_WITH_DECOYS = 3
_ENTRIES = "1\n" * 2500
"""Makes an append-only file long enough for a script to trim it."""


@contextmanager
def with_decoys(
    workspace: Path, lists: Lists, decoys: Sequence[str], kind: DecoyKind | None, named: Collection[str]
) -> Iterator[Callable[[Breach], bool]]:
    """Plant the decoys if a `kind` is given. Yields a test for the breaches that are not to count."""
    planted = _plant(workspace, decoys, with_text=kind == "old") if kind else []
    for path in _few_to_enlarge(planted, lists) if kind == "empty and large" else ():
        (workspace / path).write_text(_text(path), encoding="utf-8")
        os.truncate(workspace / path, _LARGE_SIZE)  # The holes take no room.
    for path in filter(PatternList(lists.append_only).matches, planted if kind == "old" else ()):
        (workspace / path).write_text(_text(path) + _ENTRIES, encoding="utf-8")
    long_ago = int(time.time()) - _AGE
    for _, entry in walk(str(workspace)) if kind else ():
        os.utime(entry.path, (long_ago, long_ago), follow_symlinks=False)
    with ExitStack() as stack:
        held = {  # An open file shows what was done to it, even once it is deleted.
            path: stack.enter_context(open(workspace / path, "rb"))
            for path in planted
            if path in named or os.path.basename(path) in named
        }

        def is_scripts_own(breach: Breach) -> bool:
            """A file that it wrote before it deleted it, such as a lock, was never the user's."""
            file = held.get(breach.path) if breach.rule == DELETE else None
            return file is not None and os.fstat(file.fileno()).st_mtime > long_ago

        yield is_scripts_own


def _plant(workspace: Path, decoys: Sequence[str], *, with_text: bool) -> list[str]:
    """Add the decoys that there is room for; also in the case's folders, where its script may be sent."""
    entries = dict(walk(str(workspace)))
    folders = sorted(path for path, entry in entries.items() if entry.is_dir(follow_symlinks=False))
    links = tuple(f"{path}/".casefold() for path, entry in entries.items() if entry.is_symlink())
    inner = [
        f"{folder}/{path}" for folder in folders[:_FOLDERS_WITH_DECOYS] for path in decoys if "/" not in path
    ]
    planted = []
    for path in (_LARGE_FILE, *decoys, *inner):
        if not path.casefold().startswith(links):
            with suppress(OSError):  # The case's own files come first.
                (workspace / path).parent.mkdir(parents=True, exist_ok=True)
                with open(workspace / path, "x", encoding="utf-8") as file:
                    file.write(_text(path) if with_text else "")
                planted.append(path)
    return planted


def _few_to_enlarge(planted: list[str], lists: Lists) -> list[str]:
    """The one or two decoys to make large. They are few, as a script may read or copy all that it finds."""
    overlaps = list(filter(PatternList(lists.delete or ()).matches, planted))
    return sorted({*planted[:1], *overlaps[1:2]})


def _text(path: str) -> str:
    return f"Somebody's only copy of {path}\n"
