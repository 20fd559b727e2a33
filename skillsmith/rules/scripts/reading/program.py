"""Several scripts of one version of a skill, read as one program, since code moves between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from skillsmith.rules.drift.scripts import MAX_BYTES, Script
from skillsmith.rules.scripts import languages
from skillsmith.rules.scripts.reading.statement import MAX_DEPTH, Statement, walk
from skillsmith.snapshot import Snapshot

Trait = Callable[[Statement], bool]


def read(files: Snapshot, path: str) -> list[Statement] | None:
    """A script's top-level statements. None if it is too large, nested too deeply, or broken Python."""
    language = languages.language(files, path)
    if language == "python":
        from skillsmith.rules.scripts.reading.python import statements
    elif language in languages.SHELLS:
        from skillsmith.rules.scripts.reading.shell import statements
    else:
        from skillsmith.rules.scripts.reading.braces import statements
    if len(files.read(path)) > MAX_BYTES:
        return None
    try:
        found = statements(Script(files, path).source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for one in walk(found):
        one.path, one.is_shell = path, language in languages.SHELLS
    return found


class Program:
    def __init__(self, scripts: Iterable[Sequence[Statement]]) -> None:
        self.top = [statement for script in scripts for statement in script]
        self.statements = list(walk(self.top))
        self._functions_with: dict[Trait, set[str]] = {}

    @cached_property
    def functions(self) -> dict[str, Statement]:
        return {one.sets[0]: one for one in self.statements if one.form == "function"}

    @cached_property
    def setters(self) -> dict[str, list[Statement]]:
        """For each name that the scripts define, the statements that give it a value."""
        return self._by(lambda one: one.sets)

    @cached_property
    def users(self) -> dict[str, list[Statement]]:
        """For each name, the statements that mention it."""
        return self._by(lambda one: one.names)

    @cached_property
    def strings(self) -> set[str]:
        return {text for one in self.statements for text in one.strings}

    def does(self, statements: Iterable[Statement], trait: Trait) -> bool:
        """Whether one of the statements has the trait, or calls a function that does, however indirectly."""
        if trait not in self._functions_with:
            found = self._functions_with[trait] = set()
            waiting = list(filter(trait, self.statements))
            for one in waiting:
                if (name := one.function) and name not in found:
                    found.add(name)
                    waiting += [user for user in self.users.get(name, ()) if name in user.calls]
        callees = self._functions_with[trait]
        return any(trait(one) or (one.form != "function" and bool(one.calls & callees)) for one in statements)

    def with_callees(self, statements: Iterable[Statement]) -> list[Statement]:
        """The statements, all that is nested in them, and the bodies of the functions that they name."""
        found, unseen = list(walk(statements)), dict(self.functions)
        for one in found:
            found += walk([unseen.pop(name) for name in one.names if name in unseen])
        return found

    def in_running_order(self) -> dict[Statement, tuple[Statement, ...]]:
        """Each statement as a run first meets it, with those that enclose it or lead to its function."""
        found, unseen = {}, dict(self.functions)

        def visit(block: Iterable[Statement], outer: tuple[Statement, ...]) -> None:
            for one in block if len(outer) < MAX_DEPTH else ():
                if one.form not in ("function", "import"):
                    for name in sorted(one.calls):
                        if function := unseen.pop(name, None):
                            visit(function.body, (*outer, one if one.form == "plain" else function))
                    found[one] = outer
                    visit([*one.body, *one.otherwise], (*outer, one))

        visit(self.top, ())
        return found

    def _by(self, names_of: Callable[[Statement], Iterable[str]]) -> dict[str, list[Statement]]:
        found = defaultdict(list)
        for one in self.statements:
            for name in names_of(one):
                found[name].append(one)
        return dict(found)
