"""A workspace under a net, with no skill and no git around it."""

import os
import stat
import subprocess
from pathlib import Path

from skillsmith.execution import files, process
from skillsmith.execution.net import phrases, undo
from skillsmith.execution.net.start import Net
from skillsmith.execution.net.terms import Terms

LISTS = {"protect": ["README.md", "docs/"], "append_only": ["journal.md"], "delete": ["*.tmp"]}
FILES = """
    mkdir docs old; echo read > README.md; echo kept > docs/a.tmp; echo one > journal.md; echo junk > a.tmp
    echo notes > core.md; echo same > twin1; echo same > twin2; : > empty1; : > empty2; echo x > old/x
    ln -s core.md link; ln -s ../core.md docs/link; ln -s old folder-link; chmod 640 core.md; chmod 700 old
"""


def sh(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


def state(folder):
    """Each file and link, with its mode and content."""
    return {
        path: (entry.stat(follow_symlinks=False).st_mode, _content(entry))
        for path, entry in files.walk(str(folder))
        if not entry.is_dir(follow_symlinks=False)
    }


def _content(entry):
    return os.readlink(entry.path) if entry.is_symlink() else Path(entry.path).read_bytes()


class Workspace:
    def __init__(self, parent, kind, setup=FILES):
        self.parent, self.kind, self.folder = parent, kind, parent / "work"
        self.records = parent / "state" / "skill"
        self.folder.mkdir()
        sh(setup, self.folder)
        self.before = state(self.folder)
        self._count = 0

    def spread(self, named=(), **terms):
        self._count += 1
        self.net = Net(
            self.records / str(self._count), Terms(str(self.folder), **terms), self.kind, named=named
        )
        assert self.net.kind == self.kind
        self.record = self.net.record

    def start(self, script):
        argv = ["sh", "-c", script] if isinstance(script, str) else script
        options = {"timeout": 60, "attached": False, "watched": self.net.watched}
        self.outcome = process.run(argv, cwd=self.folder, env=os.environ, **options)
        self.net.settle()
        return [
            f"{phrases.deed(stop) if stop.kind in ('breach', 'lost') else stop.kind} {self.shown(stop.path)}"
            for stop in self.record.stops()
        ]

    def run(self, script, **terms):
        """Gives what the net stopped or noticed."""
        self.spread(**terms)
        return self.start(script)

    def shown(self, path):
        return os.path.relpath(path, self.folder) if os.path.isabs(path) else path

    def changes(self):
        changes = self.record.changes().all.values()
        return {self.shown(one.origin): one.verb for one in changes if not stat.S_ISDIR(one.mode)}

    def undo(self, record=None, only=()):
        """Gives the files that were spared, and why."""
        plan = undo.plan(record or self.record, only)
        assert undo.carry_out(plan) == []
        return {self.shown(change.origin): why for change, why in plan.spared}

    def lost(self):
        """The files from before the run that are not as they were."""
        now = state(self.folder)
        return sorted(path for path, was in self.before.items() if now.get(path) != was)

    def read(self, path):
        return (self.folder / path).read_text()
