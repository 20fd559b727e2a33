"""`mine`: the uses of skills in past conversations, and the friction that followed them.

The result holds the user's own words. It is for them, and no MCP tool, hook or report hands it to an agent.
"""

from __future__ import annotations

import datetime
import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError, some_of
from skillsmith.frozen import Frozen
from skillsmith.hosts.transcripts import Friction, Use
from skillsmith.hosts.transcripts.files import Transcript
from skillsmith.result import Result
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.mine import offers, sources
from skillsmith.survey.mine.cache import Cache

_UNIQUE_KEY = 24
"""A host's ID of this length is unique by itself. A shorter one may be a counter, and needs its time."""


class Episode(Frozen):
    id: str
    kind: str
    """`rejected`, `interrupted` or `failed`."""
    said: str
    call: str
    date: datetime.date
    prompts: int
    """How many the user sent between the skill's load and this. The more, the less it is the skill's."""
    host: str
    transcript: Path
    answered: bool
    """Whether a terminal has offered it, and the user learnt from it or skipped it."""


class MinedSkill(Frozen):
    name: str
    path: Path | None
    """None if it is not on this machine."""
    governed: bool
    uses: int
    last_used: datetime.date | None
    episodes: list[Episode]
    """The newest first."""


@dataclass
class PassedOver:
    files: int = 0
    """Unreadable, or in no format that we know."""
    bytes: int = 0
    """Of those files."""
    records: int = 0
    """Damaged or too long, in files that were read."""


@dataclass(kw_only=True)
class Mined(Result):
    skills: list[MinedSkill] = field(default_factory=list)
    """Those with the most episodes first, and then the most used."""
    transcripts: int = 0
    bytes_read: int = 0
    """By this run. What an earlier one has read is not read again."""
    passed_over: PassedOver = field(default_factory=PassedOver)


def mine(
    library: Library,
    names: Sequence[str] = (),
    *,
    transcripts: str | Path | None = None,
    everywhere: bool = False,
) -> Mined:
    """Read the conversations that hosts kept of this project, or with `everywhere` of all.

    `transcripts` is a folder or a file to read instead. `names` may name skills outside the library.
    """
    result = Mined()
    found = _read(library, result, transcripts, everywhere)
    uses: dict[str, dict[str, datetime.date]] = defaultdict(dict)
    folders: dict[str, dict[str, None]] = defaultdict(dict)
    frictions: dict[str, dict[str, tuple[Friction, Transcript]]] = defaultdict(dict)
    for transcript in found:
        for use in transcript.found.uses:
            uses[use.name][_identity(use)] = _date(use, transcript)
            folders[use.name][os.path.join(transcript.project, use.folder) if use.folder else ""] = None
        for friction in transcript.found.frictions:
            # Of two copies of a conversation, the longer may have the words that followed.
            if friction.use and (friction.said or _identity(friction) not in frictions[friction.use.name]):
                frictions[friction.use.name][_identity(friction)] = friction, transcript
    answered = offers.answered()
    for name, dates in uses.items():
        skill = _skill(library, name, list(folders[name]))
        newest = sorted(frictions[name].values(), key=lambda both: both[0].time)[::-1]
        episodes = [_episode(*both, answered) for both in newest]
        result.skills.append(_mined(name, skill, list(dates.values()), episodes))
    if names:
        named = (one for name in names for one in _named(library, name, result.skills))
        result.skills = list({one.name: one for one in named}.values())
    result.skills.sort(key=lambda one: (-len(one.episodes), -one.uses, one.name))
    return result


def _read(library: Library, result: Mined, given: str | Path | None, everywhere: bool) -> list[Transcript]:
    found: list[Transcript] = []
    unknown: list[str] = []
    unreadable: list[OSError] = []
    is_wanted: Callable[[str], bool] = lambda _: True  # noqa: E731
    if given:
        places = sources.given(
            Path(os.path.realpath(library.cwd / os.path.expanduser(given))), unreadable.append
        )
    else:
        places = sources.stored(unreadable.append)
        is_wanted = is_wanted if everywhere else sources.in_project(library)
    for place, paths in places.items():
        with Cache(place) as cache:
            for path in paths:
                try:
                    status = os.stat(path)
                    transcript = cache.get(path, status, is_wanted)
                except OSError as error:
                    unreadable.append(error)
                    continue
                if transcript and transcript.host:
                    found.append(transcript)
                elif transcript and status.st_size:
                    unknown.append(library.shown(path))
                    result.passed_over.bytes += status.st_size
        result.bytes_read += cache.bytes_read
    result.transcripts = len(found)
    result.passed_over.files = len(unknown) + len(unreadable)
    result.passed_over.records = sum(one.found.unread for one in found)
    damaged = [library.shown(one.path) for one in found if one.found.unread]
    failures = [f"{library.shown(str(error.filename))} ({error.strerror})" for error in unreadable]
    for rule, paths, what in (
        ("unreadable", failures, f"files that can't be read ({len(failures):,})"),
        (
            "unknown",
            unknown,
            f"files in no known format ({len(unknown):,}, {result.passed_over.bytes:,} bytes)",
        ),
        ("damaged", damaged, f"records that are damaged or too long ({result.passed_over.records:,})"),
    ):
        if paths:
            result.findings.append(
                Finding(f"mine/{rule}", f"passed over {what}: {some_of(paths, 2)}", "note")
            )
    return found


def _identity(record: Use | Friction) -> str:
    return record.key if len(record.key) >= _UNIQUE_KEY else f"{record.key} {record.time}"


def _date(record: Use | Friction, transcript: Transcript) -> datetime.date:
    """The user's own day. For a record with no time, that of its file."""
    try:
        return datetime.datetime.fromisoformat(record.time).astimezone().date()
    except (ValueError, OverflowError, OSError):
        return datetime.date.fromtimestamp(transcript.modified)


def _episode(friction: Friction, transcript: Transcript, answered: set[str]) -> Episode:
    assert friction.use and transcript.host
    digest = hashlib.sha256(_identity(friction).encode(errors="replace")).hexdigest()[:12]
    return Episode(
        id=digest,
        kind=friction.kind,
        said=friction.said,
        call=friction.call,
        date=_date(friction, transcript),
        prompts=friction.turn - friction.use.turn,
        host=transcript.host,
        transcript=Path(transcript.path),
        answered=digest in answered,
    )


def _mined(name: str, skill: Skill | None, dates: list[datetime.date], episodes: list[Episode]) -> MinedSkill:
    is_governed = skill is not None and looks_governed(skill)
    return MinedSkill(
        name, skill.folder if skill else None, is_governed, len(dates), max(dates, default=None), episodes
    )


def _skill(library: Library, name: str, folders: list[str]) -> Skill | None:
    """What a host would load under that name today, or else what it did load."""
    for candidate in (name, *filter(os.path.isabs, reversed(folders))):
        try:
            return library.find(candidate, to_read=True)
        except (SkillsmithError, OSError, ValueError):
            continue
    return None


def _named(library: Library, name: str, mined: list[MinedSkill]) -> list[MinedSkill]:
    """A skill that exists but was never used has an entry too. Any other name is an error."""
    if used := [one for one in mined if name in (one.name, one.name.rpartition(":")[2])]:
        return used
    skill = library.find(name, to_read=True)
    return [one for one in mined if one.path == skill.folder] or [_mined(skill.name, skill, [], [])]
