"""The net through `skillsmith run` and `undo`, as root and as an ordinary user."""

import json
import os
import pty
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest

import skillsmith
from skillsmith.execution.net.start import obstacle
from tests.harness import COMMAND, refusal, rules, write

pytestmark = pytest.mark.skipif(obstacle() is not None, reason=str(obstacle()))

# Root's files become an ordinary user's, who has none of root's powers.
ORDINARY = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
PYTHON = shlex.quote(sys.executable)


class Job:
    """A governed skill that runs whatever shell script it is given."""

    def __init__(self, project, user):
        self.project, self.root, self.command = project, project.root, [*user, *COMMAND]

    def adopt(self, policy="", files=()):
        skill_md = (
            f"---\nname: job\ndescription: A job.\n---\n```yaml skill-policy\nrun: sh -ec\n{policy}\n```\n"
        )
        self.project.adopt("job", {"SKILL.md": skill_md})
        write(self.root, dict(files))
        return self

    def cli(self, *args):
        done = subprocess.run(
            [*self.command, *map(str, args)], cwd=self.root, input="", capture_output=True, text=True
        )
        assert "skillsmith/" not in done.stderr.replace("/skillsmith/kept", ""), done.stderr
        return done

    def run(self, script, *args):
        return self.cli("run", "job", "--", script, *args)

    def start(self, script, **streams):
        return subprocess.Popen([*self.command, "run", "job", "--", script], cwd=self.root, **streams)

    def reds(self):
        return [(row.category, row.text) for row in self.project.show("job").observations]

    def read(self, path):
        return (self.root / path).read_text()


@pytest.fixture
def job(project):
    return Job(project, [])


@pytest.fixture(params=["as we are", "ordinary user"])
def anyones_job(request, project):
    if request.param == "as we are":
        return Job(project, [])
    if os.geteuid() != 0:
        pytest.skip("we are one already")
    if subprocess.run([*ORDINARY, "true"]).returncode:
        pytest.skip("this system has no user namespaces")
    return Job(project, ORDINARY)


@pytest.fixture(params=["watch", "copies"])
def net(request):
    return request.param


def wait_for(path):
    give_up = time.monotonic() + 30
    while not path.exists():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("policy", "script", "file"),
    [
        ("protect: [notes.md]", "sort notes.md > notes.md", "notes.md"),
        ('protect: ["*.md"]', 'rm -f "$0"/*.md', "../downloads/a.md"),
        ("delete: []", "mv notes.md old/", "old/notes.md"),
    ],
)
def test_a_breach_loses_nothing(anyones_job, net, policy, script, file):
    job = anyones_job.adopt(f"{policy}\nnet: {net}", {"notes.md": "new", file: "precious"})
    done = job.run(script, job.root.parent / "downloads")
    if net == "watch":
        assert (done.returncode, [category for category, _ in job.reds()]) == (125, ["data-loss"])
        assert "downloads" not in job.read("skills/job/LEARNINGS.md")
    else:
        assert (done.returncode, job.reds(), "net/changed" in done.stderr) == (0, [], True)
        assert job.cli("undo", "job", "--yes").returncode == 0
    assert f"(net: {net})" in done.stderr
    assert job.read(file) == "precious"


def test_with_no_lists_all_can_be_undone(anyones_job, net):
    job = anyones_job.adopt(
        files={"thesis.docx": "mine", "data.csv": "b\na\n", "skillsmith.yaml": f"net: {net}"}
    )
    done = job.run("rm thesis.docx; sort data.csv > data.csv")
    last = "1 file deleted, 1 file changed. To put back: skillsmith undo job --run R002"
    assert (done.returncode, done.stderr.splitlines()[-1], job.reds()) == (0, last, [])
    assert [(run.run, run.files) for run in job.project.show("job").undoable] == [("R002", 2)]

    unasked = job.cli("undo", "job")
    assert (unasked.returncode, job.read("data.csv")) == (2, "")
    assert "changed  data.csv\n  deleted  thesis.docx" in unasked.stdout
    assert job.cli(*last.split("skillsmith ")[1].split(), "--yes").returncode == 0
    assert (job.read("thesis.docx"), job.read("data.csv")) == ("mine", "b\na\n")
    assert "undo/nothing" in job.cli("undo", "job", "--yes").stderr
    assert job.project.show("job").undoable == []


def test_undo_gets_past_the_users_own_permissions(anyones_job, net):
    job = anyones_job.adopt(files={"shut/a": "1", "b": "2", "skillsmith.yaml": f"net: {net}"})
    (job.root / "shut").chmod(0o555)
    job.run("chmod u+w shut; rm shut/a; chmod u-w shut; chmod 0 b; rm -f b")
    assert job.cli("undo", "job", "--yes").returncode == 0
    assert (job.read("shut/a"), job.read("b")) == ("1", "2")
    assert (job.root / "shut").stat().st_mode & 0o777 == 0o555


def test_a_run_that_cannot_be_undone_points_to_the_one_before(job):
    job.adopt(files={"a": "1", "b": "2"}).run("rm a")
    job.run("rm b")
    write(job.root, {"b": "later"})
    done = job.cli("undo", "job", "--yes")
    assert (done.returncode, (job.root / "a").exists()) == (1, False)
    assert "--run R002" in done.stdout + done.stderr


def test_undo_of_some_paths_and_of_a_file_that_has_changed_since(job):
    job.adopt(files={"a": "1", "b": "2", "c": "3"}).run("rm a b c")
    write(job.root, {"c": "later"})
    assert job.project.json("undo", "job", "a", "--yes")["files"] == [
        {"path": "a", "was": "deleted", "moved_to": None}
    ]
    proposal = skillsmith.propose_undo(job.project.library, "job")
    assert ([file.path for file in proposal.files], rules(proposal.findings)) == (["b"], ["undo/spared"])
    write(job.root, {"b": "sooner"})
    assert rules(refusal(skillsmith.undo, proposal)) == ["undo/moved"]
    assert [job.read(name) for name in "abc"] == ["1", "sooner", "later"]


def test_what_follows_a_refusal_is_no_crash(job):
    job.adopt("delete: []", {"a": "1"})
    assert job.run(f"{PYTHON} -c 'import os; os.remove(\"a\")'").returncode == 125
    assert job.reds() == [("data-loss", "tried to delete or change what its policy keeps: a")]


def test_a_crash_row_holds_no_argument_and_no_output(job):
    script = f"{PYTHON} -c 'import subprocess, sys; subprocess.run([\"false\", sys.argv[1]], check=True)' $0"
    job.adopt().run(script, "opensesame")
    assert job.reds() == [("crash", "subprocess.CalledProcessError (in run)")]
    assert "opensesame" not in job.read("skills/job/LEARNINGS.md")


def test_a_file_that_cannot_be_kept_is_named_and_stays(job):
    job.adopt(files={"big": "x" * 20_000, "skillsmith.yaml": "net_keep_gb: 0.00001"})
    done = job.run(f"{PYTHON} -c 'import os; os.remove(\"big\")'")
    assert (done.returncode, len(job.read("big")), job.reds()) == (125, 20_000, [])
    assert "big, which could not be kept" in done.stderr


def test_the_users_own_work_is_no_red(anyones_job, net):
    job = anyones_job.adopt(f"protect: [README.md]\ndelete: []\nnet: {net}", {"README.md": "1", "junk": "x"})
    with job.start("echo; read _", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        (job.root / "junk").unlink()
        write(job.root, {"README.md": "2"})
        running.communicate(b"\n")
    assert (running.returncode, job.reds(), job.read("README.md")) == (0, [], "2")
    assert not (job.root / "junk").exists()


def wheel(folder, version):
    info = f"tiny-{version}.dist-info"
    with zipfile.ZipFile(folder / f"tiny-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr("tiny.py", f"def main(): print({version})")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/entry_points.txt", "[console_scripts]\ntiny = tiny:main\n")
        archive.writestr(
            f"{info}/RECORD", "".join(f"{name},,\n" for name in (*archive.namelist(), f"{info}/RECORD"))
        )


SQL = (
    PYTHON
    + """ -c 'import sqlite3, sys; c = sqlite3.connect("app.db")
for line in sys.argv[1:]: print(*c.execute(line).fetchall()); c.commit()' """
)
PIP = f"{PYTHON} -m pip --python .venv/bin/python --disable-pip-version-check -q install --no-index"
NPM = "npm --silent --offline --no-audit --no-fund --no-update-notifier"
TOOLS = {
    "git": (
        "git init -q; echo 1 > a; git add a; git commit -qm one",
        "echo 2 >> a; git commit -qam two; git branch b; git branch -qD b;"
        " git gc -q; git status -s; git log --format=%s",
    ),
    "sed": ("echo one > a", "sed -i s/one/two/ a; sed -i.bak s/two/three/ a; cat a a.bak"),
    "gzip": ("echo one > a; echo two > b.tmp", "gzip -k a; gzip b.tmp; zcat a.gz b.tmp.gz; stat -c %h a; ls"),
    "sqlite": (
        f"{SQL} 'create table t(x)' 'insert into t values(1)'",
        f"{SQL} 'insert into t values(2)' vacuum 'pragma journal_mode=wal'"
        " 'delete from t where x=1' 'select * from t'; ls",
    ),
    "pip": (
        f"{PYTHON} -m venv --without-pip .venv; {PIP} ../tiny-1-*.whl",
        f"{PIP} ../tiny-2-*.whl; .venv/bin/tiny; ls .venv/lib/*/site-packages",
    ),
    "npm": (
        f"echo {{}} > package.json; {NPM} install ../tiny-1.tgz",
        f"{NPM} install ../tiny-2.tgz; node -p 'require(\"tiny\")'; {NPM} uninstall tiny; cat package.json",
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_tools_behave_as_they_do_by_hand(anyones_job, tmp_path, tool):
    if tool == "npm" and not shutil.which("npm"):
        pytest.skip("npm is not installed")
    for version in (1, 2):
        wheel(tmp_path, version)
        package = json.dumps({"name": "tiny", "version": f"{version}.0.0"})
        write(tmp_path, {"package/package.json": package, "package/index.js": f"module.exports = {version}"})
        subprocess.run(["tar", "czf", f"tiny-{version}.tgz", "package"], cwd=tmp_path, check=True)
    job = anyones_job.adopt('protect: ["*.md", "docs/"]\ndelete: ["*.tmp"]')
    setup, script = TOOLS[tool]
    for folder in ("by hand", "watched"):
        (tmp_path / folder).mkdir()
        subprocess.run(["sh", "-ec", setup], cwd=tmp_path / folder, check=True, capture_output=True)
    by_hand = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path / "by hand", text=True)
    done = job.cli("run", "job", "--workspace", tmp_path / "watched", "--", script)
    assert (done.returncode, done.stdout, job.reds()) == (0, by_hand, []), done.stderr
    assert "[net/" not in done.stderr


def test_a_protected_database_can_be_read_but_not_written(anyones_job):
    job = anyones_job.adopt("protect: [app.db]")
    subprocess.run(
        f"{SQL} 'create table t(x)' 'insert into t values(1)'", shell=True, cwd=job.root, check=True
    )
    done = job.run(f"{SQL} 'select * from t'; {SQL} 'delete from t' 2> /dev/null || {SQL} 'select * from t'")
    assert (done.returncode, done.stdout, "net/read-only" in done.stderr) == (0, "(1,)\n(1,)\n", True)


def test_a_terminal_and_ctrl_c(anyones_job):
    job = anyones_job.adopt(files={"a": "mine"})
    script = "test -t 0 -a -t 1; rm a; echo Name? > /dev/tty; read name; echo Hello $name; exec sleep 60"
    keyboard, terminal = pty.openpty()
    job.command.insert(0, "--ctty")
    job.command.insert(0, "setsid")
    screen = b""

    def read_until(text):
        nonlocal screen
        while text not in screen:
            assert select.select([keyboard], [], [], 30)[0], screen
            screen += os.read(keyboard, 4096)

    with job.start(script, stdin=terminal, stdout=terminal, stderr=terminal) as running:
        read_until(b"Name?")
        os.write(keyboard, b"you\n")
        read_until(b"Hello you")
        os.write(keyboard, b"\x03")
        read_until(b"skillsmith undo job")
        assert running.wait(30) == 130
    os.close(keyboard)
    os.close(terminal)
    assert job.reds() == []


def test_a_daemon_keeps_working_and_stays_watched(anyones_job):
    job = anyones_job.adopt("protect: [README.md]", {"README.md": "read", "a": "mine"})
    os.mkfifo(job.root.parent / "go")
    daemon = "read _ < ../go; rm a README.md; echo made > new; touch ../done"
    assert job.run(f"setsid sh -c '{daemon}' > /dev/null 2>&1 &").returncode == 0
    (job.root.parent / "go").write_text("\n")
    wait_for(job.root.parent / "done")
    assert (job.read("README.md"), job.read("new")) == ("read", "made\n")
    assert "net/stopped" in job.cli("show", "job").stderr
    assert (job.cli("undo", "job", "--yes").returncode, job.read("a")) == (0, "mine")
    again = job.run("echo ran")
    assert (again.returncode, again.stdout, [category for category, _ in job.reds()]) == (
        125,
        "",
        ["data-loss"],
    )


def test_a_kill_loses_nothing(job, net):
    job.adopt(f"net: {net}", {"a": "mine"})
    with job.start("rm a; echo; sleep 60", stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        running.send_signal(signal.SIGKILL)
    give_up = time.monotonic() + 30
    while "undo/running" in (done := job.cli("undo", "job", "--yes")).stderr:
        assert time.monotonic() < give_up
    assert (done.returncode, job.read("a")) == (0, "mine")


def test_a_run_inside_a_run_gets_the_other_net_and_stays_under_the_first(job):
    job.adopt('protect: ["*.md"]\ndelete: []', {"a.md": "mine"})
    done = job.run(f"{shlex.join(COMMAND)} run job -- 'echo inside'")
    assert (done.returncode, done.stdout, job.reds()) == (0, "inside\n", []), done.stderr
    assert "(net: copies)" in done.stderr and "undo" not in done.stderr


def test_a_program_that_cannot_be_looked_into_is_named(anyones_job):
    script = f'{PYTHON} -c \'import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); open("new", "w")\''
    done = anyones_job.adopt().run(script)
    is_root = os.geteuid() == 0 and anyones_job.command == COMMAND
    assert (done.returncode, "net/unseen" in done.stderr) == (0, not is_root)
