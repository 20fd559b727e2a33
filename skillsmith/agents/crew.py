"""The agents that `test` and `evolve` work with, each in its sandbox."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from skillsmith.agents import presets
from skillsmith.agents.place import Place
from skillsmith.agents.presets import Agent
from skillsmith.agents.prompt_cases import Examiner
from skillsmith.agents.watcher import Watcher
from skillsmith.evolving import reading, rounds
from skillsmith.evolving.replies import Talk
from skillsmith.evolving.rounds import Evolved
from skillsmith.loop.testing import CasesRun, run_cases
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


def run_cases_with_agent(
    library: Library,
    name: str,
    agent: str | None = None,
    *,
    grader: str | None = None,
    reviewer: str | None = None,
    watcher: Watcher | None = None,
) -> CasesRun:
    """Run all cases: `agent` does the prompt cases, and `reviewer` reads the change for harm.

    With no `grader`, a second copy of the agent grades them.
    """
    skill, watcher = library.find(name), watcher or Watcher()
    examiner = read = None
    if agent is not None:
        performer = presets.find(skill.home, agent)
        grading = presets.find(skill.home, grader) if grader else performer.without_role()
        examiner = Examiner(skill, performer, grading, watcher)
    if reviewer is not None:
        talk = partial(_read_only, presets.find(skill.home, reviewer), skill, watcher)
        read = partial(reading.read, name=reviewer, reviewer=talk)
    return run_cases(library, name, examiner, read)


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
        self.reviewer_name = reviewer
        self.examiner = Examiner(skill, self._author.without_role(), self._reviewer.without_role(), watcher)

    @contextmanager
    def author(self, draft: Path) -> Iterator[Talk]:
        from skillsmith.agents.conversation import Conversation

        self._reviewer.command()  # Learn that it is missing before the author has spent anything.
        with Conversation(self._author, Place(self._skill, draft, writable=[draft]), self._watcher) as talk:
            yield talk.answer

    def reviewer(self, draft: Path) -> AbstractContextManager[Talk]:
        return _read_only(self._reviewer, self._skill, self._watcher, draft)

    def tell(self, step: str) -> None:
        self._watcher.note(step)


@contextmanager
def _read_only(agent: Agent, skill: Skill, watcher: Watcher, folder: Path) -> Iterator[Talk]:
    from skillsmith.agents.conversation import Conversation

    watcher.note(f"{agent.name} reads the change")
    with Conversation(agent, Place(skill, folder, writable=[]), watcher) as talk:
        yield talk.answer
