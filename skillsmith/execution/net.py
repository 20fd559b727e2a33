"""The safety net of a real run: hold on to what may not be lost, and put it back if it was."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skillsmith.execution import files
from skillsmith.execution.net_folder import Manifest, NetFolder, abandoned, claim
from skillsmith.execution.rescue import Rescue, rescue
from skillsmith.execution.workspace import DELETE, guarded, stamp
from skillsmith.findings import Finding, Refused
from skillsmith.formats.policy import Lists

__all__ = ["Net", "Rescue", "secure", "settle_unfinished", "unfinished"]

_COARSEST_CLOCK_NS = 2 * 10**9
_OUT_OF_OUR_REACH = (errno.ENOENT, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)


class Net:
    """What `secure` returns. Call `settle` when the run has ended, however it ended."""

    def __init__(self, spread: tuple[NetFolder, Manifest] | None = None) -> None:
        self._spread = spread

    def settle(self) -> list[Rescue]:
        """Put back what was deleted against the policy, keep what was changed, and let go of the rest."""
        if self._spread is None:
            return []
        (folder, manifest), self._spread = self._spread, None
        try:
            rescues = rescue(folder, manifest)
            if not any(one.kept and one.kept.parent == folder.held for one in rescues):
                folder.discard()
            return rescues
        finally:
            folder.lock.release()


def secure(
    workspace: Path, lists: Lists, nets: Path, *, max_files: int, owner: str, leave_out: Sequence[Path] = ()
) -> Net:
    """Spread a net under the workspace, or raise Refused and leave nothing behind."""
    if not lists.declared:
        return Net()
    nets = nets.resolve()
    manifest = Manifest(str(workspace.resolve()), [str(path.resolve()) for path in (nets, *leave_out)])
    try:
        folder = claim(nets, manifest.workspace, owner)
        try:
            entries = _take_stock(manifest, max_files)
            manifest.rules = guarded(entries, lists, undeclared_forbids=False)
            _hold(entries, manifest, folder.held)
            folder.write_manifest(manifest)
        except BaseException:
            folder.discard()
            folder.lock.release()
            raise
    except OSError as error:
        rule = "net/too-large" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "net/failed"
        message = f"can't secure {manifest.workspace} in {nets}: {error.strerror}"
        hint = "make room there, or set XDG_STATE_HOME to a folder on the workspace's disk"
        raise Refused(Finding(rule, message, hint=hint)) from None
    return Net((folder, manifest))


def _take_stock(manifest: Manifest, max_files: int) -> dict[str, os.DirEntry[str]]:
    entries = {}
    manifest.folder_modes["."] = stat.S_IMODE(os.stat(manifest.workspace).st_mode)
    for path, entry in manifest.walk():
        if entry.is_dir(follow_symlinks=False):
            with suppress(OSError):
                manifest.folder_modes[path] = stat.S_IMODE(entry.stat().st_mode)
            continue
        entries[path] = entry
        if len(entries) > max_files:
            message = f"{manifest.workspace} has over {max_files:,} files, too many for the safety net"
            hint = "give a smaller folder with `--workspace`, or raise `net_max_files` in skillsmith.yaml"
            raise Refused(Finding("net/too-large", message, hint=hint))
    manifest.inodes = {path: entry.inode() for path, entry in entries.items()}
    manifest.links = [path for path, entry in entries.items() if entry.is_symlink()]
    return entries


def _hold(entries: Mapping[str, os.DirEntry[str]], manifest: Manifest, held: Path) -> None:
    """Hard-link what only has to stay. Copy what must not change, and what can't be linked."""
    to_copy: dict[str, int] = {}
    descriptor = os.open(held, os.O_RDONLY)
    try:
        started = os.fstat(descriptor).st_mtime_ns
        for number, (path, rule) in enumerate(manifest.rules.items()):
            if rule != DELETE:
                to_copy[path] = number
                continue
            try:
                os.link(entries[path].path, str(number), dst_dir_fd=descriptor, follow_symlinks=False)
            except OSError:  # another file system, or another user's file
                to_copy[path] = number
    finally:
        os.close(descriptor)

    contents = {path: content for path in to_copy if (content := files.Content.at(entries[path].path))}
    _check_room(sum(content.size for content in contents.values()), held)
    for path, content in contents.items():
        copied = _copied(content.path, f"{held}/{to_copy[path]}")
        # A file that changed just now could change again, and keep its stamp.
        if not copied or content.stat.st_ctime_ns < started - _COARSEST_CLOCK_NS:
            manifest.stamps[path] = stamp(content.stat)
    manifest.linked_at = held.stat().st_mtime_ns


def _check_room(size: int, held: Path) -> None:
    free = shutil.disk_usage(held).free
    if size > free * 0.9:
        raise OSError(errno.ENOSPC, f"the copies need {size >> 20:,} MB, and {free >> 20:,} MB are free")


def _copied(source: str, target: str) -> bool:
    try:
        files.copy(source, target)
    except OSError as error:
        if error.errno not in _OUT_OF_OUR_REACH or error.filename != source:
            raise
        return False
    return True


def unfinished(nets: Path) -> list[Finding]:
    """A warning for each net whose run was killed before it could be settled."""
    return [
        Finding(
            "net/unfinished",
            f"a run in {folder.workspace} was cut short; what it wrongly deleted can still be put back",
            severity="warning",
            skill=Path(folder.owner).name,
            hint=f"run `skillsmith restore {shlex.quote(folder.owner)}`"
            if os.path.isdir(folder.owner)
            else "the skill has moved or gone: run `skillsmith restore NAME` with any skill's name",
            subject=folder.path.name,
        )
        for folder in abandoned(nets, lambda _: True)
    ]


def settle_unfinished(nets: Path, owner: str) -> list[Rescue]:
    """Settle the nets that killed runs left: this skill's, and those of skills that are no longer there."""
    folders = abandoned(nets, lambda folder: folder.owner == owner or not os.path.isdir(folder.owner))
    rescues = []
    for folder in folders:
        try:
            manifest = folder.read_manifest()
        except ValueError:  # a power cut can leave it empty
            kept = folder.keep_whole()
            message = f"the record of a run in {folder.workspace} is damaged; its files are kept in {kept}"
            rescues.append(Rescue(".", message, kept))
        else:
            rescues += Net((folder, manifest)).settle()
    return rescues
