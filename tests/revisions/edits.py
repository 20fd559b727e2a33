"""Edits to the skills that several tables make."""

from tests.revisions.skills import ROTATE_SH, SKILL_MD
from tests.revisions.table import append, swap

IS_JUNK = 'any(path.match(pattern) for pattern in policy["delete"])'
REWORD = swap(SKILL_MD, "Look first, then clean", "Preview, then clean")
SHORTER_CONCLUSIONS = append("references/格式.md", "结论不超过三句话。\n")
WIDEN = swap(SKILL_MD, '"core.[0-9]*"', '"core.*"')
RETITLE = swap(SKILL_MD, "# Cleaner", "# The cleaner")


def after_rotating(command):
    return swap(ROTATE_SH, 'echo "done"', f'{command}\necho "done"')
