import posixpath

import pytest

from skillsmith.rules import drift
from skillsmith.snapshot import Snapshot


@pytest.fixture
def check():
    """Check the skill skills/tidy, in a repository that also holds the files in `repository`."""

    def check(text, files=(), repository=()):
        def nearby(path):
            folders = ("skills/tidy", "skills", "")
            return any(posixpath.normpath(posixpath.join(folder, path)) in repository for folder in folders)

        return drift.check(Snapshot.of({"SKILL.md": text, **dict(files)}), "tidy", nearby)

    return check
