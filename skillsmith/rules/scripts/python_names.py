"""Names that a Python script uses and nothing defines. A run finds one only if it gets that far."""

from __future__ import annotations

import builtins
import re
import symtable
import warnings

_GIVEN = {*dir(builtins), "WindowsError"}
_MAY_DEFINE_ANY = re.compile(r"import \*|\b(?:globals|exec|vars)\(|\bbuiltins\b|\bNameError\b")


def undefined(source: str) -> set[str] | None:
    """The global names that are used and never defined. None if this Python can't parse the source."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(source, "script", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if _MAY_DEFINE_ANY.search(source):
        return set()
    used, defined = set(), set(_GIVEN)
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is tables[0] or symbol.is_global():
                if symbol.is_assigned() or symbol.is_imported():
                    defined.add(symbol.get_name())
                elif symbol.is_referenced():
                    used.add(symbol.get_name())
    return {name for name in used - defined if not name.startswith("__")}
