"""Which files an agent changed, by looking: what it says of its own tools leaves out its shell."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from pathlib import Path

from skillsmith.execution.files import walk
from skillsmith.snapshot import VOLATILE


class Footprint:
    def __init__(self, folder: Path, max_files: int) -> None:
        self._folder, self._max_files = folder, max_files
        self._before = self._stamps()

    def changed(self) -> list[str] | None:
        """Made, changed or removed since this object was; or None for a folder too large to tell."""
        before = self._before
        if before is None or (now := self._stamps()) is None:
            return None
        return sorted(path for path in {*before, *now} if before.get(path) != now.get(path))

    def _stamps(self) -> dict[str, tuple[int, int, int]] | None:
        found = walk(str(self._folder), lambda entry: entry.name in VOLATILE)
        files = ((path, entry) for path, entry in found if not entry.is_dir(follow_symlinks=False))
        stamps = {}
        for path, entry in islice(files, self._max_files):
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                stamps[path] = status.st_ino, status.st_size, status.st_mtime_ns
        return None if next(files, None) else stamps
