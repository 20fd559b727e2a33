"""Is a skill getting better? Counts for each version, and never a score: the reader knows the work."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from skillsmith.frozen import Frozen
from skillsmith.logs import tallies
from skillsmith.logs.rows import IMPORTED, Observation, Run


class DatedVersion(Frozen):
    """A version, as the changelog has it."""

    version: str
    date: datetime.date | None
    closes: tuple[str, ...] = ()


class Counts(Frozen):
    """What happened while one version was the newest."""

    version: str
    date: datetime.date | None
    uses: int = 0
    friction: int = 0
    """The uses that had any."""
    corrections: int = 0
    repeated: int = 0
    """The corrections that had been given before, to this version or an earlier one."""
    reds: int = 0


def is_counted(row: Observation) -> bool:
    """An imported row was seen before any version of ours. A dropped red was found not to be one."""
    return row.run != IMPORTED and (row.is_correction or (row.signal == "red" and not row.is_withdrawn))


def versions_seen(
    versions: Sequence[DatedVersion],
    runs: Iterable[Run],
    observations: Iterable[Observation],
    committed_with: Callable[[DatedVersion], Container[str]],
) -> dict[str, str]:
    """For each counted observation, the version that it was made about. `versions` are oldest first.

    That is its run's version, or else the newest one when it was recorded. Rows have a day and no time, so
    on the day that a version was made `committed_with` is asked which observations the ledger held by then.
    """
    of_run = {run.id: run.version for run in runs}

    def came_before(row: Observation, dated: DatedVersion) -> bool:
        if row.date is None or dated.date is None or row.date != dated.date:
            return row.date is None or row.date < (dated.date or datetime.date.min)
        return dated is not versions[0] and (row.id in dated.closes or row.id in committed_with(dated))

    def version(row: Observation) -> str | None:
        by_date = (dated.version for dated in reversed(versions) if not came_before(row, dated))
        return of_run.get(row.run) or next(by_date, None)

    return {row.id: found for row in observations if is_counted(row) and (found := version(row))}


def counts(
    versions: Sequence[DatedVersion],
    runs: Iterable[Run],
    observations: Iterable[Observation],
    seen_in: Mapping[str, str],
) -> list[Counts]:
    """One for each version, in their order. `seen_in` comes from `versions_seen`."""
    used = {usage.version: usage for usage in tallies.usage(runs)}
    rows: dict[str | None, list[Observation]] = defaultdict(list)
    for row in observations:
        rows[seen_in.get(row.id)].append(row)

    def of(version: str, date: datetime.date | None) -> Counts:
        usage, corrections = used.get(version), [row for row in rows[version] if row.is_correction]
        return Counts(
            version,
            date,
            uses=usage.uses if usage else 0,
            friction=usage.friction if usage else 0,
            corrections=len(corrections),
            repeated=sum(row.same_as is not None for row in corrections),
            reds=sum(row.signal == "red" for row in rows[version]),
        )

    # Two branches may each have made a version of one number, and their rows can't be told apart.
    dates = {dated.version: dated.date for dated in versions}
    return [of(version, date) for version, date in dates.items()]
