"""The scratch folder in which a case runs: its workspace, a copy of the skill, a home and the stubs."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from skillsmith.execution import process
from skillsmith.execution.files import walk
from skillsmith.execution.sandbox.toolchains import DEPENDENCY_FOLDERS
from skillsmith.findings import Finding, Unusable
from skillsmith.formats.cases import NODE_PRELOAD, PYTHON_PRELOAD, Case, Stub
from skillsmith.formats.policy import Policy
from skillsmith.frozen import Frozen
from skillsmith.snapshot import Snapshot


class Stage(Frozen):
    root: Path
    skill: Path
    workspace: Path
    home: Path
    temporary: Path
    stubs: Path

    def variables(self, case: Case, policy: Policy, base: Mapping[str, str]) -> dict[str, str]:
        """`base` and the case's `env`, with the stubs first on PATH. The skill's variables always win."""
        env = {**base, **{name: process.expand(value, self.skill) for name, value in case.env.items()}}
        env["PATH"] = f"{self.stubs}{os.pathsep}{env.get('PATH', os.defpath)}"
        if PYTHON_PRELOAD in case.stubs:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self.stubs), env.get("PYTHONPATH")]))
        if NODE_PRELOAD in case.stubs:
            env["NODE_OPTIONS"] = f'--require "{self.stubs / NODE_PRELOAD}"'
        return env | process.skill_variables(self.skill, policy)


@contextmanager
def staged(case: Case, files: Snapshot, installed: Path) -> Iterator[Stage]:
    """Lay a case out, and remove it all afterwards. Raises Unusable if its files cannot be made."""
    root = Path(tempfile.mkdtemp(prefix="skillsmith-case-")).resolve()
    folders = (root / name for name in ("workspace", "home", "tmp", "stubs"))
    stage = Stage(root, root / "skills" / installed.name, *folders)
    try:
        try:
            files.write_to(stage.skill)
            for place, folder in dependencies(files, installed).items():
                (stage.skill / place).symlink_to(folder)
            lay_out(case, files, stage.workspace)
            for folder in (stage.home, stage.temporary, stage.stubs):
                folder.mkdir()
            for name, stub in case.stubs.items():
                (stage.stubs / name).write_text(_program(stub), encoding="utf-8")
                (stage.stubs / name).chmod(0o755)
        except OSError as error:
            hint = "check its paths, and the room in the temporary folder"
            raise _unusable(case, str(error), hint) from None
        yield stage
    finally:
        _remove(root)


def lay_out(case: Case, files: Snapshot, workspace: Path) -> None:
    """Make a case's workspace in a folder that is new or empty. `files` is the skill, for fixtures."""
    sources = case.fixture_files(files)
    if case.fixture is not None and not sources:
        raise _unusable(case, f"there is no fixture `{case.fixture}`", "put that folder back")
    for wanted in case.inputs:
        if not (found := [path for path in files if f"{path}/".startswith(f"{wanted}/")]):
            raise _unusable(case, f"the skill has no `{wanted}`", "add it, or take it out of `files`")
        sources |= {path: path for path in found}
    folders = [path for path in case.files if path.endswith("/")]
    written = {posixpath.normpath(path): text for path, text in case.files.items() if path not in folders}
    fixture = Snapshot(
        {path: files.modes[sources[path]] for path in sources}, lambda p: files.read(sources[p])
    )
    whole = fixture.replacing(written)
    for path in case.files:
        if clash := next((p for p in Path(path, "x" * path.endswith("/")).parents if str(p) in whole), None):
            raise _unusable(case, f"`{clash}` is not a folder in the fixture", f"give `{path}` another path")
    whole.write_to(workspace)
    for folder in folders:
        (workspace / folder).mkdir(parents=True, exist_ok=True)


def dependencies(files: Snapshot, installed: Path) -> dict[str, Path]:
    """The packages installed for the live skill, each by where its link goes in a copy of `files`."""
    installed = installed.resolve()
    folders = {path[: slash.start()] for path in files.modes for slash in re.finditer("/", path)}
    places = {
        posixpath.join(folder, name) for folder in ("", *folders) for name in DEPENDENCY_FOLDERS
    } - folders
    found = {p: installed / p for p in sorted(places) if p not in files and os.path.isdir(f"{installed}/{p}")}
    # Node also looks in the folders above a script.
    above = (folder / "node_modules" for folder in installed.parents)
    if shared := next(filter(os.path.isdir, above), None):
        found["../node_modules"] = shared
    return found


def _program(stub: Stub) -> str:
    if stub.script is None:
        out, err = shlex.quote(stub.stdout), shlex.quote(stub.stderr)
        return f"#!/bin/sh\nprintf %s {out}\nprintf %s {err} >&2\nexit {stub.exit}\n"
    shell = "/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh"
    return stub.script if stub.script.startswith("#!") else f"#!{shell}\n{stub.script}\n"


def _remove(root: Path) -> None:
    """Also the folders that a script has locked."""
    with suppress(OSError, RecursionError):
        shutil.rmtree(root)
        return
    with suppress(OSError):
        root.chmod(0o700)
    for _, entry in walk(str(root)):
        if entry.is_dir(follow_symlinks=False):
            with suppress(OSError):
                os.chmod(entry.path, 0o700)
    with suppress(RecursionError):
        shutil.rmtree(root, ignore_errors=True)


def _unusable(case: Case, problem: str, hint: str) -> Unusable:
    message = f"case `{case.name}` cannot be laid out: {problem}"
    return Unusable(
        Finding("guard/sandbox", message, path=case.path, line=case.line, hint=hint, subject=case.name)
    )
