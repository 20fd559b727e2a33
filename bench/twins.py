"""Finding twins among ten times the skills may take twelve times as long."""

from __future__ import annotations

import random
import time
from functools import partial
from itertools import accumulate

from bench.measure import Bench, Timing, header, ms, race, ratio, row
from skillsmith.rules.growth import twins

SIZES = (1_000, 10_000)
PLANTED = 0.02
"""The share of skills that are an earlier one, with a fifth of its words replaced."""
VOCABULARIES = {"varied words": 20_000, "only 200 words": 200}


def measure(bench: Bench) -> None:
    header("Descriptions", "1,000", "10,000", "Ratio", "Target", "Planted twins found")
    for title, vocabulary in VOCABULARIES.items():
        made = [_library(size, vocabulary) for size in SIZES]
        small, large = race(5, {str(len(skills)): partial(_search, skills) for skills, _ in made}).values()
        found = (
            f"{len(planted & {t.skill for t in twins.find(skills)})} of {len(planted)}"
            for skills, planted in made
        )
        row(title, ms(small), ms(large), *ratio(large, small, 12), ", ".join(found))


def _search(skills: list[tuple[str, str]]) -> Timing:
    """CPU time, from a start as cold as a new process's."""
    twins._terms.cache_clear()
    twins._terms_between_spaces.cache_clear()
    started = time.process_time()
    twins.find(skills)
    return Timing(time.process_time() - started)


def _library(size: int, vocabulary: int) -> tuple[list[tuple[str, str]], set[int]]:
    """Names with descriptions whose words follow Zipf's law, and the places of the planted twins."""
    chance = random.Random(size)
    words = [f"w{number}x" for number in range(vocabulary)]
    weights = list(accumulate(1 / (rank + 20) for rank in range(vocabulary)))
    texts: list[list[str]] = []
    planted = set(chance.sample(range(1, size), int(size * PLANTED)))
    for index in range(size):
        text = chance.choices(words, cum_weights=weights, k=chance.randint(20, 40))
        if index in planted:
            earlier = chance.choice(texts)
            text = text[: len(earlier) // 5] + earlier[len(earlier) // 5 :]
        texts.append(text)
    return [(f"skill-{index}", " ".join(text)) for index, text in enumerate(texts)], planted
