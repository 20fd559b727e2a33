"""The counts for a skill's versions, from its logs, git and the uses that hooks have seen."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from skillsmith.logs.rows import Activity
from skillsmith.rules import progress
from skillsmith.rules.progress import Counts, DatedVersion
from skillsmith.store.cache import Cache
from skillsmith.store.skill import Skill
from skillsmith.store.uses.rows import Uses

if TYPE_CHECKING:
    from skillsmith.store.baseline import Baseline


def every_version(baseline: Baseline) -> list[Counts]:
    """Oldest first."""
    if not baseline.entries:
        return []
    runs = Uses.of(baseline).all_runs()
    return progress.counts(_dated_versions(baseline), runs, baseline.observations, _versions_seen(baseline))


def one_version(skill: Skill, version: str, activity: Activity) -> Counts:
    """For a list of many skills: the logs are read again only if they have changed."""

    def read() -> tuple[list[str], dict[str, str]]:
        from skillsmith.store.baseline import Baseline

        return ids, _versions_seen(Baseline(skill))

    seen_in: dict[str, str] = {}
    if ids := [row.id for row in activity.observations if progress.is_counted(row)]:
        with Cache(skill) as kept:  # A row that waits in an inbox changes none of the skill's files.
            seen_in = kept.get("versions seen", read, holds=lambda then: then[0] == ids)[1]
    return progress.counts([DatedVersion(version, None)], activity.runs, activity.observations, seen_in)[0]


def _dated_versions(baseline: Baseline) -> list[DatedVersion]:
    return [
        DatedVersion(entry.seal.version, entry.known_date, entry.seal.closes)
        for entry in reversed(baseline.entries)
    ]


def _versions_seen(baseline: Baseline) -> dict[str, str]:
    seals = {entry.seal.version: entry.seal for entry in baseline.entries}

    @cache
    def committed_with(dated: DatedVersion) -> set[str]:
        return {row.id for row in baseline.ledger_at(seals[dated.version]).observations}

    versions = _dated_versions(baseline)
    return progress.versions_seen(versions, baseline.ledger.runs, baseline.observations, committed_with)
