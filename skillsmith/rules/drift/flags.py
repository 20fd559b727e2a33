"""`drift/unknown-flag`: the text gives a script an option that the script lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.findings import Finding, Severity
from skillsmith.rules.drift import commands, option_lists
from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import Page
from skillsmith.rules.drift.hints import closest
from skillsmith.rules.drift.scripts import Script, may_be_read

_FLAG = re.compile(r"(?:^|(?<=[\[(|]) ?)(--?[A-Za-z][\w-]*+)(?=$|[=\s\]|),.])")
_NEVER_WRONG = ("-h", "--help", "--options", "--flags")  # `[--options]` stands for any
_MAY_HAVE_FLAGS = re.compile(r"[^\n]{0,400}?(?:[ \[`]-|\\| [\"'`])")
_RUN_WITH = re.compile(r"` with (?:the )?`(--[A-Za-z][\w-]*+)")
# Written with no folder, these may be scripts of the user's.
_ANYONES = re.compile(
    r"(?:\./)?(?:main|app|run|train|test|script|setup|server|manage|cli|build|install)\.\w+"
)
_DISOWNED = (
    r"(?i)❌|✗|\b(?:wrong|incorrect|bad|don't|do not|never) ?(?:run|use|call|pass|[:*)]|$)"
    r"|\b(?:removed|deprecated|unsupported|no longer|no such|not (?:yet )?(?:supported|implemented))\b"
    r"|不要|错误[:：示]|已移除"
)


def check(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    for citation in citations:
        if citation.file and may_be_read(citation.file) and _MAY_HAVE_FLAGS.match(page.text, citation.end):
            yield from _command(bundle.scripts[citation.file], page, citation)
            yield from _run_with(bundle.scripts[citation.file], page, citation)
    for script, entries, named in option_lists.listed(bundle, page, citations):
        unknown = [entry for entry in entries if not script.plainly_declared.issuperset(entry.flags)]
        if not (named and unknown and script.interface.complete):
            continue
        unknown = [entry for entry in unknown if not any(map(script.interface.accepts, entry.flags))]
        if len(unknown) < len(entries):
            for entry in unknown:
                if not re.search(_DISOWNED, page.after(entry.at)):
                    yield _finding(script, max(entry.flags, key=len), [], page, entry.at, "warning")


def _command(script: Script, page: Page, citation: Citation) -> Iterator[Finding]:
    if _ANYONES.fullmatch(citation.written) and "/" in script.path:
        return
    arguments = commands.arguments(page, citation)
    flags = {
        flag: word.at
        for word in reversed(arguments)
        if word.text[0] in "-[("
        for flag in _FLAG.findall(word.text)
        if flag not in script.plainly_declared and flag not in _NEVER_WRONG
    }
    if not (flags and commands.is_run(page, citation) and script.interface.complete):
        return
    words = [word.text for word in arguments]
    # A parser stops at a flag that it lacks. A script that reads no arguments only ignores it.
    severity: Severity = "error" if script.interface.options or "add_argument" in script.source else "warning"
    for flag, at in flags.items():
        if not script.interface.accepts(flag, words) and not _is_disowned(page, citation):
            yield _finding(script, flag, words, page, at, severity)


def _run_with(script: Script, page: Page, citation: Citation) -> Iterator[Finding]:
    """Check a sentence such as "Run `scan.py` with `--fast`"."""
    told = _RUN_WITH.match(page.text, citation.end)
    if not told or told[1] in script.plainly_declared or not script.interface.complete:
        return
    if not script.interface.accepts(told[1]) and not _is_disowned(page, citation):
        yield _finding(script, told[1], [], page, told.start(1), "warning")


def _is_disowned(page: Page, citation: Citation) -> bool:
    """Whether the command is shown as one not to run, or is part of quoted wording."""
    above, after = page.line_above(citation.start).strip(), page.after(citation.end)
    around = [page.before(citation.start), after.partition("#")[2], after.partition("`")[2][:40]]
    if page.fence(citation.start):
        around.append(above if above.startswith("#") else page.lead_in(citation.start))
    is_sample = page.in_quotation(citation.start, citation.end)
    return is_sample or any(re.search(_DISOWNED, words) for words in around)


def _finding(script: Script, flag: str, words: list[str], page: Page, at: int, severity: Severity) -> Finding:
    interface = script.interface
    elsewhere = [option.command[0] for option in interface.options if flag in option.names and option.command]
    known = [name for option in interface.available(words) for name in option.names]
    if elsewhere:
        program = " ".join([script.path, *(word for word in words if word in interface.commands)][:2])
        hint = f"it belongs to `{elsewhere[0]}`: correct the text, or add the option here too"
    else:
        program, meant = script.path, closest(flag, known)
        hint = f"did you mean {meant}?" if meant else "correct the text, or add the option to the script"
    message = f"{program} has no option {flag}"
    line = page.line_number(at)
    return Finding(
        "drift/unknown-flag", message, severity, path=page.path, line=line, hint=hint, subject=flag
    )
