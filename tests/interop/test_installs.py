"""The hints that install a program, or log in to one, run as printed in a scratch home.

An agent gets no credentials and no network, so a login goes as far as its first question.
"""

import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from tests.harness import COMMAND
from tests.interop.gemini import offline

pytestmark = pytest.mark.interop

CHECKOUT = Path(__file__).parents[2]
REAL_HOME = Path.home()
NPM = {
    "NPM_CONFIG_USERCONFIG": str(REAL_HOME / ".npmrc"),  # It may name a mirror.
    "NPM_CONFIG_BEFORE": "2027-01-01",  # This pins the versions, and leaves the command as it is.
    "NPM_CONFIG_IGNORE_SCRIPTS": "true",
}


@pytest.fixture
def programs(tmp_path):
    """The only folder on the user's PATH, and the one that they install to."""
    (folder := tmp_path / "local/bin").mkdir(parents=True)
    for name in ("git", "node", "npm", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    yield folder
    shutil.rmtree(folder.parent)  # An agent takes hundreds of megabytes.


def command_in(output):
    return re.findall("`(.+?)`", output)[-1]


def install(command, programs, cwd, **settings):
    env = {**os.environ, "PATH": str(programs), **settings}
    done = subprocess.run(command, shell=True, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def shown_in_a_terminal(command, env, until):
    """What the command has written when the words appear. It is ended then, or after a minute."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (50, 120))
    argv = [shutil.which("timeout"), "--foreground", "60", *offline(), "/bin/sh", "-c", f"exec {command}"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    process = subprocess.Popen(argv, cwd=env["HOME"], env=env, start_new_session=True, **streams)
    os.close(terminal)
    shown = b""
    try:
        while until.encode() not in shown:
            shown += os.read(screen, 4096)
    except OSError:  # It has ended.
        pass
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(screen)
    return shown.decode(errors="replace")


@pytest.mark.parametrize(
    ("agent", "question"),
    [("claude", "/oauth/authorize"), ("codex", "/oauth/authorize"), ("gemini", "Sign in with Google")],
)
def test_an_agent_is_installed_and_its_login_begins(project, home, programs, agent, question):
    if not offline():
        pytest.skip("without a network namespace, the agent could reach its maker")
    project.prose("notes")
    env = {"HOME": str(home), "PATH": str(programs), "TERM": "xterm", "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def stop():
        argv = [*offline(), *COMMAND, "run", "notes", "--agent", agent, "--", "Write it up."]
        done = subprocess.run(argv, cwd=project.root, env=env, input="", capture_output=True, text=True)
        assert done.returncode == 125, done.stderr
        return done.stderr

    missing = stop()
    assert "which is not installed" in missing
    needed = int(re.search(r"Node\.js (\d+)", missing)[1])
    if int(subprocess.check_output(["node", "--print", "parseInt(process.versions.node)"])) < needed:
        pytest.skip(f"it needs Node.js {needed}")
    install(command_in(missing), programs, home, NPM_CONFIG_PREFIX=str(programs.parent), **NPM)

    login = stop()
    assert "needs a login" in login
    assert question in shown_in_a_terminal(command_in(login), env, until=question)


def test_pipx_puts_skillsmith_where_the_hooks_look(project, programs):
    (programs / "pipx").symlink_to(Path(sys.executable).with_name("pipx"))
    env = {"PATH": str(programs)}
    project.cli("hooks", "install", "claude")
    (lost,) = project.json("hooks", "status", env=env)["findings"]
    assert lost["rule"] == "hooks/not-found"

    places = {"PIPX_BIN_DIR": str(programs), "PIPX_HOME": str(programs.with_name("pipx"))}
    install(command_in(lost["hint"]), programs, CHECKOUT, **places)

    assert project.json("hooks", "status", env=env)["findings"] == []
    subprocess.run([programs / "skillsmith", "check"], cwd=project.prose(), check=True)
