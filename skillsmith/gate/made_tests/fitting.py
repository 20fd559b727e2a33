"""Mend the stand-ins of a command that fails on them. Two versions that never get to work show nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from skillsmith.execution.trials import endings
from skillsmith.execution.trials.starting import Seen
from skillsmith.gate.made_tests.attempts import Attempt, Source

MAX_FITTINGS = 3

_WANTS_TEXT = re.compile(
    r"""'int' object has no|["']int["']\) to str|int found|got 'int'|\w is not a function"""
)


def fitted(attempt: Attempt, run: Callable[[Attempt], Seen]) -> tuple[Attempt, Seen]:
    """The attempt as it suits the version that `run` starts, and what that did with it."""
    seen, tried = run(attempt), [attempt.new]
    for _ in range(MAX_FITTINGS):
        if seen.outcome.exit_code == 0 or seen.outcome.timed_out or attempt.source is Source.HELP:
            break
        untried = ((one, keep) for one, keep in _mendings(attempt, seen) if one.new not in tried)
        if not (mending := next(untried, None)):
            break
        mended, is_kept_anyway = mending
        tried.append(mended.new)
        if (now := run(mended)).outcome.exit_code == 0 or is_kept_anyway:
            attempt, seen = mended, now
    return attempt, seen


def _mendings(attempt: Attempt, seen: Seen) -> Iterator[tuple[Attempt, bool]]:
    """The likeliest first, each with whether to keep it even if the command still fails."""
    if (made_up := attempt.stand_ins) is None:
        return
    files, args, said = attempt.new.files, attempt.new.args, seen.outcome.stderr or seen.outcome.stdout
    missed = made_up.missed(said)
    if more := {path: text for path, text in missed.items() if path not in seen.before}:
        yield attempt.with_files(files | more), True
    if attempt.source is Source.GUESS and args and args[-1].startswith("-"):
        yield attempt.with_value("1"), False
    if _WANTS_TEXT.search(said[-1000:]) and (texts := made_up.as_text(files)):
        yield attempt.with_files(files | texts), True
    if objects := made_up.reshaped({p: text for p, text in files.items() if p in args} or files):
        yield attempt.with_files(files | objects), endings.is_accident(seen.outcome)
    # A name that was taken for an input may be that of an output, which must not exist yet.
    given = [word for word in args if any(_is_at(path, word) for path in files)]
    named = [word for word in given if word in said]
    for word in named or (given[-1:] + given[:1] if len(given) > 1 else ()):
        yield attempt.with_files({p: text for p, text in files.items() if not _is_at(p, word)}), False


def _is_at(path: str, place: str) -> bool:
    return f"{path}/".startswith(f"{place.removeprefix('./').rstrip('/')}/")
