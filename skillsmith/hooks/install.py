"""`hooks install`, `uninstall` and `status`: which file a host reads, and how it is to call us."""

from __future__ import annotations

import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from skillsmith import hosts
from skillsmith.findings import Finding, SkillsmithError, Unusable, failure
from skillsmith.folders import state_folder
from skillsmith.frozen import Frozen
from skillsmith.hooks.host_settings import HostSettings
from skillsmith.hooks.pre_commit import PreCommit
from skillsmith.loop.hooked.git_setup import (
    find_root,
    global_folder,
    hooks_folder,
    is_gits_own,
    set_global_folder,
)
from skillsmith.result import Result

GIT = "git"
HOSTS = (*hosts.HOSTS, GIT)
"""Every program that calls our hooks."""


@dataclass(kw_only=True)
class Changed(Result):
    host: str
    path: Path
    changed: bool


class Place(Frozen):
    host: str
    scope: Literal["project", "user"]
    path: Path
    installed: bool


@dataclass(kw_only=True)
class Status(Result):
    hooks: list[Place]


def install(host: str, cwd: Path, *, user: bool = False) -> Changed:
    file = _file(host, cwd, user)
    changed = file.install(_program(private=user or (host == GIT and is_gits_own(file.path, cwd))))
    findings = _uncallable(file, host, user)
    if host == GIT:
        findings += _use_template() if user else _if_shared(file.path.parent)
    elif changed and (caveat := hosts.HOSTS[host].caveat(user=user)):
        findings.append(Finding(caveat[0], caveat[1], "note", hint=caveat[2]))
    return Changed(host=host, path=file.path, changed=changed, findings=findings)


def uninstall(host: str, cwd: Path, *, user: bool = False) -> Changed:
    file = _file(host, cwd, user)
    changed = file.uninstall()
    ours = host == GIT and user and global_folder("init.templateDir") == _own_template()
    if ours and not any(path.is_file() for path in _own_template().rglob("*")):
        set_global_folder("init.templateDir", None)
    return Changed(host=host, path=file.path, changed=changed)


def status(cwd: Path, only: tuple[str, ...] = HOSTS, *, user_only: bool = False) -> Status:
    result = Status(hooks=[])
    for host in only:
        for user in (True,) if user_only or (host == GIT and not find_root(cwd)) else (False, True):
            file = _file(host, cwd, user)
            try:
                installed = file.is_complete()
                result.findings += _uncallable(file, host, user)
                if file.commands() and not installed:
                    message = "only part of the set-up is here"
                    result.findings.append(_warning("hooks/partial", message, file, _again(host, user)))
            except (SkillsmithError, OSError) as error:
                installed = False
                result.findings += [replace(f, severity="warning") for f in failure(error).findings]
            result.hooks.append(Place(host, "user" if user else "project", file.path, installed))
    return result


def _file(host: str, cwd: Path, user: bool) -> HostSettings | PreCommit:
    root = find_root(cwd)
    if host != GIT:
        agent = hosts.HOSTS[host]
        return HostSettings(agent, Path(agent.user_folder()) if user else (root or cwd) / f".{host}")
    if user:
        return PreCommit(
            global_folder("core.hooksPath")
            or (global_folder("init.templateDir") or _own_template()) / "hooks"
        )
    if root is None:
        hint = "run it inside the library's repository, or give --user"
        raise Unusable(Finding("git/no-repository", f"{cwd} is in no git repository", hint=hint))
    return PreCommit(hooks_folder(root))


def _program(*, private: bool) -> str:
    """The command that a hook runs: this installation's path if the file is `private`, else one on PATH."""
    if not private:
        return "skillsmith"
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if script := shutil.which("skillsmith", path=sysconfig.get_path("scripts", scheme)):
            return shlex.quote(script)
    return shlex.join([sys.executable, "-P", "-m", "skillsmith"])


def _uncallable(file: HostSettings | PreCommit, host: str, user: bool) -> list[Finding]:
    programs = {_first_word(command) for command in file.commands()}
    gone = sorted(program for program in programs if program.startswith("/") and not shutil.which(program))
    findings = [_warning("hooks/not-found", f"{path} is gone", file, _again(host, user)) for path in gone]
    # However its hook is called, an agent is told to run `skillsmith`.
    if ("skillsmith" in programs or (programs and host != GIT)) and not shutil.which("skillsmith"):
        hint = "put it there, for example with `pipx install .` in its checkout"
        findings.append(_warning("hooks/not-found", "`skillsmith` is not on PATH", file, hint))
    return findings


def _first_word(command: str) -> str:
    try:
        return shlex.split(command)[0]
    except ValueError:
        return ""


def _warning(rule: str, message: str, file: HostSettings | PreCommit, hint: str) -> Finding:
    return Finding(rule, message, "warning", path=str(file.path), hint=hint)


def _again(host: str, user: bool) -> str:
    return f"run `skillsmith hooks install {host}{' --user' * user}`"


def _use_template() -> list[Finding]:
    """Install for the user through git's template. core.hooksPath would disable repositories' own hooks."""
    if global_folder("core.hooksPath"):
        return []
    if not global_folder("init.templateDir"):
        set_global_folder("init.templateDir", _own_template())
    message = "git copies this hook into each repository that you clone or start from now on"
    hint = "in one that you have already, run `skillsmith hooks install git`"
    return [Finding("hooks/template", message, "note", hint=hint)]


def _if_shared(hooks: Path) -> list[Finding]:
    shared = global_folder("core.hooksPath")
    message = "your core.hooksPath makes this the hook of every repository"
    hint = "it is silent in those that have no skills"
    return (
        [Finding("hooks/shared", message, "note", hint=hint)] if shared and shared.resolve() == hooks else []
    )


def _own_template() -> Path:
    return state_folder() / "git-template"
