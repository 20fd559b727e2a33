"""What git holds of a skill already, and the secrets that a commit would add to that."""

from __future__ import annotations

from collections.abc import Iterator

from skillsmith.findings import Finding
from skillsmith.rules.text import leaks
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline
from skillsmith.store.skill import Skill


def as_at(baseline: Baseline, commit: str | None) -> Snapshot:
    """The skill in a commit, wherever its library was then."""
    skill = baseline.skill
    prefixes = (skill.prefix, *baseline.earlier_prefixes)
    versions = (skill.in_commit(commit, prefix) for prefix in prefixes) if commit else ()
    return next((version for version in versions if version.modes), Snapshot.of({}))


def secrets_beyond_head(skill: Skill, files: Snapshot) -> Iterator[Finding]:
    """The secrets in `files` that the newest commit does not have in this skill."""
    git = skill.home.git
    # Unlike `as_at`, this starts no process for each skill, and `adopt` may have thousands.
    held = [git.files(git.head, skill.prefix, git.committed(skill.prefix))] if git.head else []
    return leaks.secrets_added(files, *held)
