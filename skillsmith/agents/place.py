"""Where an agent works, and what it can write there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.agents.presets import Agent
from skillsmith.execution import sandbox
from skillsmith.store.home import SETTINGS
from skillsmith.store.skill import Skill


@dataclass(frozen=True)
class Place:
    skill: Skill
    """The live skill that the work is about."""
    cwd: Path
    writable: Sequence[Path] | None
    """The sandbox allows these, and the agent's own state. None is a real run, with no sandbox."""
    bundle: Path | None = None
    """The skill's files, where the agent needs them beside `cwd`."""
    variables: Mapping[str, str] = field(default_factory=dict)
    servers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """MCP servers: each one's name and command."""
    watched: str | None = None
    """For `process.run`, to put the agent under a safety net."""

    def command(self, agent: Agent, temporary: Path) -> list[str]:
        argv = agent.command()
        if self.bundle and agent.preset.folder_option:
            argv += [agent.preset.folder_option, str(self.bundle)]
        # A case's variables are set inside the sandbox, and cannot send the agent's key elsewhere.
        variables = {
            name: value
            for name, value in self.variables.items()
            if name == "PATH" or not agent.is_steered_by(name)
        }
        if self.writable is not None:
            variables["TMPDIR"] = str(temporary)
        argv = ["/usr/bin/env", "--", *map("=".join, variables.items()), *argv]
        if self.writable is None:
            return argv
        return sandbox.with_writes_confined(argv, write=[*self.writable, temporary, *self._state(agent)])

    def _state(self, agent: Agent) -> Iterator[Path]:
        """The agent's own folders, less the library, which may well be in `~/.claude/skills`."""
        folder, home = self.skill.folder, self.skill.home
        skills = folder if folder == home.root or folder.parent == home.root else folder.parent
        barred = [skills, home.scratch, home.root / ".git", home.root / SETTINGS]
        for written in _state_paths(agent):
            path = agent.path(written)
            if written.endswith("/"):
                path.mkdir(parents=True, exist_ok=True)
            yield from _around(path.resolve(), barred)


def own_paths(agent: Agent) -> list[str]:
    """How the paths of the agent's own state start, so that the net takes them for housekeeping."""
    paths = (agent.path(written).resolve() for written in _state_paths(agent))
    return [str(path) if path.is_file() else f"{path}/" for path in paths]


def _state_paths(agent: Agent) -> list[str]:
    return [*(state.path() for state in agent.preset.state), *agent.settings.writes]


def _around(path: Path, barred: Sequence[Path]) -> Iterator[Path]:
    """The paths to grant for `path`, without the barred ones. The sandbox grants only whole trees."""
    if any(path.is_relative_to(one) for one in barred):
        return
    if not any(one.is_relative_to(path) for one in barred):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _around(child, barred)
