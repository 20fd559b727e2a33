"""Where two runs of one attempt differ for the worse: in how they end, and in what they put out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from skillsmith.execution.trials.endings import Ending, How
from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.starting import Seen
from skillsmith.findings import Finding
from skillsmith.gate.made_tests.attempts import Attempt, Source
from skillsmith.rules.scripts import effects
from skillsmith.rules.scripts.effects import Effect, Loss
from skillsmith.secrets import redact

_SOME = "it leaves some of them out"


class Doubt(NamedTuple):
    """One difference for the owner to judge."""

    attempt: Attempt
    old: str
    new: str
    loss: Loss | None = None
    is_of_decoy: bool = False
    is_partial: bool = False
    """Some lines or words are lost, as they would be to a new filter."""


@dataclass
class Compared:
    attempt: Attempt
    old: Ending | None = None
    new: Ending | None = None
    """None if the attempt could not be laid out."""
    opened: frozenset[str] = frozenset()
    refusals: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def judge_ending(result: Compared, seen: Seen) -> None:
    """What stand-ins or the sandbox can't explain is refused. What they might is a doubt."""
    attempt, old, new = result.attempt, result.old, result.new
    if attempt.source is Source.CASE or new is None or new.how is How.SUCCEEDED or new == old:
        return
    if new.how is How.DECLINED and seen.outcome.exit_code == attempt.new.expect.exit:
        return  # The case that this command comes from says that it must fail so.
    is_documented = attempt.source in (Source.TEXT, Source.HELP)
    old_ran = old is not None and old.ran_through
    old_worked = old is not None and old.how is How.SUCCEEDED and attempt.is_same_command
    if new.how is How.BROKEN:
        is_sure, is_worse = old.how is not How.BROKEN if old else is_documented, True
    elif new.how is How.NOT_STARTED:
        is_sure, is_worse = old_ran and attempt.is_same_command, old_ran
    elif new.how in (How.MISUSED, How.CRASHED):
        is_its_own = attempt.source is Source.HELP or (
            new.how is How.MISUSED and not attempt.has_made_up_records
        )
        is_sure = is_its_own and is_documented and old_ran and attempt.is_same_command
        got_further = old is not None and old.how in (How.BROKEN, How.NOT_STARTED, How.NO_PROGRAM)
        is_worse = old is not None and not got_further
    else:
        is_sure, is_worse = False, old_worked or (old_ran and new.how is not How.DECLINED)
    if is_sure:
        before = f", where the old version {old.words}" if old else ""
        hint = "mend the script" + ", or install what it needs" * (new.how is How.NOT_STARTED)
        result.refusals.append(
            Finding(
                "guard/sandbox",
                redact(f"{attempt.label} {new.words}{before}"),
                path=attempt.script,
                hint=hint,
                detail="\n".join(shown(seen.outcome)),
            )
        )
    elif is_worse:
        result.doubts.append(Doubt(attempt, old.words if old else "is new", f"it {new.words}"))


def unwritten(attempt: Attempt, then: Effect, now: Effect) -> Iterator[Doubt]:
    """A name that the script makes up may differ on each run, and would give the question another key."""
    for path in effects.unwritten(then, now):
        what = "a file" if any(map(str.isdigit, path)) else f"`{path}`"
        yield Doubt(attempt, f"writes {what}", f"it writes nothing to {what}")
    for path in now.made:
        if effects.is_garbled(then, now, path):
            yield Doubt(attempt, f"writes JSON to `{path}`", "what it writes there is not JSON")
    for path in (uncopied := effects.uncopied(then, now)):
        yield Doubt(attempt, f"puts all of `{path}` into what it writes", "it leaves that out")
    kept = _left_alone(then, now)
    for path in effects.thinned(kept, then.terms_written, now.terms_written) if not uncopied else ():
        yield Doubt(attempt, f"carries lines of `{path}` into what it writes", _SOME, is_partial=True)
    if attempt.is_preview and _in_workspace(now.made) and not _in_workspace(then.made):
        yield Doubt(attempt, "makes no file", "it makes one")


def let_through(attempt: Attempt, then: Effect, now: Effect) -> Iterator[Doubt]:
    """The old version carried some lines of an input into its files, and kept out one that is there now."""
    was, kept = then.terms_written, _left_alone(then, now)
    if now.terms_written - was and set(now.written) <= set(then.written):
        filtered = effects.thinned(kept, was, set())
        for path in filter(filtered.__contains__, effects.thinned(kept, now.terms_written, was)):
            yield Doubt(attempt, f"keeps a line of `{path}` out of what it writes", "it lets that line in")


def _left_alone(then: Effect, now: Effect) -> dict[str, bytes]:
    return {p: data for p, data in then.before.items() if then.after.get(p) == now.after.get(p) == data}


def unprinted(attempt: Attempt, old: Seen, new: Seen) -> Iterator[Doubt]:
    """For a script whose output no case describes. A summary in place of all the lines is no loss."""
    if _fell_silent(attempt, old, new):
        yield Doubt(attempt, "prints its result", "it prints nothing")
    was, now = (effects.terms(seen.outcome.stdout.encode(errors="replace")) for seen in (old, new))
    if attempt.source is Source.TEXT:
        still_shown = effects.thinned(old.before, now & was, set())
        for path in filter(still_shown.__contains__, effects.thinned(old.before, was, now)):
            yield Doubt(attempt, f"prints lines of `{path}`", _SOME, is_partial=True)


def _in_workspace(paths: list[str]) -> bool:
    return any(not path.startswith("~/") for path in paths)


def _fell_silent(attempt: Attempt, old: Seen, new: Seen) -> bool:
    """Not if it writes a file instead."""
    is_silent = bool(old.outcome.stdout.strip()) and not (new.outcome.stdout + new.outcome.stderr).strip()
    return is_silent and attempt.source in (Source.TEXT, Source.HELP) and len(new.after) <= len(old.after)
