"""A real git repository with a library in it, driven through the Python API or a real process."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import skillsmith
from skillsmith.store import new_rows
from skillsmith.store.opening import editing

COMMAND = [sys.executable, "-m", "skillsmith"]

CLEAR = {
    "consistency": {"checked": "compared --help with SKILL.md"},
    "accuracy": {"checked": "counted the files by hand"},
    "noise": {"checked": "read each line of the report"},
    "surprises": {"checked": "looked at stderr and the time taken"},
}

SWEEPER = {
    "SKILL.md": """\
        ---
        name: sweeper
        description: Delete crash dumps from the workspace.
        metadata:
          version: "0.1.0"
        ---

        Run `python3 $SKILL_DIR/scripts/sweep.py` to delete crash dumps.

        ```yaml skill-policy
        run: python3 $SKILL_DIR/scripts/sweep.py
        protect: ["README.md"]
        delete: ["core.*"]
        ```
        """,
    "scripts/sweep.py": """\
        import json, os, pathlib

        for pattern in json.loads(os.environ["SKILL_POLICY"])["delete"]:
            for path in sorted(pathlib.Path().glob(pattern)):
                if path.is_file():
                    path.unlink()
                    print("deleted", path)
        """,
}
"""A script skill with the core.md fault, and no cases."""

KEEPS_CORE_MD = """\
- name: keeps-core-md
  covers: O001
  files: {core.md: "notes", core.4711: ""}
  expect: {kept: [core.md], gone: [core.4711]}
"""


def write(folder, files):
    for path, content in files.items():
        target = Path(folder, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text, f"{old!r} is not in {path}"
    path.write_bytes(text.replace(old, new).encode())


def contents(folder):
    """Every file below a folder, git's and our scratch aside."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    relative = {path.relative_to(folder): path for path in paths}
    return {
        str(name): path.read_bytes()
        for name, path in relative.items()
        if not {".git", ".skillsmith"} & {*name.parts}
    }


def refusal(operation, *args, **options):
    """The error findings that an operation is stopped with."""
    with pytest.raises(skillsmith.SkillsmithError) as stopped:
        operation(*args, **options)
    return [finding for finding in stopped.value.findings if finding.severity == "error"]


def rules(findings):
    return sorted({finding["rule"] if isinstance(finding, dict) else finding.rule for finding in findings})


def record_run(skill, trigger, result):
    """A row in Runs, with nothing run."""
    with editing(skill) as ledger:
        ledger.put(row := new_rows.new_run(ledger, trigger, result))
    return row


class Project:
    def __init__(self, root, init=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if init:
            self.git("init", "--quiet")

    @property
    def library(self):
        return skillsmith.Library(cwd=self.root)

    def folder(self, name):
        return self.root / "skills" / name

    def git(self, *args, check=True):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr + done.stdout
        return done.stdout.rstrip("\n")

    def commit_all(self, message="work"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)

    def clone(self, root, *options):
        self.git("clone", "--quiet", *options, f"file://{self.root}", str(root))
        return Project(root, init=False)

    def cli(self, *args, stdin="", cwd=None, env=None):
        """Run the command in a real process. It must never end in a traceback of ours."""
        done = subprocess.run(
            [*COMMAND, *map(str, args)],
            cwd=cwd or self.root,
            input=stdin,
            capture_output=True,
            text=True,
            env={**os.environ, **(env or {})},
        )
        assert "skillsmith/__main__.py" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def adopt(self, name="sweeper", files=SWEEPER):
        write(self.folder(name), files)
        assert skillsmith.adopt(self.library, [name]).adopted == [name]
        return self.folder(name)

    def prose(self, name="notes"):
        return skillsmith.new(self.library, name, f"Take meeting {name}.").path

    def draft(self, name):
        return skillsmith.revise(self.library, name).draft

    def observe(self, name, category="noise", text="the report repeats itself", **options):
        recorded = skillsmith.observe(
            self.library, name, text, category=category, evidence="line 7", **options
        )
        return recorded.observations[0]

    def apply(self, name, message="Change it", **options):
        options.setdefault("planned", "closes" not in options)
        return skillsmith.commit(skillsmith.propose(self.library, name, message, **options))

    def show(self, name):
        return skillsmith.show(self.library, name)

    def check(self, *names, **options):
        return skillsmith.check(self.library, names, **options).findings

    def fixed_sweeper(self):
        """The sweeper at 0.1.1: its red O001 is revised, with a case that covers it."""
        folder = self.adopt()
        self.observe("sweeper", "data-loss", "core.* matches core.md")
        draft = self.draft("sweeper")
        edit(draft / "SKILL.md", '"core.*"', '"core.[0-9]*"')
        write(draft, {"tests/cases.yaml": KEEPS_CORE_MD})
        self.apply("sweeper", "Match only numbered dumps", closes=["O001"])
        return folder
