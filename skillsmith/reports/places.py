"""Paths as a code host counts them."""

from __future__ import annotations

import os
from pathlib import Path


def from_root(path: str, cwd: Path, root: Path) -> Path:
    """A finding's path, which is shown from `cwd`, from the repository's root. Absolute if it is outside."""
    full = Path(os.path.normpath(cwd / path))
    return full.relative_to(root) if full.is_relative_to(root) else full
