"""The links that `link` has made on this machine, so that `check` can tell when one was replaced."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from skillsmith.folders import key_of, state_folder, write_atomically


def remember(links: Mapping[Path, Path]) -> None:
    """Note each link with the skill that it leads to. The links work without the note."""
    by_folder: dict[Path, dict[str, str]] = defaultdict(dict)
    for link, skill in links.items():
        if link.is_symlink():
            by_folder[link.parent][link.name] = str(skill)
    for folder, new in by_folder.items():
        with suppress(OSError):
            write_atomically(_note(folder), json.dumps({**made_in(folder), **new}).encode(), durable=False)


def made_in(folder: Path) -> dict[str, str]:
    """The names of our links in a folder, each with the path of its skill."""
    try:
        return dict(json.loads(_note(folder).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _note(folder: Path) -> Path:
    return state_folder() / "links" / f"{key_of(Path(os.path.realpath(folder)))}.json"
