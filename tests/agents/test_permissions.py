import asyncio
import os
import subprocess

import pytest

from skillsmith.agents import client
from skillsmith.agents.permissions import ToolCall, is_destructive
from skillsmith.agents.watcher import Watcher
from tests.agents.scripted import Scripted, tool
from tests.harness import COMMAND, rules

YES, NO = "allow_once", "reject_once"


class Person(Watcher):
    def __init__(self, answer):
        super().__init__()
        self.answer, self.questions = answer, []

    async def confirm(self, question, seconds):
        self.questions.append(question)
        return await asyncio.Future() if self.answer == "nothing" else self.answer


@pytest.mark.parametrize(("answer", "confirmed"), [(True, YES), (False, NO), (None, NO)])
def test_allow_confirm_and_deny_by_kind(project, work, answer, confirmed):
    bot = Scripted(project, allow=["read"], confirm=["execute"])
    bot.will([tool("read", "Read"), tool("execute", "ls"), tool("edit", "Write"), tool("teleport", "New")])
    person = Person(answer)
    ran = work(watcher=person)
    assert bot.noted("answers") == [YES, confirmed, NO, NO]
    assert person.questions == ["Allow execute: ls?"]
    assert f"{2 + (confirmed == NO)} denied" in ran.run.result


def test_with_no_lists_an_agent_may_only_look_unasked(project, work):
    kinds = ["read", "search", "edit", "delete", "execute", "fetch", "switch_mode"]
    bot = Scripted(project).will([tool(kind, "it") for kind in kinds])
    person = Person(True)
    work(watcher=person)
    assert bot.noted("answers") == [YES] * 6 + [NO]
    assert person.questions == [f"Allow {kind}: it?" for kind in kinds[2:6]]


def test_what_an_allowed_kind_still_may_not_do_unasked(project, work):
    def edit(path):
        return tool("edit", "Write", locations=[{"path": str(path)}])

    bot = Scripted(project, allow=["execute", "edit"])
    bot.will(
        [
            tool("execute", "Tidy up", rawInput={"command": ["bash", "-lc", "rm -rf build"]}),
            edit(project.root.parent / "elsewhere"),
            edit(project.folder("notes") / "SKILL.md"),
            tool("execute", "ls", offers=["allow_always", "reject_always"]),
            edit("notes.md"),
        ]
    )
    person = Person(False)
    work(watcher=person)
    assert bot.noted("answers") == [NO, NO, NO, "cancelled", YES]
    destructive, outside = person.questions
    assert "rm -rf build" in destructive and "outside the workspace" in outside


def test_no_answer_is_a_no_and_the_wait_is_not_the_agents_silence(project, work, monkeypatch):
    assert client.CONFIRM_SECONDS == 20
    monkeypatch.setattr(client, "CONFIRM_SECONDS", 2)
    bot = Scripted(project, timeout=1.5).will([tool("execute", "ls")])
    assert work(watcher=Person("nothing")).exit_code == 0
    assert bot.noted("answers") == [NO]


def test_an_open_question_is_cancelled_with_its_turn(project, work):
    bot = Scripted(project).will([tool("execute", "ls")])
    assert work(watcher=Person("nothing"), timeout=1.5).exit_code == 124
    assert bot.noted("answers") == ["cancelled"]


def test_an_agent_that_does_not_ask_is_pointed_out(project, work):
    Scripted(project).will([tool("read", "Read", asks=False), tool("execute", "make", asks=False)])
    ran = work()
    assert "agent/unasked" in rules(ran.findings)
    assert ran.findings[0].message == "bot did not ask before execute: make"


def test_without_a_terminal_a_piped_yes_is_a_no(project):
    project.prose("notes")
    bot = Scripted(project).will([tool("execute", "ls")])
    done = project.cli("run", "notes", "--agent", "bot", "--", "Go.", stdin="y\n")
    assert bot.noted("answers") == [NO]
    assert "no terminal to confirm it: execute: ls" in done.stderr


def test_at_a_terminal_the_person_answers_and_typing_ahead_does_not(project):
    project.prose("notes")
    bot = Scripted(project).will([tool("execute", "one"), tool("execute", "two")])
    ours, theirs = os.openpty()
    argv = [*COMMAND, "run", "notes", "--agent", "bot", "--", "Go."]
    os.write(ours, b"y\n")
    with subprocess.Popen(argv, cwd=project.root, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL):
        os.close(theirs)
        screen = b""
        for question, answer in ((b"one? [y/N, 20 s]", b"\n"), (b"two? [y/N, 20 s]", b"y\n")):
            while question not in screen:
                screen += os.read(ours, 4096)
            os.write(ours, answer)
    os.close(ours)
    assert bot.noted("answers") == [NO, YES]


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf build",
        "rm -r -f build",
        "/bin/rm build -fR",
        "\\rm --recursive x",
        "rm \\\n -rf x",
        "cd x && sh -c 'rm -rf .'",
        "git push --force-with-lease",
        "git -C repo push -uf origin main",
        "git push origin +main",
        "git reset --hard HEAD~1",
        "git clean -xfd",
        "find . -name '*.md' -delete",
        "psql -c 'drop table users'",
    ],
)
def test_destructive_commands(command):
    assert is_destructive(command)


@pytest.mark.parametrize(
    "command",
    [
        "rm a.tmp",
        "ls -rf",
        "rm a.tmp; ls -R",
        "git push -u origin fix-form",
        "git clean -n",
        "docker run --rm -f x",
    ],
)
def test_ordinary_commands(command):
    assert not is_destructive(command)


@pytest.mark.parametrize(
    ("call", "is_ours"),
    [
        (ToolCall(title="mcp__skillsmith-run__reflect"), True),
        (ToolCall(title="reflect(answers: ...)", mcp=("another", "reflect")), False),
        (ToolCall("execute", mcp=("skillsmith-run", "reflect")), True),
        (ToolCall(title="mcp__skillsmith__reflect"), False),
        (ToolCall("execute", "skillsmith-run reflect"), False),
    ],
)
def test_our_reflect_tool_is_known_by_its_server(call, is_ours):
    assert call.is_reflection == is_ours
