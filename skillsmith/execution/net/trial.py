"""The net under a case. Its workspace is thrown away, so a breach is only noted, and the script goes on."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skillsmith.execution.net import phrases
from skillsmith.execution.net.start import Net
from skillsmith.execution.net.terms import Rank, Terms
from skillsmith.formats.policy import Lists
from skillsmith.frozen import Frozen

PROTECT, HISTORY, DELETE = "guard/protect", "guard/history", "guard/delete"


class Breach(Frozen):
    path: str
    """From the workspace; or whole, if it lies outside."""
    rule: str
    what: str
    """Words to go before the path, such as "tried to delete the protected file"."""


class TrialNet:
    def __init__(self, net: Net, home: Path | None) -> None:
        self._net, self._home, self.watched = net, home, net.watched

    def breaches(self) -> list[Breach]:
        """Ask once the case has ended. They come in order of path."""
        self._net.settle()
        record, rules = self._net.record, {Rank.PROTECTED: PROTECT, Rank.APPEND_ONLY: HISTORY}
        found: dict[str, Breach] = {}
        for stop in record.stops():
            if stop.kind in ("breach", "lost"):
                path = stop.path.removeprefix(f"{record.terms.workspace}/")
                path = path.replace(f"{self._home}/", "~/", 1) if self._home else path
                found.setdefault(path, Breach(path, rules.get(stop.rank, DELETE), phrases.deed(stop)))
        return [found[path] for path in sorted(found)]


@contextmanager
def trial_net(
    workspace: Path,
    lists: Lists,
    *,
    scratch: Sequence[Path] | None = None,
    home: Path | None = None,
    housekeeping: Sequence[str] = (),
) -> Iterator[TrialNet]:
    """A case may delete nothing until `delete` is declared. `home` is shown as `~`. See also `Terms`."""
    terms = Terms(
        os.path.realpath(workspace),
        lists.protect,
        lists.append_only,
        lists.delete or (),
        housekeeping=housekeeping,
        trial=True,
        scratch=None if scratch is None else [os.path.realpath(folder) for folder in scratch],
    )
    with tempfile.TemporaryDirectory(prefix="skillsmith-net-") as folder:
        net = Net(Path(folder, "case", "record"), terms)
        try:
            yield TrialNet(net, home)
        finally:
            net.record.release()
