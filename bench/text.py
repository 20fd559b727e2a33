"""What the gate's checks of text cost on a large SKILL.md, against the command's start-up."""

from __future__ import annotations

import gc
import random
import string
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, pairwise
from pathlib import Path

from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, timed
from skillsmith.formats import markdown
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.lesson import Lesson, Words
from skillsmith.rules.text import asking, debris, lessons
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import sentences
from skillsmith.rules.text.shortcuts import ByWord
from skillsmith.snapshot import Snapshot

_HEAD = "---\nname: large\ndescription: Do a long job. Use when asked for one.\n---\n"
_FORMS = (
    *["The {} of each {} goes to the {}, so that its {} can be {} with the {} of the {}."] * 6,
    *["Read the {} and its {}, then write the {} to `{}.md` in the {} folder."] * 6,
    *["When the {} has a {}, list its **{}** under the {} that it belongs to."] * 6,
    "Never delete the {} of a {} or its {}.",
    "Ask the user before you send the {} to the {}.",
)


def made_up_paragraphs() -> Iterator[str]:
    """Sections of made-up prose. One sentence in ten is a safeguard."""
    chance = random.Random(1)
    nouns = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(3000)]
    for number in count():
        yield from [f"## {chance.choice(nouns).title()}"] * (number % 4 == 0)
        told = " ".join(chance.choice(_FORMS).format(*chance.choices(nouns, k=7)) for _ in range(5))
        yield f"- {told}" if number % 4 else told


def real_paragraphs(skills: Path) -> Iterator[str]:
    """Those of each SKILL.md's body. A code block stays in one piece, and an open one is left out."""
    for file in sorted(skills.rglob("SKILL.md")):
        body = SkillMd.of(Snapshot.of({"SKILL.md": file.read_text(errors="replace")})).body
        lines = markdown.lines(body)
        for block in markdown.blocks(body):
            if block.map and not block.level and not markdown.closer(block):
                yield "".join(lines[slice(*block.map)]).rstrip()


def _taken(source: Iterable[str], size: int) -> list[str]:
    taken = []
    for paragraph in source:
        taken.append(paragraph)
        if (size := size - len(paragraph.encode()) - 2) <= 0:
            break
    return taken


def _rewrapped(old: list[str]) -> list[str]:
    """The sections change places, and each paragraph of one line is wrapped."""
    wrap = textwrap.TextWrapper(60, break_long_words=False, break_on_hyphens=False).fill
    starts = [at for at, paragraph in enumerate(old) if not at or paragraph.startswith("## ")]
    moved = (one for start, end in reversed([*pairwise([*starts, len(old)])]) for one in old[start:end])
    return [one if "\n" in one or one[0] == "#" else wrap(one) for one in moved]


CHANGES: dict[str, Callable[[list[str], list[str]], list[str]]] = {
    "a paragraph replaced": lambda old, other: [*old[:9], other[1], *old[10:]],
    "all moved and re-wrapped": lambda old, _: _rewrapped(old),
    "all replaced": lambda _, other: other,
}


def versions(size: int, skills: Path | None) -> tuple[list[str], list[str]]:
    """Two texts of this size that have nothing to do with each other."""
    source = real_paragraphs(skills) if skills else made_up_paragraphs()
    return _taken(source, size), _taken(source, size)


def check(old: list[str], new: list[str]) -> Timing:
    """All the rules for text, with ten lessons. Nothing is cached from the last time."""
    said = [
        one.text for one in sentences("\n\n".join(old[:200])) if one.kind == "prose" and one.stance == "do"
    ]
    taught = [Lesson(("O001",), "0.1.1", (Words(text),)) for text in said[:: len(said) // 10][:10]]
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("skillsmith.rules.text") else ():
            if isinstance(value, ByWord):
                value.clear()
            elif hasattr(value, "cache_clear"):
                value.cache_clear()
    before, after = (Snapshot.of({"SKILL.md": _HEAD + "\n\n".join(text)}) for text in (old, new))

    def work() -> None:
        change = Comparison(before, after)
        breaches = [breach for lesson in taught for breach in lessons.breaches(change, lesson)]
        list(asking.questions(change, breaches))
        list(debris.left_behind(before, after))

    return timed(work)


def measure(bench: Bench) -> None:
    gc.set_threshold(300_000)  # As in the command.
    start_up = race(5, {"": lambda: ours(bench.scratch, "apply", "--help")})[""]
    print(f"`skillsmith apply --help` takes {ms(start_up)}.\n")
    header("Change", "75 KB", "300 KB", "1,200 KB", "300 KB / start-up", "Target")
    texts = {size: versions(size * 1000, bench.skills) for size in (75, 300, 1200)}
    for name, edit in CHANGES.items():
        times = race(
            3, {str(size): partial(check, old, edit(old, new)) for size, (old, new) in texts.items()}
        )
        row(name, *map(ms, times.values()), *ratio(times["300"], start_up, 1))
