"""The project that a folder is in, by names that a rule can hold. None of them gives a local path away."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from skillsmith.folders import key_of
from skillsmith.store.git.repository import Repository, find_root
from skillsmith.store.skill import Skill

OWN = "this repository"
"""Names the repository that holds the skill, in every clone of it."""

_HOSTED = re.compile(r"(?:\w[\w+]*://[^/]+/|[^/]+:(?!//))(?P<path>[^?#]+)")


class Project:
    """Where `skill` is being used: the repository around its `cwd`, or else that folder."""

    def __init__(self, skill: Skill) -> None:
        self._skill = skill

    @property
    def name(self) -> str:
        """The name to store in a rule: the one that most clones of the project will recognise."""
        return self._names[0]

    def is_called(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def _names(self) -> list[str]:
        cwd, home = self._skill.cwd, self._skill.home
        if (root := find_root(cwd)) is None:
            return [_of_folder(folder) for folder in (cwd, *cwd.parents)]
        main = _main_worktree(root)
        own = [OWN] if home.repository and _main_worktree(home.root) == main else []
        return [*own, *_of_remotes(root), _of_folder(main)]


def _main_worktree(root: Path) -> Path:
    if (root / ".git").is_dir():
        return root
    common = Repository(root).common_folder
    return common.parent if common.name == ".git" else common


def _of_remotes(root: Path) -> list[str]:
    """Such as `acme/shop`, whatever the protocol and the login. Origin's comes first."""
    listed = (line.partition("\t") for line in Repository(root).run("remote", "--verbose").splitlines())
    names = []
    for _, _, rest in sorted(listed, key=lambda parts: parts[0] != "origin"):
        address = rest.partition(" (fetch)")[0].removesuffix(" (push)").removeprefix("file://")
        if hosted := _HOSTED.match(address):
            names.append(_plain("/".join(hosted["path"].strip("/").removesuffix(".git").split("/")[-2:])))
        elif address:
            names.append(_of_folder(Path(os.path.realpath(root / address.removesuffix("/.git")))))
    return names


def _of_folder(folder: Path) -> str:
    return f"{_plain(folder.name)}#{key_of(folder)[:6]}"


def _plain(name: str) -> str:
    return re.sub(r"[^\w./-]+|_", "-", name.lower())
