"""skillsmith.yaml: optional settings, at the repository's root."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field, fields
from pathlib import Path
from typing import Literal, get_args

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import yaml_text
from skillsmith.formats.near_names import resembles
from skillsmith.frozen import Frozen
from skillsmith.hosts import LIBRARY_FOLDERS
from skillsmith.logs.rows import Language
from skillsmith.snapshot import decode

Reflect = Literal["signal", "conversation", "daily", "off"]
ToolKind = Literal[
    "read", "search", "think", "edit", "move", "delete", "execute", "fetch", "switch_mode", "other"
]

_FREE_TEXT = ("prompt", "command")


class AgentSettings(Frozen):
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


class Settings(Frozen):
    commit_ledger: bool = False
    """Commit each ledger write at once, instead of leaving it for the next commit."""
    language: Language = "en"
    """The language of the templates that `new` and `adopt` use."""
    templates: str = "templates"
    """A folder, from the repository's root, whose `en/` and `zh/` files replace the built-in ones."""
    listing_characters: int = field(default=8_000, metadata={"ge": 1})
    """The room that your host has for all the skills' names and descriptions."""
    net: Literal["watch", "copies"] = "watch"
    """The safety net. Where the system can't watch a run, it is `copies` anyway."""
    net_keep_gb: float = field(default=10, metadata={"gt": 0, "le": 2**20})
    """The most that the net keeps of one run, and of all earlier runs together."""
    net_max_files: int = field(default=200_000, metadata={"ge": 1})
    """The largest workspace that the `copies` net takes on."""
    reflect: Reflect = "signal"
    """When a hook holds an agent's stop for a skill's reflection. `signal`: where it may teach something."""
    agents: dict[str, AgentSettings] = field(default_factory=dict, hash=False)
    """Agents by name, for `--agent`, `--grader`, `--author` and `--reviewer`."""
    test_agent: str | None = None
    """The agent for prompt cases. With one named, a change waits until they have been run."""
    reviewer: str | None = None
    """The agent that reads changes for harm. With one named, a change waits until it has been read."""
    daily_tokens: int = field(default=5_000_000, metadata={"ge": 0})
    """The most that all agents together may spend for this library in a day, on this machine."""


def load(path: Path) -> Settings:
    """Raises Unusable where the file is invalid, or where settings stand in a file that is not read."""
    if faults := list(_misplaced(path)):
        raise Unusable(*faults)
    if not path.is_file():
        return Settings()
    document = yaml_text.load(
        decode(path.read_bytes(), str(path)), yaml_text.Source("settings/invalid", str(path))
    )
    if document.data is None:
        return Settings()
    if cuts := [cut for cut in document.cuts() if cut.looks_like_text and cut.keys[-1] in _FREE_TEXT]:
        raise Unusable(*(cut.fault for cut in cuts))
    from skillsmith.formats.shapes import validator

    ours, agents = (", ".join(key.name for key in fields(shape)) for shape in (Settings, AgentSettings))
    hint = f"the settings are {ours}; an agent takes {agents}"
    settings: Settings = document.validate(validator(Settings).validate_python, hint=hint)
    for name, agent in settings.agents.items():
        if "\xa0" in (agent.command or ""):
            message = "a no-break space stands for a space, and would join two words of the command"
            raise Unusable(
                document.fault(message, "type it again as a plain space", "agents", name, "command")
            )
    return settings


def templates_folder(settings: Settings, path: Path) -> Path:
    """Where the library's own templates are, by the settings in the file at `path`.

    The usual folder need not exist. Raises Unusable where the settings name another that holds none.
    """
    folder = path.parent / os.path.expanduser(settings.templates)
    if settings.templates == Settings.templates or any(
        any((folder / language).glob("*.j2")) for language in get_args(Language)
    ):
        return folder
    problem = "has no template in en/ or zh/" if folder.is_dir() else "is not a folder"
    message = f"templates: `{settings.templates}` {problem}"
    hint = "name the folder that holds a file such as en/SKILL.md.j2, counting from here; or remove the key"
    raise Unusable(Finding("settings/invalid", message, path=str(path), hint=hint))


def _misplaced(path: Path) -> Iterator[Finding]:
    """Files that hold settings, under almost the right name or in almost the right folder."""
    root = path.parent
    others = [root / ".skillsmith" / name for name in (path.name, "config.yaml", "settings.yaml")]
    # A library with a repository of its own has settings of its own.
    others += [root / top / path.name for top in LIBRARY_FOLDERS if _is_in_repository(root / top, root)]
    with suppress(OSError):
        others += [root / name for name in sorted(os.listdir(root)) if resembles(name, path.name)]
    for other in filter(_holds_settings, others):
        if not (path.exists() and path.samefile(other)):
            message = f"these settings are not read: only those of {path.name} at the top are"
            hint = f"move {'them into' if path.exists() else 'the file to'} {path}"
            yield Finding("settings/misnamed", message, path=str(other), hint=hint)


def _is_in_repository(folder: Path, root: Path) -> bool:
    if not os.path.isdir(folder) or os.path.realpath(folder) != str(folder):
        return False
    return not any(os.path.exists(above / ".git") for above in {folder, folder.parent} - {root})


def _holds_settings(path: Path) -> bool:
    """Whether a file has any of our keys. A similar name alone may be a report or a CI job."""
    keys = "|".join(key.name for key in fields(Settings))
    try:
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return False
    return re.search(rf'(?m)^(?:\{{?[ \t]{{0,4}}")?(?:{keys})"?[ \t]*[:=]', text) is not None
