import copy
import json
import os
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.hosts import HOSTS, transcripts
from skillsmith.hosts.transcripts import READERS, Conversation, Friction, lines, recent
from tests.transcripts.writers import REJECTION, WRITERS, Claude, Codex, Gemini, folder_of

every_host = pytest.mark.parametrize(("host", "writer"), WRITERS)
OWN = f"python {folder_of('pr')}/scripts/open.py"
STORY = [
    ("prompt", "Open a pull request"),
    ("miss", "nothing"),
    ("load", "pr"),
    ("run", "make test", 2),
    ("run", OWN, 1),
    ("reject", "gh pr create --base main"),
    ("prompt", "No, we target develop"),
    ("interrupt",),
    ("prompt", "草稿就好"),
]
TOLD = [("failed", "pr", ""), ("rejected", "pr", "No, we target develop"), ("interrupted", "pr", "草稿就好")]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("transcript") / "one.jsonl"


def read(host, path, found=None):
    found = found or Conversation()
    with lines.opened(str(path)) as file:
        READERS[host](lines.Lines(file), found).read()
    return found


def told(found):
    frictions = [(one.kind, one.use and one.use.name, one.said) for one in found.frictions]
    return [use.name for use in found.uses], frictions


def test_every_host_has_a_reader():
    assert READERS.keys() == HOSTS.keys()


@every_host
def test_a_story_reads_the_same_in_every_format(host, writer, path):
    found = read(host, writer().play(*STORY).save(path))
    assert told(found) == (["pr"], TOLD)
    assert found.uses[0].folder == folder_of("pr")
    assert found.frictions[0].call == OWN
    assert found.frictions[1].call.endswith("gh pr create --base main")
    assert (found.offset, found.unread) == (path.stat().st_size, 0)


@every_host
@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b" \n\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"make test", b"make t\xe9st"),
        lambda data: data + data,
        lambda data: data.replace(b"\n", b'{"type":"summary"}\n'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(host, writer, path, saved):
    path.write_bytes(saved(writer().play(*STORY).bytes()))
    found = read(host, path)
    assert (told(found), found.unread) == ((["pr"], TOLD), 0)


@pytest.mark.parametrize("note", ["", "\n\nNote: The user's next message may contain a correction."])
def test_words_typed_with_a_rejection_are_its_own(path, note):
    Claude().play(("load", "pr"), ("reject", "git push", f"Never force{note}"), ("prompt", "Thanks")).save(
        path
    )
    assert told(read("claude", path))[1] == [("rejected", "pr", "Never force")]


def test_a_plugins_skill_has_one_name_whoever_starts_it(path):
    Claude().play(("type", "kit:pr"), ("prompt", "Again"), ("load", "kit:pr"), ("type", "pr")).save(path)
    assert told(read("claude", path))[0] == ["kit:pr", "kit:pr", "pr"]


def test_codex_loads_a_named_skill_once_though_the_model_prints_it_too(path):
    steps = [("type", "pr"), ("load", "pr"), ("run", f"grep x {folder_of('other')}/SKILL.md")]
    assert told(read("codex", Codex().play(*steps).save(path))) == (["pr"], [])


@pytest.mark.parametrize(
    ("output", "kinds"),
    [
        ("Exit code: 3\nWall time: 1 seconds\nOutput:\n", ["failed"]),
        (json.dumps({"output": "no", "metadata": {"exit_code": 3}}), ["failed"]),
        (json.dumps({"output": "Exit code: 3", "metadata": {"exit_code": 0}}), []),
        ('exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }', ["rejected"]),
    ],
)
def test_codex_has_several_ways_to_end_a_command(path, output, kinds):
    Codex().play(("load", "pr"), ("call", OWN, output)).save(path)
    assert [one.kind for one in read("codex", path).frictions] == kinds


def test_what_the_host_says_in_the_users_name_is_not_their_word(path):
    talk = Claude().play(("load", "pr"), ("interrupt",), ("prompt", "<task-notification>done"))
    talk.add("user", "This session is being continued", isCompactSummary=True)
    talk.add("user", "Look into it", isSidechain=True)
    talk.add("user", [{"type": "text", "text": text} for text in ("<ide_opened_file>a.py", "Not that file")])
    assert told(read("claude", talk.save(path)))[1] == [("interrupted", "pr", "Not that file")]


def test_gemini_restates_and_rewinds(path):
    talk = Gemini().play(("reject", "ls"), *STORY, ("prompt", "Now the notes"))
    target = talk.records[-1]["id"]
    talk.load("notes")
    talk.records += [{"$set": {"messages": talk.messages()}}, {"$rewindTo": target}]
    talk.interrupt()
    assert told(read("gemini", talk.save(path))) == (["pr", "notes"], [*TOLD, ("interrupted", "pr", "")])


@pytest.mark.parametrize(
    ("command", "cwd", "is_own"),
    [
        ("python .claude/skills/pr/scripts/open.py", "", True),
        ('cd "$HOME/.agents/skills/pr" && ./open.sh', "", True),
        ("python scripts/open.py", "/x/skills/pr", True),
        ("uvx skillsmith run pr -- --draft", "", True),
        ("gh pr create", "/code/pr", False),
        ("python skills/pr-review/open.py", "", False),
        ("skillsmith run prune", "", False),
    ],
)
def test_a_command_is_a_skills_own(command, cwd, is_own):
    failure = Friction("failed", "", "", command, cwd, 0)
    assert failure.runs("pr", folder_of("pr")) == failure.runs("kit:pr") == is_own


# Properties

DECOYS = [
    REJECTION,
    "[Request interrupted by user]",
    "Base directory for this skill: /x/decoy",
    "<skill>\n<name>decoy</name>",
    "exec command rejected by user",
    "Process exited with code 1\nExit Code: 1",
    *(writer().play(*STORY).bytes().decode() for _, writer in WRITERS),
]
names = st.sampled_from(["pr", "notes", "周报"])
words = st.text(st.characters(exclude_categories=["Cs"]), max_size=12).map(lambda text: f"No {text}.")
steps = st.lists(
    st.tuples(st.just("prompt"), words)
    | st.tuples(st.sampled_from(["load", "load", "miss"]), names)
    | st.tuples(st.just("run"), st.sampled_from([OWN, "ls"]), st.integers(0, 2), st.sampled_from(DECOYS))
    | st.just(("reject", "rm x"))
    | st.just(("interrupt",)),
    max_size=14,
)


def expected(story):
    uses, this_turn, frictions, waiting, current = [], set(), [], [], None
    for step, *given_ in story:
        if step == "prompt":
            for friction in waiting:
                friction[2] = given_[0]
            this_turn, waiting = set(), []
        elif step == "load":
            current = given_[0]
            uses += [current] * (current not in this_turn)
            this_turn.add(current)
        elif step == "run" and given_[0] == OWN and given_[1] and "pr" in uses:
            frictions.append(["failed", "pr", ""])
        elif current and (step == "reject" or (step == "interrupt" and not waiting)):
            waiting.append(["rejected" if step == "reject" else "interrupted", current, ""])
            frictions.append(waiting[-1])
    return uses, list(map(tuple, frictions))


@every_host
@settings(max_examples=80)
@given(story=steps, spaced=st.booleans(), cuts=st.lists(st.floats(0, 1), max_size=3))
def test_any_story_is_read_back_wherever_its_writing_was_cut(host, writer, path, story, spaced, cuts):
    data, found = writer().play(*story).bytes(spaced=spaced), Conversation()
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(data[: int(len(data) * cut)])
        read(host, path, found)
    assert (told(found), found.unread) == (expected(story), 0)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0):
        yield value, key
        yield from places(value[key])


odd = st.sampled_from([None, True, 7, "", "\ud83d", "cat ~\0/SKILL.md", [], [None], [[]], {}, {"text": 1}])


@every_host
@settings(max_examples=60)
@given(changes=st.lists(st.tuples(st.integers(0, 10**6), odd), max_size=25), junk=st.binary(max_size=30))
def test_no_shape_of_record_stops_the_reading(host, writer, path, changes, junk):
    damaged = writer(session="odd").play(*STORY)
    spots = list(places(damaged.records))
    for index, value in changes:
        holder, key = spots[index % len(spots)]
        holder[key] = copy.deepcopy(value)
    sound = writer().play(("prompt", "Go"), ("prompt", "On"), ("load", "last"), ("reject", "x"))
    path.write_bytes(damaged.bytes(spaced=True) + junk + b"\n" + sound.bytes())
    found = read(host, path)
    assert told(found)[1][-1] == ("rejected", "last", "")
    json.dumps(told(found), ensure_ascii=False).encode()


# For hooks


@every_host
def test_a_hook_reads_on_from_any_offset(host, writer, path):
    talk = writer().play(("reject", "early"), ("prompt", "Go"), ("load", "pr"))
    offset = len(talk.bytes())
    talk.play(("run", "make", 1), ("run", OWN, 1), ("reject", "rm x")).save(path)
    for start in (offset, offset + 9):
        found = recent(host, str(path), start)
        assert [(one.kind, one.runs("pr")) for one in found.frictions] == [
            ("failed", False),
            ("failed", True),
            ("rejected", False),
        ]
    assert recent(host, str(path), found.offset).frictions == []
    assert recent(host, str(path), 10**12).offset == found.offset


@pytest.mark.parametrize("host", READERS)
def test_a_hook_finds_nothing_in_what_is_no_transcript(host, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 99)
    (tmp_path / "deep").write_bytes(b'{"Skill":"activate_skill","SKILL.md":' + b"[" * 200_000 + b"\n")
    for name in ("", "missing", "pipe", "binary", "deep", "a\0b"):
        assert told(recent(host, f"{tmp_path}/{name}")) == ([], [])


def test_a_hook_reads_only_the_end_of_a_huge_transcript(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.seek(2**36)
        file.write(b"\n" + Claude().play(*STORY).bytes())
    tracemalloc.start()
    found = recent("claude", file.name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert told(found)[1][-2:] == TOLD[-2:]
    assert found.unread == 1
    assert peak < 3 * lines.MAX_RECORD_BYTES


def test_a_hook_out_of_time_goes_on_at_the_next_stop(path, monkeypatch):
    monkeypatch.setattr(transcripts, "RECENT_SECONDS", -1)
    first = Claude().play(*STORY).save(path).read_bytes().index(b"\n") + 1
    assert recent("claude", str(path)).offset == first


@every_host
def test_a_quiet_stretch_loads_no_parser(host, writer, path):
    writer().play(("prompt", "Go"), ("run", "ls"), ("prompt", "Thanks")).save(path)
    code = (
        "import os, sys; before = set(sys.modules); from skillsmith.hosts.transcripts import recent; "
        "print(recent(*sys.argv[1:]).offset, *(set(sys.modules) - before))"
    )
    offset, *loaded = subprocess.check_output([sys.executable, "-c", code, host, path], text=True).split()
    assert int(offset) == path.stat().st_size
    assert [name for name in loaded if not name.startswith("skillsmith")] == []
