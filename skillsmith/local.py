"""Small JSON files in the user's state and cache folders, for hooks.

Other code uses `folders`, whose imports take longer than a whole hook event. The two folders follow the
XDG convention on every system.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOCK_SECONDS = 5.0


def state(*parts: str) -> str:
    top = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(top, "skillsmith", *parts)


def cache(*parts: str) -> str:
    top = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(top, "skillsmith", *parts)


def file_name(text: str) -> str:
    """Sixteen hex digits that stand for any text: its remainder by the largest prime below 2**64."""
    number = int.from_bytes(b"\1" + text.encode(errors="surrogatepass"))
    return f"{number * 0x9E3779B97F4A7C15 % (2**64 - 59):016x}"


def git_folder(root: str) -> str:
    """Git's own folder for the work tree at `root`, found without starting git."""
    return _followed(f"{root}/.git") or os.path.realpath(f"{root}/.git")


def shared_git_folder(root: str) -> str:
    """Git's folder for what all of the repository's work trees share."""
    own = git_folder(root)
    return _followed(f"{own}/commondir") or own


def _followed(pointer: str) -> str | None:
    """The path in a git pointer file, such as a worktree's `.git`. None if there is no such file."""
    if not os.path.isfile(pointer):
        return None
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.read()).rstrip("\r\n").removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))


def read(path: str) -> Any:
    """None if the file is missing or damaged."""
    import json

    try:
        with open(path, "rb") as file:
            return json.loads(file.read())
    except (OSError, ValueError):
        return None


def write(path: str, value: object) -> None:
    """Write JSON atomically: a reader gets the old content or the new."""
    import json

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    temporary = f"{path}.{os.urandom(4).hex()}"
    with open(temporary, "w") as file:
        file.write(json.dumps(value))
    os.replace(temporary, path)


def forget_old(folder: str, days: int) -> None:
    """Remove what has not changed for so long."""
    import time

    try:
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > days * 86_400:
                import shutil

                shutil.rmtree(entry) if entry.is_dir() else os.unlink(entry)
    except OSError:
        pass  # Another hook is at it too, or there is no such folder yet.


class Lock:
    """One process at a time. After LOCK_SECONDS it goes on anyway: a stuck hook must not stop the next."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        import fcntl
        import time

        os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        for _ in range(int(LOCK_SECONDS * 200)):
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                time.sleep(1 / 200)

    def __exit__(self, *_: object) -> None:
        os.close(self._file)
