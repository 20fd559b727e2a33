"""The episodes that the user has been shown and has answered, so that each is offered once. Only IDs."""

from __future__ import annotations

from pathlib import Path

from skillsmith.folders import state_folder


def answered() -> set[str]:
    try:
        return set(_path().read_text(errors="replace").split())
    except OSError:
        return set()


def mark_answered(*ids: str) -> None:
    _path().parent.mkdir(parents=True, exist_ok=True)
    with _path().open("a") as file:
        file.write("".join(f"{one}\n" for one in ids))


def _path() -> Path:
    return state_folder() / "answered-episodes"
