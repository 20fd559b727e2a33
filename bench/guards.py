"""What the safety net and the comparison of lists cost. The comparison is timed in this process."""

from __future__ import annotations

import itertools
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench import libraries
from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, run, timed
from skillsmith.formats.policy import Lists, Policy
from skillsmith.rules.guardrails import lists

_FORMS = ("*.{0}", "{0}/", "docs/{0}/*.md", "{0}.[0-9]*", "**/{0}/cache/**", "/{0}-*.log")
_JOB = """\
---
name: job
description: Run the given command.
---
```yaml skill-policy
run: env
protect: ["*.md", "docs/"]
append_only: ["journal/"]
delete: ["*.tmp"]
```
"""
_COUNT = 5000
_CALLS = {  # the suffix of the files that are there before, and the call
    "make a file": ("", "os.close(os.open(f'{n}.new', os.O_WRONLY | os.O_CREAT))"),
    "append to a file": (".log", "os.close(os.open(f'{n}.log', os.O_WRONLY | os.O_APPEND))"),
    "move a file": (".txt", "os.rename(f'{n}.txt', f'{n}.old')"),
    "delete a file, which is kept": (".tmp", "os.remove(f'{n}.tmp')"),
    "overwrite a file, which is copied": (".txt", "os.close(os.open(f'{n}.txt', os.O_WRONLY | os.O_TRUNC))"),
}
_LOOP = """\
import os, time
started = time.perf_counter()
for n in range({count}): {call}
seconds = time.perf_counter() - started
open("seconds", "w").write(str(seconds))
"""


def measure(bench: Bench) -> None:
    header("Work", "Time", "Against", "Ratio", "Target")
    _containment(bench)
    _net(bench)


def _net(bench: Bench) -> None:
    root, empty, large = (bench.scratch / name for name in ("netted", "empty", "large"))
    skill = root / "skills" / "job"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text(_JOB)
    run(root, "git", "init", "--quiet")
    ours(root, "adopt", "job")
    empty.mkdir()
    for folder in (large / ("docs" if number < 100 else "src") / str(number) for number in range(1000)):
        folder.mkdir(parents=True)
        for file in range(100):
            (folder / f"{file}.{'md' if file < 10 else 'py'}").write_text(f"{file}\n" * 100)

    def job(workspace: Path, code: str) -> Timing:
        return ours(root, "run", "job", "--workspace", workspace, "--", sys.executable, "-S", "-c", code)

    tidy = "import os; open('a.tmp', 'w').close(); os.remove('a.tmp')"
    times = race(15, {"empty": partial(job, empty, tidy), "large": partial(job, large, tidy)})
    against = f"in an empty one {ms(times['empty'])}"
    row("`run` among 100,000 files", ms(times["large"]), against, *ratio(times["large"], times["empty"], 1.2))

    print()
    header("A watched call", "Watched", "By hand", "Cost", "Target")
    for work, (prepare, call) in _CALLS.items():
        seconds: dict[bool, list[float]] = {True: [], False: []}
        for watched in (True, False) * 5:
            with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
                for number in range(_COUNT if prepare else 0):
                    Path(scratch, f"{number}{prepare}").write_text("text\n" * 100)
                code = _LOOP.format(count=_COUNT, call=call)
                job(Path(scratch), code) if watched else run(Path(scratch), sys.executable, "-S", "-c", code)
                seconds[watched].append(float(Path(scratch, "seconds").read_text()))
        under_net, by_hand = (statistics.median(seconds[key]) / _COUNT * 1e6 for key in (True, False))
        cost = under_net - by_hand
        row(
            work,
            f"{under_net:.0f} µs",
            f"{by_hand:.0f} µs",
            f"{cost:.0f} µs",
            "150 µs" + " (missed)" * (cost > 150),
        )
    print()


def _containment(bench: Bench) -> None:
    root: Path = bench.scratch / "lists"
    skill = libraries.counter(root)
    salts = itertools.count()

    def compare(change: str) -> Timing:
        salt = next(salts)  # New patterns each time, so that nothing compiled is used again.
        old = [_FORMS[n % len(_FORMS)].format(f"name{salt}x{n}") for n in range(200)]
        new = [*old[1:], f"**/{old[0]}" if change == "one respelt" else "*.other"]
        before, after = Lists(tuple(old)), Policy(lists=Lists(tuple(new)))
        found: list[object] = []
        timing = timed(lambda: found.extend(lists.loosened(before, after, "SKILL.md")))
        assert bool(found) == (change == "one lost")
        return timing

    changes = ("one respelt", "one lost")
    times = race(
        15, {"check": partial(ours, root, "check", skill), **{c: partial(compare, c) for c in changes}}
    )
    for change in changes:
        against = f"`check` of one skill {ms(times['check'])}"
        row(f"200 patterns, {change}", ms(times[change]), against, *ratio(times[change], times["check"], 0.2))
