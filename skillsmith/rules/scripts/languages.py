"""The command lines that start a script, and that check its syntax. `$SKILL_DIR` stands for its skill."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable

from skillsmith.frozen import Frozen
from skillsmith.rules.drift.scripts import Script
from skillsmith.snapshot import Snapshot

_BY_SUFFIX = {
    "python": (".py",),
    "bash": (".sh", ".bash"),
    "zsh": (".zsh",),
    "node": (".js", ".mjs", ".cjs"),
    "typescript": (".ts", ".mts", ".cts"),
    "ruby": (".rb",),
    "perl": (".pl", ".pm"),
    "php": (".php",),
    "lua": (".lua",),
    "pwsh": (".ps1",),
    "Rscript": (".r",),
}
SUFFIXES = tuple(suffix for suffixes in _BY_SUFFIX.values() for suffix in suffixes)
SHELLS = ("sh", "bash", "zsh")
_CHECKS = {"sh": "-n", "bash": "-n", "zsh": "-n", "node": "--check", "ruby": "-c", "perl": "-c", "php": "-l"}
_COMPILE = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"


class Runtimes(Frozen):
    """What this machine has, where there is a choice."""

    python: str = "python3"
    typescript: str = "node --experimental-strip-types"

    @classmethod
    def among(cls, has_program: Callable[[str], object], has_file: Callable[[str], bool]) -> Runtimes:
        """`has_file` looks in the installed skill, whose own packages come first."""
        pythons = [f"$SKILL_DIR/{p}" for p in (".venv/bin/python", "venv/bin/python") if has_file(p)]
        runners = [f"$SKILL_DIR/{p}" for p in ("node_modules/.bin/tsx",) if has_file(p)]
        runners += [line for line in ("bun", "tsx", "deno run -A") if has_program(line.split()[0])]
        return cls(next(iter(pythons), cls.python), next(iter(runners), cls.typescript))

    def start(self, files: Snapshot, path: str) -> str | None:
        """None for a language that needs a build, or a browser."""
        name = language(files, path)
        if name == "python" and re.search(r"^from \.", Script(files, path).source, re.MULTILINE):
            return f"{self.python} -m {shlex.quote(path.removesuffix('.py').replace('/', '.'))}"
        program = {"python": self.python, "typescript": self.typescript}.get(name or "", name)
        return program and f"{program} {in_skill(path)}"

    def check(self, files: Snapshot, path: str) -> str | None:
        name = language(files, path)
        if name == "python":
            return f"{self.python} -c {shlex.quote(_COMPILE)} {in_skill(path)}"
        return f"{name} {_CHECKS[name]} {in_skill(path)}" if name in _CHECKS else None


def language(files: Snapshot, path: str) -> str | None:
    """By the suffix; by the `#!` line where there is none, or where it chooses among shells."""
    suffix = posixpath.splitext(path)[1].lower()
    named = next((name for name, suffixes in _BY_SUFFIX.items() if suffix in suffixes), None)
    line = re.match(r"#! ?(?:\S*/env +(?:-\S+ +)*)?(?:\S*/)?([A-Za-z]+)", Script(files, path).source[:200])
    if line and named in (None, "bash"):
        return {"uv": "python", "dash": "sh"}.get(line[1], line[1])
    return named


def in_skill(path: str) -> str:
    return f"$SKILL_DIR/{shlex.quote(path)}"
