"""Two ways to save time where something is asked of each sentence or word of a long text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

MOST_REMEMBERED = 1 << 16

T = TypeVar("T")


def sieve(pieces: str) -> Callable[[str], bool]:
    """Whether a text has one of these pieces, which `|` separates. It is quicker than a pattern."""
    each = re.sub(r"\n *", "", pieces).split("|")
    return lambda text: any(map(text.__contains__, each))


class ByWord(dict[str, T]):
    """A function's value for each word, worked out when it is first looked up.

    A lookup takes half as long as a call through `lru_cache`.
    """

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> T:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        value = self[word] = self._compute(word)
        return value
