"""A program that forks a supervisor for each case, which then forks the script's own process.

Starting Python twice and loading the net would cost a case more than most scripts do. This pays for
that once. Its arguments are nono-py's folder and a socket. Each message there holds four descriptors:
the supervisor's channel, the working folder, stdout and stderr. It ends when that socket is closed.
"""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillsmith.execution.process import supervisor
    from skillsmith.execution.sandbox import confine
else:  # Not through their packages, which import much that is of no use here.
    _here = os.path.dirname(__file__)
    sys.path += [_here, f"{os.path.dirname(_here)}/process", __file__.rsplit("/", 4)[0]]
    import confine
    import supervisor


def main(nono_folder: str, requests: socket.socket) -> None:
    if sys.platform == "linux":  # On macOS, what nono-py links to is not safe across a fork.
        confine.load_nono(nono_folder)
        confine.can_have_own_mounts()
        import_module("skillsmith.execution.net.watch.watcher")
        import_module("skillsmith.execution.net.watch.judge")
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            _supervise(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        requests.send(b"!")
        supervisor.reap({})
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _supervise(channel: int, folder: int, stdout: int, stderr: int) -> None:
    try:
        os.setsid()
        os.fchdir(folder)
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        for descriptor in (folder, stdout, stderr):
            os.close(descriptor)
        supervisor.main(channel, _spawn)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def _spawn(arguments: list[str], env: dict[str, str], attached: bool) -> int:
    """In place of starting confine.py with these arguments."""
    if script := os.fork():
        return script
    code: object = confine.CANNOT_CONFINE
    try:
        os.setsid()
        os.environ.clear()
        os.environ.update(env)
        confine.main(arguments)
    except SystemExit as ending:
        code = ending.code
    except BaseException as error:
        print(f"skillsmith: cannot set up the sandbox: {error!r}", file=sys.stderr)
    finally:
        os._exit(code if isinstance(code, int) else 1)


if __name__ == "__main__":
    main(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
    os._exit(0)
