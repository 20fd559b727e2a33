"""The facts in a skill's own files. This is apart from `examine`, which only a governed skill must import."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules.growth import twins
from skillsmith.rules.lint import lint
from skillsmith.snapshot import Snapshot
from skillsmith.store.skill import Skill
from skillsmith.survey.facts import Text


def of_each(reads: Sequence[tuple[Skill, Callable[[], Snapshot]]]) -> list[Text]:
    """As `of`. Every SKILL.md is read, and then all frontmatter, before any rule runs: that is quicker."""
    waiting = deque((skill, cache(read)) for skill, read in reads)
    for step in (lambda files: files, SkillMd.of, lambda files: SkillMd.of(files).fields):
        for _, read in waiting:
            with suppress(SkillsmithError, OSError):  # `of` meets it again.
                step(read())
    return [of(*waiting.popleft()) for _ in reads]  # What the rules read of a skill goes before the next.


def of(skill: Skill, read: Callable[[], Snapshot]) -> Text:
    """The facts in the files that `read` gives. What can't be read is a fault, not an error."""
    asked: dict[str, bool] = {}

    def nearby(path: str) -> bool:
        if path not in asked:
            asked[path] = skill.nearby(path)
        return asked[path]

    faults: list[Finding] = []
    main, description, offer, version = "SKILL.md", "", "", None
    try:
        files = read()
        main = files.main
        faults = lint(files, skill.name, nearby)
        skill_md = SkillMd.of(files)
        description, offer, version = skill_md.description, skill_md.offer, skill_md.version
        skill_md.policy  # noqa: B018 (it raises its own faults)
    except (SkillsmithError, OSError) as error:
        faults += failure(error).findings
    return Text(faults, main, description, offer, twins.stems(offer), version, asked)
