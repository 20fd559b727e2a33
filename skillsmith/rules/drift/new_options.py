"""`drift/undocumented-flag`: a change gives a script an option that no document mentions."""

from __future__ import annotations

import posixpath
import re

from skillsmith.findings import Finding
from skillsmith.rules.drift.parsers.interface import Option
from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.snapshot import LOGS, MARKDOWN, Snapshot


def undocumented(before: Snapshot, after: Snapshot) -> list[Finding]:
    changed = [path for path in after.changes_from(before) if not path.startswith("tests/")]
    removed = [path for path in changed if path not in after and is_script(before, path)]
    findings: dict[tuple[str, str], Finding] = {}
    docs = "\n".join(
        after.read(path).decode(errors="replace")
        for path in after
        if path.lower().endswith(MARKDOWN) and path not in LOGS and not path.startswith("tests/")
    )
    for path in (path for path in changed if is_script(after, path)):
        # A new file may be an old one under another name.
        earlier = [Script(before, old) for old in ([path] if path in before else removed)]
        for option in Script(after, path).interface.options:
            names = _telling_names(option)
            is_new = option.line and not any(_had(script, name) for script in earlier for name in names)
            if names and is_new and not _is_mentioned(option, path, docs):
                message = f"the new option {names[0]} of {path} is in none of the skill's documents"
                hint = f"say in {after.main} what {names[0]} does"
                finding = Finding(
                    "drift/undocumented-flag",
                    message,
                    path=path,
                    line=option.line,
                    hint=hint,
                    subject=names[0],
                )
                findings.setdefault((path, names[0]), finding)
    return list(findings.values())


def _telling_names(option: Option) -> list[str]:
    """The long names, or the short ones where there is no other. Help needs no documenting."""
    if "--help" in option.names or option.names == ("-h",):
        return []
    return [name for name in option.names if name.startswith("--")] or list(option.names)


def _had(script: Script, name: str) -> bool:
    if options := script.interface.options:
        return any(name in option.names for option in options)
    return f'"{name}"' in script.source or f"'{name}'" in script.source


def _is_mentioned(option: Option, path: str, docs: str) -> bool:
    """A short flag counts only on its own or after the script's name: `rm -f` documents nothing."""
    own = rf"(?:`|^[ \t|*-]*|(?:{re.escape(posixpath.basename(path))}|skillsmith run)\b.*[ \[])"
    return any(
        re.search(
            (r"(?<![\w-])" if name.startswith("--") else own) + rf"{re.escape(name)}(?![\w-])",
            docs,
            re.M | re.A,
        )
        for name in option.names
    )
