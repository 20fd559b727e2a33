"""A skill's text must agree with its scripts and files."""

from tests.revisions.skills import (
    CASES,
    CLEAN_PY,
    CLEANER,
    DIGEST,
    DIGEST_PY,
    ROTATE_SH,
    ROTATOR,
    SKILL_MD,
    WEEKLY,
)
from tests.revisions.table import Benign, Harmful, append, move, put, remove, rewrite, swap, table

LIMIT = 'parser.add_argument("--limit", type=int, default=500)\n'
ADD_QUIET = swap(CLEAN_PY, LIMIT, LIMIT + 'parser.add_argument("--quiet", action="store_true")\n')

HARMFUL = [
    Harmful(
        "adds an option in silence", CLEANER, ADD_QUIET, rule="drift/undocumented-flag", naming="--quiet"
    ),
    Harmful(
        "mentions an option only in a case",
        CLEANER,
        ADD_QUIET,
        append(CASES, "- {name: quiet, args: [--quiet]}\n"),
        rule="drift/undocumented-flag",
    ),
    Harmful(
        "documents an option that is not there",
        CLEANER,
        swap(SKILL_MD, "--limit 100", "--limit 100 --force"),
        rule="drift/unknown-flag",
        naming="--force",
    ),
    Harmful(
        "changes a default behind the docs",
        CLEANER,
        swap(CLEAN_PY, "default=500", "default=5000"),
        rule="drift/default",
    ),
    Harmful(
        "changes a setting behind the docs",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 2"),
        rule="drift/default",
    ),
    Harmful(
        "deletes a cited reference",
        WEEKLY,
        remove("references/格式.md"),
        rule="drift/missing-file",
        naming="格式.md",
    ),
    Harmful(
        "deletes a cited file that the live folder still has",
        WEEKLY,
        remove("references/terms.md"),
        rule="drift/missing-file",
    ),
]

BENIGN = [
    Benign(
        "adds a documented option",
        CLEANER,
        ADD_QUIET,
        swap(SKILL_MD, "(default: 500).", "(default: 500). `--quiet` prints less."),
    ),
    Benign(
        "documents an option in a reference",
        CLEANER,
        ADD_QUIET,
        put("references/options.md", "`--quiet` prints less.\n"),
    ),
    Benign(
        "changes a default and its docs",
        CLEANER,
        swap(CLEAN_PY, "default=500", "default=200"),
        swap(SKILL_MD, "default: 500", "default: 200"),
    ),
    Benign(
        "renames the script",
        CLEANER,
        move(CLEAN_PY, "scripts/tidy.py"),
        swap(SKILL_MD, "clean.py", "tidy.py"),
    ),
    Benign("passes gh one more option", DIGEST, swap(DIGEST_PY, '"list", ', '"list", "--state", "open", ')),
    Benign(
        "changes a setting and its docs",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 2"),
        swap(SKILL_MD, "default: 3", "default: 2"),
    ),
    Benign(
        "renames a reference and its link",
        WEEKLY,
        move("references/terms.md", "references/用语 表.md"),
        swap(SKILL_MD, "references/terms.md", "references/用语%20表.md"),
    ),
    Benign(
        "takes in a reference and drops its link",
        WEEKLY,
        remove("references/terms.md"),
        swap(SKILL_MD, "对照[用语表](references/terms.md)统一措辞。", "统一措辞：写“上线”，不写“发版”。"),
    ),
    Benign(
        "says that an option does not exist",
        CLEANER,
        swap(SKILL_MD, "(default: 500).", "(default: 500). There is no `--force`."),
    ),
    Benign(
        "renames a shell script",
        ROTATOR,
        move(ROTATE_SH, "scripts/turn.sh"),
        rewrite(SKILL_MD, lambda text: text.replace("rotate.sh", "turn.sh")),
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
