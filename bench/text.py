"""What the gate's checks of text cost on a large SKILL.md, against the command's start-up."""

from __future__ import annotations

import gc
import random
import string
import sys
import textwrap
from collections.abc import Callable
from functools import partial

from bench.measure import Bench, Timing, header, ms, ours, race, ratio, row, timed
from skillsmith.logs.lesson import Lesson, Words
from skillsmith.rules.text import asking, debris, lessons
from skillsmith.rules.text.prose import Comparison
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


def paragraphs(size: int, seed: int) -> list[str]:
    """Sections of made-up prose. One sentence in ten is a safeguard."""
    chance = random.Random(seed)
    nouns = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(3000)]
    made: list[str] = []
    while size > 0:
        told = " ".join(chance.choice(_FORMS).format(*chance.choices(nouns, k=7)) for _ in range(5))
        made.append(f"## {chance.choice(nouns).title()}\n\n{told}" if len(made) % 4 == 0 else f"- {told}")
        size -= len(made[-1]) + 2
    return made


def _rewrapped(old: list[str]) -> list[str]:
    parts = (paragraph.rpartition("\n") for paragraph in reversed(old))
    return [head + gap + textwrap.fill(body, 60) for head, gap, body in parts]


_CHANGES: dict[str, Callable[[list[str]], list[str]]] = {
    "a paragraph replaced": lambda old: [*old[:9], *paragraphs(1, 2), *old[10:]],
    "all moved and re-wrapped": _rewrapped,
    "all replaced": lambda old: paragraphs(sum(map(len, old)), 3),
}


def check(old: list[str], new: list[str]) -> Timing:
    """All the rules for text, with ten lessons. Nothing is cached from the last time."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("skillsmith.rules.text") else ():
            if isinstance(value, ByWord):
                value.clear()
            elif hasattr(value, "cache_clear"):
                value.cache_clear()
    before, after = (Snapshot.of({"SKILL.md": _HEAD + "\n\n".join(text)}) for text in (old, new))
    taught = [Lesson(("O001",), "0.1.1", (Words(text[2:].split(". ")[0] + "."),)) for text in old[1:40:4]]

    def work() -> None:
        change = Comparison(before, after)
        breaches = [breach for lesson in taught for breach in lessons.breaches(change, lesson)]
        list(asking.questions(change, breaches))
        list(debris.left_behind(before, after))

    return timed(work)


def measure(bench: Bench) -> None:
    gc.set_threshold(100_000)  # As in the command.
    start_up = race(5, {"": lambda: ours(bench.scratch, "apply", "--help")})[""]
    print(f"`skillsmith apply --help` takes {ms(start_up)}.\n")
    header("Change", "75 KB", "300 KB", "1,200 KB", "300 KB / start-up", "Target")
    texts = {size: paragraphs(size * 1000, 1) for size in (75, 300, 1200)}
    for name, edit in _CHANGES.items():
        times = race(3, {str(size): partial(check, old, edit(old)) for size, old in texts.items()})
        row(name, *map(ms, times.values()), *ratio(times["300"], start_up, 1))
