import datetime
import json
import os
import sys

import pytest

import skillsmith
from skillsmith.folders import cache_folder
from skillsmith.hosts.transcripts import lines
from tests.cli.test_interview import converse
from tests.harness import Project, contents, refusal, rules, write
from tests.transcripts.writers import Claude, Codex, Gemini

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAID = "No, we target develop"
CORRECTED = [("load", "notes"), ("reject", "gh pr create"), ("prompt", SAID)]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "transcripts"


def told(result):
    return {skill.name: (skill.uses, [one.said for one in skill.episodes]) for skill in result.skills}


def store(home, root, name):
    """A conversation with each host in the folder `root`, where the host would keep it."""
    story = [("load", name)]
    Claude(root, f"a{name}").play(*story).save(home / f".claude/projects/{name}/one/subagents/agent.jsonl")
    Codex(root, f"b{name}").play(*story).save(home / f".codex/sessions/2027/01/05/rollout-{name}.jsonl")
    Gemini(root, f"c{name}").play(*story).save(home / f".gemini/tmp/{name}/chats/session-1.jsonl")
    write(home, {f".gemini/tmp/{name}/.project_root": str(root), f".gemini/tmp/{name}/logs.json": "[]"})


def test_it_reads_this_projects_conversations_and_no_others(project, home, tmp_path):
    project.prose()
    project.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    ours = {"root": project.root, "gone": project.root / "was/here", "worktree": tmp_path / "tree"}
    others = {"sibling": f"{project.root}-2", "nested": Project(project.root / "vendor").root, "odd": "/a\0"}
    others["draft"] = project.draft("notes")
    for name, root in (ours | others).items():
        store(home, root, name)
    (home / ".gemini/tmp/root/.project_root").unlink()
    write(home, {".gemini/projects.json": json.dumps({"projects": {str(project.root): "root"}})})

    result = skillsmith.mine(project.library)
    assert (told(result), result.findings) == (dict.fromkeys(ours, (3, [])), [])
    assert told(skillsmith.mine(project.library, everywhere=True)).keys() == (ours | others).keys()
    assert told(skillsmith.mine(project.library)).keys() == ours.keys()


def test_the_json_and_that_nothing_is_changed(project, folder):
    path = project.prose()
    transcript = Claude().play(*CORRECTED, ("load", "kit:foreign")).save(folder / "any name")
    before = contents(folder)
    notes, foreign = project.json("mine", "--transcripts", folder)["skills"]
    day = str(datetime.datetime(2027, 1, 5, 12, tzinfo=datetime.UTC).astimezone().date())
    (episode,) = notes.pop("episodes")

    assert notes == {"name": "notes", "path": str(path), "governed": True, "uses": 1, "last_used": day}
    assert episode | {"id": ""} == {
        "id": "",
        "kind": "rejected",
        "said": SAID,
        "call": "Bash gh pr create",
        "date": day,
        "prompts": 0,
        "host": "claude",
        "transcript": str(transcript),
        "answered": False,
    }
    assert (foreign["name"], foreign["path"], foreign["governed"]) == ("kit:foreign", None, False)
    assert (contents(folder), project.git("status", "--porcelain")) == (before, "")


def test_without_a_terminal_no_words_are_printed(project, folder):
    Claude().play(*CORRECTED).save(folder / "one.jsonl")
    done = project.cli("mine", "--transcripts", folder)
    assert (done.returncode, done.stdout.split("\n")[1].split()[:2]) == (0, ["notes", "1"])
    assert "develop" not in done.stdout + done.stderr


@pytest.mark.parametrize("writer", [Claude, Codex, Gemini])
@pytest.mark.parametrize("whole", ["a", "c"])
def test_copies_of_a_conversation_count_once(project, folder, writer, whole):
    writer().play(*CORRECTED[:2]).save(folder / "b")
    writer().play(*CORRECTED).save(folder / whole)
    assert told(skillsmith.mine(project.library, transcripts=folder)) == {"notes": (1, [SAID])}


def test_only_what_is_new_is_read(project, folder):
    def mined():
        result = skillsmith.mine(project.library, transcripts=folder)
        return result.bytes_read, told(result)

    talk = Claude().play(*CORRECTED[:2])
    first = talk.save(folder / "one").stat().st_size
    assert (mined(), mined()) == ((first, {"notes": (1, [""])}), (0, {"notes": (1, [""])}))
    grown = talk.play(CORRECTED[2]).save(folder / "one").stat().st_size
    assert mined() == (grown - first, {"notes": (1, [SAID])})
    other = Claude().play(("load", "other"), ("run", "ls" * 9000)).save(folder / "one").stat().st_size
    assert mined() == (other, {"other": (1, [])})
    (cache,) = (cache_folder() / "mined").iterdir()
    cache.write_bytes(cache.read_bytes()[:-9])
    assert mined() == (other, {"other": (1, [])})


def test_the_cache_keeps_no_secret_no_other_prompt_and_nothing_of_a_deleted_transcript(project, folder):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    steps = [("load", "notes"), ("prompt", "private"), ("reject", f"login {token}", f"{SAID}, use {token}")]
    path = Claude().play(*steps).save(folder / "one")
    result = skillsmith.mine(project.library, transcripts=folder)
    (cache,) = (cache_folder() / "mined").iterdir()

    assert token not in json.dumps(result.to_json())
    assert [word.encode() in cache.read_bytes() for word in (SAID, token, "private")] == [True, False, False]
    assert cache.stat().st_mode & 0o077 == 0
    path.unlink()
    skillsmith.mine(project.library, transcripts=folder)
    assert SAID.encode() not in cache.read_bytes()


def test_geminis_older_format_and_codexs_compressed_one(project, folder):
    old = Gemini().play(*CORRECTED)
    packed = zstd.compress(Codex(session="two").play(*CORRECTED).bytes())
    files = {"old.json": json.dumps(old.records[0] | {"messages": old.messages()}, indent=2).encode()}
    write(folder, files | {"rollout.jsonl.zst": packed + packed[:20]})
    result = skillsmith.mine(project.library, transcripts=folder)
    assert (told(result), result.findings) == ({"notes": (2, [SAID, SAID])}, [])


def test_it_says_how_much_it_passed_over(project, folder):
    unknown = {"notes.txt": b"hello\n", "other.jsonl": b'{"role": "user"}\n', "image": b"\x89PNG\0"}
    sound = Claude().play(*CORRECTED).bytes()
    damaged = b'cut off"}\n' + b"x" * lines.MAX_RECORD_BYTES + b"\n" + sound + b'{"still being writ'
    write(folder, unknown | {"empty": b"", "damaged": damaged, "bad.zst": b"\x28\xb5\x2f\xfd" + b"\xff" * 30})
    os.mkfifo(folder / "pipe")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "loop").symlink_to(".")
    for _ in range(2):
        result = skillsmith.mine(project.library, transcripts=folder)
        assert (result.ok, told(result)) == (True, {"notes": (1, [SAID])})
        assert result.to_json()["passed_over"] == {"files": 6, "bytes": 28, "records": 2}
        assert rules(result.findings) == ["mine/damaged", "mine/unknown", "mine/unreadable"]


def test_names(project, folder):
    project.prose(), project.prose("unused")
    Claude().play(*CORRECTED, ("load", "kit:foreign")).save(folder / "one")

    def named(*names):
        return told(skillsmith.mine(project.library, names, transcripts=folder))

    assert named("foreign", "unused") == {"kit:foreign": (1, []), "unused": (0, [])}
    assert named("skills/notes", "notes") == {"notes": (1, [SAID])}
    assert rules(refusal(named, "nots")) == ["skill/not-found"]
    assert rules(refusal(skillsmith.mine, project.library, transcripts="missing")) == ["usage/transcripts"]


@pytest.mark.parametrize("quotes", ["y", ""])
def test_a_terminal_offers_each_episode_once(project, folder, quotes):
    ledger = project.prose() / "LEARNINGS.md"
    later = [("reject", "ls", "Not \x1b[2J now"), ("prompt", "Go on"), ("reject", "rm x", "Keep x")]
    Claude().play(*CORRECTED, *later).save(folder / "one")
    command = ["mine", "--transcripts", str(folder)]
    ask = "q stops):"

    code, screen = converse(
        project, command, [(ask, "Use the base develop."), ("[y/N]", quotes), (ask, ""), (ask, "q")]
    )
    assert (code, f"You said: {SAID}" in screen, "\x1b[2J" in screen) == (0, True, False)
    assert "Use the base develop." in ledger.read_text()
    assert (SAID in ledger.read_text(), "now" in ledger.read_text().split()) == (bool(quotes), False)

    code, screen = converse(project, command, [(ask, "")])
    assert (code, screen.count("You said"), "Keep x" in screen) == (0, 1, True)
