"""Skills that a host installed with a plugin. It replaces their folders as it likes, so none is governed."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.hosts import HOSTS
from skillsmith.hosts.host import Host
from skillsmith.store.skill import Skill


def owner(folder: Path) -> Host | None:
    """The host that keeps this folder among its plugins. `folder` has its links resolved."""
    for host in HOSTS.values():
        if any(folder.is_relative_to(os.path.realpath(top)) for top in host.plugin_folders()):
            return host
    return None


def require_outside(skill: Skill) -> None:
    if host := owner(skill.folder):
        raise Refused(*skill.place([_finding(skill.folder, host)]))


def named(name: str) -> Finding | None:
    """The refusal for `plugin:skill` or a bare name, if that is installed. The newest version counts."""
    plugin, _, own = name.rpartition(":")
    found = [
        (folder, host)
        for host in HOSTS.values()
        for top in host.plugin_folders()
        for pattern in ("*/*/*/skills", "*/skills")  # With a marketplace and a version, or neither.
        for skills in Path(top).glob(pattern)
        if not plugin or plugin in skills.relative_to(top).parts
        if os.path.isfile((folder := skills / own) / "SKILL.md")
    ]
    return _finding(*max(found, key=lambda pair: pair[0].stat().st_mtime)) if found else None


def _finding(folder: Path, host: Host) -> Finding:
    top, name = host.project_folders[0], shlex.quote(folder.name)
    message = (
        f"{folder.name} came with a plugin, whose folder {host.title} replaces on each update, "
        "so it can't be governed there"
    )
    hint = (
        f"take a copy in your project: `mkdir -p {top} && cp -RL {shlex.quote(str(folder))} {top}/ && "
        f"skillsmith adopt {name}`; rules reach only the copy, so use that and not the plugin's"
    )
    if not folder.exists():
        message, hint = f"{host.title} replaces this plugin's folder on each update", "work in your project"
    return Finding("skill/in-plugin", message, hint=hint)
