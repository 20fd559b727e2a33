"""Random skills, edited at random on both sides. Every word is unique, so each can be followed."""

import itertools
import json
import random
import re

import pytest

from skillsmith.logs.origin import Origin
from skillsmith.rules.merge import alignment, conflicts, origins
from skillsmith.rules.merge.folder import merge
from skillsmith.snapshot import Snapshot

SEEDS = range(300)
HEAD = "---\nname: charts\ndescription: Draw charts.\n---\n\n"


class Writer:
    """A skill is files of blocks, a block is lines, and a line is a bullet and words."""

    def __init__(self, seed):
        self.chance, self.used = random.Random(seed), set()

    def word(self):
        while (word := "".join(self.chance.choices("abcdefghijklmnopqrstuvwxyz", k=7))) in self.used:
            pass
        self.used.add(word)
        return word

    def line(self, lead=""):
        return [lead, *(self.word() for _ in range(self.chance.randint(4, 8)))]

    def block(self):
        lead = self.chance.choice(["", "", "- ", "## "])
        return [self.line(lead) for _ in range(1 if lead == "## " else self.chance.randint(1, 4))]

    def skill(self):
        return {path: [self.block() for _ in range(6)] for path in ("SKILL.md", "guide.md", "run.sh")}

    def edited(self, skill, ways):
        skill, chance = json.loads(json.dumps(skill)), self.chance
        for way in chance.choices(ways, k=chance.randint(1, 4)):
            blocks = skill[path := chance.choice(sorted(skill))]
            block = blocks[at := chance.randrange(len(blocks))]
            line = chance.choice(block)
            if way == "add block":
                blocks.insert(at + 1, self.block())
            elif way == "add line":
                block.insert(chance.randint(1, len(block)), self.line(line[0]))
            elif way == "add word":
                line.insert(chance.randint(1, len(line)), self.word())
            elif way == "change word":
                line[chance.randrange(1, len(line))] = self.word()
            elif way == "drop block" and len(blocks) > 2:
                del blocks[at]
            elif way == "move block" and len(blocks) > 2 and path.endswith(".md"):
                target = skill[chance.choice([name for name in sorted(skill) if name.endswith(".md")])]
                target.insert(chance.randrange(len(target)), blocks.pop(at))
            elif way == "rewrap" and not line[0]:
                words = [word for line in block for word in line[1:]]
                block[:] = [["", *words[n : n + 9]] for n in range(0, len(words), 9)]
            elif way == "rename" and path != "SKILL.md":
                skill[f"more/{path}"] = skill.pop(path)
        return skill


OUR_WAYS = ["add block", "add line", "add word", "change word", "drop block"]
THEIR_WAYS = [*OUR_WAYS, "move block", "rewrap", "rename"]


def files(skill, newline="\n"):
    def text(path, blocks):
        body = "\n".join("".join(f"{lead}{' '.join(words)}\n" for lead, *words in block) for block in blocks)
        return ((HEAD if path == "SKILL.md" else "") + body).replace("\n", newline)

    return Snapshot.of({path: text(path, blocks) for path, blocks in skill.items()})


def words(snapshot):
    return [word for path in snapshot for word in re.findall(r"\b[a-z]{7}\b", snapshot.text(path))]


def three(seed):
    writer = Writer(seed)
    base = writer.skill()
    newline = writer.chance.choice(["\n", "\r\n"])
    return files(base), files(writer.edited(base, OUR_WAYS)), files(writer.edited(base, THEIR_WAYS), newline)


def test_no_word_that_either_side_wrote_is_lost_and_none_that_one_removed_returns():
    clean = 0
    for seed in SEEDS:
        base, ours, theirs = three(seed)
        merged = merge(base, ours, theirs)
        old, mine, new = (set(words(side)) for side in (base, ours, theirs))
        wanted = (mine - old) | (new - old) | (old & mine & new)
        assert wanted <= set(words(merged.files)), seed
        assert bool(conflicts.unsettled(merged.files)) == bool(merged.conflicts), seed
        if not merged.conflicts:
            clean += 1
            assert sorted(words(merged.files)) == sorted(wanted), seed
            if set(merged.files) == set(theirs):
                order = [word for word in words(merged.files) if word in new]
                assert order == [word for word in words(theirs) if word in wanted], seed
    assert clean > 0.8 * len(SEEDS)


def test_a_side_that_changed_nothing_gives_way():
    for seed in SEEDS:
        base, ours, theirs = three(seed)
        for sides, wanted in (((ours, base), ours), ((base, theirs), theirs), ((theirs, theirs), theirs)):
            merged = merge(base, *sides)
            assert (merged.files.changes_from(wanted), merged.conflicts) == ([], []), seed


def test_an_added_paragraph_follows_its_own_wherever_that_is_moved():
    for seed in SEEDS:
        writer = Writer(seed)
        base = writer.skill()
        at, lesson = writer.chance.randrange(6), writer.line()
        ours = {**base, "SKILL.md": [*base["SKILL.md"][: at + 1], [lesson], *base["SKILL.md"][at + 1 :]]}
        theirs = writer.edited(base, ["move block", "rewrap", "rename", "add block"])
        merged = merge(files(base), files(ours), files(theirs))
        found = words(merged.files)
        assert not merged.conflicts, seed
        assert found[found.index(lesson[1]) - 1] == base["SKILL.md"][at][-1][-1], seed


def test_any_run_of_versions_is_traced_back_from_its_seals():
    for seed in SEEDS[:100]:
        writer = Writer(seed)
        versions = [writer.skill()]
        for _ in range(4):
            versions.append(writer.edited(versions[-1], THEIR_WAYS))
        first, *_, last = snapshots = [files(version) for version in versions]
        steps = [origins.record(new, old, is_authors=False) for old, new in itertools.pairwise(snapshots)]
        assert not set(words(first)) & set(re.findall(r"\w+", str(steps))), "a seal holds no words of ours"
        read = [Origin.from_json(json.loads(json.dumps(step.to_json()))) for step in reversed(steps)]
        assert origins.trace_back(last, read, snapshots).changes_from(first) == [], seed


@pytest.mark.parametrize("cells", [alignment.MAX_CELLS, 20])
def test_changes_turn_one_sequence_into_the_other(monkeypatch, cells):
    monkeypatch.setattr(alignment, "MAX_CELLS", cells)
    for seed in SEEDS:
        chance = random.Random(seed)
        old, new = (chance.choices(["", *"abcdefghijklmnop"], k=chance.randrange(30)) for _ in range(2))
        result = list(old)
        for start, stop, new_start, new_stop in reversed(alignment.changes(old, new)):
            result[start:stop] = new[new_start:new_stop]
        assert result == new, seed
