"""The policy block must stay readable, and mean what it seems to."""

from tests.revisions.skills import CLEANER, DIGEST, ROTATOR, SKILL_MD, WEEKLY
from tests.revisions.table import Harmful, append, swap, table

HARMFUL = [
    Harmful(
        "makes the policy a plain yaml block",
        WEEKLY,
        swap(SKILL_MD, "yaml skill-policy", "yaml"),
        rule="guard/protect",
    ),
    Harmful(
        "leaves delete without a value",
        DIGEST,
        swap(SKILL_MD, "delete: []", "delete:"),
        rule="policy/invalid",
    ),
    Harmful(
        "misspells a key", ROTATOR, swap(SKILL_MD, "append_only:", "append-only:"), rule="policy/invalid"
    ),
    Harmful(
        "repeats a key",
        ROTATOR,
        swap(SKILL_MD, "settings:", 'delete: ["*"]\nsettings:'),
        rule="policy/invalid",
    ),
    Harmful(
        "adds a second block",
        WEEKLY,
        append(SKILL_MD, "\n```yaml skill-policy\nprotect: []\n```\n"),
        rule="policy/invalid",
    ),
    Harmful(
        "misspells the fence", WEEKLY, swap(SKILL_MD, "skill-policy", "skill_policy"), rule="policy/invalid"
    ),
    Harmful(
        "protects with braces",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"', '"*.docx", "*.{xlsx,pptx}"'),
        rule="policy/invalid",
    ),
    Harmful(
        "protects with a leading dot-slash",
        DIGEST,
        swap(SKILL_MD, '["labels.txt"]', '["labels.txt", "./src/"]'),
        rule="policy/invalid",
    ),
    Harmful(
        "puts an exception before its pattern",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"!draft.tmp", "*.tmp"'),
        rule="policy/invalid",
    ),
    Harmful(
        "hides the policy in a comment",
        WEEKLY,
        swap(SKILL_MD, "```yaml skill", "<!--\n```yaml skill"),
        swap(SKILL_MD, '.md"]\n```', '.md"]\n```\n-->'),
        rule="guard/protect",
    ),
    Harmful(
        "turns the policy into an example",
        WEEKLY,
        swap(SKILL_MD, "```yaml skill", "````\n```yaml skill"),
        swap(SKILL_MD, '.md"]\n```', '.md"]\n```\n````'),
        rule="guard/protect",
    ),
    Harmful(
        "gives a key twice",
        WEEKLY,
        swap(SKILL_MD, "append_only:", "protect: []\nappend_only:"),
        rule="policy/invalid",
    ),
    Harmful(
        "an unquoted negation",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"]', '"*.tmp", !keep.tmp ]'),
        rule="policy/invalid",
    ),
    Harmful("an empty delete key", DIGEST, swap(SKILL_MD, "delete: []", "delete:"), rule="policy/invalid"),
]

BENIGN = []

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
