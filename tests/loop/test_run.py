import json
import signal

import pytest

import skillsmith
from tests.harness import CLEAR, SWEEPER, edit, write


def with_script(project, script, lists=""):
    policy = f"```yaml skill-policy\nrun: python3 $SKILL_DIR/main.py\n{lists}\n```\n"
    skill_md = f"---\nname: tool\ndescription: A tool.\n---\n{policy}"
    return project.adopt("tool", {"SKILL.md": skill_md, "main.py": script})


def rows(project, name="tool"):
    return [(row.signal, row.category, row.run) for row in project.show(name).observations]


def test_input_output_and_exit_code_pass_through(project):
    with_script(
        project,
        "import sys; print(input().upper(), sys.argv[1:]); print('oh', file=sys.stderr); sys.exit(3)",
    )
    done = project.cli("run", "tool", "--trigger", "weekly", "--", "--json", "a b", "$HOME", stdin="hi")
    assert (done.returncode, done.stdout) == (3, "HI ['--json', 'a b', '$HOME']\n")
    assert done.stderr == "oh\nRecorded R002 (net: watch). Reflect on it with: skillsmith reflect tool\n"
    run = project.show("tool").runs[-1]
    assert (run.trigger, run.result[:7], run.reflection) == ("weekly", "exit 3,", "pending")
    assert rows(project) == []


def test_the_script_gets_its_policy_and_its_workspace(project, tmp_path):
    with_script(
        project, "import os; print(os.environ['SKILL_POLICY']); print(os.getcwd())", "settings: {keep: 12}"
    )
    policy, cwd = skillsmith.run(project.library, "tool", workspace=tmp_path).stdout.splitlines()
    assert (json.loads(policy)["settings"], cwd) == ({"keep": 12}, str(tmp_path))


def test_each_distinct_crash_is_one_red(project):
    with_script(project, "import sys; raise (KeyError if sys.argv[1:] else ValueError)('x')")
    codes = [project.cli("run", "tool", *args).returncode for args in ([], [], ["other"])]
    assert codes == [1, 1, 1]
    assert rows(project) == [("red", "crash", "R002"), ("red", "crash", "R004")]
    skillsmith.reflect(project.library, "tool", CLEAR)
    assert project.show("tool").runs[-1].reflection == "O002"


@pytest.mark.parametrize(
    ("script", "code"),
    [("import time; time.sleep(60)", 124), ("import os; os.abort()", 128 + signal.SIGABRT)],
)
def test_a_time_out_and_a_fatal_signal_are_crashes(project, script, code):
    with_script(project, script)
    assert project.cli("run", "tool", "--timeout", 1 if code == 124 else 60).returncode == code
    assert rows(project) == [("red", "crash", "R002")]


def test_the_newest_twelve_outputs_are_kept_redacted(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "s3cr3t-v4lue-9921")
    with_script(project, "import os; print('token', os.environ['API_TOKEN'])")
    for _ in range(13):
        skillsmith.run(project.library, "tool", skillsmith.Script(["s3cr3t-v4lue-9921"]))
    kept = sorted((project.root / ".skillsmith/runs").rglob("*.json"))
    assert [path.stem[-4:] for path in kept] == [f"R{n:03}" for n in range(3, 15)]
    assert all("token [redacted]" in path.read_text() and "s3cr3t" not in path.read_text() for path in kept)
    assert project.git("status", "--short") == " M skills/tool/LEARNINGS.md"


def test_the_net_stops_the_deletion_of_core_md_and_the_red_stops_the_next_run(project):
    project.adopt(files={**SWEEPER, "SKILL.md": SWEEPER["SKILL.md"].replace("README.md", "*.md")})
    write(project.root, {"core.md": "notes", "core.4711": ""})
    done = project.cli("run", "sweeper")
    assert (done.returncode, (project.root / "core.md").read_text()) == (125, "notes")
    assert not (project.root / "core.4711").exists()
    assert rows(project, "sweeper") == [("red", "data-loss", "R002")]

    again = project.cli("run", "sweeper")
    assert (again.returncode, again.stdout) == (125, "")
    assert "ledger/open-red" in again.stderr and "--for O001" in again.stderr
    assert len(project.show("sweeper").runs) == 2


@pytest.mark.parametrize("committed", [False, True])
def test_ungated_changes_do_not_run(project, committed):
    folder = with_script(project, "print('one')")
    edit(folder / "main.py", "one", "two")
    if committed:
        project.commit_all()
    done = project.cli("run", "tool")
    assert (done.returncode, done.stdout) == (125, "")
    assert "guard/trace" in done.stderr and "main.py" in done.stderr


def test_untracked_droppings_do_not_stop_it(project):
    write(with_script(project, "print('one')"), {"report.txt": "x", "__pycache__/m.pyc": "x"})
    assert project.cli("run", "tool").stdout == "one\n"


def test_a_red_that_can_no_longer_be_read_still_stops_it(project):
    folder = with_script(project, "print('one')")
    project.observe("tool", "data-loss")
    edit(folder / "LEARNINGS.md", "watching", "wathcing")
    done = project.cli("run", "tool")
    assert (done.returncode, "ledger/unreadable" in done.stderr) == (125, True)


def test_another_script_of_the_skill_but_none_outside_it(project):
    project.adopt(
        "tool", {"SKILL.md": "---\nname: tool\ndescription: x\n---\n", "scripts/hi.sh": "echo hi $1"}
    )
    write(project.root, {"other.sh": "echo other"})
    assert project.cli("run", "tool", "--script", "scripts/hi.sh", "--", "you").stdout == "hi you\n"
    for args in ([], ["--script", "../../other.sh"]):
        done = project.cli("run", "tool", *args)
        assert (done.returncode, "run/no-script" in done.stderr) == (125, True)
