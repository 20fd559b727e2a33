"""A cache for hooks. An entry names the paths that it rests on, and stands while none of them changes."""

from __future__ import annotations

import os

from skillsmith import __version__, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

UNUSED_DAYS = 30


def get(key: str) -> Any:
    """None unless the entry still stands."""
    entry = None if os.environ.get("SKILLSMITH_NO_CACHE") else local.read(_path(key))
    if not isinstance(entry, dict) or entry.get("key") != [__version__, key]:
        return None
    return entry["value"] if all(_stamp(path) == stamp for path, stamp in entry["stamps"].items()) else None


def put(key: str, value: object, rests_on: Iterable[str], started: int) -> None:
    """Cache a value, unless a path that it rests on may have changed since `started` (in nanoseconds)."""
    from contextlib import suppress

    from skillsmith.folders import is_settled, may_cache

    stamps = {path: _stamp(path) for path in rests_on}
    if may_cache() and all(is_settled(stamp[0], started) for stamp in stamps.values() if stamp):
        with suppress(OSError):
            local.forget_old(os.path.dirname(_path(key)), UNUSED_DAYS)
            local.write(_path(key), {"key": [__version__, key], "stamps": stamps, "value": value})


def _path(key: str) -> str:
    return local.cache("handovers", local.file_name(key))


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_ctime_ns, status.st_ino, status.st_size]
