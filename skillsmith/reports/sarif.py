"""Findings as a SARIF 2.1.0 log, for code scanning."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillsmith import __version__
from skillsmith.findings import Finding
from skillsmith.reports.places import from_root

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def log(findings: Sequence[Finding], *, cwd: Path, root: Path) -> str:
    rules = {rule: index for index, rule in enumerate(sorted({finding.rule for finding in findings}))}
    driver = {"name": "skillsmith", "semanticVersion": __version__, "rules": [{"id": rule} for rule in rules]}
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": rules[finding.rule],
            "level": finding.severity,
            "message": {"text": _message(finding)},
            "locations": [{"physicalLocation": _location(finding, cwd, root)}],
            "properties": {
                name: value for name in ("skill", "subject", "witness") if (value := getattr(finding, name))
            },
        }
        for finding in findings
    ]
    run = {"tool": {"driver": driver}, "results": results}
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _message(finding: Finding) -> str:
    """Even in a plain message, `{0}` is a placeholder and `[text](target)` a link."""
    text = "\n".join(
        filter(None, (finding.message, finding.detail, finding.hint and f"Hint: {finding.hint}"))
    )
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return text.replace("{", "{{").replace("}", "}}")


def _location(finding: Finding, cwd: Path, root: Path) -> dict[str, Any]:
    """GitHub refuses a result that is nowhere, so one without a file is put at the root."""
    path = from_root(finding.path, cwd, root) if finding.path else Path()
    if path.is_absolute():
        artifact = {"uri": path.as_uri()}
    else:
        artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    return {"artifactLocation": artifact, "region": {"startLine": finding.line or 1}}
