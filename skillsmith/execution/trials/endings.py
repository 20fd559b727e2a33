"""How a run ended, in terms that let an old and a new version be compared."""

from __future__ import annotations

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from skillsmith.execution.process import Outcome, crashes
from skillsmith.execution.sandbox import confine


class How(Enum):
    SUCCEEDED = auto()
    DECLINED = auto()
    """It failed in its own words: an exit code, or an exception that it raises itself."""
    TIMED_OUT = auto()
    NO_PROGRAM = auto()
    """It calls a program that is not installed, or says that something is not."""
    NOT_STARTED = auto()
    """Its runtime, or a package that it imports, is not installed."""
    CRASHED = auto()
    """It raised an exception that its input or the sandbox may have caused."""
    MISUSED = auto()
    """It crashed on a value of the wrong type, which more often is the code's fault."""
    BROKEN = auto()
    """It crashed on a fault that no input explains, such as a name that does not exist."""


class Ending(NamedTuple):
    how: How
    words: str
    """Such as "crashes with KeyError". They quote no output, and so are the same on each run."""

    @property
    def ran_through(self) -> bool:
        """Whether what it left alone was left alone on purpose."""
        return self.how in (How.SUCCEEDED, How.DECLINED)


_NO_PACKAGE = (
    r"No module named '?([\w.]+)|Cannot find (?:module|package) '([^'./][^']*)'"
    r"|cannot load such file -- (\S+)|Can't locate (\S+) in @INC"
)
_NO_RUNTIME = r"skillsmith: cannot start `|env: .*No such file|node: bad option|_UNKNOWN_FILE_EXT"
_NO_PROGRAM = re.compile(r"\d+: ([^\s:]+): (?:command )?not found$", re.MULTILINE)
_SAYS_MISSING = r"(?:pip3?|npm|brew|apt(?:-get)?) install|not installed|未安装|请先?安装"
_BROKEN = re.compile(
    r"^(?:(?:Name|UnboundLocal|Import|ModuleNotFound|Indentation|Tab|Reference|Recursion)Error\b"
    r"|SyntaxError: (?!.*JSON)|AttributeError: (?:module |'Namespace')|Error.*: Cannot find module"
    r"|TypeError: .*(?:required positional argument|unexpected keyword argument|to constant variable))"
    r"|\d+: (?:[Ss]yntax error|unexpected EOF|\[: missing|.*[Bb]ad substitution)",
    re.MULTILINE,
)
_RAISED = re.compile(r"^ +raise .*\n(?: +[~^]+\n)?\S|\bthrow new \w+\(.*\n\s*\^", re.MULTILINE)
_FROM_A_TOOL = re.compile(
    r"^(?:awk|basename|cat|cp|du|find|grep|gzip|head|ln|ls|mkdir|mv|rm(?:dir)?|sed"
    r"|sort|stat|tail|tar|touch|wc): "
    r"|: (?:line )?\d+: ",
    re.MULTILINE,
)
_FRAME = re.compile(r'File "([^"]+)", line')


def of(outcome: Outcome, own_modules: Collection[str] = ()) -> Ending:
    """`own_modules` are the names under which the skill's scripts, old or new, would be imported."""
    said = "\n".join(line[:500] for line in outcome.stderr[-20_000:].splitlines())
    if outcome.timed_out:
        return Ending(How.TIMED_OUT, "does not end")
    if program := _NO_PROGRAM.search(said):  # A shell goes on after this, and may well exit with 0.
        return Ending(How.NO_PROGRAM, f"finds no program `{program[1].rpartition('/')[2]}`")
    if outcome.exit_code == 0:
        if _BROKEN.search(said) and "Traceback" not in said:
            return Ending(How.BROKEN, "goes on past an error in its code")
        return Ending(How.SUCCEEDED, "succeeds")
    if re.search(_NO_RUNTIME, said) or outcome.exit_code == confine.CANNOT_START:
        return Ending(How.NOT_STARTED, "has nothing here that can run it")
    if package := re.search(_NO_PACKAGE, said):
        name = package[package.lastindex or 0].partition(".")[0]
        if name not in own_modules:
            return Ending(How.NOT_STARTED, f"needs the package `{name}`, which is not installed")
    if re.search(_SAYS_MISSING, f"{said}\n{outcome.stdout[-2000:]}") and not _BROKEN.search(said):
        return Ending(How.NO_PROGRAM, "says that something is not installed")
    crash = crashes.find(said)
    kind = crash.kind if crash else outcome.crash()
    if _BROKEN.search(said):
        return Ending(How.BROKEN, f"crashes with {kind or 'an error in its code'}")
    if kind is None or _is_raised_on_purpose(said):
        return Ending(How.DECLINED, f"fails with exit {outcome.exit_code}")
    how = How.MISUSED if kind in ("TypeError", "AttributeError") else How.CRASHED
    return Ending(how, f"crashes with {kind}")


def is_accident(outcome: Outcome) -> bool:
    """Whether it failed other than in its own words: by a crash, in silence, or with a tool's error."""
    how = of(outcome).how
    if how is How.DECLINED:
        return not (outcome.stdout + outcome.stderr).strip() or bool(
            _FROM_A_TOOL.search(outcome.stderr[-2000:])
        )
    return how is not How.SUCCEEDED


def has_tripped(outcome: Outcome) -> bool:
    """Like `is_accident`, but also true where a shell went on past a tool's error and ended well."""
    return is_accident(outcome) or _FROM_A_TOOL.search(outcome.stderr[-2000:]) is not None


def _is_raised_on_purpose(said: str) -> bool:
    last = said[said.rfind('  File "') :] if '  File "' in said else said
    frame = _FRAME.search(last)
    return _RAISED.search(last) is not None and (frame is None or "/skillsmith-case-" in frame[1])
