"""What we remember of one conversation: each skill's last use in it, and how far its transcript is read."""

from __future__ import annotations

import os

from skillsmith import local
from skillsmith.hooks.places import WATCHING, conversation_folder, main_file, maybe_renamed_to
from skillsmith.hosts.host import Event

KEEP_DAYS = 30
REMINDERS = 3
"""A use is watched for its own turn, and for so many more of the user's prompts."""
MAX_QUOTED = 5

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Use(TypedDict):
        id: str
        name: str
        handle: str
        counter: str
        reflect: str
        is_this_turn: bool
        """Until the next stop or prompt, loading the skill again is the same use."""
        is_last: bool
        """Whether no other skill was loaded after it."""
        prompts_left: int
        is_watched: bool
        is_due: bool
        """Whether the next stop is to be held for it, friction or not."""
        was_held: bool
        friction: list[str]
        """The keys of the frictions that the next stop quotes. The user's words stay in the transcript."""
        friction_from: int

    class State(TypedDict):
        uses: dict[str, Use]
        """By the skill's folder, the latest last."""
        turn: str
        offset: int
        tasks: list[str]
        """What was running in the background at the last stop."""
        is_compacted: bool


class Conversation:
    """A context manager that lets in one hook at a time: a host runs the project's and the user's at once."""

    def __init__(self, event: Event) -> None:
        self._event = event
        self.folder = conversation_folder(event.host, event.conversation)
        self._lock = local.Lock(f"{self.folder}/lock")

    def __enter__(self) -> Conversation:
        if not os.path.exists(self.folder):
            local.forget_old(os.path.dirname(self.folder), KEEP_DAYS)
        self._lock.__enter__()
        fresh: State = {"uses": {}, "turn": "", "offset": 0, "tasks": [], "is_compacted": False}
        found = local.read(f"{self.folder}/state")
        self.state: State = found if isinstance(found, dict) and found.keys() == fresh.keys() else fresh  # type: ignore[assignment]
        self.uses = self.state["uses"]
        return self

    def __exit__(self, *_: object) -> None:
        try:
            local.write(f"{self.folder}/state", self.state)
            waits = (use["is_watched"] or use["is_due"] or use["friction"] for use in self.uses.values())
            if self.state["is_compacted"] or any(waits):
                os.close(os.open(f"{self.folder}/{WATCHING}", os.O_CREAT))
            elif os.path.exists(f"{self.folder}/{WATCHING}"):
                os.unlink(f"{self.folder}/{WATCHING}")
        finally:
            self._lock.__exit__()

    def catch_up(self) -> None:
        """Take in what has happened since the last event."""
        self._read_friction()
        self.follow_renames()

    def follow_renames(self) -> None:
        """Move each use to the folder and name that its skill has now. A rename keeps the skill's counter."""
        self.uses = self.state["uses"] = dict(self._followed(*one) for one in self.uses.items())

    def _followed(self, folder: str, use: Use) -> tuple[str, Use]:
        for other in () if main_file(folder) else maybe_renamed_to(folder):
            from skillsmith.loop.hooked.use import handover

            if (skill := handover(other, self._event.cwd)) and skill["counter"] == use["counter"]:
                return other, {**use, "name": skill["name"], "handle": skill["handle"]}
        return folder, use

    def _read_friction(self) -> None:
        """Read what the host has recorded since we last looked, and count the friction in it.

        A failing command is that of the skill that it names. Anything else is that of the last one loaded.
        """
        event, start = self._event, self.state["offset"]
        end = os.path.getsize(event.transcript) if os.path.isfile(event.transcript) else start
        watched = {folder: use for folder, use in self.uses.items() if use["is_watched"]}
        if end == start or not watched:
            self.state["offset"] = end
            return
        from skillsmith.hosts.transcripts import recent
        from skillsmith.hosts.transcripts.conversation import FAILED
        from skillsmith.loop.hooked.use import count_friction

        found = recent(event.host.name, event.transcript, start)
        self.state["offset"] = found.offset
        for folder, use in watched.items():
            own = [
                one.key
                for one in found.frictions
                if (one.runs(use["name"], folder) if one.kind == FAILED else use["is_last"])
            ]
            if own:
                count_friction(use["counter"], use["id"])
            if own and (use["reflect"] == "signal" or use["is_due"]):
                use["friction_from"] = use["friction_from"] if use["friction"] else start
                use["friction"] = [*use["friction"], *own][-MAX_QUOTED:]

    def is_first_today(self, folder: str) -> bool:
        """True once a day for a skill, whichever conversation asks."""
        import datetime

        today = os.path.join(os.path.dirname(self.folder), str(datetime.date.today()))
        try:
            os.makedirs(f"{today}/{local.file_name(folder)}")
        except FileExistsError:
            return False
        return True
