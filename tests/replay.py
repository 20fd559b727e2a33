"""Shared set-up: most tests start by making the same skill, which takes some thirty runs of git."""

import os
import shutil
from datetime import date
from pathlib import Path

from tests.harness import SWEEPER, Project

_recordings = {}


class ReplayingProject(Project):
    """Copies its first skill from an earlier test that made the same one in the same surroundings."""

    def __init__(self, root, new_folder):
        super().__init__(root)
        self._new_folder = new_folder

    def adopt(self, name="sweeper", files=SWEEPER):
        return self._replay(Project.adopt, name, files)

    def prose(self, name="notes"):
        return self._replay(Project.prose, name)

    def _replay(self, make, name, *args):
        if os.listdir(self.root) != [".git"]:
            return make(self, name, *args)
        home = _files(Path.home())
        variables = {k: v for k, v in os.environ.items() if k not in ("HOME", "PYTEST_CURRENT_TEST")}
        key = (make, name, repr(args), _files(self.root), home, frozenset(variables.items()), date.today())
        if key in _recordings:
            shutil.rmtree(self.root / ".git")
            shutil.copytree(_recordings[key], self.root, copy_function=shutil.copy, dirs_exist_ok=True)
            self.git("update-index", "--refresh")
            return self.folder(name)

        folder = make(self, name, *args)
        # A copy would lack whatever went into the home folder.
        if folder == self.folder(name) and _files(Path.home()) == home:
            _recordings[key] = shutil.copytree(self.root, self._new_folder("recording"), dirs_exist_ok=True)
        return folder


def _files(folder):
    return tuple(
        (str(path.relative_to(folder)), path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in sorted(folder.rglob("*"))
    )
