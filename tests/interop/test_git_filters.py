"""Git LFS and git-crypt: a teammate who lacks the filter is stopped, and the hint's command sets it up."""

import re
import subprocess
import tempfile

import pytest

from tests.harness import SWEEPER, refusal, write

pytestmark = pytest.mark.interop

PATH = "assets/prices.dat"


def run(project, command):
    subprocess.run(command, shell=True, cwd=project.root, check=True, capture_output=True)


def stored_after_the_hint(project, name, tmp_path):
    """What git holds of a file that a teammate adds, once they have run the hint's command for a filter."""
    write(project.root, {".gitattributes": f"*.dat filter={name}\n"})
    project.commit_all()
    project.adopt("sweeper", SWEEPER)
    mate = project.clone(tmp_path / "mate")
    write(mate.draft("sweeper"), {PATH: "in the clear\n"})
    (stop,) = refusal(mate.apply, "sweeper")
    (command,) = [command for command in re.findall("`(.+?)`", stop.hint) if name in command]
    run(mate, command)
    mate.apply("sweeper")
    assert mate.check() == [] and (mate.folder("sweeper") / PATH).read_text() == "in the clear\n"
    return subprocess.check_output(["git", "cat-file", "blob", f"HEAD:skills/sweeper/{PATH}"], cwd=mate.root)


def test_lfs(project, tmp_path):
    assert stored_after_the_hint(project, "lfs", tmp_path).startswith(b"version https://git-lfs")


@pytest.fixture
def key(project, monkeypatch):
    """The address of a GPG key. Its folder has a short path, since the agent's socket lies in it."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("GNUPGHOME", folder)
        run(project, "gpg --batch --passphrase '' --quick-generate-key test@example.com future-default")
        yield "test@example.com"
        run(project, "gpgconf --kill gpg-agent")


def test_git_crypt(project, key, tmp_path):
    run(project, f"git-crypt init && git-crypt add-gpg-user {key}")
    assert stored_after_the_hint(project, "git-crypt", tmp_path).startswith(b"\0GITCRYPT")
