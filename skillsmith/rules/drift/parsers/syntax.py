"""Python source as syntax trees, and the values that can be read off them."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from functools import cached_property

_ASSIGNMENT = re.compile(r"\n([ \t]*+)(\w++)(?:: [^=\n]++| *+[-+*|]?)= *([^\n]*)")
_DEFINITION = re.compile(r"\n(?=def |class |if __name__)")


class Module:
    """A script's statements. Given `words`, only the definitions that hold one: parsing is the main cost."""

    def __init__(self, source: str, words: Sequence[str] = ()) -> None:
        self.source = source
        try:
            self.body = _parse(_excerpt(source, words) if words else source).body
        except SyntaxError:
            self.body = _parse(source).body

    def defines(self, name: str) -> bool:
        return name in self._functions

    def value(self, node: ast.expr | None) -> object:
        """A literal, or a constant that is assigned a literal just once; else None."""
        if node is None or isinstance(node, ast.Constant):
            return node and node.value
        try:
            if isinstance(node, ast.Name):
                statement = _parse(self._constants.get(node.id) or "None").body[0]
                node = statement.value if isinstance(statement, ast.Expr) else None
            return None if node is None else ast.literal_eval(node)
        except (ValueError, SyntaxError, TypeError, IndexError):
            return None

    def words(self, node: ast.expr | None) -> tuple[str, ...]:
        value = self.value(node)
        return tuple(map(str, value)) if isinstance(value, list | tuple | set) else ()

    @cached_property
    def _functions(self) -> set[str]:
        return set(re.findall(r"def (\w+)\(", self.source))

    @cached_property
    def _constants(self) -> dict[str, str | None]:
        """The source of each value that is assigned at the top level, and nowhere else."""
        constants: dict[str, str | None] = {}
        for indent, name, value in _ASSIGNMENT.findall(f"\n{self.source}"):
            constants[name] = None if indent or name in constants else value
        return constants


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    for given in call.keywords:
        if given.arg == name:
            return given.value
    return None


def last_name(node: ast.expr | None) -> str:
    """`c` for each of `c`, `a.b.c` and `a.b.c()`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # a script's bad escapes are not ours to print
        return ast.parse(source)


def _excerpt(source: str, words: Sequence[str]) -> str:
    """The source with the other definitions blanked, so that lines keep their numbers."""
    parts: list[list[str]] = []
    in_string = False
    for part in _DEFINITION.split(source):
        if not in_string:
            parts.append([])
        parts[-1].append(part)
        in_string ^= (part.count('"""') + part.count("'''")) % 2 == 1
    joined = ("\n".join(part) for part in parts)
    return "\n".join(
        part if any(word in part for word in words) else "\n" * part.count("\n") for part in joined
    )
