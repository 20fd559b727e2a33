"""The questions and confirmations, at a real pseudo-terminal."""

import os
import pty
import select
import subprocess

import skillsmith
from tests.harness import COMMAND, edit

CHECKS = ["compared the options", "counted the files", "read the report", "looked at stderr"]


def converse(project, args, dialogue):
    """Type each reply once its cue has been printed. Returns the exit code and all that was printed."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = {**os.environ, "TERM": "dumb", "COLUMNS": "200"}
    with subprocess.Popen(
        [*COMMAND, *args], cwd=project.root, env=env, start_new_session=True, **streams
    ) as child:
        os.close(theirs)
        screen, seen = b"", 0
        try:
            for cue, reply in dialogue:
                while cue.encode() not in screen[seen:]:
                    more = _read(ours)
                    assert more, screen.decode()
                    screen += more
                seen = len(screen)
                os.write(ours, reply.encode() if reply == "\x04" else f"{reply}\n".encode())
            while more := _read(ours):
                screen += more
            return child.wait(60), screen.decode()
        finally:
            child.kill()
            os.close(ours)


def _read(terminal):
    try:
        return os.read(terminal, 4096) if select.select([terminal], [], [], 60)[0] else b""
    except OSError:
        return b""


def nothing_found(*checks):
    return [turn for check in checks for turn in (("a fault?", "n"), ("did you check?", check))]


def test_praise_is_asked_again_and_a_fault_is_recorded(project):
    project.prose()
    dialogue = [
        *nothing_found("all good"),
        ("does not say what was checked", CHECKS[0]),
        ("a fault?", "the list is short"),
        ("Type y or n.", "ｙ"),
        ("What is wrong?", "漏掉了待办事项"),
        ("Where does it show?", "item 3"),
        ("Category?", "bad"),
        ("All categories", "漏报"),
        ("might be done?", ""),
        ("Anything else?", "没有"),
        *nothing_found(*CHECKS[2:]),
        ("rule to keep?", "List each action."),
    ]
    code, screen = converse(project, ["reflect", "notes"], dialogue)
    shown = project.show("notes")
    assert (code, shown.rules, shown.runs[0].reflection) == (0, ["List each action."], "O001"), screen
    assert [(row.category, row.text) for row in shown.observations] == [("false-negative", "漏掉了待办事项")]


def test_an_interrupted_reflection_goes_on_where_it_stopped(project):
    project.prose()
    code, screen = converse(
        project, ["reflect", "notes"], [*nothing_found(*CHECKS[:3]), ("a fault?", "\x04")]
    )
    assert (code, "answers are kept" in screen, project.show("notes").runs[0].reflection) == (
        130,
        True,
        "pending",
    )
    code, screen = converse(
        project, ["reflect", "notes"], [("Go on", ""), *nothing_found(CHECKS[3]), ("rule to keep?", "")]
    )
    assert (code, "1/4" in screen, project.show("notes").runs[0].reflection) == (0, False, "clear")


def test_a_rule_past_all_limits_loses_no_answer(project):
    project.prose()
    dialogue = [*nothing_found(*CHECKS), ("rule to keep?", "Be brief. " * 1001)]
    code, screen = converse(project, ["reflect", "notes"], dialogue)
    assert (code, "answers are kept" in screen) == (2, True), screen[-1000:]


def test_a_run_ends_in_the_questions(project):
    skillsmith.new(project.library, "counter", "Count files.", script=True)
    dialogue = [("Reflect on it now?", ""), *nothing_found(*CHECKS), ("rule to keep?", "")]
    assert converse(project, ["run", "counter"], dialogue)[0] == 0
    assert [run.reflection for run in project.show("counter").runs] == ["pending", "clear"]


def test_apply_shows_the_diff_and_asks(project):
    project.prose()
    edit(project.draft("notes") / "SKILL.md", "step by step", "briefly")
    for reply, code, version in (("", 1, "0.1.0"), ("y", 0, "0.1.1")):
        result, screen = converse(
            project, ["apply", "notes", "--planned", "-m", "Shorter"], [("Commit this", reply)]
        )
        assert (result, project.show("notes").version) == (code, version)
        assert "+Write here what the agent is to do, briefly." in screen
