"""Ten times the skills, rows or commits may take twelve times as long, in under 300 MB."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import libraries
from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row

SIZES = (1_000, 10_000)
MAX_MEGABYTES = 300
OBSERVE = ("observe", "counter", "it repeats itself", "--category", "noise", "--evidence", "line 3")
DRY_RUN = ("apply", "counter", "--planned", "-m", "Change", "--dry-run")


def measure(bench: Bench) -> None:
    header("Work", "1,000", "10,000", "Ratio", "Target", "Memory")

    def cold(root: Path, *args: str) -> Timing:
        bench.drop_cache()
        return ours(root, *args)

    def report(work: str, small: Timing, large: Timing) -> None:
        memory = f"{large.megabytes:.0f} MB" + " (missed)" * (large.megabytes > MAX_MEGABYTES)
        row(work, ms(small), ms(large), *ratio(large, small, 12), memory)

    def compare(work: str, roots: list[Path], runner: Callable[..., Timing], *args: str) -> None:
        report(work, *race(3, {str(root): partial(runner, root, *args) for root in roots}).values())

    roots = [libraries.generate(bench.scratch / f"skills-{size}", size) for size in SIZES]
    compare("skills: `check`, no cache", roots, cold, "check")
    compare("skills: `check`, warm", roots, ours, "check")
    report("skills: `adopt --all`", *(libraries.govern(root) for root in roots))
    compare("skills: `audit`, no cache", roots, cold, "audit")
    compare("skills: `audit`, warm", roots, ours, "audit")

    roots = [bench.scratch / f"rows-{size}" for size in SIZES]
    for root, size in zip(roots, SIZES, strict=True):
        libraries.add_rows(libraries.counter(root), size)
        libraries.open_change(root)
    compare("ledger rows: `observe`", roots, ours, *OBSERVE)
    compare("ledger rows: `audit`, no cache", roots, cold, "audit")
    compare("ledger rows: `apply --dry-run`", roots, ours, *DRY_RUN)

    roots = [bench.scratch / f"commits-{size}" for size in SIZES]
    for root, size in zip(roots, SIZES, strict=True):
        libraries.counter(root)
        libraries.add_commits(root, size)
        libraries.open_change(root)
    compare("commits: `check`, no cache", roots, cold, "check")
    compare("commits: `apply --dry-run`", roots, ours, *DRY_RUN)
