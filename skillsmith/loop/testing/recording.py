"""`test --record`: run the draft in the sandbox, and write a case from what happened."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillsmith.execution.files import walk
from skillsmith.execution.trials import endings
from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.runner import policy_findings
from skillsmith.execution.trials.starting import Seen, Starter, Trial
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.folders import write_atomically
from skillsmith.formats import case_text, cases
from skillsmith.gate.candidate import candidate
from skillsmith.gate.versions import Version
from skillsmith.loop.revise import revise
from skillsmith.result import Result
from skillsmith.rules.drift.scripts import is_script
from skillsmith.rules.scripts.languages import Runtimes
from skillsmith.secrets import redact
from skillsmith.snapshot import CASES, Snapshot
from skillsmith.store.library import Library
from skillsmith.store.opening import opened

MAX_FILES = 200
MAX_BYTES = 5 << 20
MAX_INLINE = 4000
"""Text files of up to this many bytes in all go into the case itself. Others become a fixture."""
MAX_LINES = 5

_CHANGES_DAILY = re.compile(r"\d{4}-?\d\d-?\d\d|\d:\d\d|\d ?m?s\b|skillsmith-case-")


@dataclass(kw_only=True)
class RecordedCase(Result):
    skill: str
    draft: Path
    case: str
    text: str
    """The case, as it was added to the draft's tests/cases.yaml."""


def record_case(
    library: Library,
    name: str,
    case: str,
    args: Sequence[str] = (),
    *,
    files: str | os.PathLike[str] | Mapping[str, str] | None = None,
    covers: Sequence[str] = (),
) -> RecordedCase:
    """Add a case to the draft, which is opened if there is none.

    `args` go to the policy's `run`, unless the first names one of the skill's scripts. `files` is a folder
    to copy into the workspace, or paths and their text. A run that crashes or breaks a list is Refused.
    """
    skill = library.find(name)
    with opened(skill) as baseline:
        change = candidate(baseline)
        ids = [baseline.ledger.observation(id).id for id in covers]
    with skill.placing(change.draft):
        version = Version(change.files)
        _require_free(case, version)
        workspace, fixture = _workspace(case, files)
        runtimes = Runtimes.among(shutil.which, lambda path: (skill.folder / path).exists())
        entry = {"name": case, "covers": ids, **workspace, **_command(version, args, runtimes)}
        staged = version.files.overlaid(fixture)
        entry["expect"] = _expect(*_run_twice(entry, Version(staged), skill.folder))
        text = case_text.item(entry)
        whole = case_text.followed_by(version.files.text(CASES), text)
        cases.of(staged.replacing({CASES: whole}))
    draft = change.draft or revise(library, name).draft or skill.folder
    for path in (*fixture, CASES):
        if not (draft / path).resolve().is_relative_to(draft.resolve()):
            raise _unusable(f"{path} leads out of the draft", "make it a plain file in a plain folder")
    fixture.write_to(draft)
    write_atomically(draft / CASES, whole.encode())
    return RecordedCase(skill=skill.name, draft=draft, case=case, text=redact(text))


def _require_free(case: str, version: Version) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", case):
        raise _unusable(f"`{case}` can't name a recorded case", "use letters, digits, dots and hyphens")
    has_fixture = any(path.startswith(_fixture_folder(case)) for path in version.files)
    if has_fixture or any(other.name == case for other in version.cases):
        raise _unusable(f"there is a case or a fixture `{case}` already", "give this one another name")


def _command(version: Version, args: Sequence[str], runtimes: Runtimes) -> dict[str, object]:
    files, first = version.files, args[0].removeprefix("$SKILL_DIR/").removeprefix("./") if args else ""
    script = next((path for path in (first, f"scripts/{first}") if is_script(files, path)), None)
    if script and (start := runtimes.start(files, script)):
        return {"run": start, "args": list(args[1:])}
    if version.policy.run:
        return {"args": list(args)}
    if not any(is_script(files, word.removeprefix("$SKILL_DIR/")) for word in args):
        raise _unusable("the policy has no `run` line", "name the script first: `-- scripts/main.py ARGS`")
    words = [f"$SKILL_DIR/{word}" if is_script(files, word) else word for word in args]
    return {"run": shlex.quote(words[0]), "args": words[1:]}


def _workspace(
    case: str, files: str | os.PathLike[str] | Mapping[str, str] | None
) -> tuple[dict[str, object], Snapshot]:
    """The case's keys for its workspace, and the files that the skill gains for them."""
    if files is None or isinstance(files, Mapping):
        return {"files": dict(files or {})}, Snapshot.of({})
    found = dict(_read_folder(Path(files)))
    if sum(map(len, found.values())) <= MAX_INLINE and all(map(_is_text, found.values())):
        return {"files": {path: data.decode() for path, data in found.items()}}, Snapshot.of({})
    folder, empty = _fixture_folder(case), {path: "" for path in found if path.endswith("/")}
    fixture = Snapshot.of({folder + path: data for path, data in found.items() if path not in empty})
    return {"fixture": folder.rstrip("/"), "files": empty}, fixture


def _read_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Its files, and its empty folders with a slash. Links and `.git` are left out."""
    if not folder.is_dir():
        raise _unusable(f"{folder} is not a folder", "give --files a folder with the case's input")
    size = 0
    for count, (path, entry) in enumerate(walk(str(folder), lambda e: e.name == ".git" or e.is_symlink()), 1):
        size += entry.stat().st_size if entry.is_file() else 0
        if count > MAX_FILES or size > MAX_BYTES:
            message = f"{folder} holds more than {MAX_FILES} files or {MAX_BYTES >> 20} MB"
            raise _unusable(message, "copy the few that matter to a folder of their own")
        if entry.is_file():
            yield path, Path(entry.path).read_bytes()
        elif not os.listdir(entry.path):
            yield f"{path}/", b""


def _run_twice(entry: Mapping[str, object], version: Version, installed: Path) -> list[Seen]:
    """Run the case twice, so that output which varies can be left out of what it expects."""
    [case] = cases.parse(case_text.item(entry))
    trial = Trial(case, version.files, version.policy)
    starter = Starter([trial], installed)
    runs = starter.each(starter.study, [trial, trial])
    output = shown(runs[0].outcome)
    if not (ending := endings.of(runs[0].outcome)).ran_through:
        message, hint = (
            f"nothing was recorded, since the run {ending.words}",
            "mend the draft, or the command",
        )
        raise Refused(Finding("guard/sandbox", message, hint=hint, detail="\n".join(output)))
    if broken := policy_findings(case, version.policy.lists, runs[0].breaches, output):
        raise Refused(*broken)
    return runs


def _expect(first: Seen, second: Seen) -> dict[str, object]:
    inputs = [path for path in first.before if not path.startswith("~/")]
    contains = {
        path: lines[-1:]
        for path, data in first.after.items()
        if data != first.before.get(path) and not path.startswith("~/") and not _CHANGES_DAILY.search(path)
        if _is_text(data) and path in second.after
        if (lines := _steady(data.decode(), second.after[path].decode(errors="replace")))
    }
    failed = first.outcome.exit_code != 0
    return {
        "exit": first.outcome.exit_code,
        "stdout": _steady(first.outcome.stdout, second.outcome.stdout)[-MAX_LINES:],
        "stderr": _steady(first.outcome.stderr, second.outcome.stderr)[-1:] if failed else [],
        "kept": [path for path in inputs if path in first.after and path not in contains],
        "gone": [path for path in inputs if path not in first.after],
        "contains": contains,
    }


def _steady(text: str, again: str) -> list[str]:
    """The lines that both runs gave, less those with a date, a time or a secret."""
    repeated = {line.strip() for line in again.splitlines()}
    lines = dict.fromkeys(line.strip() for line in text.splitlines()[-200:])
    fit = (line for line in lines if line in repeated and re.search(r"\w", line) and len(line) <= 200)
    return [line for line in fit if not _CHANGES_DAILY.search(line) and redact(line) == line]


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _fixture_folder(case: str) -> str:
    return f"tests/fixtures/{case}/"


def _unusable(message: str, hint: str) -> Unusable:
    return Unusable(Finding("usage/record", message, hint=hint))
