"""Which statements of a script are guards: its checks, its precautions, and what those depend on."""

from __future__ import annotations

from skillsmith.rules.scripts.reading.program import Program
from skillsmith.rules.scripts.reading.statement import Ending, Statement, walk
from skillsmith.rules.scripts.reading.vocabulary import PRECAUTIONS

MAX_HOPS = 2
"""How many assignments or calls may lie between a guard and a statement that it depends on."""


def acts(statement: Statement) -> bool:
    return statement.acts


def fails(statement: Statement) -> bool:
    return statement.form == "plain" and statement.ending is Ending.FAILS


def is_precaution(statement: Statement) -> bool:
    """It backs up, masks, verifies, locks, or has errors stop the script."""
    if statement.is_message or statement.form in ("function", "import"):
        return False
    is_strict = statement.text.startswith("set -") or "raise_for_status" in statement.calls
    is_backup = statement.acts and any("bak" in text or "backup" in text for _, text in statement.tokens)
    return is_strict or is_backup or bool(statement.words & PRECAUTIONS)


def stops(condition: Statement) -> bool:
    """Whether it fails, skips an item or gives up. Returning one result or another is no stop."""
    has_a_result = any(one.first_word == "return" and len(one.tokens) > 2 for one in condition.body)
    return condition.ending is Ending.FAILS or (condition.ending is Ending.LEAVES and not has_a_result)


def is_safer_when_true(condition: Statement) -> bool:
    """Whether its branch stops or takes precautions, rather than doing the work."""
    inside = [one for one in walk(condition.body) if not one.is_message]
    if stops(condition) or (inside and all(map(is_precaution, inside))):
        return True
    return any(map(fails, walk([condition]))) and not any(map(acts, inside))


def is_check(statement: Statement, program: Program) -> bool:
    """A condition that stops or filters, or on which a deletion, a write or a sending depends."""
    if not statement.decides or statement.is_message:
        return False
    if statement.form == "plain":
        return "for" in statement.names or bool(statement.calls & {"filter", "grep"}) or fails(statement)
    return is_safer_when_true(statement) or program.does(walk([statement]), acts)


def with_their_sources(program: Program) -> set[Statement]:
    """All guards, the assignments of the variables that they read, and the returns of what they call."""
    found = {one for one in program.statements if is_check(one, program) or is_precaution(one)}
    for _ in range(MAX_HOPS):
        read = {
            (name, scope) for one in found for name in one.names - {one.scope} for scope in (one.function, "")
        }
        called = {name for name, _ in read}
        found |= {
            one
            for one in program.statements
            if any((name, one.scope) in read for name in one.sets)
            or (one.function in called and one.ending is Ending.LEAVES)
        }
    return found
