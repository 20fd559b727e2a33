"""Git's last answer to a question, kept while the files that it rests on are untouched.

Importing GitPython takes longer than most reading commands need for all else. With these answers, a
command in a repository that has not changed starts no git.
"""

from __future__ import annotations

import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from skillsmith.folders import cache_folder, is_settled, key_of, may_cache, write_atomically


def remembered(root: Path, args: Sequence[str], rests_on: Iterable[Path], ask: Callable[[], str]) -> str:
    """What `ask` gives, or gave. Only one answer is kept for each git command, and never an empty one."""
    stamps = [_stamp(path) for path in rests_on]
    if None in stamps or not may_cache():
        return ask()
    path, key = cache_folder() / "git" / f"{key_of(root)}-{args[0]}.json", [*args, *stamps]
    with suppress(OSError, ValueError, TypeError):
        known, kept = json.loads(path.read_bytes())
        if known == key and isinstance(kept, str):
            return kept
    if answer := ask():
        with suppress(OSError):
            write_atomically(path, json.dumps([key, answer]).encode(), durable=False)
    return answer


def files_of_head(folder: Path, common_folder: Path) -> list[Path]:
    """All that decides which commit HEAD is, and which objects `git replace` puts in the place of its own.

    A ref is a file, a line of packed-refs or in a reftable.
    """
    found = [folder / "HEAD"]
    with suppress(OSError, ValueError):
        while (text := found[-1].read_bytes()).startswith(b"ref:"):
            ref = os.fsdecode(text[4:].strip())
            if common_folder / ref in found:
                break
            found += [folder / ref, common_folder / ref]
    tables = (one / "reftable" / "tables.list" for one in (folder, common_folder))
    return [*found, common_folder / "refs" / "replace", common_folder / "packed-refs", *tables]


def _stamp(path: Path) -> list[str | int] | None:
    """None if it can't be trusted to differ after the next change."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError):
        return None
    if stat.S_ISLNK(status.st_mode):  # Git reads a linked HEAD as a ref's name, and not as a path.
        return None
    is_old = is_settled(status.st_ctime_ns, time.time_ns())
    return [str(path), status.st_ino, status.st_size, status.st_ctime_ns] if is_old else None
