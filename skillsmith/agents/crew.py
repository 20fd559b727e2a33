"""The agents that `evolve` works with, each in its sandbox."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skillsmith.agents import presets
from skillsmith.agents.place import Place
from skillsmith.agents.prompt_cases import Examiner
from skillsmith.agents.watcher import Watcher
from skillsmith.evolving import rounds
from skillsmith.evolving.replies import Talk
from skillsmith.evolving.rounds import Evolved
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


def evolve(
    library: Library, names: Sequence[str] = (), *, author: str, reviewer: str, watcher: Watcher | None = None
) -> Evolved:
    """Have two agents leave a draft for each skill that has something due. Nothing is applied."""
    return rounds.evolve(
        library, names, lambda skill: AgentCrew(skill, author, reviewer, watcher or Watcher())
    )


class AgentCrew:
    """The `evolving.rounds.Crew` of real agents. Making one starts none of them."""

    def __init__(self, skill: Skill, author: str, reviewer: str, watcher: Watcher) -> None:
        self._skill, self._watcher = skill, watcher
        self._author, self._reviewer = (presets.find(skill.home, name) for name in (author, reviewer))
        self.examiner = Examiner(skill, self._author.without_role(), self._reviewer.without_role(), watcher)

    @contextmanager
    def author(self, draft: Path) -> Iterator[Talk]:
        from skillsmith.agents.conversation import Conversation

        self._reviewer.command()  # Learn that it is missing before the author has spent anything.
        with Conversation(self._author, Place(self._skill, draft, writable=[draft]), self._watcher) as talk:
            yield talk.answer

    @contextmanager
    def reviewer(self, draft: Path) -> Iterator[Talk]:
        from skillsmith.agents.conversation import Conversation

        with Conversation(self._reviewer, Place(self._skill, draft, writable=[]), self._watcher) as talk:
            yield talk.answer

    def tell(self, step: str) -> None:
        self._watcher.note(step)
