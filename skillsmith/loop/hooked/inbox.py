"""Filing the rows that wait in an inbox, whichever skills they are for."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from skillsmith.findings import SkillsmithError
from skillsmith.store import inbox_paths
from skillsmith.store.git.repository import is_root
from skillsmith.store.home import Home


def file_waiting(cwd: Path) -> None:
    """File what the user's inbox and this project's hold. It never waits, and never fails."""
    if not (paths := inbox_paths.delivery_files(cwd)):
        return
    from skillsmith.store import inbox
    from skillsmith.store.opening import settle

    for root in {delivery.root for delivery in inbox.read(paths) if delivery.root.is_dir()}:
        with suppress(SkillsmithError, OSError):
            settle(Home(root, in_git=is_root(root), cwd=cwd), orphan_seconds=0)
