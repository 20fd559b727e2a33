"""Guardrail 4 for code that deletes: decoys can only catch code that runs, so a case must run it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.questions import Change, Question
from skillsmith.rules.drift.scripts import Script
from skillsmith.rules.scripts import deletions, mentions
from skillsmith.secrets import redact
from skillsmith.snapshot import CASES, Snapshot

_RECORD = "`skillsmith test {skill} --record CASE --files DIR -- ARGS` writes one"
_PERHAPS_ITS_OWN = re.compile(r"(?i)te?mp|lock|\bpart|scratch")


def unreached_deletions(
    before: Snapshot, after: Snapshot, opened: Mapping[Case, frozenset[str]]
) -> Iterator[Finding]:
    """`opened` has, for each case, the skill's files that it was seen to read."""
    for path in (path for path in after.changes_from(before) if mentions.is_own_script(after, path)):
        old_path = mentions.earlier_path(before, after, path)
        now, earlier = Script(after, path), Script(before, old_path).source if old_path else ""
        commands = [[*(case.run or "").split(), *case.args] for case in opened if path in opened[case]]
        if deletions.count(now.source) <= deletions.count(earlier):
            continue
        if all({"--help", "-h", "--version"}.intersection(words) for words in commands):
            yield _needs_a_case(now, earlier, "no case puts it to work", "runs it on files")
        elif old_path and (flags := " or ".join(_untried_options(now, earlier, commands))):
            yield _needs_a_case(now, earlier, f"no case tries {flags}", f"passes {flags}")


def _needs_a_case(script: Script, earlier: str, lack: str, wanted: str) -> Finding:
    """An error for untested code that deletes; or a question, if it seems to remove only its own files."""
    known = set(deletions.deleting_lines(earlier))
    lines = [line for line in deletions.deleting_lines(script.source) if line not in known]
    hint = f"add a case to {CASES} that {wanted}; {_RECORD}"
    if lines and all(map(_PERHAPS_ITS_OWN.search, lines)):
        changes = tuple(Change(script.path, new=redact(line)[:200]) for line in lines)
        message = "this adds code that deletes what may be the script's own file, and no case runs it"
        return Question("ask/untested", message, hint=hint, changes=changes)
    message = f"{script.path} has new code that deletes, and {lack}"
    return Finding("guard/sandbox", message, path=CASES, hint=hint)


def _untried_options(script: Script, earlier: str, commands: Sequence[list[str]]) -> list[str]:
    """The options that the script has gained, unless a case passes one of them."""
    passed = {word.strip("'\"").partition("=")[0] for words in commands for word in words}
    options = [option.names for option in script.interface.options if option.line]
    added = [names for names in options if "--help" not in names and not any(n in earlier for n in names)]
    return [] if any(passed.intersection(names) for names in added) else [names[-1] for names in added]
