"""`mine` against parsing every line, and against a plain count."""

from __future__ import annotations

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import skillsmith
from bench import plain_count
from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, run
from skillsmith.hosts.transcripts import Conversation
from skillsmith.hosts.transcripts.files import Transcript

_PARSE_ALL = """\
import json, pathlib, sys
for path in filter(pathlib.Path.is_file, pathlib.Path(sys.argv[1]).rglob("*")):
    for line in path.open("rb"):
        try: json.loads(line)
        except ValueError: pass
"""
_CONVERSATIONS = 400
_WORDS = ("if err != nil {", "return", '"name"', "}", "\n\t", "\n", "session", "path", ":=", "the", "→", "//")
_REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected."
Record = dict[str, object]


def measure(bench: Bench) -> None:
    folder = bench.transcripts or _generated(bench.scratch / "transcripts")
    library = skillsmith.Library(cwd=bench.scratch)

    def mine(*, cold: bool) -> Timing:
        if cold:
            bench.drop_cache()
        return ours(bench.scratch, "mine", "--transcripts", folder, "--json")

    times = race(
        3,
        {
            "parse": lambda: run(bench.scratch, sys.executable, "-c", _PARSE_ALL, folder),
            "first": lambda: mine(cold=True),
            "second": lambda: mine(cold=False),
        },
    )
    skillsmith.mine(library, transcripts=folder)  # The checkout's code has a cache of its own.
    again = skillsmith.mine(library, transcripts=folder)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"{again.transcripts:,} transcripts, {size / 1e6:,.0f} MB\n")
    header("Work", "Time", "`json.loads` on every line", "Ratio", "Target", "Memory (target 100 MB)")
    for name, work in (("first", "`mine`"), ("second", f"again, reading {again.bytes_read:,} bytes")):
        compared = ratio(times[name], times["parse"], 0.5)
        row(work, ms(times[name]), ms(times["parse"]), *compared, f"{times[name].megabytes:.0f} MB")
    print()
    _agreement(library, folder, bench.scratch / "counted")


def _agreement(library: skillsmith.Library, folder: Path, links: Path) -> None:
    """Friction with no use before it is not `mine`'s concern, so that is counted by its reader alone."""
    plain, files = plain_count.count(folder)
    links.mkdir()
    frictions: dict[str, str] = {}
    for number, path in enumerate(files):
        (links / str(number)).symlink_to(path)
        transcript = Transcript(str(path), "claude", found=Conversation(follows_load=True))
        transcript.read()
        frictions |= {one.key: one.kind for one in transcript.found.frictions}
    skills = skillsmith.mine(library, transcripts=links).skills
    counts = Counter(f"{episode.kind} after a use" for skill in skills for episode in skill.episodes)
    counts.update(frictions.values(), uses=sum(skill.uses for skill in skills))
    header("In Claude Code's transcripts", "skillsmith", "Plain count")
    for what, number in plain.items():
        row(what, counts[what], f"{number}{' (differs)' * (counts[what] != number)}")


def _generated(folder: Path) -> Path:
    """Like real ones in their sizes: most bytes are tools' output, and one in six has a skill."""
    folder.mkdir()
    chance = random.Random(0)
    filler = " ".join(chance.choices(_WORDS, k=100_000))
    for number in range(_CONVERSATIONS):
        with (folder / f"{number}.jsonl").open("w", encoding="utf-8") as file:
            for place, record in enumerate(_conversation(number, chance, filler)):
                head = {"isSidechain": False, "cwd": "/code/shop", "sessionId": str(number)}
                tail = {"uuid": f"{number:018}{place:018}", "timestamp": "2027-01-05T12:00:00.000Z"}
                print(json.dumps(head | record | tail, ensure_ascii=False, separators=(",", ":")), file=file)
    return folder


def _conversation(number: int, chance: random.Random, filler: str) -> Iterator[Record]:
    def some(mean: int) -> str:
        start = chance.randrange(len(filler) // 2)
        return filler[start : start + int(chance.expovariate(1 / mean))]

    def message(role: str, content: object, **more: object) -> Record:
        return {"type": role, "message": {"role": role, "content": content}, **more}

    def call(tool: str, given: Record, output: str, *, failed: bool = False) -> Iterator[Record]:
        key = f"toolu_{chance.getrandbits(96):024x}"
        yield message("assistant", [{"type": "tool_use", "id": key, "name": tool, "input": given}])
        yield {"type": "progress", "data": {"output": some(2000)}, "parentToolUseID": key}
        result = {"type": "tool_result", "content": output, "is_error": failed, "tool_use_id": key}
        yield message("user", [result], toolUseResult={"stdout": output})

    for turn in range(10):
        yield message("user", f"Please {some(100)}")
        if turn == 2 and number % 6 == 0:
            name = f"skill-{number % 5}"
            yield from call("Skill", {"skill": name}, f"Launching skill: {name}")
            yield message("user", f"Base directory for this skill: /skills/{name}\n{some(5000)}", isMeta=True)
        for _ in range(12):
            yield from call("Bash", {"command": some(1500)}, some(3000), failed=chance.random() < 0.03)
        if (luck := chance.random()) < 0.1:
            said = f" To tell you how to proceed, the user said:\n{some(100)}."
            yield from call("Bash", {"command": some(50)}, _REJECTION + said, failed=True)
        elif luck < 0.15:
            yield message("user", [{"type": "text", "text": "[Request interrupted by user]"}])
