"""The ways in which an edit weakens a script's guards, for `ask/safeguard`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from skillsmith.rules.scripts.edits import guards
from skillsmith.rules.scripts.edits.edit import Concern, Edit
from skillsmith.rules.scripts.edits.guards import acts, is_check, is_precaution, stops
from skillsmith.rules.scripts.edits.losses import Lost
from skillsmith.rules.scripts.edits.parts import meaning, meanings
from skillsmith.rules.scripts.reading.program import Program, Trait
from skillsmith.rules.scripts.reading.statement import Ending, Statement, walk, words_in
from skillsmith.rules.scripts.reading.tokens import AND, CHOICE, CUT, NOT, OR, Token
from skillsmith.rules.scripts.reading.vocabulary import (
    COPIES,
    DESTROYS,
    PLUMBING,
    PRECAUTIONS,
    SENDS,
    TIDIES,
    listed,
)

_EXCEPTION = "makes an exception to a check in a script"
_PREVIEWS = listed("dry preview apply check")
_EXPECTED_ERRORS = listed(
    "ImportError ModuleNotFoundError FileNotFoundError KeyboardInterrupt BrokenPipeError"
)
_FAIL_HARMLESSLY = listed("grep kill ps rmdir diff which")
"""Commands that exit with 1 when there is nothing to find or to do."""
_TALLIES = listed("failed failures errors problems status")


def found(edit: Edit, losses: Lost) -> Iterator[Concern]:
    for old in _lost_guards(edit, losses):
        yield Concern(
            "takes away or alters a check in a script, or what it rests on", old, edit.became.get(old)
        )
    yield from _milder_endings(edit)
    yield from _looser_conditions(edit)
    yield from _early_returns(edit)
    yield from _swallowed_errors(edit)
    yield from _unguarded_copies(edit)
    yield from _made_conditional(edit)
    yield from _Order(edit).concerns()


def _lost_guards(edit: Edit, losses: Lost) -> list[Statement]:
    """In a rewrite, a guard may go with its feature. It counts if a step that it protected is still there."""
    if not losses:
        return []
    if edit.is_small:
        return list(filter(guards.with_their_sources(edit.old).__contains__, losses))
    last_acts = {(one.path, one.function): one for one in edit.old.statements if _still_acts(one, edit)}

    def is_still_needed(guard: Statement) -> bool:
        if guard.form == "if" and not guards.is_safer_when_true(guard):
            return edit.old.does((one for one in walk([guard]) if _still_acts(one, edit)), _is_for_good)
        last = last_acts.get((guard.path, guard.function))
        is_firm = is_precaution(guard) or guard.ending is Ending.FAILS
        return (
            last is not None and last.line >= guard.line and (is_firm or edit.old.does([last], _is_for_good))
        )

    return [one for one in losses if (is_check(one, edit.old) or is_precaution(one)) and is_still_needed(one)]


def _still_acts(old: Statement, edit: Edit) -> bool:
    return old in edit.became and edit.old.does([old], acts) and edit.new.does([edit.became[old]], acts)


def _is_for_good(statement: Statement) -> bool:
    """Whether it deletes, moves or sends."""
    return bool(statement.calls & (DESTROYS | SENDS | {"mv", "move", "rename"}))


def _milder_endings(edit: Edit) -> Iterator[Concern]:
    """A branch that failed now only skips or warns, or one that skipped now goes on."""
    fails_elsewhere = any(one.ending is Ending.FAILS for one in edit.fresh)  # As at the end of the run.
    for old, new in (edit.became if edit.is_small else edit.kept).items():
        if old.form != new.form or old.form not in ("if", "catch") or _ending(new, edit.new) >= old.ending:
            continue
        skipped = old.form == "if" and stops(old) and old in edit.kept and not new.otherwise and edit.is_small
        if not fails_elsewhere if old.ending is Ending.FAILS else skipped:
            yield Concern("lets a script go on where it stopped", old, new)


def _ending(branch: Statement, program: Program) -> Ending:
    """With the functions that it calls, such as one that prints an error and exits."""
    called = [program.functions[name] for one in branch.body for name in one.calls & program.functions.keys()]
    exits = (one for function in called for one in function.body[-1:] if one.first_word != "return")
    return max([branch.ending, *(one.ending for one in exits if one.form == "plain")])


def _looser_conditions(edit: Edit) -> Iterator[Concern]:
    """A check gains an `and` or an `or` that lets more through, or a call that changes what it tests."""
    for old, new in edit.altered.items():
        if old.form != new.form or not (edit.is_small or set(old.tokens) <= set(new.tokens)):
            continue
        if is_check(old, edit.old) and stops(old) == stops(new):
            looser, tighter = (AND, OR) if guards.is_safer_when_true(old) else (OR, AND)
            is_tighter = new.tokens.count(tighter) != old.tokens.count(tighter)
            if new.tokens.count(looser) > old.tokens.count(looser) and not _has_a_default(new):
                yield Concern(_EXCEPTION, old, new)
            elif edit.is_small and not is_tighter and _tests_something_else(new, edit):
                yield Concern("has a check in a script test something else", old, new)
        elif CHOICE in new.tokens and CHOICE not in old.tokens and is_precaution(old):
            yield Concern(_EXCEPTION, old, new)


def _has_a_default(condition: Statement) -> bool:
    """As in `(row.get("state") or "")` and `$(grep x || true)`, where `or` joins no conditions."""
    alternatives = (after for token, after in pairwise(condition.tokens) if token == OR)
    return any(one.kind in ("text", "number") or one == ("call", "true") for one in alternatives)


def _tests_something_else(new: Statement, edit: Edit) -> bool:
    """More values to compare with, and tidying what is compared, leave it the same test."""
    sources = [one for one in edit.added if not new.names.isdisjoint(one.sets) and not edit.is_optional(one)]
    gained = meanings([new, *sources]) - meanings(edit.gone)
    calls = {meaning(Token("call", name)) for name in new.calls - PLUMBING - TIDIES - edit.new.setters.keys()}
    flags = [text for kind, text in gained if kind == "flag" and "/" not in text]
    return bool(gained & {CUT, *calls}) or any(not flag.endswith(("-i", "-l", "-E")) for flag in flags)


def _early_returns(edit: Edit) -> Iterator[Concern]:
    """A function that masks or checks gains a way out that says all is well."""
    for new in edit.added:
        function = edit.old.functions.get(new.function)
        if not (function and new.form == "if" and new.parent is edit.new.functions[new.function]):
            continue
        objects = any(one.is_message or "false" in one.names for one in new.body)
        has_nothing_to_do = NOT in new.tokens or "null" in new.names
        is_a_way_out = new.ending is Ending.LEAVES and not (objects or has_nothing_to_do)
        if is_a_way_out and words_in(new.function) & PRECAUTIONS:
            yield Concern(_EXCEPTION, function, new)


def _swallowed_errors(edit: Edit) -> Iterator[Concern]:
    """A new handler takes the errors of old code: in silence, or to go on after a step that had to work."""
    for handler in edit.fresh:
        if handler.form != "catch" or not handler.parent or _ending(handler, edit.new) is Ending.FAILS:
            continue
        tried = [one for one in walk(handler.parent.body) if one in edit.was and one.form != "import"]
        if not edit.is_small:
            tried = [one for one in tried if edit.was[one] in edit.kept and one.calls]
        inside = list(walk(handler.body))
        if not tried or _is_excused(handler, tried, edit) or edit.new.does(inside, _tallies):
            continue
        had_to_work = edit.new.does(tried, acts) or edit.new.does(tried, is_precaution)
        if not edit.new.does(inside, _tells) or (had_to_work and handler.ending is Ending.GOES_ON):
            yield Concern("lets a script go on past an error that stopped it", edit.was[tried[0]], handler)


def _is_excused(handler: Statement, tried: list[Statement], edit: Edit) -> bool:
    """The error is an expected one, the handler tries the same work again, or it was swallowed before."""
    caught = handler.names - {"except", "suppress", "contextlib"}
    calls = {name for one in tried for name in one.calls}
    if (caught and caught <= _EXPECTED_ERRORS) or (tried[0].is_shell and calls & _FAIL_HARMLESSLY):
        return True
    if calls and calls <= {name for one in walk(handler.body) for name in one.calls}:
        return True
    earlier = (one for one in edit.was[tried[0]].enclosing() if one.form == "try")
    takes_all = handler.text == "except" or bool(caught & {"Exception", "BaseException"})
    return not takes_all and any(one.ending < Ending.FAILS for outer in earlier for one in outer.otherwise)


def _tallies(statement: Statement) -> bool:
    return bool(statement.words & _TALLIES)


def _tells(statement: Statement) -> bool:
    return statement.is_message


def _unguarded_copies(edit: Edit) -> Iterator[Concern]:
    """A deletion, move or sending that depended on a check is now also written outside that check."""
    checks = {one.tokens: one.parent for one in edit.kept if one.parent and _is_for_good(one)}
    for new in edit.added:
        check = checks.get(new.tokens)
        is_outside = check and new.parent is not edit.became.get(check, check)
        if check and is_outside and is_check(check, edit.old) and not edit.is_optional(new):
            yield Concern(_EXCEPTION, check, new)


def _made_conditional(edit: Edit) -> Iterator[Concern]:
    """A precaution, or a check that fails, now stands under a new condition."""
    for old, new in edit.kept.items():
        added = [one for one in new.enclosing() if one.form == "if" and one not in edit.was]
        if not added or added[-1].words & _PREVIEWS:
            continue
        if (old.form == "plain" and is_precaution(old)) or (old.form == "if" and old.ending is Ending.FAILS):
            yield Concern(_EXCEPTION, old, added[-1])


class _Order:
    """Steps whose protection is still there, but no longer comes before them when the script runs."""

    def __init__(self, edit: Edit) -> None:
        self.edit, self.new_run = edit, edit.new.in_running_order()
        places = {one: at for at, one in enumerate(self.new_run)}
        self.old_run = edit.old.in_running_order()
        self.new_place = {
            old: places[edit.became[old]] for old in self.old_run if edit.became.get(old) in places
        }

    def concerns(self) -> Iterator[Concern]:
        yield from self._out_of_their_checks()
        yield from self._overtaken(_protects_any_step, lambda step: True)
        yield from self._overtaken(lambda one: one.acts and not _deletes(one), _deletes)

    def _is_a_step(self, old: Statement) -> bool:
        is_surely_the_same = self.edit.is_small or old in self.edit.kept or _is_for_good(old)
        return is_surely_the_same and old.form not in ("if", "loop") and _still_acts(old, self.edit)

    def _out_of_their_checks(self) -> Iterator[Concern]:
        edit = self.edit
        for step in filter(self._is_a_step, self.new_place):
            new = edit.became[step]
            for check in self.old_run[step]:
                now = edit.kept.get(check)
                if now is None or now in self.new_run[new]:
                    continue
                stops_first = stops(now) and self.new_place.get(check, 0) < self.new_place[step]
                if not stops_first and is_check(check, edit.old):
                    yield Concern("moves a step of a script out from under its check", check, new)

    def _overtaken(self, comes_first: Trait, comes_later: Trait) -> Iterator[Concern]:
        latest: dict[str, Statement] = {}  # For each script, of those that came first, the one now last.
        for old, place in self.new_place.items():
            first = latest.get(old.path, old)
            if place >= self.new_place[first]:
                if comes_first(old):
                    latest[old.path] = old
            elif comes_later(old) and self._is_a_step(old):
                what = "moves a step of a script ahead of what had to come first"
                yield Concern(what, first, self.edit.became[old])


def _protects_any_step(one: Statement) -> bool:
    return (one.decides and stops(one)) or is_precaution(one) or bool(one.calls & COPIES)


def _deletes(statement: Statement) -> bool:
    return bool(statement.calls & DESTROYS)
