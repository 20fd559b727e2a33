"""Timing whole processes, in a scratch home."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SKILLSMITH = Path(sys.executable).with_name("skillsmith")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float = 0
    """Peak memory of the largest process. Linux counts no less than the benchmark's own."""


class Bench:
    def __init__(
        self, scratch: Path, peers: Path, skills: Path | None, transcripts: Path | None = None
    ) -> None:
        self.scratch, self.peers, self.skills, self.transcripts = scratch, peers, skills, transcripts
        home = scratch / "home"
        home.mkdir()
        identity = "[user]\nname = Bench\nemail = bench@example.com\n"
        (home / ".gitconfig").write_text(f"{identity}[gc]\nauto = 0\n[init]\ndefaultBranch = main\n")
        for name in [
            name for name in os.environ if name.startswith(("XDG_", "GIT_", "SKILLSMITH_", "PYTHON"))
        ]:
            del os.environ[name]
        os.environ.update(
            HOME=str(home), XDG_CACHE_HOME=str(scratch / "cache"), DO_NOT_TRACK="1", AGNIX_TELEMETRY="0"
        )
        # A script's `python3` is as clean as the peers'. The machine's own may run .pth files at each start.
        os.environ["PATH"] = os.pathsep.join([str(SKILLSMITH.parent), *os.get_exec_path()])

    def drop_cache(self) -> None:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)


def run(cwd: Path, *argv: object, stdin: str = "", ok: Sequence[int] = (0,)) -> Timing:
    """A command that fails, or ends in a traceback, stops the benchmark: its time would mean nothing."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin.encode())
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, argv)), cwd=cwd, stdin=given, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(0, output.tell() - 4000))
        said = output.read().decode(errors="replace")
    if process.returncode not in ok or "Traceback (most" in said or "stood aside" in said:
        raise SystemExit(f"{argv} exited with {process.returncode}:\n{said}")
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def ours(cwd: Path, *args: object, stdin: str = "") -> Timing:
    finds_faults = args[0] in ("check", "audit", "adopt")
    return run(cwd, SKILLSMITH, *args, stdin=stdin, ok=(0, 1) if finds_faults else (0,))


def timed(work: Callable[[], object]) -> Timing:
    started = time.perf_counter()
    work()
    return Timing(time.perf_counter() - started)


def race(rounds: int, runners: Mapping[str, Callable[[], Timing]]) -> dict[str, Timing]:
    """Medians. The runners take turns, after a round that doesn't count, so that noise hits all alike."""
    samples = [{name: runner() for name, runner in runners.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Timing(
            statistics.median(s[name].seconds for s in samples), max(s[name].megabytes for s in samples)
        )
        for name in runners
    }


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def ms(timing: Timing) -> str:
    return f"{timing.seconds * 1000:,.0f} ms"


def ratio(one: Timing, other: Timing, target: float) -> tuple[str, str]:
    value = one.seconds / other.seconds
    return f"{value:.2f}", f"{target}" + ("" if value <= target else " (missed)")
