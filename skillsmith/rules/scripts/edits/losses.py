"""The parts of old statements that none of the fresh ones has.

All fresh statements make one pool of parts. So renaming, moving, splitting and joining code lose nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from math import prod

from skillsmith.rules.scripts.edits.edit import Edit
from skillsmith.rules.scripts.edits.parts import OPPOSITES, meaning, meanings, parts, pieces
from skillsmith.rules.scripts.reading.statement import Ending, Statement
from skillsmith.rules.scripts.reading.tokens import CHOICE, CUT, FILLED, NOT, OR, Token
from skillsmith.rules.scripts.reading.vocabulary import CREDENTIALS, PLUMBING
from skillsmith.secrets import redact

Lost = dict[Statement, set[Token]]
"""Old statements with the parts that they lost. A branch can be lost although all its parts remain."""


class Losses:
    def __init__(self, edit: Edit) -> None:
        self.edit = edit

    def found(self) -> Lost:
        found = {}
        for old in self.edit.gone:
            if old.form != "catch" and not self._was_dead_code(old):
                missing = {part for part in parts(old) if meaning(part) not in self._pool}
                lost = self._that_matter(missing, old) if missing else missing
                if lost or (old.form == "if" and not self._has_a_condition):
                    found[old] = lost
        return found

    @cached_property
    def _pool(self) -> set[Token]:
        """The parts of the fresh statements, and of the functions and constants that they newly name."""
        edit = self.edit
        named = {n for one in edit.fresh for n in one.names} - {n for one in edit.gone for n in one.names}
        functions = [one for name, one in edit.new.functions.items() if name in named]
        constants = [one for one in edit.new.top if any(n.isupper() and n in named for n in one.sets)]
        pool = meanings({*edit.fresh, *edit.new.with_callees(functions + constants)})
        for one in edit.fresh:
            pool.update(Token("text", word) for word in one.words)  # A key may become a field.
            pool.update(piece for text in one.strings if not one.is_message for piece in pieces(text))
        if Token("name", "walk") in pool:
            pool.add(Token("name", "listdir"))
        return pool | set(_products(edit.fresh))

    @cached_property
    def _has_a_condition(self) -> bool:
        """Whether any fresh statement might stand for a condition that is gone."""
        return any(one.decides or OR in one.tokens or one.form == "catch" for one in self.edit.fresh)

    def _that_matter(self, missing: set[Token], old: Statement) -> set[Token]:
        new = self.edit.altered.get(old)
        if old.is_message:  # It may say less, but not show in full what it showed masked or cut short.
            calls = {part for part in missing if part.text in old.calls and self._misses_name(part, old)}
            return calls | (missing & {CUT}) if new else set()
        gained = parts(new) - parts(old) if new else set()
        free = self._free_values(old, new, missing)
        return {part for part in missing - free if self._misses(part, old, new, gained)}

    def _free_values(self, old: Statement, new: Statement | None, missing: set[Token]) -> set[Token]:
        """A secret that is taken out; or the name of a file that it writes and no other statement knows."""
        values = {part for part in missing if part.kind in ("text", "number")}
        if not values:
            return values
        is_a_credential = bool(old.words & (CREDENTIALS | {"key"}))
        reads_environment = bool(new and (new.is_shell or new.names & {"environ", "getenv", "env"}))
        if (is_a_credential and reads_environment and not old.decides) or redact(old.text) != old.text:
            return values
        if not (
            new and old.acts and self.edit.is_small and old.tokens.count(FILLED) == new.tokens.count(FILLED)
        ):
            return set()
        names = [text for text in old.strings if re.fullmatch(r"[^*\s/\0$]*[\0$][^*\s/]*\.\w+", text)]
        known = {p for one in self.edit.kept if not one.is_message for s in one.strings for p in pieces(s)}
        return {piece for name in names for piece in pieces(name)} - known

    def _misses(self, part: Token, old: Statement, new: Statement | None, gained: set[Token]) -> bool:
        kind, text = part
        if kind == "name":
            return self._misses_name(part, old)
        if kind == "sign":
            return self._misses_sign(part, old, new, {one.text for one in gained if one.kind == "sign"})
        if kind != "number":
            return kind != "flag" or text.partition("=")[0] not in PLUMBING or text.startswith("default=")
        numbers = [one.text for one in gained if one.kind == "number"]
        if text.startswith("["):  # Unpacking or a named field may take the place of an index.
            return bool(numbers)
        if text in ("0", "1"):  # A test for emptiness may take the place of these.
            return any(one.kind in ("number", "text") for one in gained)
        return not (len(numbers) == 1 and self._is_stricter(old, text, numbers[0]))

    def _is_stricter(self, old: Statement, was: str, now: str) -> bool:
        """Whether the new number keeps more, or moves a limit so that the script fails sooner."""
        if not (was.isdecimal() and now.isdecimal()):
            return False
        grows = float(now) > float(was)
        side = "<" if grows else ">"
        if old.form == "if":
            return _fails_beyond(old, was, side)
        if old.words & {"keep", "retain", "retention"}:
            return grows
        name = old.sets[0] if old.sets else ""
        users = (one for one in self.edit.old.users.get(name, ()) if one is not old and not one.is_message)
        verdicts = (_fails_beyond(one, name, side) for one in users)
        return next(verdicts, False) and all(verdicts)

    def _misses_sign(self, sign: Token, old: Statement, new: Statement | None, gained: set[str]) -> bool:
        """A condition may be turned round together with its branches, and `+` may give way to a template."""
        has_same_shape = new is not None and (new.form, new.ending) == (old.form, old.ending)
        if sign == CHOICE:
            return not self._has_a_condition
        if sign == NOT:
            return has_same_shape and old.decides and gained.isdisjoint(OPPOSITES)
        if sign.text in OPPOSITES and Token("sign", OPPOSITES[sign.text]) in self._pool:
            return has_same_shape and OPPOSITES[sign.text] in gained
        if sign.text == "+":
            adds_a_number = any(a == sign and b.kind == "number" for a, b in pairwise(old.tokens))
            return new is not None and (adds_a_number or FILLED not in new.tokens) and new.calls <= old.calls
        return sign.text not in ("==", "!=", "and", "or") and not (sign.text == "/" and "Path" in old.calls)

    def _misses_name(self, part: Token, old: Statement) -> bool:
        """One of the script's own names is missed only if it is still defined, and so not renamed."""
        edit, name = self.edit, part.text
        if name in edit.old.functions:
            return name in edit.new.functions and old.form != "function"
        is_variable, setters = name in old.variables, edit.old.setters.get(name)
        if is_variable and setters:
            return name not in old.sets and self._unchanged.get(
                (name, old.function), self._unchanged[name, None]
            )
        if name in ("filter", "any", "all"):
            return not self._has_a_condition
        is_renamed = setters and name not in edit.new.setters
        return not (name in PLUMBING or is_renamed or (is_variable and name.islower()))

    @cached_property
    def _unchanged(self) -> dict[tuple[str, str | None], bool]:
        """Whether every statement that sets a variable is kept: in one function, or for None in all."""
        found: dict[tuple[str, str | None], bool] = {}
        for one in self.edit.old.statements:
            for key in ((name, place) for name in one.sets for place in (one.scope, None)):
                found[key] = found.get(key, True) and one in self.edit.kept
        return found

    def _was_dead_code(self, old: Statement) -> bool:
        """Whether it belongs to a function or a variable that is removed, and that nothing used."""
        defines = old.form == "function" or (old.form == "plain" and old.sets and not old.calls)
        name = old.sets[0] if defines else old.function
        if not name or name in self.edit.new.setters:
            return False
        return all(one.sets[:1] == (name,) for one in self.edit.old.users.get(name, ()))


def _fails_beyond(condition: Statement, limit: str, side: str) -> bool:
    """Whether the script fails on that side of the limit, "<" or ">"."""
    is_check = condition.form == "if" and condition.ending is Ending.FAILS and NOT not in condition.tokens
    tokens = [token for token in condition.tokens if token != FILLED]
    return is_check and any(a.text[:1] == side and b.text == limit for a, b in pairwise(tokens))


def _products(statements: Iterable[Statement]) -> Iterator[Token]:
    """The values of constants such as `DAY = 24 * HOUR`, which may stand for an old 86400."""
    known: dict[str, str] = {}
    for one in statements:
        ignored = {*one.sets, "const", "=", "*"}
        factors = [known.get(text, text) for _, text in one.tokens if text not in ignored]
        if one.sets and all(map(str.isdecimal, factors)) and 0 < len("".join(factors)) < 40:
            known[one.sets[0]] = str(prod(map(int, factors)))
            yield Token("number", known[one.sets[0]])
