"""`init`: adopt, link, install the hooks and mine, in one step that is safe to repeat."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from skillsmith.findings import Finding, Refused, SkillsmithError, failure
from skillsmith.frozen import Frozen
from skillsmith.hooks import install
from skillsmith.hosts import HOSTS
from skillsmith.hosts.host import Host
from skillsmith.loop.adopt import adopt, left_alone
from skillsmith.loop.link import link, project_of
from skillsmith.result import Progress, Result
from skillsmith.store import plugins
from skillsmith.store.library import Library
from skillsmith.survey.audit import audit
from skillsmith.survey.listing import list_skills
from skillsmith.survey.mine import Mined, mine

SUGGESTIONS = 3


class NextStep(Frozen):
    why: str
    command: str


@dataclass(kw_only=True)
class Initialised(Result):
    """What was done or, in a dry run, is to be done."""

    skills: int
    """How many the library has."""
    adopted: list[str]
    links: list[Path] = field(default_factory=list)
    """The new ones."""
    hooks: dict[str, Path | None] = field(default_factory=dict)
    """The hosts that lacked our hooks, each with its file. None where the repository is yet to come."""
    transcripts: int = 0
    next: list[NextStep] = field(default_factory=list)

    @property
    def changes_nothing(self) -> bool:
        return not (self.adopted or self.links or self.hooks)


def init(
    library: Library, *, accept: Sequence[str] = (), dry_run: bool = False, progress: Progress = iter
) -> Initialised:
    """Set up the project, or the user's own skills. A step that fails is reported, and stops no other."""
    selected = library.select(required=False).skills
    for skill in selected:
        plugins.require_outside(skill)
    skills = list_skills(library).skills if selected else []
    passed_over = {skill.folder for skill in left_alone(library, selected)}
    bare = [one.name for one in skills if not (one.governed or one.path in passed_over)]
    result = Initialised(skills=len(skills), adopted=bare)
    hosts = [name for name, host in HOSTS.items() if _is_used(host, library)]

    @contextmanager
    def step() -> Iterator[None]:
        try:
            yield
        except (SkillsmithError, OSError) as error:
            result.findings += failure(error).findings

    if result.adopted and not dry_run:
        result.adopted = []
        with step():
            done = adopt(library, accept=accept, progress=progress)
            result.adopted, result.findings = done.adopted, done.findings
    if skills:
        with step():
            result.links = _link(library, dry_run, result.findings.extend)
    for host in (*hosts, install.GIT):
        with step():
            result.hooks |= _hook(library, host, dry_run, bool(skills), result.findings.extend)
    if not dry_run:
        with step():
            mined = mine(library, everywhere=library.user)
            result.transcripts = mined.transcripts
            result.next = list(islice(_next_steps(library, mined, bool(skills), bool(hosts)), SUGGESTIONS))
    return result


def _is_used(host: Host, library: Library) -> bool:
    """Whether the user's home or the project has the host's folder, with more in it than our links."""
    own = project_of(library) / f".{host.name}"
    entries = (*own.glob("*"), *own.glob("skills/*"))
    only_links = any(own.glob("skills/*")) and all(p.is_symlink() or p == own / "skills" for p in entries)
    return Path(host.user_folder()).is_dir() or (own.is_dir() and not only_links and not library.user)


def _link(library: Library, dry_run: bool, report: Callable[[list[Finding]], None]) -> list[Path]:
    """Where two skills share a name, neither is linked, and the rest are."""
    try:
        return link(library, (), user=library.user, dry_run=dry_run).new
    except Refused as taken:
        names = {finding.skill for finding in taken.findings}
        report([replace(finding, severity="warning") for finding in taken.findings])
        rest = [str(skill.folder) for skill in library.select().skills if skill.name not in names]
        return link(library, rest, user=library.user, dry_run=dry_run).new if rest else []


def _hook(
    library: Library, host: str, dry_run: bool, has_skills: bool, report: Callable[[list[Finding]], None]
) -> dict[str, Path | None]:
    """Install a host's hooks if they are missing. Git's is never installed user-wide."""
    is_git = host == install.GIT
    if is_git and library.home.repository is None:
        return {host: None} if has_skills and dry_run else {}
    where, user = library.home.root if is_git else project_of(library), library.user and not is_git
    places = install.status(where, (host,), user_only=user).hooks
    if any(place.installed for place in (places[:1] if is_git else places)):
        return {}
    if not dry_run:
        report(install.install(host, where, user=user).findings)
    return {host: places[0].path}


def _next_steps(library: Library, mined: Mined, has_skills: bool, has_hosts: bool) -> Iterator[NextStep]:
    """The most pressing first."""
    scope = library.scope()
    if not has_skills:
        yield NextStep("There is no skill yet.", "skillsmith new NAME --description TEXT")
    if not has_hosts:
        why = f"No agent's folder was found. For yours ({', '.join(HOSTS)}):"
        yield NextStep(why, f"skillsmith hooks install HOST{' --user' * library.user}")
    for skill in sorted(mined.skills, key=lambda skill: -len(skill.episodes))[:1]:
        if count := sum(not episode.answered for episode in skill.episodes) if skill.governed else 0:
            why = f"{skill.name} met friction {count} time{'s' * (count > 1)} in past conversations."
            where = " --everywhere" if library.user else scope
            yield NextStep(why, f"skillsmith mine {shlex.quote(skill.name)}{where}")
    by_skill: dict[str, list[Finding]] = defaultdict(list)
    for finding in audit(library, store=False).findings if has_skills else ():
        if finding.severity != "note" and finding.skill:
            by_skill[finding.skill].append(finding)
    for name, (first, *more) in by_skill.items():
        why = f"{name}: {first.message}" + f" (and {len(more)} more)" * bool(more)
        handles = "".join(f" {skill.handle}" for skill in library.select().skills if skill.name == name)
        yield NextStep(why, f"skillsmith audit{handles or scope}")
    if has_skills:
        yield NextStep("When a skill needs correcting, once is enough.", "skillsmith learn NAME TEXT")
        yield NextStep("Every week or so, see what is due.", f"skillsmith audit{scope}")
