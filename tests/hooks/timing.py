"""Time each kind of event against a bare interpreter: `python -m tests.hooks.timing`.

It calls the `skillsmith` script beside this interpreter, in a scratch library of 1,000 governed skills.
The runs are interleaved, so that a busy machine slows all of them alike.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.harness import Project, write
from tests.hooks.hosts import payload, shell, start, stop, use, write_to

SKILLS = 1_000
SCRIPT = Path(sys.executable).with_name("skillsmith")
BARE = "python -c pass"


def library(root):
    """Each skill has an open observation, and every hundredth is due."""
    project = Project(root)
    model = project.prose("model")
    project.observe("model")
    texts = {path.name: path.read_text() for path in model.iterdir() if path.name != "CHANGELOG.md"}
    for number in range(1, SKILLS):
        files = {name: text.replace("model", f"s{number}") for name, text in texts.items()}
        if number % 100 == 0:
            files["LEARNINGS.md"] = files["LEARNINGS.md"].replace("🟡 yellow | noise", "🔴 red | crash")
        write(project.folder(f"s{number}"), files)
    for args in (["adopt", "--all"], ["link", "skills"]):
        assert project.cli(*args).returncode == 0
    return project


def main(home):
    for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "PYTHONDONT"))]:
        del os.environ[name]
    os.environ["HOME"] = home
    write(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    project = library(f"{home}/project")
    times = defaultdict(list)

    def run(label, argv, event=None, session=""):
        stdin = json.dumps(payload(project, event or {}, str(session))).encode()
        started = time.perf_counter()
        done = subprocess.run(argv, input=stdin, cwd=project.root, capture_output=True, check=True)
        times[label].append((time.perf_counter() - started) * 1000)
        assert b"stood aside" not in done.stdout + done.stderr, done

    claude, codex, git = ([SCRIPT, "hooks", "run", host] for host in ("claude", "codex", "git"))
    for _ in range(200):
        run(BARE, [sys.executable, "-c", "pass"])
        run("a stop with nothing pending", claude, stop("claude"))
        run("an edit of an ordinary file", claude, write_to("claude", project.root / "src/app/main.py"))
        run("an ordinary shell command", codex, shell("git status"))
    for session in range(7):
        run("a use", claude, use("claude", "s1"), session)
        run("a denied edit", claude, write_to("claude", "skills/s1/SKILL.md"))
        run("a held stop", claude, stop("claude"), session)
        shutil.rmtree(f"{home}/.cache", ignore_errors=True)
        run("a start, the first time", claude, start())
        run("a start", claude, start())
        run("a commit that touches no skill", git)
    for label, each in times.items():
        ratio = statistics.median(each) / statistics.median(times[BARE])
        print(f"{label:32} {statistics.median(each):7.1f} ms {ratio:7.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
