"""One statement of a script in any language, and what kind of work it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Literal

from skillsmith.rules.scripts.reading import vocabulary
from skillsmith.rules.scripts.reading.tokens import CHOICE, Token

MAX_DEPTH = 100
"""How deeply statements may be nested. Each `elif`, and each `&&` or `||` of a shell, is a level."""

Form = Literal["plain", "if", "loop", "block", "try", "catch", "function", "import"]


class Ending(IntEnum):
    """What a statement or a branch does to the run, from the mildest."""

    GOES_ON = 0
    LEAVES = 1
    """It skips an item, returns, or exits with 0."""
    FAILS = 2


class Statement:
    """For a compound statement, `text` and `tokens` are the head alone.

    `otherwise` is the `else` of an "if", or the handlers of a "try". `sets` are the names that it gives
    values to: for a function, its own name and then its parameters.
    """

    def __init__(
        self,
        form: Form,
        line: int,
        text: str,
        tokens: Iterable[Token],
        body: Sequence[Statement] = (),
        otherwise: Sequence[Statement] = (),
        sets: Iterable[str] = (),
    ) -> None:
        self.form, self.line, self.text = form, line, " ".join(text.split())
        self.tokens, self.sets = tuple(tokens), tuple(sets)
        self.body, self.otherwise = body, otherwise
        self.calls = {text for kind, text in self.tokens if kind == "call"}
        self.names = {text for kind, text in self.tokens if kind in ("name", "call", "field")}
        self.path, self.is_shell = "", False
        self.parent: Statement | None = None
        self.depth: int = 1
        for child in (*body, *otherwise):
            child.parent, self.depth = self, max(self.depth, child.depth + 1)
        if self.depth > MAX_DEPTH:
            raise RecursionError

    def enclosing(self) -> Iterator[Statement]:
        """From the nearest."""
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    @cached_property
    def function(self) -> str:
        """The name of the function that it is in, or "" at the top level."""
        return next((outer.sets[0] for outer in self.enclosing() if outer.form == "function"), "")

    @property
    def scope(self) -> str:
        """The function in which the names that it sets are known: for a function's parameters, itself."""
        return self.sets[0] if self.form == "function" else self.function

    @cached_property
    def words(self) -> set[str]:
        """The words that its names and flags are made of."""
        names = (text for kind, text in self.tokens if kind not in ("text", "pattern", "sign"))
        return words_in(" ".join([*names, *self.sets]))

    @cached_property
    def variables(self) -> set[str]:
        """Its names that are neither called nor a field."""
        return {text for kind, text in self.tokens if kind == "name"}

    @cached_property
    def strings(self) -> list[str]:
        return [text for kind, text in self.tokens if kind == "text"]

    @cached_property
    def is_message(self) -> bool:
        """Whether it only tells the user something."""
        first = next((text for kind, text in self.tokens if kind == "call"), "")
        tells = first in vocabulary.TELLS or self.first_word in ("raise", "throw") or "stderr" in self.names
        return self.form == "plain" and tells and not self.sets and not self.acts

    @cached_property
    def acts(self) -> bool:
        """Whether it deletes, writes, sends or starts something."""
        prints = bool(self.names & {"stdout", "stderr"}) and not self.runs
        if self.form in ("function", "import") or prints:
            return False
        opens_to_write = "open" in self.calls and not {"w", "wb", "a", "ab", "x"}.isdisjoint(self.strings)
        return opens_to_write or self.runs or bool(self.calls & vocabulary.ACTS)

    @property
    def runs(self) -> bool:
        """Whether it hands a command or a query to another program."""
        return "subprocess" in self.names or bool(self.calls & (vocabulary.STARTS | vocabulary.QUERIES))

    @cached_property
    def decides(self) -> bool:
        """Whether it is a condition of any kind: a branch, an assertion or a filter."""
        is_filter = CHOICE in self.tokens or bool(self.calls & vocabulary.FILTERS)
        return self.form == "if" or self.first_word in ("assert", "while", "until") or is_filter

    @cached_property
    def ending(self) -> Ending:
        """For an "if" or a handler, the worst ending of its branches."""
        if self.form != "plain":
            branches = (*self.body, *self.otherwise) if self.form in ("if", "catch") else ()
            return max((one.ending for one in branches if one.form == "plain"), default=Ending.GOES_ON)
        first, last = self.first_word, next((t.text for t in reversed(self.tokens) if t.kind != "sign"), "")
        if "exit" in self.calls and first not in vocabulary.FAILS:
            return Ending.LEAVES if last in ("0", "exit") else Ending.FAILS
        returns_a_code = first == "return" and len(self.tokens) == 2 and last.isdigit() and last != "0"
        is_usage_error = "error" in self.calls and bool(self.words & {"parser", "ap", "p"})
        if first in vocabulary.FAILS or "exitCode" in self.names or returns_a_code or is_usage_error:
            return Ending.FAILS
        return Ending.LEAVES if first in ("return", "continue", "break") else Ending.GOES_ON

    @property
    def first_word(self) -> str:
        return self.tokens[0].text if self.tokens else ""


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    """The statements and all that are nested in them, in the order of the text."""
    waiting = list(statements)[::-1]
    while waiting:
        yield (one := waiting.pop())
        waiting += reversed((*one.body, *one.otherwise))


def words_in(text: str) -> set[str]:
    """In small letters: both `dryRun` and `DRY_RUN` are "dry" and "run"."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_a-zA-Z]+", text)}
