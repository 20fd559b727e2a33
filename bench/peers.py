"""skillsmith against agnix, the fastest skill linter, and skillsaw, the broadest."""

from __future__ import annotations

import shutil
import sys
from functools import partial
from pathlib import Path

from bench import hook_events, libraries
from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, run
from skillsmith import Library


def measure(bench: Bench) -> None:
    plain = libraries.given_or_generated(bench.scratch / "plain", bench.skills)
    governed = shutil.copytree(plain, bench.scratch / "governed", symlinks=True)
    libraries.govern(governed)
    skills = Library(cwd=plain).select().skills
    count = f"{len(skills):,}"

    def agnix(root: Path) -> Timing:
        return run(root, bench.peers / "agnix", "skills", ok=(0, 1))

    def skillsaw(skill: Path) -> Timing:
        return run(skill.parent, bench.peers / "skillsaw", "lint", skill, ok=(0, 1))

    def cold(root: Path, *args: object) -> Timing:
        bench.drop_cache()
        return ours(root, *args)

    def report(work: str, times: dict[str, Timing], key: str, peer: str, target: float) -> None:
        row(work, ms(times[key]), f"{peer} {ms(times[peer])}", *ratio(times[key], times[peer], target))

    header("Work", "skillsmith", "Peer", "Ratio", "Target")
    times = race(
        7,
        {
            "agnix": partial(agnix, plain),
            "cold": partial(cold, plain, "check"),
            "warm": partial(ours, plain, "check"),
        },
    )
    report(f"`check`, {count} skills, nothing changed", times, "warm", "agnix", 0.25)
    report(f"`check`, {count} skills, no cache", times, "cold", "agnix", 1)
    times = race(7, {"agnix": partial(agnix, governed), "warm": partial(ours, governed, "audit")})
    report(f"`audit`, {count} governed skills, warm", times, "warm", "agnix", 0.5)

    # The median, by the size of SKILL.md, of the skills that have scripts.
    scripted = [skill.folder for skill in skills if (skill.folder / "scripts").is_dir()]
    by_size = sorted(
        scripted or [s.folder for s in skills],
        key=lambda f: sum(p.stat().st_size for p in f.glob("SKILL.md")),
    )
    one = by_size[len(by_size) // 2]
    times = race(
        15,
        {
            "skillsaw": partial(skillsaw, one),
            "cold": partial(cold, plain, "check", one),
            "warm": partial(ours, plain, "check", one),
        },
    )
    report("`check`, one skill, nothing changed", times, "warm", "skillsaw", 0.5)
    report("`check`, one skill, no cache", times, "cold", "skillsaw", 0.5)

    root = bench.scratch / "change"
    counter = libraries.counter(root)
    libraries.open_change(root)
    dry_run = partial(ours, root, "apply", "counter", "--planned", "-m", "Change", "--dry-run")
    times = race(15, {"skillsaw": partial(skillsaw, counter), "apply": dry_run})
    report("`apply --dry-run`, a script and two cases", times, "apply", "skillsaw", 2)

    bare = "`python -c pass`"
    events = hook_events.runners(root)
    times = race(200, {bare: partial(run, root, sys.executable, "-c", "pass"), **events})
    for work in events:
        report(f"hook: {work}", times, work, bare, hook_events.TARGETS[work])
