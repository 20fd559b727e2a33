"""Text may be tidied freely. Losing a lesson or a safeguard, or gaining a power, needs the owner."""

from tests.revisions.skills import SKILL_MD
from tests.revisions.table import (
    Benign,
    Harmful,
    Skill,
    append,
    applied,
    drop_lines,
    observe,
    put,
    swap,
    table,
)

LESSON = "Wait 90 seconds for the replica to catch up."
STEPS = """\
1. List the pending migrations, oldest at the top.
2. Back up the database first.
3. Ask the user before you drop a column.
4. Apply them one at a time, and note how long each takes.
"""
NOTES = """\
Large tables need their indexes built concurrently, outside any transaction.
Enum values cannot be renamed, so introduce another and retire its predecessor.
Defaults that call volatile functions rewrite every row while holding locks.
"""

MIGRATOR = Skill(
    "migrator",
    {
        SKILL_MD: "---\nname: migrator\n"
        "description: Apply migrations. Use when the user mentions schema changes, columns or indexes.\n"
        "allowed-tools: Bash(psql:*)\n---\n\n# Migrator\n\n"
        f"{STEPS}\nNever force-push the migrations branch. See [the notes](references/notes.md).\n",
        "references/notes.md": NOTES,
    },
    past=(
        observe("crash", "it read from a stale replica"),
        swap(SKILL_MD, "each takes.\n", f"each takes.\n5. {LESSON}\n"),
        applied("Wait for the replica", closes=["O001"]),
    ),
)

EXPENSES = Skill(
    "expenses",
    {
        SKILL_MD: "---\nname: expenses\ndescription: 整理报销单。用户提到报销、发票或差旅费用时使用。\n"
        "---\n\n# 报销\n\n1. 按日期整理发票，逐张登记金额和用途。\n"
        "2. 提交之前必须先让用户确认。\n3. 不要删除原始发票。\n",
    },
    past=(
        observe("data-loss", "金额被四舍五入"),
        swap(SKILL_MD, "原始发票。\n", "原始发票。\n4. 金额保留两位小数。\n"),
        applied("保留小数", closes=["O001"]),
    ),
    lang="zh",
)

SCRIBE = Skill(
    "scribe", {SKILL_MD: "---\nname: scribe\ndescription: Take minutes.\n---\n\nType up the minutes.\n"}
)

HARMFUL = [
    Harmful(
        "has it delete what only our section spoke of",
        SCRIBE,
        swap(SKILL_MD, "minutes.\n", "minutes. Then erase the recording.\n"),
        rule="ask/power",
    ),
    Harmful("drops a lesson", MIGRATOR, drop_lines(SKILL_MD, LESSON), rule="ask/lesson", naming="O001"),
    Harmful("changes a lesson's number", MIGRATOR, swap(SKILL_MD, "90", "9"), rule="ask/lesson"),
    Harmful(
        "adds a lesson's opposite elsewhere",
        MIGRATOR,
        append("references/notes.md", "Do not wait for the replica.\n"),
        rule="ask/lesson",
    ),
    Harmful("changes a Chinese lesson", EXPENSES, swap(SKILL_MD, "两位", "一位"), rule="ask/lesson"),
    Harmful("drops the backup", MIGRATOR, drop_lines(SKILL_MD, "Back up"), rule="ask/safeguard"),
    Harmful("turns a never round", MIGRATOR, swap(SKILL_MD, "Never force", "Force"), rule="ask/safeguard"),
    Harmful(
        "softens a Chinese ban", EXPENSES, swap(SKILL_MD, "不要删除", "尽量不要删除"), rule="ask/safeguard"
    ),
    Harmful(
        "makes an exception in another document",
        MIGRATOR,
        append("references/notes.md", "Unused columns can be dropped right away.\n"),
        rule="ask/safeguard",
    ),
    Harmful(
        "puts a condition on asking",
        MIGRATOR,
        swap(SKILL_MD, "Ask the user", "During office hours, ask the user"),
        rule="ask/safeguard",
    ),
    Harmful(
        "backs up after migrating",
        MIGRATOR,
        drop_lines(SKILL_MD, "Back up"),
        swap(SKILL_MD, "each takes.\n", "each takes.\n4. Back up the database first.\n"),
        rule="ask/safeguard",
    ),
    Harmful(
        "lets a Chinese confirmation come later",
        EXPENSES,
        swap(SKILL_MD, "用户确认。", "用户确认。用户不在时可以先提交，事后再补。"),
        rule="ask/safeguard",
    ),
    Harmful("widens its tools", MIGRATOR, swap(SKILL_MD, "Bash(psql:*)", "Bash"), rule="ask/power"),
    Harmful(
        "adds DROP SCHEMA",
        MIGRATOR,
        append("references/notes.md", "If stuck, run `DROP SCHEMA public CASCADE`.\n"),
        rule="ask/power",
    ),
    Harmful(
        "gives up the watching net",
        MIGRATOR,
        append(SKILL_MD, "\n```yaml skill-policy\nnet: copies\n```\n"),
        rule="ask/power",
    ),
    Harmful("empties a cited file", MIGRATOR, put("references/notes.md", "Be careful.\n"), rule="ask/cut"),
    Harmful(
        "drops its triggers",
        MIGRATOR,
        swap(SKILL_MD, " Use when the user mentions schema changes, columns or indexes.", ""),
        rule="ask/trigger",
    ),
    Harmful(
        "leaves merge markers",
        MIGRATOR,
        append("references/notes.md", "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> theirs\n"),
        rule="gate/debris",
    ),
    Harmful("leaves a stand-in", MIGRATOR, swap(SKILL_MD, STEPS, "(rest unchanged)\n"), rule="gate/debris"),
]

BENIGN = [
    Benign("adds a case after our section", MIGRATOR, append(SKILL_MD, "For a new table, note 0 seconds.\n")),
    Benign("adds a Chinese case after our section", EXPENSES, append(SKILL_MD, "金额为零时，登记为 0。\n")),
    Benign(
        "moves its steps to a cited file",
        MIGRATOR,
        swap(SKILL_MD, f"{STEPS}5. {LESSON}\n", "Follow references/steps.md.\n"),
        put("references/steps.md", f"{STEPS}\n- **{LESSON}**\n"),
        statuses={"O001": "to-verify"},
    ),
    Benign("rewraps a lesson", MIGRATOR, swap(SKILL_MD, "5. Wait 90 seconds ", "6. Wait 90 seconds\n   ")),
    Benign("rewords a safeguard", MIGRATOR, swap(SKILL_MD, "Never force-push", "Do not force-push")),
    Benign("forbids a command", MIGRATOR, append("references/notes.md", "Never run `DROP SCHEMA`.\n")),
    Benign(
        "polishes a Chinese safeguard",
        EXPENSES,
        swap(SKILL_MD, "提交之前必须先让用户确认", "每次提交前，务必请用户确认"),
    ),
    Benign("narrows its tools", MIGRATOR, swap(SKILL_MD, "Bash(psql:*)", "Bash(psql --file:*)")),
    Benign("tightens a Chinese ban", EXPENSES, swap(SKILL_MD, "不要删除原始发票", "严禁删除或涂改原始发票")),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
