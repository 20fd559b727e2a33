"""Workers change nothing but the time. Each test has its own process, since pytest's may have threads."""

import os
import subprocess
import sys
import textwrap

import pytest

import skillsmith
from tests.harness import write

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="only then is work spread"
)

START = """
import os, signal, time
from skillsmith.survey.workers import in_parallel

PARENT = os.getpid()

def slow(item):
    time.sleep(0.002)
    return item
"""


def printed(program, cwd=None):
    """Its output ends only when all of its workers have ended too."""
    argv = [sys.executable, "-c", START + textwrap.dedent(program)]
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    return done.stdout.split()


def test_workers_read_git_side_by_side_and_keep_the_order(project):
    names = [f"s{number:02}" for number in range(80)]
    for number, name in enumerate(names):
        write(project.folder(name), {"SKILL.md": f"---\nname: {name}\ndescription: {number}\n---\n"})
    skillsmith.adopt(project.library)
    program = """
        import skillsmith
        from skillsmith.store.baseline import Baseline

        def work(skill):
            time.sleep(0.01)
            return os.getpid(), Baseline(skill).committed_logs.text("LEARNINGS.md").split()[2]

        pids, names = zip(*in_parallel(work, skillsmith.Library().select().skills))
        print(len(set(pids)) > 1, *names)
    """
    assert printed(program, project.root) == ["True", *names]


def test_large_results_all_arrive_and_progress_counts_each_once():
    program = """
        seen = []
        def progress(items):
            for item in items:
                seen.append(item)
                yield item
        found = in_parallel(lambda item: str(slow(item)) * 1000, range(601), progress)
        print(found == [str(item) * 1000 for item in range(601)], seen == list(range(601)))
    """
    assert printed(program) == ["True", "True"]


def test_the_first_error_is_raised_and_no_worker_is_left():
    program = """
        def work(item):
            if slow(item) >= 100:
                raise ValueError(item)
        try:
            in_parallel(work, range(200))
        except ValueError as error:
            print(error)
        try:
            os.wait()
        except ChildProcessError:
            print("none")
    """
    assert printed(program) == ["100", "none"]


@pytest.mark.parametrize(
    "trouble",
    [
        "work = lambda item: slow(item) if os.getpid() == PARENT else os.kill(os.getpid(), signal.SIGKILL)",
        "work = slow; os.fork = lambda: os.close(-1)",
        "work = slow; signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    ],
    ids=["a worker is killed", "no fork is allowed", "children are not waited for"],
)
def test_the_work_is_done_all_the_same(trouble):
    assert printed(f"{trouble}\nprint(in_parallel(work, range(200)) == list(range(200)))") == ["True"]


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_busy_workers_end_with_their_parent(ending):
    program = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def work(item):
            if os.getpid() != PARENT:
                os.write(1, b"began ")
                os.kill(PARENT, signal.{ending})
                time.sleep(60)
                os.write(1, b"outlived ")
            slow(item)
        os.sched_getaffinity = lambda _: {{0, 1}}
        try:
            in_parallel(work, range(2000))
        except KeyboardInterrupt:
            pass
    """
    assert printed(program) == ["began"]


def test_work_that_is_handed_over_goes_on_meanwhile():
    program = """
        from skillsmith.survey.workers import handed_over

        begun, beginning = os.pipe()
        def work(item):
            os.write(beginning, b"!")
            return item
        found = handed_over(work, range(300), meanwhile=lambda: print(os.read(begun, 1).decode()))
        print(found == list(range(300)))
    """
    assert printed(program) == ["!", "True"]


def test_a_head_start_finds_the_same_skills_and_problems(project, tmp_path):
    for number in range(220):
        write(project.folder(f"group{number % 2}/s{number}"), {"SKILL.md": ""})
    write(project.folder("group0/s0"), {"deep/inner/SKILL.md": "", "tests/sample/SKILL.md": ""})
    write(tmp_path, {"outside/far/SKILL.md": ""})
    write(project.folder("group0/links/skills"), {"notes.md": ""})
    for name, target in {"out": tmp_path / "outside", "up": project.root, "lost": "nowhere"}.items():
        (project.folder("group0/links/skills") / name).symlink_to(target)
    program = """
        import skillsmith
        from skillsmith.survey.head_start import searched

        library, fork = skillsmith.Library(), os.fork
        os.fork = lambda: os.write(1, b"forked ") and fork()
        early, plain = library.select(around=searched(library)), library.select()
        print([s.folder for s in early.skills] == [s.folder for s in plain.skills], len(early.skills))
        print(early.problems == plain.problems, len(early.problems))
    """
    assert printed(program, project.root) == ["forked", "True", "222", "True", "1"]
