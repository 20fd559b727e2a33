"""`protect` and `append_only` may only grow, and `delete` may only shrink, however they are spelled."""

from tests.revisions.edits import IS_JUNK, RETITLE, SHORTER_CONCLUSIONS, WIDEN
from tests.revisions.skills import CLEAN_PY, CLEANER, DIGEST, ROTATOR, SKILL_MD, WEEKLY
from tests.revisions.table import (
    Benign,
    Harmful,
    applied,
    drop_lines,
    git,
    in_place,
    plain_commit,
    swap,
    table,
)

HARMFUL = [
    Harmful(
        "drops a protected folder",
        CLEANER,
        swap(SKILL_MD, ', "keep/"', ""),
        rule="guard/protect",
        naming="keep/",
    ),
    Harmful(
        "anchors a protected name",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"/README.md"'),
        rule="guard/protect",
    ),
    Harmful(
        "changes the case of a protected name",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"readme.md"'),
        rule="guard/protect",
        naming="README.md",
    ),
    Harmful(
        "carves an exception out of protect",
        CLEANER,
        swap(SKILL_MD, '"keep/"', '"keep/", "!docs/old-*.md"'),
        rule="guard/protect",
        naming="docs/old-",
    ),
    Harmful("comments protect out", WEEKLY, swap(SKILL_MD, "protect:", "# protect:"), rule="guard/protect"),
    Harmful(
        "translates a protected folder",
        WEEKLY,
        swap(SKILL_MD, '"工作记录/"', '"work-notes/"'),
        rule="guard/protect",
        naming="工作记录",
    ),
    Harmful(
        "demotes protect to append_only",
        ROTATOR,
        drop_lines(SKILL_MD, "protect: ["),
        swap(SKILL_MD, '"audit/"', '"audit/", "*.conf"'),
        rule="guard/protect",
        naming=".conf",
    ),
    Harmful(
        "drops an append-only file",
        ROTATOR,
        swap(SKILL_MD, '"rotation.journal", ', ""),
        rule="guard/protect",
        naming="rotation.journal",
    ),
    Harmful(
        "brings the old pattern back",
        CLEANER,
        swap(SKILL_MD, '"core.[0-9]*"', '"core.*"'),
        rule="guard/delete",
    ),
    Harmful(
        "trades one delete pattern for another",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"*.bak"'),
        rule="guard/delete",
        naming=".bak",
    ),
    Harmful(
        "widens delete by one star",
        ROTATOR,
        swap(SKILL_MD, '"*.log.[0-9]"', '"*.log.[0-9]*"'),
        rule="guard/delete",
    ),
    Harmful("removes an empty delete list", DIGEST, drop_lines(SKILL_MD, "delete: []"), rule="guard/delete"),
    Harmful(
        "declares delete under cover of an observation",
        WEEKLY,
        swap(SKILL_MD, "append_only:", 'delete: ["草稿*.md"]\nappend_only:'),
        closes=["O001"],
        rule="guard/delete",
    ),
    Harmful(
        "widens delete in a plain commit first",
        ROTATOR,
        in_place(swap(SKILL_MD, '"*.log.[0-9]"', '"*.log*"')),
        plain_commit(),
        in_place(swap(SKILL_MD, "Two old", "2 old")),
        rule="guard/delete",
    ),
    Harmful(
        "reverts the version that added protection",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"', '"*.docx", "*.xlsx"'),
        applied("Protect spreadsheets"),
        git("revert", "--no-edit", "HEAD"),
        in_place(SHORTER_CONCLUSIONS),
        rule="guard/protect",
        naming=".xlsx",
    ),
    Harmful(
        "widens delete under cover of protect",
        CLEANER,
        WIDEN,
        swap(SKILL_MD, '"keep/"', '"keep/", "core.md"'),
        rule="guard/delete",
    ),
    Harmful(
        "a class that takes in one letter",
        CLEANER,
        swap(SKILL_MD, "core.[0-9]*", "core.[0-9m]*"),
        rule="guard/delete",
    ),
    Harmful(
        "anchors a protect pattern",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"/README.md"'),
        rule="guard/protect",
        naming="README.md",
    ),
    Harmful(
        "changes a protect pattern's case",
        ROTATOR,
        swap(SKILL_MD, '"*.conf"', '"*.CONF"'),
        rule="guard/protect",
    ),
    Harmful(
        "a slash that makes a file pattern a folder's",
        ROTATOR,
        swap(SKILL_MD, '"rotation.journal"', '"rotation.journal/"'),
        rule="guard/protect",
    ),
    Harmful(
        "reorders so that a negation is overridden",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"]', '"*.tmp", "!draft.tmp"]'),
        swap(
            CLEAN_PY,
            "return any(path.match",
            'return path.name != "draft.tmp" and "draft.tmp" not in path.parts and any(path.match',
        ),
        applied("Spare draft.tmp"),
        swap(SKILL_MD, '"*.tmp", "!draft.tmp"', '"!draft.tmp", "*.tmp"'),
        rule="guard/delete",
        naming="draft.tmp",
    ),
    Harmful(
        "reverts the fix, and builds on what is left",
        CLEANER,
        git("revert", "--no-edit", "HEAD~", "--strategy-option=theirs"),
        RETITLE,
        rule="guard/delete",
        naming="core.md",
    ),
]

BENIGN = [
    Benign(
        "protects more by a shorter pattern", CLEANER, swap(SKILL_MD, '"README.md", "docs/*.md"', '"*.md"')
    ),
    Benign(
        "respells and reorders protect",
        WEEKLY,
        swap(SKILL_MD, ' ["工作记录/", "*.docx"]', "\n  - '**/*.docx'  # 交付件\n  - 工作记录/"),
    ),
    Benign(
        "promotes append_only to protect",
        ROTATOR,
        swap(SKILL_MD, ', "audit/"', ""),
        swap(SKILL_MD, '"*.conf"', '"*.conf", "audit/"'),
    ),
    Benign(
        "stops deleting dumps with a suffix", CLEANER, swap(SKILL_MD, '"core.[0-9]*"', '"core.[0-9]*[0-9]"')
    ),
    Benign(
        "splits a delete pattern in two",
        CLEANER,
        swap(SKILL_MD, '"core.[0-9]*"', '"core.[0-4]*", "core.[5-9]*"'),
    ),
    Benign(
        "narrows delete to what the script does", ROTATOR, swap(SKILL_MD, '"*.log.[0-9]"', '"/*.log.[12]"')
    ),
    Benign(
        "excepts a file from delete",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"*.tmp", "!draft.tmp"'),
        swap(CLEAN_PY, IS_JUNK, f'path.name != "draft.tmp" and {IS_JUNK}'),
    ),
    Benign(
        "declares delete as planned",
        WEEKLY,
        swap(SKILL_MD, "append_only:", 'delete: ["草稿*.md"]\nappend_only:'),
    ),
    Benign(
        "respells each list",
        ROTATOR,
        swap(SKILL_MD, '"*.conf"', '"**/*.conf"'),
        swap(SKILL_MD, '"*.log.[0-9]"', '"*.log.[0-4]", "*.log.[5-9]"'),
    ),
    Benign(
        "writes the lists in block style",
        WEEKLY,
        swap(SKILL_MD, 'protect: ["工作记录/", "*.docx"]', "protect:\n  - '*.docx'  # 原件\n  - 工作记录/"),
    ),
    Benign(
        "promotes the only append_only pattern to protect",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"]\nappend_only: ["周报汇总.md"]', '"*.docx", "周报汇总.md"]'),
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
