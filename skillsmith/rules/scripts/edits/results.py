"""The ways in which a small edit alters what a script works out or writes, for `ask/behaviour`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from skillsmith.rules.scripts.edits import flow, guards
from skillsmith.rules.scripts.edits.edit import Concern, Edit
from skillsmith.rules.scripts.edits.losses import Lost
from skillsmith.rules.scripts.edits.parts import meaning, meanings
from skillsmith.rules.scripts.edits.values import MAX_TOKENS, changes_a_value
from skillsmith.rules.scripts.reading.program import Program
from skillsmith.rules.scripts.reading.statement import Statement, words_in
from skillsmith.rules.scripts.reading.tokens import AND, FILLED, OR, Token
from skillsmith.rules.scripts.reading.vocabulary import MASKS

_WHAT = "alters what a script works out or writes, and no new case shows that this is meant"
_COMMA = Token("sign", ",")


def altered(edit: Edit, losses: Lost) -> Iterator[Concern]:
    for old, lost in losses.items():
        if not _is_announced(lost, edit):
            yield Concern(_WHAT, old, edit.became.get(old))
    for old, new in edit.altered.items():
        if not (old.is_message or new.is_message or edit.is_optional(new)) and _differs(old, new, edit):
            yield Concern(_WHAT, old, new)
    yield from (Concern(_WHAT, old, new) for old, new in flow.diverted(edit))


def _is_announced(lost: set[Token], edit: Edit) -> bool:
    """Whether only values are lost, and the change takes each of them out of SKILL.md too."""
    was, now = (words_in(files.text(files.main)) for files in (edit.before, edit.after))
    dropped = was - now
    return bool(lost) and all(kind in ("number", "text") and text in dropped for kind, text in lost)


def _differs(old: Statement, new: Statement, edit: Edit) -> bool:
    """Whether a statement that is edited in place gives another result, even if it loses no part."""
    if old.first_word == "while" and new.form == "if":
        return bool(old.body) and [edit.kept.get(one) for one in old.body] == list(new.body)
    if old.form != new.form or old.form in ("import", "catch") or edit.was[new] is not old:
        return False
    if old.form == "function":
        return _shifts_an_argument(old, new, edit)
    if _swaps_values(old, new, edit):
        return True
    return old.sets == new.sets and (_lets_more_in(old, new, edit) or _computes_more(old, new, edit))


def _shifts_an_argument(old: Statement, new: Statement, edit: Edit) -> bool:
    """A parameter has another position, and a call that passes it by position is left as it was."""
    was, now = ([name for name in one.sets[1:] if name not in ("self", "cls")] for one in (old, new))
    moved = next((at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b and a in now), None)
    calls = (one for one in edit.old.users.get(old.sets[0], ()) if one in edit.kept)
    return moved is not None and any(_positional(one, old.sets[0]) > moved for one in calls)


def _positional(statement: Statement, function: str) -> int:
    """How many arguments the statement gives the function by position."""
    if function not in statement.calls:
        return 0
    count, depth, starts_one = 0, 0, False
    for kind, text in statement.tokens[statement.tokens.index(Token("call", function)) + 1 :]:
        count += starts_one and kind != "keyword" and (kind, text) != ("sign", ")")
        depth += (text in ("(", "[", "{")) - (text in (")", "]", "}")) if kind == "sign" else 0
        starts_one = depth == 1 and kind == "sign" and text in ("(", ",")
        if not depth:
            break
    return count


def _swaps_values(old: Statement, new: Statement, edit: Edit) -> bool:
    """Its operands change places, or one variable of both versions gives way to another."""
    is_template = FILLED in old.tokens
    is_unordered = any(kind in ("keyword", "flag") or text == ":" for kind, text in old.tokens)
    is_reordered = old.tokens != new.tokens and Counter(old.tokens) == Counter(new.tokens)
    if is_reordered and not (is_template or is_unordered):
        return True
    names = (old.names | new.names) & edit.old.setters.keys() & edit.new.setters.keys()
    shared = {Token("name", name) for name in names}
    was, now = ([token for token in one.tokens if token in shared] for one in (old, new))
    old_rest, new_rest = ([token for token in one.tokens if token not in shared] for one in (old, new))
    is_layout = is_template and Counter(was) == Counter(now)
    return was != now and old_rest == new_rest and old.function == new.function and not is_layout


def _lets_more_in(old: Statement, new: Statement, edit: Edit) -> bool:
    """In a script that masks its data, a list of what it takes grows. The masks may not fit what is new."""
    program = edit.old
    if not set(old.strings) < set(new.strings) or not any(words_in(n) & MASKS for n in program.functions):
        return False
    tests = [old, *(user for name in old.sets for user in program.users.get(name, ()))]
    return any(one.form == "if" and _is_an_allow_list(one, program) for one in tests)


def _is_an_allow_list(test: Statement, program: Program) -> bool:
    """It skips what is not listed, or it writes or collects what is."""
    if guards.stops(test):
        return Token("sign", "!=") in test.tokens and not words_in(test.function) & MASKS
    collects = any(one.names & {"yield", "append", "push"} for one in test.body)
    return Token("sign", "==") in test.tokens and (collects or program.does(test.body, guards.acts))


def _computes_more(old: Statement, new: Statement, edit: Edit) -> bool:
    """It gains a call, a flag or an operator that changes a value."""
    if max(len(old.tokens), len(new.tokens)) > MAX_TOKENS:
        return False
    if old.form != "plain" and sum(map(new.tokens.count, (AND, OR))) > sum(map(old.tokens.count, (AND, OR))):
        return False  # A further condition is judged as a change to a guard.
    steps = SequenceMatcher(None, old.tokens, new.tokens, autojunk=False).get_opcodes()
    spans = [span for tag, *span in steps if tag != "equal"]
    moved = meanings(one for one in edit.gone if one is not old)
    moved |= {meaning(token) for start, end, _, _ in spans for token in old.tokens[start:end]}
    return any(
        meaning(token) not in moved and changes_a_value(token, new, edit)
        for _, _, start, end in spans
        if not _only_adds(new.tokens[start:end], new.tokens[end:])
        for token in new.tokens[start:end]
    )


def _only_adds(inserted: Sequence[Token], rest: Sequence[Token]) -> bool:
    """Whether it is a further item, argument, piece of text or condition; or a value to fall back on."""
    if OR in inserted:
        kind, text = (*inserted[inserted.index(OR) + 1 :], *rest, _COMMA)[0]
        return kind in ("text", "number") or text in ("[", "{", "null", "true") or text.isupper()
    if any(token.kind == "flag" for token in inserted):
        return False
    edges = (*inserted[:1], *inserted[-1:])
    spreads = Token("sign", "**") in inserted or any(a == b == ("sign", ".") for a, b in pairwise(inserted))
    return FILLED in inserted or (_COMMA in edges and not spreads) or AND in edges
