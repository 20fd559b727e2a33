"""What a sandboxed script must read in order to start: the system, interpreters and installed packages.

A folder is opened for what it is, never for where it is: the parent of a `bin` on PATH may be a Python
installation, a project or the user's home.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from glob import iglob
from pathlib import Path

from skillsmith.frozen import Frozen

DEPENDENCY_FOLDERS = (".venv", "venv", "node_modules")

_CODE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include")
_SYSTEM = (
    *(f"{prefix}/{part}" for prefix in ("", "/usr", "/usr/local") for part in (*_CODE, "share", "etc")),
    *("/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/nix/store", "/snap", "/var/cache/fontconfig"),
    *("/System/Library", "/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app"),
    "/private/var/db/timezone",
)
_SYSTEM_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_PROGRAM_FOLDERS = ("bin", "sbin", ".bin", "shims", "condabin")
_INTERPRETERS = ("python3", "python", "node", "deno", "bun", "ruby", "perl", "java", "uv")
_MAX_LOOSE_PROGRAMS = 200

# What shows that a folder is an installation, and the parts of it that hold nothing of the user's.
_INSTALLATIONS = (
    ("pyvenv.cfg", ("pyvenv.cfg", *_CODE)),
    ("conda-meta", ("conda-meta", "share", "ssl", "etc", *_CODE)),
    ("Cellar", ("Cellar", "opt", "Frameworks", "share", "etc", *_CODE)),
    ("lib/python3*/os.py", ("bin", "lib", "include")),
    ("lib/pypy3*/os.py", ("bin", "lib", "include")),
    ("lib/node_modules", ("bin", "lib/node_modules")),
    ("lib/ruby/*/*/rbconfig.rb", ("bin", "lib")),
    ("lib/jvm.cfg", ("bin", "lib", "conf")),
    ("pkg/tool", ("bin", "lib", "pkg", "src", "go.env", "VERSION")),
)
_VERSION_MANAGER = (
    "versions",
    "installs",
    "version",
    "plugins",
    "pyenv.d",
    "rbenv.d",
    "bin",
    "lib",
    "libexec",
)
_PASSED_ON = ("LD_LIBRARY_PATH", "JAVA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV", "PYENV_VERSION", "NODE_PATH")


class Toolchains(Frozen):
    readable: tuple[Path, ...]
    env: dict[str, str]
    """PATH, and the variables by which tools find their installation from another home."""


def find(dependencies: Iterable[Path] = (), programs: Iterable[str] = ()) -> Toolchains:
    """The tools on the user's PATH, with a skill's dependency folders and the programs that it names."""
    _installation.cache_clear()  # Many programs lead to the same few, but those may have changed since.
    folders = _search_path()
    env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    env["PATH"] = os.pathsep.join(map(str, folders))
    readable = [*map(Path, _SYSTEM)]
    for folder in folders:
        readable += _program_folder(folder)
    for name in {*_INTERPRETERS, *programs}:
        if found := shutil.which(name, path=env["PATH"]):
            readable += _program(Path(found))
    for folder in dependencies:
        readable += [folder] if folder.name == "node_modules" else _installation(folder)
    readable += [Path(p) for p in env.get("NODE_PATH", "").split(os.pathsep) if p.endswith("/node_modules")]

    home = Path.home()
    user_base = Path(os.environ.get("PYTHONUSERBASE") or home / ".local")
    if user_sites := [*user_base.glob("lib/python3*/site-packages")]:
        env["PYTHONUSERBASE"] = str(user_base)
    elif user_sites := [*home.glob("Library/Python/*/lib/python/site-packages")]:
        env["PYTHONPATH"] = str(max(user_sites))
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    uv_pythons = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python")
    env |= {"UV_PYTHON_INSTALL_DIR": str(uv_pythons), "UV_OFFLINE": "1"}
    readable += [*user_sites, uv_pythons]

    private = [Path(os.path.realpath(path)) for path in (home, tempfile.gettempdir())]
    around_private = {folder for path in private for folder in (path, *path.parents)}
    real = {Path(os.path.realpath(path)) for path in set(readable) if os.path.exists(path)}
    return Toolchains(tuple(sorted(real - around_private)), env)


def _search_path() -> list[Path]:
    folders: list[Path] = []
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and os.path.isdir(folder):
            folders += [*_behind_shims(folder), folder]
    return list(dict.fromkeys(folders))


def _behind_shims(folder: Path) -> list[Path]:
    """The Python that pyenv picks here. In a workspace elsewhere its shims would pick another, and slowly."""
    if folder.name != "shims":
        return []
    chosen = os.environ.get("PYENV_VERSION", "").split(":")
    if not any(chosen):
        files = [
            *(p / ".python-version" for p in (Path.cwd(), *Path.cwd().parents)),
            folder.parent / "version",
        ]
        chosen = next((_text(file).split() for file in files if os.path.isfile(file)), [])
    found = []
    for name in chosen:
        versions = folder.parent / "versions"
        # `3.12` stands for the newest 3.12.x.
        patches = [Path(v) for v in _entries(versions) if re.fullmatch(rf"{re.escape(name)}\.\d+", v.name)]
        newest = max(patches, key=lambda version: int(version.suffix[1:]), default=versions / name)
        found += [v / "bin" for v in (versions / name, newest) if os.path.isdir(v / "bin")][:1]
    return found


def _program_folder(folder: Path) -> Iterator[Path]:
    if str(folder) in _SYSTEM_PROGRAMS:
        return
    entries = _entries(folder)
    if folder.name in _PROGRAM_FOLDERS:
        yield folder
        yield from _installation(folder.parent)
        if folder.name == "shims" and (_has(folder.parent, "versions") or _has(folder.parent, "installs")):
            yield from (folder.parent / part for part in _VERSION_MANAGER)
        entries = [entry for entry in entries if entry.is_symlink()]
    elif len(entries) > _MAX_LOOSE_PROGRAMS:
        return
    programs = {os.path.realpath(e) for e in entries if os.path.isfile(e) and os.access(e, os.X_OK)}
    for program in map(Path, programs):
        if program.parent != folder or folder.name not in _PROGRAM_FOLDERS:
            yield from _program(program)


def _program(path: Path) -> Iterator[Path]:
    """A program, and the installation that it or its link's target is part of."""
    real = Path(os.path.realpath(path))
    yield real
    for place in {path.parent, real.parent}:
        if place.name == "bin" and str(place) not in _SYSTEM_PROGRAMS:
            yield from _installation(place.parent)
    yield from [folder for folder in real.parents if folder.name == "node_modules"][-1:]


@cache
def _installation(prefix: Path) -> list[Path]:
    parts = [prefix / part for sign, parts in _INSTALLATIONS if _has(prefix, sign) for part in parts]
    if base := re.search(r"^home\s*=\s*(/.*?)\s*$", _text(prefix / "pyvenv.cfg"), re.MULTILINE):
        python = Path(os.path.realpath(prefix / "bin/python"))
        for folder in {Path(base[1]), python.parent}:
            if not _has(folder.parent, "pyvenv.cfg"):
                parts += _installation(folder.parent)
    return parts


def _has(prefix: Path, sign: str) -> bool:
    return any(iglob(sign, root_dir=prefix)) if "*" in sign else os.path.exists(f"{prefix}/{sign}")


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return list(os.scandir(folder))
    return []


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""
