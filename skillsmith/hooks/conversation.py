"""What we remember of one conversation: the run of each skill that it used, and where it was held."""

from __future__ import annotations

import datetime
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from skillsmith.folders import key_of, write_atomically
from skillsmith.hooks.places import conversation_folder
from skillsmith.hosts.host import Event
from skillsmith.store.skill import Skill

KEEP_DAYS = 30
LOCK_SECONDS = 10


class Conversation:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run_of(self, skill: Skill) -> str | None:
        note = self._note("runs", skill.folder)
        return note.read_text() if note.exists() else None

    def used(self, skill: Skill, run: str) -> None:
        write_atomically(self._note("runs", skill.folder), run.encode(), durable=False)
        write_atomically(self._note("waiting", skill.folder), json.dumps(str(skill.folder)).encode())

    def waiting(self) -> list[str]:
        """The folders of the skills that were used since the last stop, the first one first."""
        notes = sorted((self.folder / "waiting").glob("[!.]*"), key=lambda note: note.stat().st_mtime_ns)
        return [json.loads(note.read_bytes()) for note in notes]

    def stop_waiting(self, folder: str) -> None:
        self._note("waiting", Path(folder)).unlink(missing_ok=True)

    def claim_hold(self, skill: Skill) -> bool:
        """True only the first time for a skill: in this conversation, or today if that is its setting."""
        daily = skill.home.settings.reflect == "daily"
        period = Conversation(self.folder.with_name(str(datetime.date.today()))) if daily else self
        note = period._note("held", skill.folder)
        note.parent.mkdir(parents=True, exist_ok=True)
        try:
            note.touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def _note(self, kind: str, skill_folder: Path) -> Path:
        return self.folder / kind / key_of(skill_folder)


@contextmanager
def joined(event: Event) -> Iterator[Conversation]:
    """One hook at a time: a host runs the project's and the user's side by side."""
    folder = Path(conversation_folder(event.host, event.conversation))
    if not folder.exists():
        _forget_old(folder.parent)
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with suppress(Timeout):  # A use that is recorded twice is better than one that is lost.
            stack.enter_context(FileLock(folder / "lock", timeout=LOCK_SECONDS))
        folder.touch()
        yield Conversation(folder)


def _forget_old(conversations: Path) -> None:
    for folder in conversations.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEEP_DAYS * 86_400:
                shutil.rmtree(folder)
