"""The operating system's sandbox, as a wrapper around a command line.

Only this module and its launcher, confine.py, know nono-py. Cases are started by fork_server.py, and
supervisors.py is our end of that.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from skillsmith.execution.sandbox import confine
from skillsmith.findings import Finding, Refused

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_TERMINALS = ("/dev/tty", "/dev/ptmx", "/dev/pts")


def require() -> None:
    """Raise Refused unless this system can confine a process."""
    nono_folder()


def isolated(
    argv: Sequence[str], *, read: Iterable[Path], write: Iterable[Path], env: Mapping[str, str]
) -> list[str]:
    """What a forked supervisor takes to run `argv` with no network, and with no files but these.

    `env` is added once the sandbox is shut, so that it can't affect the launcher.
    """
    variables = [f"e:{name}={value}" for name, value in env.items()]
    return _arguments(argv, "offline", read, [*write, *map(Path, _DEVICES)], variables)


def with_writes_confined(argv: Sequence[str], *, write: Iterable[Path]) -> list[str]:
    """A command that runs `argv` free to read and to use the network, but able to write only here."""
    arguments = _arguments(argv, "online", [Path("/")], [*write, *map(Path, _DEVICES + _TERMINALS)], [])
    return [sys.executable, "-I", "-S", confine.__file__, *arguments]


def _arguments(
    argv: Sequence[str], network: str, read: Iterable[Path], write: Iterable[Path], variables: list[str]
) -> list[str]:
    grants = [*(f"r:{path.absolute()}" for path in read), *(f"w:{path.absolute()}" for path in write)]
    return [nono_folder(), network, *grants, *variables, "--", *argv]


@cache
def nono_folder() -> str:
    spec = find_spec("nono_py")
    if spec is None or spec.origin is None:
        raise _no_sandbox("nono-py is not installed", "install skillsmith again, with its dependencies")
    folder = str(Path(spec.origin).parent)
    try:
        support = confine.load_nono(folder).support_info()
    except ImportError as error:
        raise _no_sandbox(str(error), "install skillsmith again, with its dependencies") from None
    if not support.is_supported:
        raise _no_sandbox(support.details, "use macOS, or Linux 5.13 or later with Landlock turned on")
    return folder


def _no_sandbox(reason: str, hint: str) -> Refused:
    return Refused(
        Finding("guard/sandbox", f"this system has no sandbox to run cases in: {reason}", hint=hint)
    )
