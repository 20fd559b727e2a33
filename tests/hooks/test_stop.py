"""Which stops are held, and what the hold says."""

import os
import shutil
from datetime import date, timedelta

import pytest
from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, contents, edit, write
from tests.hooks.hosts import HOSTS, answer, context, prompt, send, stop, use
from tests.transcripts import writers

WRITERS = {"claude": writers.Claude, "codex": writers.Codex, "gemini": writers.Gemini}


def use_and_stop(project, session):
    answer(project, use("claude", "sweeper"), session)
    return answer(project, stop("claude"), session)


class Talk:
    """A conversation with a transcript, after the sweeper's first use is out of the way."""

    def __init__(self, project, path, host="claude"):
        self.project, self.path, self.host = project, path, host
        self.writer = WRITERS[host](project.root)
        use_and_stop(project, "first")

    def play(self, *steps):
        self.writer.play(*steps).save(self.path)

    def send(self, event):
        return answer(self.project, {**event, "transcript_path": str(self.path)}, host=self.host)

    def load(self, name="sweeper"):
        self.play(("prompt", "Sweep."), ("load", name))
        return self.send(use(self.host, name))

    def stop(self, **more):
        return self.send(stop(self.host) | more)

    @property
    def counts(self):
        return [(one.uses, one.friction) for one in self.project.show("sweeper").versions if one.uses]


@pytest.fixture
def talk(project, sweeper, tmp_path):
    return Talk(project, tmp_path / "talk.jsonl")


@pytest.mark.parametrize("host", HOSTS)
def test_the_first_use_is_held_once_in_the_hosts_own_way(project, sweeper, host):
    answer(project, use(host, "sweeper"), host=host)

    held = send(project, host, stop(host))

    assert held.get("decision") == (None if host == "claude" else "block")
    assert "skillsmith reflect sweeper --run U1 --answers -" in context(held)
    assert answer(project, stop(host, held=True), host=host) is None
    assert not answer(project, stop(host), host=host)


def test_then_every_tenth_and_the_first_of_the_next_version(project, sweeper):
    held = [number for number in range(1, 22) if use_and_stop(project, str(number))]
    assert held == [1, 10, 20]
    edit(project.draft("sweeper") / "SKILL.md", "to delete crash", "to remove crash")
    project.apply("sweeper")
    assert [bool(use_and_stop(project, session)) for session in "ab"] == [True, False]


@pytest.mark.parametrize(
    ("setting", "held"),
    [("conversation", [1, 0, 1, 0]), ("daily", [1, 0, 0, 1]), ("off", [0] * 4), ('"off"', [0] * 4)],
)
def test_the_other_settings(project, sweeper, setting, held):
    write(project.root, {"skillsmith.yaml": f"reflect: {setting}\n"})
    found = []
    for days, session in [(0, "a"), (0, "a"), (0, "b"), (1, "a")]:
        with freeze_time(date.today() + timedelta(days)):
            found.append(bool(use_and_stop(project, session)))
    assert found == held


def test_a_use_that_is_reflected_on_holds_nothing(project, sweeper):
    answer(project, use("claude", "sweeper"))
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    assert not answer(project, stop("claude"))


def test_a_skill_that_is_gone_holds_nothing(project, sweeper):
    answer(project, use("claude", "sweeper"))
    shutil.rmtree(sweeper)
    assert not answer(project, stop("claude"))


def test_a_skill_that_is_renamed_meanwhile_is_still_asked_about(project, talk):
    talk.load()
    talk.play(("reject", "rm core.md", "That is a document"))
    skillsmith.new(project.library, "copy", "A copy.", source="sweeper")
    assert project.cli("rename", "sweeper", "broom").returncode == 0

    assert "skillsmith learn broom" in talk.send(prompt("claude", "Go on."))
    assert project.cli("rename", "broom", "mop").returncode == 0
    held = talk.stop()

    assert "That is a document" in held and "skillsmith reflect mop --run U2 " in held
    assert skillsmith.reflect(project.library, "mop", CLEAR, runs=["U2"]).runs
    assert not talk.stop()


def test_one_hold_keeps_each_skills_command_whole(project):
    names = [f"notes-{number}" for number in range(5)]
    for name in names:
        project.prose(name)
        for number in range(6):
            project.observe(name, text=f"{number} {'报告重复' * 30}")
        answer(project, use("claude", name))

    first, second = answer(project, stop("claude")), answer(project, stop("claude"))

    assert len(first.encode()) < 10_000
    assert [f"reflect {name} --run U1" in first for name in names] == [True] * 4 + [False]
    assert first.count("\nEOF") == 4
    assert "reflect notes-4 --run U1" in second


@pytest.mark.parametrize(
    ("task", "held"),
    [
        ({"type": "subagent", "description": "Look around"}, [False, False, True]),
        ({"type": "shell", "command": "python skills/sweeper/scripts/sweep.py"}, [False, False, True]),
        ({"type": "shell", "command": "npm run dev"}, [False, True, False]),
    ],
)
def test_a_hold_waits_for_the_background_but_not_for_a_server(project, sweeper, task, held):
    answer(project, use("claude", "sweeper"))
    running = [[{"id": "1", **task}]] * 2 + [[]]
    assert [bool(answer(project, stop("claude") | {"background_tasks": now})) for now in running] == held


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("step", "quoted"),
    [
        (("reject", "rm -r dumps"), "rm -r dumps"),
        (("interrupt",), "interrupted you"),
        (("run", "python skills/sweeper/scripts/sweep.py", 2), "failed: python skills/sweeper"),
    ],
)
def test_friction_is_counted_and_quoted_once(project, sweeper, tmp_path, host, step, quoted):
    talk = Talk(project, tmp_path / "talk.jsonl", host)
    talk.load()
    talk.play(step)

    assert quoted in talk.stop()
    assert not talk.stop()
    assert talk.counts == [(2, 1)]


def test_the_users_words_reach_the_agent_masked_and_no_file_of_ours(project, talk, home):
    token = "ghp_" + "a1B2" * 9
    talk.load()
    talk.play(("reject", "git push", f"No, we target develop. Use {token}"))
    talk.send(prompt("claude", "Well?"))
    assert b"develop" not in b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())

    held = talk.stop()

    assert 'They said: "No, we target develop.' in held
    assert token not in held
    skillsmith.reflect(project.library, "sweeper", CLEAR, runs=["U2"])
    skillsmith.tidy(project.library)
    assert "develop" not in str(contents(project.root))


def test_an_interruption_has_no_stop_so_it_is_quoted_after_the_next_prompt(talk):
    talk.load()
    talk.play(("interrupt",))
    talk.send(prompt("claude", "Not the logs!"))
    talk.play(("prompt", "Not the logs!"))
    assert 'interrupted you. They said: "Not the logs!"' in talk.stop()


def test_friction_after_the_reflection_is_held_too(project, talk):
    talk.load()
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    assert not talk.stop()
    talk.play(("reject", "rm core.md", "That is a document"))
    assert "--run U2" in talk.stop()


def test_what_is_not_the_skills_friction(project, talk):
    talk.play(("reject", "ls", "Before the load"))
    talk.load()
    talk.play(("run", "npm test", 1))
    for _ in range(3):
        assert not talk.stop()
        talk.send(prompt("claude", "Something else."))
    assert not talk.stop()
    talk.play(("reject", "ls", "Long after"))
    assert not talk.stop()
    assert talk.counts == [(2, 0)]


def test_a_rejection_is_that_of_the_skill_loaded_last(project, talk):
    project.prose()
    talk.load()
    talk.load("notes")
    talk.play(("reject", "ls", "No"))
    assert "sweeper" not in talk.stop()
    assert (talk.counts, project.show("notes").versions[0].friction) == ([(2, 0)], 1)


def test_with_reflect_off_friction_is_only_counted(project, talk):
    write(project.root, {"skillsmith.yaml": "reflect: off\n"})
    talk.load()
    talk.play(("interrupt",))
    assert not talk.stop()
    assert talk.counts == [(2, 1)]


SPOILERS = {
    "missing": lambda path: path.unlink(),
    "cut off": lambda path: path.write_bytes(path.read_bytes() + b'{"type":"user","is_error":true,"mess'),
    "shorter": lambda path: path.write_bytes(b"{}\n"),
    "huge": lambda path: os.truncate(path, 2**36),
    "unknown": lambda path: path.write_bytes(bytes(range(256)) * 999),
    "nested": lambda path: path.write_bytes(b"\n" * 9999 + b'{"is_error":true,"a":' + b"[" * 99_999 + b"\n"),
    "a pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_bad_transcript_blocks_nothing(talk, spoil):
    talk.load()
    spoil(talk.path)
    assert not talk.stop()
    assert "skillsmith learn" in talk.send(prompt("claude", "Go on."))
    assert "skillsmith learn" in talk.send(use("claude", "sweeper"))
