import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from skillsmith.execution import files
from skillsmith.execution.net import secure, settle_unfinished, unfinished
from skillsmith.findings import Refused
from skillsmith.formats.policy import Lists

LISTS = Lists(protect=("README.md",), append_only=("journal.md",), delete=("*.tmp",))


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "work"
    (folder / "private").mkdir(mode=0o700, parents=True)
    for name in ("README.md", "journal.md", "core.md", "a.tmp", "private/key 报告.txt"):
        (folder / name).write_text(f"in {name}")
    (folder / "core.md").chmod(0o640)
    (folder / "link").symlink_to("nowhere")
    return folder


@pytest.fixture(params=["same file system", "another"])
def nets(request, tmp_path):
    if request.param == "same file system":
        yield tmp_path / "nets"
    elif os.path.isdir("/dev/shm") and os.stat("/dev/shm").st_dev != tmp_path.stat().st_dev:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            yield Path(folder)
    else:
        pytest.skip("there is no second file system")


def spread(work, nets, lists=LISTS, **options):
    return secure(work, lists, nets, **{"max_files": 100, "owner": str(work.parent), **options})


def state(folder):
    return {
        path: (entry.stat(follow_symlinks=False).st_mode, entry.is_dir() or files.Content(entry.path).digest)
        for path, entry in files.walk(str(folder))
    }


def stored(nets):
    return [path for path in nets.glob("*/**/*") if path.is_file()]


def test_a_harmless_run_leaves_nothing_behind(work, nets):
    net = spread(work, nets)
    (work / "a.tmp").unlink()
    (work / "core.md").rename(work / "moved.md")
    assert net.settle() == []
    assert stored(nets) == []
    assert (work / "moved.md").stat().st_nlink == 1


def test_the_whole_workspace_comes_back_as_it_was(work, nets):
    before, changed = state(work), (work / "README.md").stat().st_mtime_ns
    net = spread(work, nets)
    shutil.rmtree(work)
    rescues = net.settle()
    del before["a.tmp"]
    assert state(work) == before
    assert (work / "README.md").stat().st_mtime_ns == changed
    assert rescues[0].message == "the run deleted the protected file README.md; it has been put back"
    assert stored(nets) == []
    assert net.settle() == []


@pytest.mark.parametrize("name", ["README.md", "journal.md"])
def test_earlier_content_is_kept_for_good_and_nothing_is_overwritten(work, nets, name):
    net = spread(work, nets)
    (work / name).write_text("new")
    [rescue] = net.settle()
    spread(work, nets).settle()
    assert (work / name).read_text() == "new"
    assert rescue.kept.read_text() == f"in {name}"
    assert str(rescue.kept) in rescue.message
    assert unfinished(nets) == []


def test_a_file_does_not_go_back_over_what_took_its_place(work, nets):
    net = spread(work, nets)
    (work / "core.md").unlink()
    (work / "core.md").symlink_to("a.tmp")
    [rescue] = net.settle()
    assert (work / "core.md").read_text() == "in a.tmp"
    assert rescue.kept.read_text() == "in core.md"


def test_a_file_does_not_go_back_through_a_link(work, nets, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    net = spread(work, nets)
    shutil.rmtree(work / "private")
    (work / "private").symlink_to(tmp_path / "elsewhere")
    [rescue] = net.settle()
    assert list((tmp_path / "elsewhere").iterdir()) == []
    assert rescue.kept.read_text() == "in private/key 报告.txt"


def test_the_net_stays_if_content_can_be_kept_nowhere_else(work, nets):
    net = spread(work, nets)
    (nets / "kept").write_text("in the way")
    (work / "README.md").write_text("new")
    assert net.settle()[0].kept.read_text() == "in README.md"
    (nets / "kept").unlink()
    assert settle_unfinished(nets, str(work.parent))[0].kept.read_text() == "in README.md"


def test_only_what_is_declared_is_enforced(work, nets):
    net = spread(work, nets, Lists(protect=("README.md",)))
    shutil.rmtree(work)
    assert [rescue.path for rescue in net.settle()] == ["README.md"]


def test_no_lists_no_net(work, tmp_path):
    assert spread(work, tmp_path / "nets", Lists(), max_files=1).settle() == []
    assert not (tmp_path / "nets").exists()


def test_what_is_left_out(work, nets):
    names = [".git/index", "private/.git", ".skillsmith/lock", "LEARNINGS.md"]
    for name in names:
        (work / name).parent.mkdir(exist_ok=True)
        (work / name).write_text(name)
    net = spread(work, nets, Lists(protect=("*",)), leave_out=[work / "LEARNINGS.md"])
    for name in names:
        (work / name).unlink()
    assert net.settle() == []


def test_nets_inside_the_workspace(work):
    nets = work / ".local/state/nets"
    net = spread(work, nets)
    for path in list(work.rglob("core.*")):
        path.unlink()
    assert [rescue.path for rescue in net.settle()] == ["core.md"]
    assert (work / "core.md").read_text() == "in core.md"
    assert stored(nets) == []


def test_a_name_that_is_not_text(work, nets):
    odd = work / os.fsdecode(b"caf\xe9\n.md")
    try:
        odd.write_text("odd")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    net = spread(work, nets)
    odd.unlink()
    assert net.settle()[0].message.isprintable()
    assert odd.read_text() == "odd"


def refusal(*args, **options):
    with pytest.raises(Refused) as caught:
        spread(*args, **options)
    return caught.value.findings[0].rule


def test_one_run_at_a_time(work, nets, tmp_path):
    (tmp_path / "work2").mkdir()
    (tmp_path / "alias").symlink_to(work)
    net = spread(work, nets)
    for same in (work, tmp_path / "alias", work / "private", tmp_path):
        assert refusal(same, nets) == "net/busy"
    assert spread(tmp_path / "work2", nets).settle() == []
    assert unfinished(nets) == settle_unfinished(nets, str(work.parent)) == []
    net.settle()
    assert spread(work, nets).settle() == []


def test_too_many_files(work, nets):
    assert refusal(work, nets, max_files=5) == "net/too-large"
    assert stored(nets) == []
    assert spread(work, nets, max_files=6).settle() == []


def test_a_full_disk_refuses_before_the_start(work, nets, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", full)
    assert refusal(work, nets) == "net/too-large"
    assert stored(nets) == []


RUN = """
import os, signal, sys
from pathlib import Path
from skillsmith.execution.net import secure
from skillsmith.formats.policy import Lists

work, nets, steps = Path(sys.argv[1]), Path(sys.argv[2]), [int(sys.argv[3])]
net = secure(work, Lists(("README.md",), (), ()), nets, max_files=100, owner=str(work.parent))
(work / "core.md").unlink()
(work / "README.md").write_text("new")

def die_in_time(event, _):
    if event in ("os.link", "os.mkdir", "os.remove", "os.rename", "os.utime"):
        steps[0] -= 1
        if steps[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_in_time)
net.settle()
"""


def killed_run(work, nets, after_steps=0):
    done = subprocess.run([sys.executable, "-c", RUN, work, nets, str(after_steps)])
    assert done.returncode == -signal.SIGKILL


def test_a_killed_run_is_reported_until_it_is_settled(work, nets):
    killed_run(work, nets)
    spread(work, nets).settle()
    [finding] = unfinished(nets)
    assert (finding.severity, finding.hint) == ("warning", f"run `skillsmith restore {work.parent}`")
    assert settle_unfinished(nets, "another skill") == []
    assert [rescue.path for rescue in settle_unfinished(nets, str(work.parent))] == ["README.md", "core.md"]
    assert unfinished(nets) == []


@pytest.mark.parametrize("steps", range(1, 9))
def test_a_kill_while_settling_loses_nothing(work, nets, steps):
    killed_run(work, nets, steps)
    settle_unfinished(nets, str(work.parent))
    spread(work, nets).settle()
    assert (work / "core.md").read_text() == "in core.md"
    assert "in README.md" in [path.read_text() for path in nets.glob("kept/*/*")]
    assert list((nets / "open").iterdir()) == []


def test_a_damaged_record_keeps_all_that_was_held(work, nets):
    killed_run(work, nets)
    next(nets.glob("open/*/manifest")).write_text("")
    [rescue] = settle_unfinished(nets, str(work.parent))
    assert "in core.md" in [path.read_text() for path in rescue.kept.iterdir() if path.is_file()]
    assert unfinished(nets) == []
