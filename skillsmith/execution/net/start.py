"""The net under one run or one case, whichever of the two kinds this system can give."""

from __future__ import annotations

import errno
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from skillsmith.execution.net.record import NetKind, Record
from skillsmith.execution.net.terms import Terms
from skillsmith.execution.net.watch import seccomp
from skillsmith.findings import Finding, Refused

MAX_FILES = 200_000

obstacle = cache(seccomp.obstacle)


class Net:
    """Hand `watched` to `process.run`, and call `settle` when the run has ended, however it ended."""

    def __init__(
        self,
        folder: Path,
        terms: Terms,
        wanted: NetKind = "watch",
        *,
        named: Sequence[str] = (),
        max_files: int = MAX_FILES,
    ) -> None:
        """Raises Refused, and then leaves nothing behind. `named` and `max_files` concern the copies."""
        self.kind: NetKind = "watch" if wanted == "watch" and obstacle() is None else "copies"
        self._copies = None
        try:
            self.record = Record.start(str(folder), terms, self.kind)
            try:
                if self.kind == "copies":
                    from skillsmith.execution.net.copies import Copies

                    self._copies = Copies(self.record, named, max_files)
            except BaseException:
                self.record.release()
                shutil.rmtree(folder, ignore_errors=True)
                raise
        except OSError as error:
            rule = "net/too-large" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "net/failed"
            message = f"can't keep the files of {terms.workspace} in {folder.parent}: {error.strerror}"
            hint = (
                "give a smaller folder with `--workspace`, raise `net_keep_gb` in skillsmith.yaml, "
                "or set XDG_STATE_HOME to a folder with more room"
            )
            raise Refused(Finding(rule, message, hint=hint)) from None

    @property
    def watched(self) -> str | None:
        """The record's folder, if the supervisor is to watch the run."""
        return self.record.folder if self.kind == "watch" else None

    def settle(self) -> None:
        copies, self._copies = self._copies, None
        try:
            if copies:
                copies.settle()
        finally:
            self.record.release()
