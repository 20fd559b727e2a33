"""What is found in a transcript, in the same terms for every host."""

import os

REJECTED = "rejected"
INTERRUPTED = "interrupted"
FAILED = "failed"

MAX_CHARACTERS = 2000
"""The most that is kept of the user's words, or of a command."""
_MAX_NAME = 1000
"""The most characters kept of a name, a path, an ID or a time."""
_MAX_FOUND = 5000
"""The most uses, and the most frictions, kept of one conversation."""
_LATEST = 20
"""A load or a failing command is compared with this many of the uses before it."""


class Use:
    """One load of a skill."""

    def __init__(self, key: str, time: str, name: str, folder: str, turn: int) -> None:
        self.key = key
        """The same in every copy of the record."""
        self.time = time
        self.name = name
        """As the host has it, so perhaps `plugin:skill`."""
        self.folder = folder
        """Empty if the host does not say."""
        self.turn = turn


class Friction:
    def __init__(self, kind: str, key: str, time: str, call: str, cwd: str, turn: int) -> None:
        self.kind = kind
        self.key = key
        self.time = time
        self.call = call
        """The command that failed, or the tool that was rejected, with its command or file."""
        self.cwd = cwd
        self.turn = turn
        self.said = ""
        """What the user typed with a rejection; or else, unless a command failed, their next prompt."""
        self.use: Use | None = None
        """The skill loaded last before it. For a failure, the loaded skill whose own command it is."""

    def runs(self, name: str, folder: str = "") -> bool:
        """Whether the command is this skill's own: it names the folder, runs in it, or is `run NAME`."""
        name = _bare(name)
        place = "/".join(folder.rstrip("/").split("/")[-2:]).lstrip("/") if folder else f"skills/{name}"
        line = f" {self.call} {self.cwd} ".translate(_AS_WORDS)
        ours = (f" {program} run {name} " for program in ("skillsmith", "skill"))
        return any(words in line for words in (f" {place} ".translate(_AS_WORDS), *ours))


_AS_WORDS = str.maketrans(dict.fromkeys("/\"'`;&|()=\t\n", " "))


class Conversation:
    """A reader reports to this record by record. It can be kept, and taken up again at `offset`.

    A `key` is the host's ID for a record or a tool call. What is reported again under one counts once.
    """

    def __init__(self, offset: int = 0, *, follows_load: bool = False) -> None:
        self.offset = offset
        self.uses: list[Use] = []
        self.frictions: list[Friction] = []
        self.unread = 0
        """Records that were damaged or too long, or came past the limit of what is kept."""
        self.follows_load = follows_load
        """Whether the caller knows of a load before `offset`, and so wants all friction."""
        self.is_delegated = False
        """Whether its prompts and interruptions come from another agent."""
        self._keys: set[str] = set()
        self._current: Use | None = None
        self._current_at: dict[str, Use | None] = {}
        """For each prompt, the skill loaded last before it."""
        self._wordless: list[Friction] = []
        self._turn = 0

    @property
    def wants_friction(self) -> bool:
        return self.follows_load or bool(self.uses)

    @property
    def wants_prompts(self) -> bool:
        return bool(self.uses or self._wordless)

    def loaded(self, key: str, time: str, name: str, folder: str = "") -> None:
        """Record a use, at most once a turn for each skill: hosts record one load in several steps."""
        given, folder = _clipped(name, _MAX_NAME), _clipped(folder, _MAX_NAME)
        if not (name := given or os.path.basename(folder)):
            return
        for use in reversed(self.uses[-_LATEST:]):
            is_its_folder = use.key == key and folder and not use.folder
            if is_its_folder or (use.turn == self._turn and _bare(use.name) == _bare(name)):
                if folder and not use.folder:
                    use.name, use.folder = given or use.name, folder
                self._current = use
                self._is_new(f"{key} {name}", self.uses)
                return
        if self._is_new(f"{key} {name}", self.uses):
            self._current = Use(key[:_MAX_NAME], time[:_MAX_NAME], name, folder, self._turn)
            self.uses.append(self._current)

    def not_loaded(self, key: str) -> None:
        """The tool call failed, so whatever it set out to load was not used."""
        if undone := [use for use in self.uses[-_LATEST:] if use.key == key]:
            self.uses[-_LATEST:] = [use for use in self.uses[-_LATEST:] if use not in undone]
            self._current = self.uses[-1] if self.uses else None

    def prompted(self, key: str, words: str) -> None:
        if self.is_delegated or not self.wants_prompts or (key := key[:_MAX_NAME]) in self._current_at:
            return
        if len(self._current_at) < _MAX_FOUND:
            self._current_at[key] = self._current
        for friction in self._wordless:
            friction.said = _clipped(words)
        self._wordless = []
        self._turn += 1

    def rewound(self, key: str) -> None:
        """The user went back to before a prompt. What happened still counts, but later loads are gone."""
        self._current = self._current_at.get(key)

    def rejected(self, key: str, time: str, call: str, said: str = "") -> None:
        self.not_loaded(key)
        if friction := self._add(REJECTED, key, time, call):
            friction.said, friction.use = _clipped(said), self._current
            self._wordless += [] if friction.said else [friction]

    def interrupted(self, key: str, time: str) -> None:
        """Record an interruption, unless it is only the end of the turn after a rejection."""
        if self._wordless:
            self._is_new(key, self.frictions)
        elif not self.is_delegated and (friction := self._add(INTERRUPTED, key, time)):
            friction.use = self._current
            self._wordless.append(friction)

    def failed(self, key: str, time: str, command: str, cwd: str = "") -> None:
        self.not_loaded(key)
        if command and (friction := self._add(FAILED, key, time, command, cwd)):
            owners = (use for use in reversed(self.uses[-_LATEST:]) if friction.runs(use.name, use.folder))
            friction.use = next(owners, None)
            if not (friction.use or self.follows_load):
                self.frictions.pop()
                self._keys.discard(friction.key)

    def _add(self, kind: str, key: str, time: str, call: str = "", cwd: str = "") -> Friction | None:
        if not (self.wants_friction and self._is_new(key, self.frictions)):
            return None
        key, time, cwd = key[:_MAX_NAME], time[:_MAX_NAME], cwd[:_MAX_NAME]
        self.frictions.append(Friction(kind, key, time, _clipped(call), cwd, self._turn))
        return self.frictions[-1]

    def _is_new(self, key: str, among: list[Use] | list[Friction]) -> bool:
        if (key := key[:_MAX_NAME]) in self._keys:
            return False
        if len(among) >= _MAX_FOUND or len(self._keys) >= 3 * _MAX_FOUND:
            self.unread += 1
            return False
        self._keys.add(key)
        return True


def _bare(name: str) -> str:
    return name.rpartition(":")[2]


def _clipped(text: str, limit: int = MAX_CHARACTERS) -> str:
    """Cut between words, so that no half of a secret is left, and without the halves of surrogate pairs."""
    text = text[: 2 * limit].strip()
    if len(text) > limit:
        text = f"{text[: limit - 2].rsplit(None, 1)[0]} …"
    return text.encode(errors="replace").decode()
