import os
import socket
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import pytest

from skillsmith.execution import sandbox
from skillsmith.execution.sandbox import confine, supervisors, toolchains
from skillsmith.execution.trials.runner import run_trials
from skillsmith.execution.trials.starting import Trial
from skillsmith.findings import Refused
from skillsmith.formats.cases import Case, Expect
from skillsmith.formats.policy import Policy
from skillsmith.snapshot import Snapshot

linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux only")


@pytest.fixture
def attempt(tmp_path):
    """Run a case, and give what went wrong with it: nothing, if it did what it tried to."""

    def attempt(code=None, run='python3 "$SKILL_DIR/scripts/try.py"', **keys):
        files = Snapshot.of({"scripts/try.py": code or ""})
        trial = Trial(Case("try", run=run, **keys), files, Policy(), among_decoys=False)
        [result] = run_trials([trial], installed=tmp_path / "skill")
        return "\n".join(finding.detail for finding in result.findings)

    return attempt


def is_denied(detail):
    return "PermissionError" in detail or "Read-only file system" in detail


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def put_on_path(monkeypatch, *folders):
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


@pytest.mark.parametrize(
    "action",
    [
        "open(path).read()",
        "os.listdir(os.path.dirname(path))",
        "os.remove(path)",
        "os.truncate(path, 0)",
        "open(path, 'a')",
        "open(path + '.new', 'w')",
        "os.symlink(path, 'link'); open('link').read()",
    ],
)
def test_a_case_cannot_touch_a_file_outside(attempt, tmp_path, action):
    outside = write(tmp_path / "skill" / "diary.txt", "mine")
    assert attempt(f"import os; path = os.path.abspath('diary.txt'); open(path, 'w'); {action}") == ""
    assert is_denied(attempt(f"import os; path = {str(outside)!r}; {action}"))
    assert [(path, path.read_text()) for path in outside.parent.iterdir()] == [(outside, "mine")]


@linux
@pytest.mark.parametrize("action", ["os.chmod(path, 0)", "os.utime(path, (0, 0))"])
def test_a_case_cannot_change_the_mode_or_time_of_a_file_outside(attempt, tmp_path, action):
    probe = "from skillsmith.execution.sandbox.confine import *; sys.exit(not can_have_own_mounts())"
    if subprocess.run([sys.executable, "-c", probe]).returncode:
        pytest.skip("this system allows no user namespaces")
    outside = write(tmp_path / "diary.txt", "mine")
    before = outside.stat()
    assert is_denied(attempt(f"import os; path = {str(outside)!r}; {action}"))
    assert outside.stat() == before


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        ("AF_INET", "SOCK_STREAM"),
        ("AF_INET", "SOCK_DGRAM"),
        ("AF_UNIX", "SOCK_STREAM"),
        ("AF_UNIX", "SOCK_DGRAM"),
    ],
)
def test_a_case_cannot_reach_a_listener(attempt, family, kind):
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(getattr(socket, family), getattr(socket, kind)) as listener,
    ):
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"{folder}/socket")
        listener.setblocking(False)
        receive = listener.accept if kind == "SOCK_STREAM" else lambda: listener.recv(9)
        if kind == "SOCK_STREAM":
            listener.listen()
        address = listener.getsockname()
        code = f"from socket import *; s = socket({family}, {kind}); s.connect({address!r}); s.send(b'x')"
        assert is_denied(attempt(code))
        with pytest.raises(BlockingIOError):
            receive()
        subprocess.run([sys.executable, "-c", code], check=True)
        assert receive()


@linux
def test_older_kernels_get_no_unix_sockets_at_all():
    code = """
import socket
from skillsmith.execution.sandbox import confine
confine._call(confine._libc.prctl, 38, 1, 0, 0, 0)  # no new privileges, as nono-py has set by then
confine.forbid_unix_sockets()
socket.socketpair(); print("pair")
socket.socket(socket.AF_UNIX)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "pair\n"
    assert is_denied(done.stderr)


def test_a_case_gets_none_of_the_users_variables(attempt, monkeypatch, home):
    monkeypatch.setenv("FAVOURITE_COLOUR", "heliotrope")
    expect = Expect(stdout=("HOME=",), not_stdout=("heliotrope", f"HOME={home}\n"))
    assert attempt(run="sh -c 'env; cat /proc/$PPID/environ; true'", expect=expect) == ""


def test_ordinary_work_goes_on_inside(attempt):
    code = """
import asyncio, mimetypes, os, shutil, ssl, subprocess, tempfile
mimetypes.init(); asyncio.run(asyncio.sleep(0))
os.mkdir("a"); os.rename(tempfile.mkstemp()[1], "a/b"); shutil.copy2("a/b", os.path.expanduser("~/c"))
subprocess.run("git init -q && git add a && git commit -qm x > /dev/null", shell=True, check=True)
"""
    assert attempt(code) == ""


def test_a_skills_installed_packages_are_there_to_read(attempt, tmp_path):
    venv.create(tmp_path / "skill/.venv", symlinks=True)
    write(next(tmp_path.glob("skill/.venv/lib/*/site-packages")) / "dependency.py", "")
    package = write(tmp_path / "skill/scripts/node_modules/left/index.js", "pad")
    code = """
import dependency, os
file = os.path.dirname(__file__) + "/node_modules/left/index.js"
assert open(file).read() == "pad"
"""
    run = "$SKILL_DIR/.venv/bin/python $SKILL_DIR/scripts/try.py"
    assert attempt(code, run) == ""
    assert is_denied(attempt(code + "os.remove(file)", run))
    assert package.exists()


def test_user_site_packages_are_found_from_another_home(attempt, home):
    version = "python{}.{}".format(*sys.version_info)
    write(home / f".local/lib/{version}/site-packages/dependency.py", "")
    base = Path(sys.base_prefix, "bin", version)
    assert attempt("import dependency", f"{base} $SKILL_DIR/scripts/try.py") == ""


@pytest.mark.parametrize(
    ("prefix", "sign"),
    [
        (".nvm/versions/node/v22.1.0", "lib/node_modules/npm/cli.js"),
        ("miniconda3/envs/work", "conda-meta/history"),
        (".local/share/uv/python/cpython-3.13", "lib/python3.13/os.py"),
    ],
)
@pytest.mark.parametrize("linked", [False, True])
def test_an_installation_in_the_home_works(attempt, monkeypatch, home, prefix, sign, linked):
    tool = write(home / prefix / "bin/tool", f"#!/bin/sh\ncat {write(home / prefix / sign, 'found')}", 0o755)
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/tool").symlink_to(tool)
    put_on_path(monkeypatch, home / ".local/bin" if linked else tool.parent)
    assert attempt(run="sh -c tool", expect=Expect(stdout=("found",))) == ""


def test_pyenv_picks_the_version_of_the_users_folder(attempt, monkeypatch, home, tmp_path):
    write(home / ".pyenv/shims/tool", "#!/bin/sh\nexit 1", 0o755)
    for version in ("3.9.1", "3.12.2", "3.12.10"):
        write(home / f".pyenv/versions/{version}/bin/tool", f"#!/bin/sh\necho {version}", 0o755)
    write(home / ".pyenv/version", "3.9.1")
    put_on_path(monkeypatch, home / ".pyenv/shims")
    monkeypatch.delenv("PYENV_VERSION", raising=False)
    monkeypatch.chdir(tmp_path)
    assert attempt(run="tool", expect=Expect(stdout=("3.9.1",))) == ""
    write(tmp_path / ".python-version", "3.12\n")
    assert attempt(run="tool", expect=Expect(stdout=("3.12.10",))) == ""


def test_a_folder_on_path_opens_no_files_around_it(monkeypatch, home, tmp_path):
    project = tmp_path / "project"
    private = [
        home / "diary",
        home / ".local/share/keys",
        project / ".env",
        project / "lib/plan",
        project / "tools/.env",
    ]
    programs = [home / "bin/a", home / ".local/bin/b", project / "bin/c", project / "tools/d", home / "e"]
    for path in (*private, home / ".local/lib/node_modules/x/index.js"):
        write(path, "")
    put_on_path(monkeypatch, project, *(write(path, "", 0o755).parent for path in programs))
    readable = toolchains.find().readable
    opened = [path for path in private + programs if any(map(path.resolve().is_relative_to, readable))]
    assert opened == programs


def test_an_agent_reads_and_connects_but_writes_only_where_it_may(tmp_path):
    outside = write(tmp_path / "diary.txt", "mine")
    (tmp_path / "work").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"""
import socket
socket.create_connection({listener.getsockname()!r})
with open("copy", "w") as copy: copy.write(open("../diary.txt").read())
open("../diary.txt", "w")
"""
        argv = sandbox.with_writes_confined([sys.executable, "-c", code], write=[tmp_path / "work"])
        done = subprocess.run(argv, cwd=tmp_path / "work", capture_output=True, text=True)
    assert is_denied(done.stderr)
    assert (tmp_path / "work/copy").read_text() == outside.read_text() == "mine"


def test_without_a_sandbox_nothing_runs(attempt, monkeypatch):
    def absent(folder):
        raise ImportError("not built for this system")

    monkeypatch.setattr(confine, "load_nono", absent)
    sandbox.nono_folder.cache_clear()
    with pytest.raises(Refused) as caught:
        attempt("print()")
    assert caught.value.findings[0].rule == "guard/sandbox"


def test_a_case_inherits_nothing_from_the_fork_server(attempt):
    code = """
import os, signal
assert [fd for fd in range(256) if os.path.exists(f"/dev/fd/{fd}")] == [0, 1, 2]
assert not signal.pthread_sigmask(signal.SIG_BLOCK, [])
assert os.getsid(0) == os.getpid()
assert "LC_CTYPE" not in os.environ and "FIRST" not in os.environ
"""
    assert attempt("", env={"FIRST": "1"}) == ""
    assert attempt(code) == ""


def test_a_fork_server_that_has_ended_is_replaced(attempt):
    supervisors.prepare()
    supervisors._server.process.kill()
    supervisors._server.process.wait()
    assert "got 3" in attempt("exit(3)")


def test_a_fork_server_that_cannot_start_is_a_refusal(attempt, monkeypatch, tmp_path):
    monkeypatch.setattr(supervisors, "_server", None)
    monkeypatch.setattr(supervisors, "_PROGRAM", str(tmp_path / "absent.py"))
    with pytest.raises(Refused, match="cannot set up the sandbox"):
        attempt("print()")
