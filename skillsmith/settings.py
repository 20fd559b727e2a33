"""skillsmith.yaml: optional settings, at the repository's root."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, Literal

from skillsmith.formats import yaml_text
from skillsmith.logs.rows import Language
from skillsmith.snapshot import decode

ToolKind = Literal[
    "read", "search", "think", "edit", "move", "delete", "execute", "fetch", "switch_mode", "other"
]


@dataclass(frozen=True)
class AgentSettings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    command: str | None = None
    """Starts a program that speaks ACP. It is split like a shell line, and no shell reads it."""
    preset: str | None = None
    """The preset to build on, where neither the command nor the agent's name says which."""
    prompt: str = ""
    """The agent's role, said before anything else."""
    model: str | None = None
    """The model, as the agent names it."""
    mode: str | None = None
    """The mode to hold it in, as the agent names it. By default, one in which it asks before it acts."""
    env: tuple[str, ...] = ()
    """The names of further environment variables to pass on."""
    writes: tuple[str, ...] = ()
    """Further paths that the agent may write to in the sandbox, such as its own state."""
    allow: tuple[ToolKind, ...] | None = None
    """Kinds of tool that it may use without a question."""
    confirm: tuple[ToolKind, ...] | None = None
    """Kinds of tool that need a yes from the person."""
    max_tokens: int = field(default=1_000_000, metadata={"ge": 1})
    """The most that one conversation may spend."""
    timeout: float = field(default=300, metadata={"gt": 0})
    """Seconds of silence after which it is ended."""


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    commit_ledger: bool = False
    """Commit each ledger write at once, instead of leaving it for the next commit."""
    language: Language = "en"
    """The language of the templates that `new` and `adopt` use."""
    templates: str = "templates"
    """A folder, from the repository's root, whose `en/` and `zh/` files replace the built-in ones."""
    net: Literal["watch", "copies"] = "watch"
    """The safety net. Where the system can't watch a run, it is `copies` anyway."""
    net_keep_gb: float = field(default=10, metadata={"gt": 0, "le": 2**20})
    """The most that the net keeps of one run, and of all earlier runs together."""
    net_max_files: int = field(default=200_000, metadata={"ge": 1})
    """The largest workspace that the `copies` net takes on."""
    reflect: Literal["conversation", "daily"] = "conversation"
    """How often a hook holds an agent's stop for one skill's reflection."""
    agents: dict[str, AgentSettings] = field(default_factory=dict, hash=False)
    """Agents by name, for `--agent`, `--grader`, `--author` and `--reviewer`."""
    daily_tokens: int = field(default=5_000_000, metadata={"ge": 0})
    """The most that all agents together may spend for this library in a day, on this machine."""


def load(path: Path) -> Settings:
    if not path.is_file():
        return Settings()
    document = yaml_text.load(
        decode(path.read_bytes(), str(path)), yaml_text.Source("settings/invalid", str(path))
    )
    if document.data is None:
        return Settings()
    from pydantic import TypeAdapter

    ours, agents = (", ".join(key.name for key in fields(shape)) for shape in (Settings, AgentSettings))
    return document.validate(TypeAdapter(Settings), hint=f"the settings are {ours}; an agent takes {agents}")
