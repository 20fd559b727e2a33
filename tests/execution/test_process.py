import json
import os
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from skillsmith.execution import process
from skillsmith.findings import Unusable
from skillsmith.formats.policy import Lists, Policy

# Runs its arguments attached, as `skillsmith run` does, and leaves the outcome in a file.
HOST = """
import fcntl, json, os, pathlib, resource, sys, termios
from skillsmith.execution import process
if os.isatty(0):
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
outcome = process.run(sys.argv[1:], cwd=pathlib.Path(), env=os.environ, timeout=60, attached=True)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
pathlib.Path("outcome").write_text(json.dumps({**vars(outcome), "crash": outcome.crash(), "peak": peak}))
"""
DAEMON = """
import os, sys, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        open("pid.new", "w").write(str(os.getpid())); os.rename("pid.new", "pid")
        os.execve("/bin/sleep", ["sleep", "60"], {})
    os._exit(0)
while not os.path.exists("pid"):
    time.sleep(0.01)
print("ready", flush=True)
"""
adopts_orphans = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")


def python(code):
    return [sys.executable, "-c", code]


@pytest.fixture
def run(tmp_path):
    def run(argv, timeout=60, **options):
        return process.run(argv, cwd=tmp_path, env=os.environ, timeout=timeout, attached=False, **options)

    return run


@pytest.fixture
def host(tmp_path):
    class Host(subprocess.Popen):
        def __init__(self, argv, **streams):
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
            super().__init__([*python(HOST), *argv], cwd=tmp_path, start_new_session=True, **streams)

        def outcome(self):
            assert self.wait(60) == 0
            return json.loads((tmp_path / "outcome").read_text())

    return Host


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def read_until(descriptor, words):
    seen = b""
    while words not in seen:
        assert select.select([descriptor], [], [], 30)[0], seen
        seen += os.read(descriptor, 1024)
    return seen


def test_the_folder_goes_in_after_the_split():
    line = "sh '${SKILL_DIR}/a b' $SKILL_DIR/c $SKILL_DIRT $HOME *"
    assert process.command(line, Path(r"/it's \1"), ["$SKILL_DIR"]) == [
        *("sh", r"/it's \1/a b", r"/it's \1/c", "$SKILL_DIRT", "$HOME", "*", "$SKILL_DIR")
    ]


@pytest.mark.parametrize(
    ("name", "text", "interpreter"),
    [
        ("a.py", "print()", ["python3"]),
        ("a.py", "#!/usr/bin/env -S uv run\r\n", ["/usr/bin/env", "-S uv run"]),
        ("a", "#!/usr/bin/env python3 -u\n", ["/usr/bin/env", "python3", "-u"]),
        ("a", "#! /bin/sh -e\n", ["/bin/sh", "-e"]),
    ],
)
def test_a_script_is_started_by_its_first_line_or_suffix(tmp_path, name, text, interpreter):
    (tmp_path / name).write_text(text)
    assert process.script_command(tmp_path / name) == [*interpreter, str(tmp_path / name)]


def test_the_environment_holds_the_policy_and_leaves_no_droppings(tmp_path):
    (tmp_path / "helper.py").write_text(
        "import os; print(os.environ['SKILL_DIR'], os.environ['SKILL_POLICY'])"
    )
    env = process.environment(tmp_path, Policy(lists=Lists(delete=())))
    outcome = process.run(python("import helper"), cwd=tmp_path, env=env, timeout=None, attached=False)
    assert outcome.stdout == f'{tmp_path} {{"delete": []}}\n'
    assert os.listdir(tmp_path) == ["helper.py"]


def test_what_cannot_start_is_unusable(tmp_path, run):
    (tmp_path / "notes").write_text("text")
    for attempt in (
        lambda: run(["no-such-program"]),
        lambda: run(["./notes"]),
        lambda: process.script_command(tmp_path / "notes"),
        lambda: process.script_command(tmp_path / "absent.py"),
        lambda: process.run(["true"], cwd=tmp_path / "absent", env={}, timeout=None, attached=False),
    ):
        with pytest.raises(Unusable) as caught:
            attempt()
        assert caught.value.findings[0].rule == "run/cannot-start"


def test_a_detached_run_touches_no_stream_and_works_on_any_thread(run, capfd):
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(run, ["sh", "-c", r"cat; printf 'a\377'; echo b >&2; exit 3"]).result()
    assert (outcome.exit_code, outcome.stdout, outcome.stderr, outcome.crash()) == (3, "a\ufffd", "b\n", None)
    assert capfd.readouterr() == ("", "")


def test_a_fatal_signal_is_a_crash(run):
    outcome = run(["sh", "-c", "kill -KILL $$"])
    assert (outcome.exit_code, outcome.signal, outcome.crash()) == (137, 9, "killed by SIGKILL")
    assert run(["sh", "-c", "ulimit -c 0; sh -c 'kill -SEGV $$'; exit $?"]).crash() == "killed by SIGSEGV"


def test_a_time_out_ends_even_a_script_that_ignores_it(run):
    outcome = run(["sh", "-c", "trap '' TERM; sleep 60"], timeout=0.2)
    assert (outcome.exit_code, outcome.timed_out, outcome.crash()) == (124, True, "timed out")


@adopts_orphans
def test_no_daemon_survives_a_time_out(run, tmp_path):
    assert run(python(DAEMON + "time.sleep(60)"), timeout=1.5).timed_out
    assert not is_alive(int((tmp_path / "pid").read_text()))


@adopts_orphans
@pytest.mark.parametrize("leave_nothing", [True, False])
def test_a_daemon_outlives_an_ordinary_run_only(run, tmp_path, leave_nothing):
    assert run(python(DAEMON), leave_nothing=leave_nothing).stdout == "ready\n"
    pid = int((tmp_path / "pid").read_text())
    assert is_alive(pid) != leave_nothing
    if not leave_nothing:
        os.kill(pid, signal.SIGKILL)


@adopts_orphans
def test_the_script_ends_when_we_are_killed(host, tmp_path):
    with host(python(DAEMON + "time.sleep(60)")) as child:
        child.stdout.readline()
        child.kill()
    pid, give_up = int((tmp_path / "pid").read_text()), time.monotonic() + 30
    while is_alive(pid):
        assert time.monotonic() < give_up


def test_another_thread_can_stop_a_run(run):
    stop = threading.Event()
    stop.set()
    outcome = run(["sleep", "60"], stop=stop)
    assert (outcome.interrupted, outcome.exit_code, outcome.crash()) == (True, 143, None)


def test_bytes_pass_through_untouched(host):
    data = bytes(range(256)) * 4000 + b"\r\n"
    with host(["sh", "-c", r"cat; printf '\377\r' >&2"]) as child:
        assert child.communicate(data) == (data, b"\377\r")


def test_streams_that_go_to_one_place_keep_their_order(host):
    script = ["sh", "-c", "for n in 1 2 3; do echo o$n; echo e$n >&2; done; exec $0 -c 1/0", sys.executable]
    with host(script, stderr=subprocess.STDOUT) as child:
        assert child.communicate()[0].startswith(b"o1\ne1\no2\ne2\no3\ne3\n")
        assert child.outcome()["crash"] == "ZeroDivisionError"


def test_output_that_comes_after_the_script_still_arrives(host):
    with host(["sh", "-c", "(until test -f outcome; do sleep 0.05; done; echo late) & echo early"]) as child:
        assert child.communicate()[0] == b"early\nlate\n"


def test_memory_stays_flat_under_a_flood(host):
    with host(["sh", "-c", "echo first; head -c 1073741824 /dev/zero; echo; echo last"]) as child:
        passed = sum(map(len, iter(lambda: child.stdout.read1(1 << 20), b"")))
        outcome = child.outcome()
    assert passed == 2**30 + 12
    assert outcome["stdout"] == "first\n[... 1,073,741,826 bytes left out ...]\nlast\n"
    assert outcome["peak"] < 2**29


@pytest.mark.parametrize(("script", "code"), [(["yes"], 141), (python("while True: print('y')"), 1)])
def test_a_closed_pipe_ends_the_script_and_is_no_crash(host, script, code):
    with host(script) as child:
        assert child.stdout.readline() == b"y\n"
        child.stdout.close()
        outcome = child.outcome()
    assert (outcome["exit_code"], outcome["crash"]) == (code, None)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_script_once_and_the_run_returns(host, send, number):
    script = f"""
import os, signal, time
signal.signal({int(number)}, lambda *_: os.write(1, b"got it\\n"))
print("ready", flush=True)
time.sleep(0.5)
input()
"""
    with host(python(script)) as child:
        child.stdout.readline()
        send(child.pid, number)
        assert child.stdout.readline() == b"got it\n"
        assert child.communicate(b"\n")[0] == b""
        outcome = child.outcome()
    assert (outcome["interrupted"], outcome["crash"]) == (True, None)


def test_a_script_prompts_at_a_terminal_and_ctrl_c_ends_it(host):
    keyboard, terminal = os.openpty()
    script = "import sys; print('Name?'); print('Hello', sys.stdin.readline(), end=''); sys.stdin.readline()"
    with host(python(script), stdin=terminal, stdout=terminal, stderr=terminal) as child:
        assert read_until(keyboard, b"\n") == b"Name?\r\n"
        os.write(keyboard, b"you\n")
        read_until(keyboard, b"Hello you\r\n")
        os.write(keyboard, b"\x03")
        outcome = child.outcome()
    os.close(keyboard)
    os.close(terminal)
    assert (outcome["exit_code"], outcome["interrupted"], outcome["crash"]) == (130, True, None)
    assert outcome["stdout"] == "Name?\nHello you\n"


@pytest.mark.parametrize(
    ("name", "text", "crash"),
    [
        (
            "a.py",
            "import os\ndef load(): open(f'{os.getcwd()}/{os.getpid()}/x.json')\nload()",
            "FileNotFoundError (in a.py, load)",
        ),
        ("a.py", "try: 1/0\nfinally: raise KeyError(object())", "KeyError (in a.py)"),
        ("a.py", "def (", "SyntaxError (in a.py)"),
        ("a.py", "raise ExceptionGroup('two', [OSError()])", "ExceptionGroup"),
        ("a.py", "import traceback\ntry: 1/0\nexcept Exception: traceback.print_exc()", None),
        ("a.py", "raise SystemExit('Error: no such file')", None),
        ("a.sh", "echo 'panic: at the disco' >&2; exit 2", None),
        ("a.sh", "fi", "syntax error (in a.sh)"),
        ("a.js", "function go() { missing }\ngo()", "ReferenceError (in a.js, go)"),
        ("a.js", "throw 'hunter2'", "an exception"),
        (
            "a.py",
            "import json\ndef load(): json.loads('hunter2')\nload()",
            "json.decoder.JSONDecodeError (in a.py, load)",
        ),
        ("a.py", "raise ValueError('one\\nhunter2: two')", "ValueError (in a.py)"),
    ],
)
def test_one_failure_has_one_description(tmp_path, name, text, crash):
    for folder, padding in ((tmp_path / "one", ""), (tmp_path / "two", "\n\n")):
        folder.mkdir()
        (folder / name).write_text(padding + text)
        argv = process.script_command(folder / name)
        if not shutil.which(argv[0]):
            pytest.skip(f"{argv[0]} is not installed")
        argv[0] = sys.executable if name.endswith(".py") else argv[0]
        assert (
            process.run(argv, cwd=folder, env=os.environ, timeout=60, attached=False).crash({name}) == crash
        )


@pytest.mark.parametrize(
    ("stderr", "crash"),
    [
        (
            "panic: index out of range [5]\n\ngoroutine 1 [running]:\nmain.load(0xc0123)\n\t/a/m.go:8",
            "panic (in main.load)",
        ),
        (
            "thread 'main' (412) panicked at src/main.rs:2:5:\nno config\nnote: run",
            "panic (in main.rs)",
        ),
        ("/a/run.sh: 3: Syntax error: end of file unexpected", "syntax error (in run.sh)"),
        ("a.rb:1:in `load': boom (RuntimeError)\n\tfrom a.rb:2", "RuntimeError (in a.rb, load)"),
    ],
)
def test_crashes_of_other_languages(stderr, crash):
    assert process.Outcome(2, stderr=stderr).crash({"main.rs", "run.sh", "a.rb"}) == crash


def test_a_run_that_was_suspended_past_both_of_its_deadlines_still_ends_cleanly(run):
    (stop := threading.Event()).set()
    suspend = "sleep 0.2; kill -STOP $PPID; sleep 2.2; kill -CONT $PPID; sleep 60"
    outcome = run(["sh", "-c", f"trap '{suspend}' TERM; sleep 60 & wait"], timeout=1, stop=stop)
    assert (outcome.interrupted, outcome.stderr) == (True, "")
