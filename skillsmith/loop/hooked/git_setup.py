"""Where git looks for hooks, and the user's own git settings, for `hooks install`."""

from __future__ import annotations

from pathlib import Path

from skillsmith.store.git.repository import Repository, find_root

# Front ends may not import the store, so `find_root` is offered to them here.
__all__ = ["find_root", "global_folder", "hooks_folder", "is_gits_own", "set_global_folder"]


def hooks_folder(root: Path) -> Path:
    return _git_path(root, "--git-path", "hooks")


def is_gits_own(path: Path, cwd: Path) -> bool:
    """Whether a path lies in .git, where nobody can commit it."""
    return path.is_relative_to(_git_path(cwd, "--git-common-dir"))


def global_folder(key: str) -> Path | None:
    """A folder that the user's git settings name. A relative one is a different one in each repository."""
    folder = Path(_config("--includes", "--type=path", "--get", key, ok=(0, 1)).removesuffix("\n"))
    return folder if folder.is_absolute() else None


def set_global_folder(key: str, folder: Path | None) -> None:
    """None takes the setting out."""
    _config(*((key, str(folder)) if folder else ("--unset", key)))


def _git_path(folder: Path, *args: str) -> Path:
    return (folder / Repository(folder).run("rev-parse", *args).removesuffix("\n")).resolve()


def _config(*args: str, ok: tuple[int, ...] = (0,)) -> str:
    return Repository(Path.home()).run("config", "--global", *args, ok=ok)
