"""Old statements that stay as they are, but now run at other times or on other values."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.rules.scripts.edits.edit import Edit
from skillsmith.rules.scripts.edits.parts import meanings
from skillsmith.rules.scripts.edits.values import MAX_TOKENS, changes_a_value
from skillsmith.rules.scripts.reading.statement import Ending, Statement, walk
from skillsmith.rules.scripts.reading.tokens import NOT, Token
from skillsmith.rules.scripts.reading.vocabulary import listed

MAX_USES = 50
"""How many of the last uses of a variable are searched for one that reads it."""
Pair = tuple[Statement | None, Statement]
_LITTER = listed("node_modules __pycache__ .git .venv .DS_Store Thumbs.db")
_FILLS = listed("append push add extend")
_TAKES = listed("next pop shift clear splice reverse")
_UNUSABLE = listed("null exists file dir directory symlink isinstance typeof startswith starts array dry")
"""A condition with such a word sets aside what the script could not work on, or was never meant to."""


def diverted(edit: Edit) -> Iterator[Pair]:
    """Each new statement that has this effect, with its old self if it has moved."""
    old_conditions = meanings(one for one in edit.gone if one.decides)
    for new in edit.added:
        if new.is_message or len(new.tokens) > MAX_TOKENS or edit.is_optional(new):
            continue
        is_amid_old_code = new.parent is None or new.parent in edit.was
        if new.form == "if":
            if is_amid_old_code and old_conditions.isdisjoint(meanings([new])) and _skips_work(new, edit):
                yield None, new
        elif _changes_an_item(new, edit) or (is_amid_old_code and _replaces_a_value(new, edit)):
            yield None, new
    for old, new in edit.kept.items():
        if old.function == new.function and (_has_moved(old, new, edit) or _leaves_otherwise(old, new)):
            yield old, new
    yield from _out_of_turn(edit)


def _skips_work(condition: Statement, edit: Edit) -> bool:
    """It leaves in silence, or old work now depends on it."""
    if _tests_for_nothing(condition):
        return False
    inside = list(walk(condition.body))
    if condition.ending is Ending.LEAVES:
        return not any(one.is_message for one in inside)
    return not condition.otherwise and any(one in edit.was and not one.is_message for one in inside)


def _tests_for_nothing(condition: Statement) -> bool:
    """As `if not line`, `if row is None`, `if text == ""` and `if name == ".git"` do."""
    tokens = condition.tokens
    values = {text for kind, text in tokens if kind in ("number", "text")} - {"", "0"}
    compares = any(Token("sign", sign) in tokens for sign in ("==", "!=", "<", ">", "<=", ">="))
    is_bare = all(token.kind == "name" for token in tokens) and condition.ending is Ending.GOES_ON
    is_empty = (NOT in tokens and not compares) or "" in condition.strings
    is_of_nothing = values <= _LITTER if values else bool(condition.names & {"len", "length"})
    return is_bare or is_empty or is_of_nothing or bool(condition.words & _UNUSABLE)


def _replaces_a_value(new: Statement, edit: Edit) -> bool:
    """As `rows = rows[:100]`, `seen = set()` and `next(reader)` do."""
    if new.form != "plain":
        return False
    if not new.sets:
        return bool(new.calls & _TAKES)
    name = new.sets[0]
    first = edit.first_kept_setters.get((name, new.path, new.function))
    if first is None or new.calls & _FILLS or new.text.startswith(f"{name}["):
        return False
    is_in_shell_form = new.text.startswith(f"{name}=")
    uses_it = new.tokens.count(Token("name", name)) > (not is_in_shell_form)
    if uses_it or not (is_in_shell_form or " = " in new.text):
        is_a_counter = new.tokens[-1:] == (Token("number", "1"),)
        drops_duplicates = re.search(r"\{[^{}]* for |new (?:Set|Map)\(", new.text) is not None
        return not is_a_counter and (drops_duplicates or _changes_any(new, edit))
    later = (
        one for one in edit.new.users.get(name, [])[-MAX_USES:] if one in edit.was and name not in one.sets
    )
    is_read_later = any(one.line > new.line and one.function == new.function for one in later)
    is_unconditional = not (new.parent and new.parent.form == "if")
    return is_unconditional and first.form == "plain" and first.line < new.line and is_read_later


def _changes_an_item(new: Statement, edit: Edit) -> bool:
    """As `del row["id"]` and `row["name"] = row["name"][:3]` do, in a collection of the old code."""
    item = re.match(r"(del |delete )?(\w+)\[(.*?)\](?:$| = (.*))", new.text)
    if not item or (item[2], new.path, new.function) not in edit.first_kept_setters:
        return False
    deletes, collection, key, value = item.groups()
    if any(collection in one.sets for one in edit.gone):
        return False
    if value and collection in value:
        return _changes_any(new, edit)
    return bool(deletes) or (key[:1] in "'\"" and key[1:-1] in edit.old.strings)


def _changes_any(new: Statement, edit: Edit) -> bool:
    return any(changes_a_value(token, new, edit) for token in set(new.tokens))


def _has_moved(old: Statement, new: Statement, edit: Edit) -> bool:
    """Into or out of a loop or a branch that is itself unchanged."""
    if old.form != "plain" or old.ending is not Ending.GOES_ON or old.is_message:
        return False
    was = {edit.kept[one] for one in old.enclosing() if one.form in ("if", "loop") and one in edit.kept}
    now = {one for one in new.enclosing() if one.form in ("if", "loop") and edit.was.get(one) in edit.kept}
    is_reshaped = any(one.ending != edit.was[one].ending for one in was ^ now)
    is_worked_out_once = old.sets and now < was and not (old.acts or old.calls & _FILLS)
    return was != now and not (is_reshaped or is_worked_out_once)


def _leaves_otherwise(old: Statement, new: Statement) -> bool:
    """A branch that skipped one item now gives up on the rest, or the other way round."""
    if old.form != "if" or not (old.body and new.body and old.ending is new.ending is Ending.LEAVES):
        return False
    ways = {old.body[-1].first_word, new.body[-1].first_word}
    return "continue" in ways and bool(ways & {"break", "return", "exit"})


def _out_of_turn(edit: Edit) -> Iterator[Pair]:
    """One statement sets a variable that another reads, and the two have changed places."""
    last_use: dict[tuple[str, str, str], Statement] = {}
    last_setter: dict[tuple[str, str, str], Statement] = {}
    for old in edit.old.statements:
        new = edit.kept.get(old)
        if new is None or old.ending is Ending.LEAVES or old.form in ("function", "import"):
            continue
        for name in (
            sorted({*old.names, *old.sets}) if (old.path, old.function) == (new.path, new.function) else ()
        ):
            key = name, old.path, old.function
            earlier = (last_use if name in old.sets else last_setter).get(key)
            if earlier and earlier.line > new.line:
                yield old, new
            last_use[key] = new
            if name in old.sets:
                last_setter[key] = new
