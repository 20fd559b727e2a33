#!/usr/bin/env python3
"""Report the junk, crash dumps, large files and broken links in the current folder."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import stat
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

DUMP, JUNK, LARGE, BROKEN = KINDS = ("Crash dumps", "Junk", "Large files", "Broken links")
NEVER_ENTERED = (".git", ".skillsmith")
MIB = 1024 * 1024


class CheckupError(Exception):
    pass


@dataclass
class Item:
    kind: str
    path: str
    size: int
    new: bool = True
    deleted: bool = False


def git(folder: str, *arguments: str, paths: Iterable[str] = ()) -> subprocess.CompletedProcess[bytes]:
    """Run git where no variable of a calling hook can point it at another repository."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
    return subprocess.run(command, input=listing, env=env, capture_output=True, check=False)


def names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def matching(patterns: Sequence[str], paths: Iterable[str]) -> set[str]:
    """Ask git, in an empty repository, so that a pattern means exactly what it does in a .gitignore."""
    asked = [f"./{path}" for path in paths]  # A leading `:` would be taken for pathspec magic.
    if not patterns or not asked:
        return set()
    with tempfile.TemporaryDirectory() as scratch:
        git(scratch, "init", "--quiet", "--template=")
        rules = Path(scratch, ".git", "patterns")
        rules.write_text("\n".join(patterns) + "\n", encoding="utf-8")
        options = (f"core.excludesFile={rules}", "core.ignoreCase=false", "core.precomposeUnicode=false")
        config = [word for option in options for word in ("-c", option)]
        answer = git(scratch, *config, "check-ignore", "--no-index", "--stdin", "-z", paths=asked)
    if answer.returncode not in (0, 1):
        raise CheckupError(f"git could not match the patterns: {os.fsdecode(answer.stderr).strip()}")
    return {path.removeprefix("./") for path in names(answer.stdout)}


def walk(skipped: Sequence[str]) -> tuple[dict[str, os.stat_result], list[str]]:
    """Every file and link, and the folders that belong to a git repository of their own."""
    files: dict[str, os.stat_result] = {}
    repositories = [""] if any(os.path.lexists(above / ".git") for above in Path.cwd().parents) else []
    pending = [""]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder or ".") as entries:
                found = {entry.name: entry for entry in entries}
            if ".git" in found:
                repositories.append(folder)
            elif folder and "pyvenv.cfg" in found:
                continue
            for name, entry in found.items():
                if not entry.is_dir(follow_symlinks=False):
                    files[folder + name] = entry.stat(follow_symlinks=False)
                elif name not in (*NEVER_ENTERED, *skipped):
                    pending.append(f"{folder}{name}/")
        except OSError as error:
            warn(f"could not read all of {printable(folder or '.')}: {error.strerror}")
    return files, repositories


def untracked(paths: set[str], repositories: Iterable[str]) -> set[str]:
    """Those of the paths that are certainly in no repository's index."""

    def folded(path: str) -> str:  # The index may spell a name differently from a Mac's disk.
        return unicodedata.normalize("NFC", path).casefold()

    for folder in set(repositories):
        if inside := {path for path in paths if path.startswith(folder)}:
            index = git(folder or ".", "ls-files", "-z")
            if index.returncode:
                warn(
                    f"git cannot read the repository at {printable(folder or '.')}, so nothing there is junk"
                )
            tracked = {folded(folder + name) for name in names(index.stdout)}
            paths = paths - {path for path in inside if index.returncode or folded(path) in tracked}
    return paths


def is_broken(link: str) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def examine(policy: dict[str, Any]) -> list[Item]:
    settings = policy["settings"]
    files, repositories = walk(settings["skip_folders"])
    regular = [path for path, status in files.items() if stat.S_ISREG(status.st_mode)]
    junk = matching(policy.get("delete", []), regular)
    for stronger in ("protect", "append_only"):
        junk -= matching(policy.get(stronger, []), junk)
    junk = untracked(junk, repositories)
    dumps = matching(settings["crash_dumps"], junk)
    items = []
    for path, status in files.items():
        if path in junk:
            items.append(Item(DUMP if path in dumps else JUNK, path, status.st_size))
        elif stat.S_ISLNK(status.st_mode) and is_broken(path):
            items.append(Item(BROKEN, path, 0))
        elif status.st_size >= settings["large_mb"] * MIB:
            items.append(Item(LARGE, path, status.st_size))
    return items


def clean(items: list[Item]) -> bool:
    """Delete the junk and the crash dumps, and say whether all of them went."""
    doomed = [item for item in items if item.kind in (DUMP, JUNK)]
    for item in doomed:
        try:
            Path(item.path).unlink(missing_ok=True)
            item.deleted = True
        except OSError as error:
            warn(f"could not delete {printable(item.path)}: {error.strerror}")
    return all(item.deleted for item in doomed)


def history_file() -> Path:
    """One file holds all of a folder's reports, so dropping an old one deletes no file."""
    state = os.environ.get("XDG_STATE_HOME", "")
    base = Path(state) if os.path.isabs(state) else Path.home() / ".local" / "state"
    return base / "workspace-checkup" / f"{hashlib.sha256(os.getcwdb()).hexdigest()[:16]}.json"


def load_reports(file: Path) -> tuple[list[dict[str, Any]], set[tuple[str, str]]]:
    """The earlier reports, oldest first, and what the last of them left behind."""
    try:
        reports = json.loads(file.read_text(encoding="utf-8"))
        return reports, {(item["kind"], item["path"]) for item in reports[-1]["items"] if not item["deleted"]}
    except FileNotFoundError:
        return [], set()
    except (ValueError, LookupError, TypeError):
        warn(f"{file} is damaged, so everything counts as new")
        return [], set()


def save_reports(file: Path, reports: list[dict[str, Any]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False, encoding="utf-8") as partial:
        json.dump(reports, partial, indent=1)
    os.replace(partial.name, file)


def listing(items: list[Item], limit: int) -> list[str]:
    lines = []
    for kind in KINDS:
        group = sorted((i for i in items if i.kind == kind), key=lambda i: (not i.new, -i.size, i.path))
        lines += [f"{kind}: {len(group)}"] if group else []
        for item in group[:limit]:
            notes = ["new"] * item.new + [size_of([item])] * (kind != BROKEN) + ["deleted"] * item.deleted
            lines.append(f"  {printable(item.path)}" + (f" ({', '.join(notes)})" if notes else ""))
        lines += [f"  and {len(group) - limit} more"] if len(group) > limit else []
    return lines


def summary(items: list[Item], last_date: str | None) -> str:
    if not items:
        return "Nothing to report."
    news = f"{sum(item.new for item in items)} new since {last_date}." if last_date else "First checkup here."
    if deleted := [item for item in items if item.deleted]:
        return f"{news} Deleted {count_of(deleted)}, {size_of(deleted)}."
    if junk := [item for item in items if item.kind in (DUMP, JUNK)]:
        return f"{news} --clean would delete {count_of(junk)}, {size_of(junk)}."
    return news


def count_of(items: list[Item]) -> str:
    return "1 file" if len(items) == 1 else f"{len(items)} files"


def size_of(items: list[Item]) -> str:
    size = sum(item.size for item in items)
    units = ((1024 * MIB, "GiB"), (MIB, "MiB"), (1024, "KiB"))
    return next((f"{size / unit:.1f} {name}" for unit, name in units if size >= unit), f"{size} B")


def printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def warn(message: str) -> None:
    print(f"workspace-checkup: {message}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--clean", action="store_true", help="delete the junk and the crash dumps")
    parser.add_argument("--quiet", action="store_true", help="print only what is new, or nothing")
    options = parser.parse_args()
    if "SKILL_POLICY" not in os.environ:
        raise CheckupError("this needs its policy; start it with `skillsmith run workspace-checkup`")
    policy = json.loads(os.environ["SKILL_POLICY"])
    settings = policy["settings"]

    file = history_file()
    reports, known = load_reports(file)
    items = examine(policy)
    for item in items:
        item.new = (item.kind, item.path) not in known
    succeeded = clean(items) if options.clean else True

    shown = [item for item in items if item.new or not options.quiet]
    if shown or not options.quiet:
        last_date = reports[-1].get("date") if reports else None
        print(*listing(shown, settings["show_per_kind"]), summary(items, last_date), sep="\n")
        if items:
            print(f"Full report: {file}")
    report = {"date": time.strftime("%Y-%m-%d %H:%M"), "folder": os.getcwd(), "items": [*map(asdict, items)]}
    save_reports(file, [*reports, report][-max(settings["keep_reports"], 1) :])
    return 0 if succeeded else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CheckupError, OSError) as problem:
        warn(str(problem))
        sys.exit(2)
