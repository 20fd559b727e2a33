"""The agents that load skills and call our hooks, one module each.

To add one, write its module after `host.py`, and name its `Host` in `HOSTS`. Hooks load this package on every
event, so its modules import nothing but `os` and each other until a function needs more.
"""

import os

from skillsmith.hosts.claude import Claude
from skillsmith.hosts.codex import Codex
from skillsmith.hosts.gemini import Gemini
from skillsmith.hosts.host import SHARED_FOLDER, Host

HOSTS: dict[str, Host] = {host.name: host for host in (Claude(), Codex(), Gemini())}

AGENT_FOLDERS = tuple(sorted({host.project_folders[0] for host in HOSTS.values()}))
"""A few project folders that every host reads at least one of. `link` puts its links there."""
HOST_FOLDERS = tuple(sorted({folder for host in HOSTS.values() for folder in host.project_folders}))
LIBRARY_FOLDERS = ("skills", *HOST_FOLDERS)


def all_user_skill_folders() -> list[str]:
    """The user's folders of skills, for all hosts. Those that several hosts share come first."""
    folders = dict.fromkeys(folder for host in HOSTS.values() for folder in host.user_skill_folders())
    return sorted(folders, key=lambda folder: not folder.endswith(SHARED_FOLDER))


def bundled_folders() -> list[str]:
    """Where hosts put the skills that they come with, among the user's own."""
    return [folder for host in HOSTS.values() for folder in host.bundled_folders()]


def host_folder_around(path: str) -> str | None:
    """The innermost folder that hosts read skills from, if `path` is one or lies in one."""
    inside = f"{path}/"
    tops = [
        inside[: inside.rindex(end)] + end[:-1] for name in HOST_FOLDERS if (end := f"/{name}/") in inside
    ]
    tops += [top for top in map(os.path.realpath, all_user_skill_folders()) if inside.startswith(f"{top}/")]
    return max(tops, key=len, default=None)
