"""What the lists let through, what they stop, and what the copies can only report."""

import os
import shlex
import sys
import tempfile

import pytest

from skillsmith.execution.net.watch import seccomp
from tests.net.workspace import LISTS, sh

PYTHON = f"{shlex.quote(sys.executable)} -S -c"


@pytest.mark.parametrize(
    "script",
    [
        "rm a.tmp; echo new > new.md; echo new > docs/new.md; mkfifo pipe; rm new.md docs/new.md pipe",
        "mkdir -p t/u; echo x > t/u/README.md; mv t v; : > v/u/README.md; rm -r v",
        "echo edited > core.md",
        "echo edited > new; mv new core.md",
        "sed -i s/notes/edited/ core.md",
        "sed -i.bak s/notes/edited/ core.md; rm core.md.bak",
        "mv core.md core.md~; echo edited > core.md; rm core.md~",
        "mkdir new; echo edited > new/x; mv old gone; mv new old; rm -r gone",
        "echo two >> journal.md",
        "cat journal.md core.md > new; mv new journal.md",
        "touch README.md; chmod u+r README.md; cat README.md > /dev/null; echo hi > /dev/stdout",
        "mv core.md old/",
        "mv old new",
        "mv core.md old/notes; echo more >> old/notes",
        "cp core.md old/notes; rm core.md",
        "cp -r old new; rm -r old",
        "cp -p core.md a; rm core.md; cp -p twin1 b; rm twin1",
        "ln core.md new; rm core.md",
        "ln core.md new; rm new",
        "mv core.md core.1; mv twin1 core.md",
        "mv core.md t; mv twin1 core.md; mv t twin1",
        "mv core.md a.tmp",
        "mv -n core.md twin1",
        "mv empty1 renamed",
        "cp empty1 old/; rm empty1",
        "mv link old/",
        "mv core.md old/; ln -s old/core.md core.md",
        "mv old new; echo x > old",
        "gzip -k core.md",
    ],
)
def test_allowed_and_undone(either, script):
    assert either.run(script, **LISTS) == []
    assert either.outcome.stderr == ""
    either.undo()
    appended_to = [name for name in ("core.md", "journal.md") if ">>" in script and name in script]
    assert either.lost() == (appended_to if either.kind == "watch" else [])


BREACHES = [
    ("rm README.md", "tried to delete the protected file README.md"),
    ("rm docs/a.tmp", "tried to delete the protected file docs/a.tmp"),
    ("cd old; rm ../docs/./a.tmp", "tried to delete the protected file docs/a.tmp"),
    ("ln -s docs way; rm way/a.tmp", "tried to delete the protected file docs/a.tmp"),
    ("mv README.md old/", "tried to move the protected file README.md"),
    ("echo more >> README.md", "tried to write to the protected file README.md"),
    ("sort README.md > README.md", "tried to write to the protected file README.md"),
    ("truncate -s 1 README.md", "tried to write to the protected file README.md"),
    (
        f"{PYTHON} 'import os; os.truncate(\"README.md\", 1)'",
        "tried to write to the protected file README.md",
    ),
    ("ln -s README.md way; : > way", "tried to write to the protected file README.md"),
    ("ln README.md way; : > way", "tried to write to the protected file README.md"),
    ("exec 3< README.md; : > /dev/fd/3", "tried to write to the protected file README.md"),
    ("cp -f core.md README.md", "tried to write to the protected file README.md"),
    ("sed -i s/r/R/ README.md", "tried to replace the protected file README.md"),
    ("chmod +x README.md", "tried to change the permissions of the protected file README.md"),
    ("ln -sf ../twin1 docs/link", "tried to replace the protected file docs/link"),
    ("rm journal.md", "tried to delete the append-only file journal.md"),
    ("mv journal.md journal.1", "tried to move the append-only file journal.md"),
    ("rm core.md", "tried to delete the off-limits file core.md"),
    ("rm core.md; echo other > new", "tried to delete the off-limits file core.md"),
    ("ln -s core.md new; rm core.md", "tried to delete the off-limits file core.md"),
    ("mv core.md ..", "tried to move out of the workspace the off-limits file core.md"),
    ("mv old ..", "tried to move out of the workspace the off-limits file old/x"),
    ("mv twin1 core.md", "tried to move another file onto the off-limits file core.md"),
    (
        f'{PYTHON} \'import shutil; shutil.move("twin1", "core.md")\'',
        "tried to move another file onto the off-limits file core.md",
    ),
    ("mv core.md new.tmp; rm new.tmp", "tried to delete the off-limits file core.md"),
    ("ln core.md new.tmp; rm core.md new.tmp", "tried to delete the off-limits file core.md"),
    ("sed -i s/n/N/ core.md; rm core.md", "tried to delete the off-limits file core.md"),
    ("mv core.md new~; echo new > core.md; rm new~ core.md", "tried to delete the off-limits file core.md"),
    ("mv core.md new~; ln -s twin1 core.md; rm new~", "tried to delete the off-limits file core.md"),
    ("mkdir .cache; mv core.md .cache; rm -r .cache", "tried to delete the off-limits file core.md"),
    ("rm twin1", "tried to delete the off-limits file twin1"),
    ("cp twin1 new; rm twin1 twin2", "tried to delete the off-limits file twin2"),
    ("rm empty1; : > done", "tried to delete the off-limits file empty1"),
    ("rm folder-link", "tried to delete the off-limits file folder-link"),
]


@pytest.mark.parametrize(("script", "stopped"), BREACHES)
def test_a_breach_is_stopped(watched, script, stopped):
    assert watched.run(script, **LISTS) == [stopped]
    assert "deleted" not in watched.changes().values()
    if not script.startswith(("mv core.md new", "ln core", "sed -i s/n", "mkdir", "cp twin1")):
        assert watched.lost() == []
    assert watched.undo() == {}
    assert watched.lost() == []


@pytest.mark.parametrize(("script", "stopped"), BREACHES)
def test_the_copies_report_a_breach_and_give_it_back(copied, script, stopped):
    [noticed] = copied.run(script, **LISTS)
    assert noticed.split()[-3:] == stopped.split()[-3:]
    assert copied.undo() == {}
    assert copied.lost() == []


@pytest.mark.parametrize(
    "job",
    [
        "echo @ > t@; mv t@ out",
        "echo @ > same; rm -f same",
        "echo @ > t@; mv t@ core.md",
        "mkdir d@; echo @ > d@/f; mv -T d@ d; rm -rf d d@",
    ],
)
def test_parallel_jobs_on_one_path_are_not_blamed(watched, job):
    assert watched.run(f"seq 100 | xargs -P8 -I@ sh -c '{job}'; rm -f out same", **LISTS) == []
    assert watched.changes() == ({"core.md": "changed"} if "core.md" in job else {})
    assert watched.undo() == {}
    assert watched.lost() == []


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "CACHEDIR.TAG"])
def test_a_place_stays_one_when_its_marker_goes_first(either, marker):
    sh(f"mkdir -p env/lib/deep; touch env/{marker} env/lib/deep/f; ln -s lib env/lib64", either.folder)
    assert either.run(f"rm env/{marker}; rm -r env", **LISTS) == []
    assert not (either.folder / "env").exists()


def test_a_moved_folder_moves_all_that_is_in_it(either):
    stops = either.run("mv old new", protect=["x"])
    assert [stop.split()[-1] for stop in stops] == ["old/x"]
    either.undo()
    assert either.lost() == [] and not (either.folder / "new").exists()


@pytest.mark.parametrize(
    "script",
    [
        "echo two > journal.md; echo one >> journal.md",
        ": > journal.md",
        "sed -i 1d journal.md",
        f'{PYTHON} \'open("journal.md", "a").truncate(0)\'',
        f'{PYTHON} \'open("journal.md", "r+").write("x")\'',
    ],
)
def test_an_append_only_file_that_lost_its_start(either, script):
    assert either.run(script, **LISTS) == ["rewrote the append-only file journal.md"]
    either.undo()
    assert either.lost() == []


def test_a_protected_file_that_has_another_name_already(either):
    sh("ln README.md alias", either.folder)
    assert [stop.split()[-1] for stop in either.run(": > alias", **LISTS)] == ["README.md"]


@pytest.mark.parametrize("script", ["rm data/a", "cd data; rm a", "rm -r data/", 'rm "$(realpath data)/a"'])
def test_a_protected_folder_that_is_a_link(either, script):
    sh("mkdir ../real; echo a > ../real/a; ln -s ../real data", either.folder)
    assert [stop.split()[-1] for stop in either.run(script, protect=["/data/"])] == ["../real/a"]
    either.undo()
    assert either.read("data/a") == "a\n"


def test_a_path_is_judged_as_typed_too(watched):
    sh("mkdir ../real; echo a > ../real/a; ln -s ../../real old/data", watched.folder)
    assert len(watched.run("rm old/data/a", protect=["o*/data/a"])) == 1
    assert len(watched.run("rm old/data/a", delete=[])) == 1
    assert watched.run("rm old/data/../real/a", delete=[]) == []


def test_outside_only_unanchored_protection_binds(either):
    sh("mkdir -p out/docs; for f in a.md b.txt c.csv docs/d; do echo $f > out/$f; done", either.parent)
    terms = {"protect": ["*.md", "/b.txt", "docs/"], "delete": [], "named": [str(either.parent / "out")]}
    stops = either.run("rm -r ../out", **terms)
    assert sorted(stop.split()[-1] for stop in stops) == ["../out/a.md", "../out/docs/d"]
    either.undo()
    assert (either.read("../out/a.md"), either.read("../out/docs/d")) == ("a.md\n", "docs/d\n")
    assert (either.parent / "out/c.csv").exists() == (either.kind == "watch")


def test_protection_holds_from_the_repositorys_root(either):
    assert len(either.run("rm core.md", protect=["/work/core.md"], repository=str(either.parent))) == 1


def test_the_folders_above_the_workspace_do_not_count(watched):
    sh("echo x > beside", watched.parent)
    assert watched.run("rm core.md ../beside", protect=[f"{watched.parent.name}/"]) == []


def test_a_protected_file_can_be_opened_only_for_reading(watched):
    assert watched.run(f'{PYTHON} \'open("README.md", "r+")\'', **LISTS) == ["read-only README.md"]
    assert "Permission denied" in watched.outcome.stderr


def test_a_new_version_may_come_from_another_file_system(watched):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == watched.folder.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        script = f"echo new > {other}/t; mv {other}/t core.md; cat core.md; rm core.md"
        room = 4096  # for one copy: the one taken for the rename that fails must not count
        assert watched.run(script, room=room, **LISTS) == ["tried to delete the off-limits file core.md"]
    assert (watched.outcome.stdout, watched.changes()) == ("new\n", {"core.md": "changed"})
    watched.undo()
    assert watched.lost() == []


def test_what_delete_allows_frees_its_room_unless_it_is_small(either):
    (either.folder / "big.tmp").write_bytes(b"x" * 2**20)
    assert either.run("rm *.tmp", **LISTS) == []
    assert either.changes() == {"a.tmp": "deleted"}
    assert [os.path.getsize(entry) for entry in os.scandir(f"{either.record.folder}/kept")] == [5]


def test_a_file_that_cannot_be_kept_is_not_lost(watched):
    assert watched.run("rm a.tmp core.md twin1; : > twin2", room=4096) == [
        "unkept core.md",
        "unkept twin1",
        "unkept twin2",
    ]
    assert watched.lost() == ["a.tmp"]


def test_a_cleaner_needs_no_room(watched):
    assert watched.run("rm a.tmp", room=0, **LISTS) == []
    assert watched.lost() == ["a.tmp"]


def test_a_run_cannot_delete_what_the_net_has_kept(watched):
    watched.run("rm core.md")
    earlier = watched.record
    watched.run("rm twin1; rm -rf ../state")
    watched.undo()
    watched.undo(earlier)
    assert watched.lost() == []


@pytest.mark.parametrize("release", ["5.4.0-216-generic", "5.4+unreleased-amd64", "5.4-rc1"])
def test_an_old_kernel_cannot_watch_whatever_follows_its_number(watched, monkeypatch, release):
    system = os.uname()
    monkeypatch.setattr(os, "uname", lambda: os.uname_result((*system[:2], release, *system[3:])))
    assert seccomp.obstacle() == "watching a run takes Linux 5.5"
