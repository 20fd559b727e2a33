"""What the safety net and the comparison of lists cost. These two are timed in this process."""

from __future__ import annotations

import itertools
import shutil
import time
from functools import partial
from pathlib import Path

from bench import libraries
from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, run, timed
from skillsmith.execution import net
from skillsmith.formats.policy import Lists, Policy
from skillsmith.rules import lists

_FORMS = ("*.{0}", "{0}/", "docs/{0}/*.md", "{0}.[0-9]*", "**/{0}/cache/**", "/{0}-*.log")


def measure(bench: Bench) -> None:
    header("Work", "Time", "Against", "Ratio", "Target")
    _net(bench)
    _containment(bench)


def _net(bench: Bench) -> None:
    workspace, copy = bench.scratch / "workspace", bench.scratch / "copy"
    for folder, file in itertools.product(range(200), range(100)):
        path = (
            workspace
            / ("docs" if folder < 2 else "src")
            / str(folder)
            / f"{file}.{'md' if file < 10 else 'py'}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{folder} {file}\n" * 100)
    time.sleep(
        2.1
    )  # Files that changed just now are compared by content, which a real workspace seldom needs.

    def cp(option: str) -> Timing:
        shutil.rmtree(copy, ignore_errors=True)
        return run(bench.scratch, "cp", option, workspace, copy)

    def guard(protect: str) -> None:
        policy = Lists((protect,), (), ("*.tmp",))
        rescues = net.secure(
            workspace, policy, bench.scratch / "nets", max_files=50_000, owner="bench"
        ).settle()
        assert not rescues

    shares = {"1%": "docs/", "10%": "*.md", "all": "*"}
    times = race(
        5,
        {
            "cp": partial(cp, "-al"),
            "copy": partial(cp, "-a"),
            **{share: partial(timed, partial(guard, p)) for share, p in shares.items()},
        },
    )
    for share in shares:
        work = f"the net, 20,000 files, {share} protected"
        row(work, ms(times[share]), f"`cp -al` {ms(times['cp'])}", *ratio(times[share], times["cp"], 4))
    row(
        "`cp -a` of the same files",
        ms(times["copy"]),
        f"`cp -al` {ms(times['cp'])}",
        ratio(times["copy"], times["cp"], 4)[0],
        "",
    )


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
