"""SIGKILL, and a disk that fills up, at each step of a write."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
import traceback

import pytest

import skillsmith
from tests.harness import CLEAR, COMMAND, contents, edit, write
from tests.states import STEPS, assert_sound, faults, hook, restore, revised, status, texts

GIT_WRITES = {"read-tree", "update-index", "write-tree", "commit", "reset", "update-ref"}


def is_step(event, args):
    """Whether Python is about to change a file, or to have git do so."""
    if event == "open":
        return isinstance(args[0], str | os.PathLike) and bool(args[2] & os.O_CREAT)
    if event == "subprocess.Popen":
        return not GIT_WRITES.isdisjoint(args[1])
    return event == "os.rename" or (event == "os.remove" and args[1] == -1 and os.path.exists(args[0]))


def kill(event, args):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(event, args):
    if event == "open":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def struck(operation, fault, step):
    """Run an operation in a child, with a fault from its Nth step on. False if it has fewer steps."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 1, -signal.SIGKILL)
        return code != 0
    steps, code = itertools.count(), 2
    sys.addaudithook(lambda event, args: is_step(event, args) and next(steps) >= step and fault(event, args))
    try:
        operation()
        code = int(next(steps) > step)
    except OSError:
        code = 1
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


@pytest.fixture
def outcomes(project, home, tmp_path):
    """Strike at each step in turn, from the same start, and yield "old" or "new" once `check` has run."""

    def each(operation, fault):
        places = {project.root: tmp_path / "start", home: tmp_path / "start-home"}
        for place, copy in places.items():
            shutil.copytree(place, copy)

        def rewind():
            for place, copy in places.items():
                shutil.rmtree(place)
                shutil.copytree(copy, place)

        old = contents(project.root)
        assert not struck(operation, fault, sys.maxsize)
        new = contents(project.root)
        for step in itertools.count():
            rewind()
            if not struck(operation, fault, step):
                return
            assert faults(project) == [], step
            assert contents(project.root) in (old, new), step
            assert not any(".skillsmith" in line for line in status(project)), step
            yield "old" if contents(project.root) == old else "new"

    return each


@pytest.fixture
def draft(project):
    project.prose()
    revised(project, {"ref": "A file."})
    project.observe("notes", "crash", "not committed yet")
    draft = project.draft("notes")
    edit(draft / "SKILL.md", STEPS, "List the decisions.")
    (draft / "ref").unlink()
    write(draft, {"ref/page.md": "In a folder."})
    return draft


@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_apply_leaves_the_old_state_with_its_draft_or_the_new_one(project, draft, outcomes, fault):
    proposal = skillsmith.propose(project.library, "notes", "Fix it", closes=["O001"])
    drafted, seen = contents(draft), set()
    for outcome in outcomes(lambda: skillsmith.commit(proposal), fault):
        seen.add(outcome)
        commits = project.git("rev-list", "--count", "HEAD")
        if outcome == "old":
            assert (commits, status(project)) == ("2", [" M skills/notes/LEARNINGS.md"])
            assert contents(draft) == drafted
        else:
            assert (commits, status(project), draft.exists()) == ("3", [], False)
    assert seen == {"old", "new"}


def test_amend_leaves_the_replaced_commit_or_the_new_one(project, draft, outcomes):
    proposal = skillsmith.propose_amendment(project.library, "notes", "Mend it")
    replaced, seen = project.git("rev-parse", "HEAD"), set()
    for outcome in outcomes(lambda: skillsmith.commit(proposal), kill):
        seen.add(outcome)
        assert project.git("rev-list", "--count", "HEAD") == "2"
        assert (project.git("rev-parse", "HEAD") == replaced) == (outcome == "old")
    assert seen == {"old", "new"}


@pytest.mark.parametrize("commit_ledger", [False, True])
def test_reflect_writes_all_of_its_rows_or_none(project, outcomes, commit_ledger):
    project.prose()
    write(project.root, {"skillsmith.yaml": f"commit_ledger: {commit_ledger}\n"})
    seen = {"category": "noise", "text": "the summary repeats itself", "evidence": "line 7"}
    answers = {**CLEAR, "noise": {"observations": [seen]}, "rules": ["Say it once."]}
    assert set(outcomes(lambda: skillsmith.reflect(project.library, "notes", answers), kill)) == {
        "old",
        "new",
    }


@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_tidy_never_has_a_row_in_neither_file(project, draft, outcomes, fault):
    project.apply("notes", closes=["O001"])
    skillsmith.review(project.library, "notes", "O001", "fixed", "It ran to its end")
    assert set(outcomes(lambda: skillsmith.tidy(project.library), fault)) == {"old", "new"}


def test_restore_never_loses_what_it_replaces(project):
    folder = project.prose()
    edit(folder / "SKILL.md", STEPS, "By hand.")
    write(folder, {"more.md": "More."})
    project.git("add", "--all")
    shutil.copytree(project.root, start := project.root.with_name("edited"))
    for step in itertools.count():
        if not struck(lambda: restore(project), kill, step):
            break
        assert restore(project).findings == [], step
        assert project.apply("notes").changed == ["SKILL.md", "more.md"], step
        shutil.rmtree(project.root)
        shutil.copytree(start, project.root)
    assert step > 5


def in_hook(project, ending="true"):
    """A real `apply`, in a session of its own, whose hook waits until .git/go exists."""
    script = hook(project, f"touch .git/waiting; until test -e .git/go; do sleep 0.02; done; {ending}")
    args = [*COMMAND, "apply", "notes", "--planned", "-m", "Change it", "--yes"]
    process = subprocess.Popen(args, cwd=project.root, stdout=subprocess.DEVNULL, start_new_session=True)
    while not (project.root / ".git/waiting").exists():
        assert process.poll() is None
        time.sleep(0.02)
    script.unlink()
    return process


def killed_in_hook(project):
    process = in_hook(project)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.mark.parametrize(
    ("ending", "version"),
    [("true", "0.1.2"), ("false", "0.1.1"), ("echo more >>skills/notes/SKILL.md; git add -u", "0.1.1")],
)
def test_a_commit_that_outlives_us_is_waited_for_and_judged(project, draft, ending, version):
    process = in_hook(project, ending)
    process.kill()
    process.wait()
    (project.root / ".git/go").touch()
    assert (project.show("notes").version, faults(project)) == (version, [])
    if version == "0.1.1":
        project.apply("notes")
    assert_sound(project)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_commit_that_dies_with_us_is_undone(project, draft, how):
    before = contents(project.root)
    process = in_hook(project)
    os.killpg(process.pid, how)
    process.wait()
    assert (faults(project), contents(project.root)) == ([], before)
    project.apply("notes")
    assert_sound(project)


def test_an_edit_made_after_a_kill_is_kept(project, draft):
    killed_in_hook(project)
    edit(project.folder("notes") / "SKILL.md", "decisions", "late thoughts")
    kept = project.cli("show", "notes").stderr.partition("are kept in ")[2].strip()
    assert b"late thoughts" in contents(kept)["skills/notes/SKILL.md"]


def test_the_users_own_commits_after_a_kill_are_left_alone_and_so_is_the_draft(project, draft):
    drafted = contents(draft)
    killed_in_hook(project)
    project.git("stash", "--include-untracked")
    edit(project.folder("notes") / "LEARNINGS.md", "## Rules", "My own note.\n\n## Rules")
    project.commit_all()
    assert_sound(project)
    assert contents(draft) == drafted
    restore(project)
    assert texts(project) == ["not committed yet"]


def test_another_branch_is_not_overwritten_after_a_kill(project, draft):
    killed_in_hook(project)
    project.git("stash", "--include-untracked")
    project.git("switch", "--quiet", "--create", "older", "HEAD^")
    assert_sound(project)
    assert draft.exists()
