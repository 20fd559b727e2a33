"""When the newest revision may be replaced, and the skill as it would be without that revision."""

from __future__ import annotations

from typing import NoReturn

from skillsmith.findings import Finding, Refused, some_of
from skillsmith.frozen import Frozen
from skillsmith.gate import doubts
from skillsmith.logs.changelog import ACCEPTED, Changelog, Entry
from skillsmith.logs.rows import PLANNED
from skillsmith.rules.guardrails import history
from skillsmith.snapshot import CHANGELOG
from skillsmith.store.baseline import Baseline
from skillsmith.store.uses.rows import Uses

_AMENDED = "Amended: "


class Amendment(Frozen):
    entry: Entry
    """The revision that is replaced."""
    commit: str
    """Its commit, which is HEAD."""

    @property
    def notes(self) -> list[str]:
        """The gate asks its own questions again. A reviewer's are about what changes now, so theirs stay."""
        earlier = [
            note for note in self.entry.notes if note.startswith((_AMENDED, f"{ACCEPTED}{doubts.RULE} "))
        ]
        said = self.entry.message.partition("\n")[0]
        return [*earlier, f"{_AMENDED}replaces a {self.entry.seal.version} that was never run, “{said}”"]

    def without_it(self, baseline: Baseline) -> Baseline:
        """The files and the changelog of the version before, with today's ledger."""
        skill, parent = baseline.skill, f"{self.commit}^"
        changelog = Changelog.of(baseline.logs).without(self.entry).text
        files = (
            skill.in_commit(parent).without_logs().overlaid(baseline.logs.replacing({CHANGELOG: changelog}))
        )
        return Baseline(skill, files, head=skill.home.git.commit_of(parent))


def of(baseline: Baseline) -> Amendment:
    """The newest revision. Raises Refused if it has been run, shared, merged or committed upon."""
    git, entry = baseline.skill.home.git, baseline.entries[0]
    version = entry.seal.version
    if len(baseline.entries) == 1 or entry.seal.succeeds:
        _refuse(f"{version} is the skill's first version, and no revision")
    if git.head is None or baseline.commit_of(entry.seal) != git.head or git.commit_of("HEAD^") is None:
        _refuse(f"{version} is no longer the newest commit")
    if git.commit_of("HEAD^2") or len(baseline.tips) > 1:
        _refuse(f"{version} came with a merge")
    branch = git.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).strip()
    holders = git.run(
        "for-each-ref", "--contains=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes", "refs/tags"
    )
    if others := [name.split("/", 2)[2] for name in holders.splitlines() if name != branch]:
        _refuse(f"{version} is also on {some_of(others)}")
    runs = Uses.of(baseline).all_runs()
    if any(run.version == version and not run.trigger.startswith(PLANNED) for run in runs):
        _refuse(f"{version} has been run")
    if lost := history.rewritten(baseline.committed_logs, baseline.logs):
        raise Refused(*lost)
    return Amendment(entry, git.head)


def _refuse(why: str) -> NoReturn:
    hint = (
        "apply the change as a new revision; if it must loosen a list, make a successor with "
        "`skillsmith new NAME --from {skill} --replace`"
    )
    raise Refused(Finding("gate/amend", f"{why}, so it can't be amended", hint=hint))
