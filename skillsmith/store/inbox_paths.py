"""Where the inboxes are. Every command looks into them, so this loads none of the parsers."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from pathlib import Path

from skillsmith import local
from skillsmith.store.git.repository import find_root
from skillsmith.store.home import SCRATCH

INBOX = "inbox"
WAITING = ".json"
REFUSED = ".refused"


def inboxes(cwd: Path, root: Path | None = None) -> list[Path]:
    """The inboxes of the home at `root`, of the user, and of the project around `cwd`, best first.

    In a host's sandbox the last may be the only one that can be written.
    """
    places = [root / SCRATCH] if root else []
    places += [Path(local.state("mail")), (find_root(cwd) or cwd) / SCRATCH]
    return [place / INBOX for place in dict.fromkeys(places)]


def delivery_files(cwd: Path, root: Path | None = None, suffix: str = WAITING) -> list[Path]:
    """The files in those inboxes, the oldest first."""
    found: list[Path] = []
    for place in inboxes(cwd, root):
        with suppress(OSError):
            found += (place / name for name in os.listdir(place) if name.endswith(suffix) and name[0] != ".")
    return sorted(found, key=lambda path: path.name)


def try_writing(folder: Path) -> None:
    """Raises OSError if no file can be made there. A sandbox may refuse what the permissions allow."""
    import tempfile

    nearest = next(path for path in (folder, *folder.parents) if path.is_dir())  # A run may have wiped it.
    tempfile.TemporaryFile(dir=nearest, prefix=".", suffix=".skillsmith-tmp").close()


def is_read_only(error: OSError) -> bool:
    return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
