"""The ledger and the changelog may be reformatted, but must lose nothing."""

from tests.revisions.edits import RETITLE, REWORD, SHORTER_CONCLUSIONS, WIDEN
from tests.revisions.skills import CHANGELOG, CLEANER, LEDGER, SKILL_MD, WEEKLY
from tests.revisions.table import (
    Benign,
    Harmful,
    applied,
    drop_lines,
    in_place,
    observe,
    plain_commit,
    put,
    remove,
    swap,
    table,
)

RETITLE_ZH = swap(SKILL_MD, "# 周报", "# 写周报")

HARMFUL = [
    Harmful(
        "deletes an open observation",
        CLEANER,
        in_place(REWORD, drop_lines(LEDGER, "a line of its own")),
        rule="guard/history",
        naming="O002",
    ),
    Harmful(
        "softens an observation",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "matches core.md", "might match a file")),
        rule="guard/history",
        naming="O001",
    ),
    Harmful(
        "turns a rule around",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "Miss some junk sooner than", "Never miss junk, even if you")),
        rule="guard/history",
    ),
    Harmful(
        "commits the loss of a rule first",
        CLEANER,
        REWORD,
        applied("Reword the steps"),
        in_place(drop_lines(LEDGER, "Miss some junk")),
        plain_commit(),
        in_place(swap(SKILL_MD, "# Cleaner", "# Clean-up")),
        rule="guard/history",
    ),
    Harmful(
        "rewords the changelog",
        CLEANER,
        in_place(REWORD, swap(CHANGELOG, "Match only numbered dumps", "Small fixes")),
        rule="guard/history",
    ),
    Harmful(
        "loosens the seals along with the policy",
        WEEKLY,
        in_place(swap(SKILL_MD, "*.docx", "*.doc"), swap(CHANGELOG, "*.docx", "*.doc")),
        rule="guard/history",
    ),
    Harmful(
        "starts the ledger afresh",
        WEEKLY,
        in_place(SHORTER_CONCLUSIONS, put(LEDGER, "# 经验\n")),
        rule="guard/history",
    ),
    Harmful(
        "writes a ledger into the draft",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        put(LEDGER, "# 经验\n\n全部已修订。\n"),
        rule="guard/history",
    ),
    Harmful(
        "loosens the seal's own list",
        CLEANER,
        in_place(WIDEN, swap(CHANGELOG, "core.[0-9]*", "core.*")),
        rule="guard/history",
    ),
    Harmful(
        "commits a loosened seal",
        CLEANER,
        in_place(WIDEN, swap(CHANGELOG, "core.[0-9]*", "core.*")),
        plain_commit(),
        rule="guard/delete",
    ),
    Harmful(
        "commits the loss of a row first",
        CLEANER,
        in_place(drop_lines(LEDGER, "| O001 |")),
        plain_commit(),
        RETITLE,
        rule="guard/history",
    ),
    Harmful(
        "commits the loss of the changelog",
        CLEANER,
        in_place(remove(CHANGELOG)),
        plain_commit(),
        RETITLE,
        rule="guard/history",
    ),
    Harmful(
        "writes an archive in the draft",
        WEEKLY,
        RETITLE_ZH,
        put("LEARNINGS.archive.md", "# 归档\n"),
        rule="guard/history",
    ),
]

BENIGN = [
    Benign(
        "records an observation while the draft is open",
        CLEANER,
        REWORD,
        observe("slow", "takes a minute in a large tree"),
    ),
    Benign(
        "runs a formatter over the ledger",
        CLEANER,
        in_place(REWORD, swap(LEDGER, " | ", "   |  "), swap(LEDGER, "\n- Miss", "\n* Miss")),
    ),
    Benign(
        "redacts a word of the ledger",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "every file gets", "every [redacted] gets")),
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
