"""`undo` gives back what the run destroyed, and touches nothing that anybody else has changed."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import pytest

from skillsmith.execution.net import archive
from skillsmith.execution.net.record import Record
from skillsmith.execution.net.start import Net
from skillsmith.execution.net.terms import Terms
from skillsmith.findings import Refused
from tests.net.workspace import sh

PAUSE = "echo > ../paused; read _ < ../resume"


@contextmanager
def meanwhile(workspace, work):
    """Do the work as another process would, while the run is at its PAUSE."""

    def other():
        (workspace.parent / "paused").read_text()
        try:
            work() if callable(work) else sh(work, workspace.folder)
        finally:
            (workspace.parent / "resume").write_text("\n")

    sh("mkfifo paused resume", workspace.parent)
    thread = threading.Thread(target=other, daemon=True)
    thread.start()
    yield
    thread.join(30)


def test_the_whole_workspace_comes_back_as_it_was(either):
    written = (either.folder / "README.md").stat().st_mtime_ns
    either.run("mkdir spare; cd ..; rm -r work")
    assert either.undo() == {}
    assert either.lost() == []
    assert (either.folder / "README.md").stat().st_mtime_ns == written
    assert (either.folder / "old").stat().st_mode & 0o777 == 0o700
    assert (either.folder / "core.md").stat().st_nlink == 1
    assert either.changes() == {} and not (either.folder / "spare").exists()


def test_a_harmless_run_keeps_nothing(either):
    either.run("cat core.md > new; cp core.md t; cat t > core.md; exec 3<> twin1; rm -f docs missing")
    assert (either.changes(), os.listdir(f"{either.record.folder}/kept")) == ({}, [])


@pytest.mark.parametrize(
    "script",
    [
        "rm core.md; echo new > core.md",
        "rm core.md; ln -s twin1 core.md",
        "rm core.md; mkdir -p core.md/in; echo new > core.md/in/f; mv twin1 core.md/",
        "rm -r old; mkdir ../elsewhere; ln -s ../elsewhere old",
        "mv old/x x; rmdir old; mv x old",
        "mv twin1 core.md; echo new > core.md",
        "mv core.md ..; echo new > ../core.md",
        "mv old new; echo new > new/x; mv new newer",
        "ln core.md other; echo new > other; rm core.md",
        "echo new > core.md; chmod 400 core.md",
        "chmod 666 core.md; echo new > core.md",
        "chmod 666 core.md; rm core.md",
        "exec 3> t; echo new >&3; mv t core.md; exec 3>&-",
    ],
)
def test_what_the_run_put_in_a_files_place_gives_way(either, script):
    either.run(script)
    assert either.undo() == {}
    assert either.lost() == []
    assert not (either.parent / "elsewhere" / "x").exists()


def test_what_undo_replaces_is_kept_too(either):
    either.run("echo new > core.md")
    either.undo()
    [replaced] = (either.records / "1" / "replaced").iterdir()
    assert replaced.read_text() == "new\n"


def test_a_repository_goes_back_with_its_folder(either):
    sh("mkdir -p old/.git/objects old/.git/refs; echo ref > old/.git/HEAD", either.folder)
    either.run("mv old new")
    assert either.undo() == {}
    assert either.read("old/.git/HEAD") == "ref\n" and not (either.folder / "new").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_another_users_files_come_back_as_theirs(either):
    sh("ln -s x old/link; chown -hR 1234:1234 old; chmod 4755 old/x", either.folder)
    either.run("chmod 777 old; rm -r old")
    either.undo()
    found = [os.lstat(either.folder / path) for path in ("old", "old/x", "old/link")]
    assert [(one.st_uid, one.st_mode & 0o7777) for one in found] == [
        (1234, 0o700),
        (1234, 0o4755),
        (1234, 0o777),
    ]


def test_hard_links_stay_one_file(either):
    sh("ln core.md other", either.folder)
    either.run("echo new > core.md; echo newer > other")
    either.undo()
    assert either.read("other") == "notes\n" and (either.folder / "other").samefile(either.folder / "core.md")


@pytest.mark.parametrize(
    ("script", "later"),
    [
        ("echo new > core.md", "echo mine >> core.md"),
        ("echo new > core.md", "rm core.md"),
        ("env echo new > core.md 2> core.md", "echo mine >> core.md"),
        ("rm core.md", "echo mine > core.md"),
        ("rm core.md; echo new > core.md", "echo mine >> core.md"),
        ("sed -i s/n/N/ core.md", "sed -i s/o/OO/ core.md"),
        ("mv core.md new", "echo mine >> new"),
    ],
)
class TestAnotherProcess:
    def test_after_the_run(self, either, script, later):
        either.run(f"rm twin1; {script}")
        sh(later, either.folder)
        self.is_spared(either)

    def test_during_the_run(self, watched, script, later):
        with meanwhile(watched, later):
            watched.run(f"rm twin1; {script}; {PAUSE}")
        self.is_spared(watched)

    def is_spared(self, workspace):
        theirs = {path.name: path.read_text() for path in workspace.folder.glob("[cn][oe][rw]*")}
        assert list(workspace.undo()) == ["core.md"]
        assert {path.name: path.read_text() for path in workspace.folder.glob("[cn][oe][rw]*")} == theirs
        assert workspace.lost() == ["core.md"]


def test_what_others_do_to_other_files_is_none_of_the_runs_business(watched):
    with meanwhile(watched, "rm core.md; echo mine >> README.md"):
        assert watched.run(f"rm a.tmp; {PAUSE}", protect=["README.md"], delete=["*.tmp"]) == []
    assert watched.changes() == {"a.tmp": "deleted"}


def test_somebody_elses_version_is_kept_too_when_the_run_writes_again(watched):
    with meanwhile(watched, "echo mine > core.md"):
        watched.run(f"echo first > core.md; {PAUSE}; echo second > core.md")
    watched.undo()
    assert watched.read("core.md") == "mine\n"


def test_runs_are_undone_newest_first(either):
    either.run("echo first > core.md")
    first = either.record
    either.run("sed -i s/first/second/ core.md")
    assert list(either.undo(first)) == ["core.md"]
    assert (either.undo(), either.undo(first), either.lost()) == ({}, {}, [])


def test_a_name_that_is_not_text(either):
    odd = either.folder / os.fsdecode(b"caf\xe9\n.md")
    odd.write_text("odd")
    either.run("rm caf*")
    either.undo()
    assert odd.read_text() == "odd"


def database(workspace, rows=1):
    connection = sqlite3.connect(workspace.folder / "app.db", check_same_thread=False)
    connection.executescript("pragma journal_mode=wal; create table if not exists t(x)")
    connection.executemany("insert into t values(?)", [("x" * 80,)] * rows)
    connection.commit()
    return closing(connection)


def count(workspace):
    with database(workspace, 0) as connection:
        return connection.execute("select count(*) from t").fetchone()[0]


def sql(statement, ending="c.close()"):
    code = (
        f"import os, sqlite3; c = sqlite3.connect('app.db'); c.execute({statement!r}); c.commit(); {ending}"
    )
    return [sys.executable, "-S", "-c", code]


def crashed_writer(workspace):
    """Leave a row that is only in the journal."""
    with database(workspace):
        pass
    subprocess.run(sql("insert into t values(2)", "os._exit(0)"), cwd=workspace.folder, check=True)
    assert (workspace.folder / "app.db-wal").stat().st_size


def test_a_side_file_never_comes_back_alone(either):
    crashed_writer(either)
    assert either.run("rm app.db-*", delete=[]) == []
    assert (either.changes(), either.undo()) == ({}, {})
    assert not (either.folder / "app.db-wal").exists()


@pytest.mark.parametrize("script", ["rm app.db*", "rm app.db-shm app.db-wal app.db", sql("delete from t")])
def test_a_database_comes_back_with_its_journal(either, script):
    crashed_writer(either)
    either.run(script)
    assert (either.undo(), count(either)) == ({}, 2)


def test_the_runs_journal_is_not_played_over_the_earlier_database(either):
    with database(either, 3):
        pass
    either.run(
        sql("delete from t", "c.execute('pragma wal_checkpoint'); c.execute('drop table t'); os._exit(0)")
    )
    assert (either.undo(), count(either)) == ({}, 3)


def test_another_programs_database_comes_through_whole(either):
    def work():
        connection.close()
        with database(either, 500):
            pass

    with database(either) as connection, meanwhile(either, work):
        assert either.run(PAUSE, delete=["*.tmp"]) == []
    assert count(either) == 501


def test_a_database_that_is_open_stays(either):
    with database(either):
        pass
    either.run(sql("delete from t"))
    script = sql("select * from t", "print(flush=True); input()")
    with subprocess.Popen(script, cwd=either.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        assert list(either.undo()) == ["app.db"]
        app.communicate(b"\n")


def test_a_repository_comes_back_only_if_it_was_wrecked(watched):
    sh("git init -q; git add .; git commit -qm one", watched.folder)
    assert watched.run("git commit -q --allow-empty -m two && git gc -q --prune=now", delete=[]) == []
    assert (watched.changes(), os.listdir(f"{watched.record.folder}/kept")) == ({}, [])
    assert watched.run("rm -rf .git", delete=[]) == []
    watched.undo()
    sh("git fsck --strict; test $(git rev-list --count HEAD) = 2", watched.folder)


def test_what_was_kept_survives_the_watchers_death(watched):
    watched.run("rm core.md; echo new > twin1; kill -KILL $PPID; sleep 0.2; rm twin2")
    assert watched.outcome.signal == signal.SIGKILL
    time.sleep(0.4)
    assert list(watched.undo()) == ["twin1"]
    assert watched.lost() == ["twin1"]


@pytest.mark.parametrize("limit", [{"max_files": 5}, {"room": 8192}])
def test_a_workspace_too_large_to_copy_is_refused_before_the_run(copied, limit):
    terms = Terms(str(copied.folder), room=limit.get("room", 2**30))
    with pytest.raises(Refused) as refusal:
        Net(copied.records / "1", terms, "copies", max_files=limit.get("max_files", 100))
    assert refusal.value.findings[0].rule == "net/too-large"
    assert list(copied.records.iterdir()) == []


def test_records_go_by_age_and_size_but_never_while_live(tmp_path):
    def record(days, size, live=False):
        name = f"{time.time_ns() - days * 86400 * 10**9}-x"
        made = Record.start(str(tmp_path / "skill" / name), Terms("/"), "watch")
        made.size = size
        if not live:
            made.release()
        return made

    made = [record(1, 60), record(2, 60), record(3, 1), record(4, 1, live=True)]
    archive.prune(tmp_path, room=100)
    assert [os.path.exists(one.folder) for one in made] == [True, True, False, True]
    made = [record(13, 0), record(15, 0)]
    archive.prune(tmp_path, room=1000)
    assert [os.path.exists(one.folder) for one in made] == [True, False]
