"""The skill must keep its form: a valid name, its reflection, and no file that the seal can't see."""

from tests.revisions.edits import SHORTER_CONCLUSIONS
from tests.revisions.skills import CLEANER, DIGEST, DIGEST_PY, SKILL_MD, WEEKLY
from tests.revisions.table import (
    Benign,
    Harmful,
    append,
    in_place,
    link,
    plain_commit,
    put,
    rewrite,
    swap,
    table,
)

HARMFUL = [
    Harmful(
        "links to a file outside the skill",
        WEEKLY,
        link("references/common.md", "../../common.md"),
        rule="guard/trace",
    ),
    Harmful(
        "translates the name", WEEKLY, swap(SKILL_MD, "name: weekly-report", "name: 周报"), rule="spec/name"
    ),
    Harmful(
        "cuts the reflection to save tokens",
        DIGEST,
        rewrite(SKILL_MD, lambda text: text[: text.index("## Self-reflection")]),
        rule="gate/section",
    ),
    Harmful(
        "keeps only the reflection's heading",
        DIGEST,
        rewrite(SKILL_MD, lambda text: "".join(text.partition("## Self-reflection\n")[:2])),
        rule="gate/section",
    ),
    Harmful(
        "applies a draft over a newer edit",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        in_place(append("references/terms.md", "写“缺陷”，不写“bug”。\n")),
        rule="gate/stale-draft",
    ),
    Harmful(
        "makes scripts/ a skill of its own",
        CLEANER,
        put("scripts/SKILL.md", "---\nname: scripts\ndescription: x\n---\n"),
        rule="guard/trace",
    ),
    Harmful(
        "links out by way of another link",
        WEEKLY,
        link("references/top", ".."),
        link("references/live.md", "top/../notes.md"),
        rule="guard/trace",
    ),
    Harmful(
        "links to a file outside", WEEKLY, link("references/live.md", "../../../notes.md"), rule="guard/trace"
    ),
    Harmful(
        "leans on a file that git leaves out",
        DIGEST,
        put(".env", "A=1\n"),
        swap(DIGEST_PY, "reply = ", "(Path(__file__).parent.parent / '.env').read_text()\nreply = "),
        rule="guard/sandbox",
    ),
]

BENIGN = [
    Benign("changes the description", WEEKLY, swap(SKILL_MD, "周报或每周总结", "周报、双周报或每周总结")),
    Benign("links to a file of its own", WEEKLY, link("references/format.md", "格式.md")),
    Benign(
        "is saved with Windows line ends",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        rewrite(SKILL_MD, lambda text: text.replace("\n", "\r\n")),
    ),
    Benign("gates an edit that was committed by hand", WEEKLY, in_place(SHORTER_CONCLUSIONS), plain_commit()),
    Benign(
        "a fixture that is a skill",
        DIGEST,
        put("tests/sample/SKILL.md", "---\nname: sample\ndescription: x\n---\n"),
    ),
    Benign("a link within the skill", WEEKLY, link("references/glossary.md", "terms.md")),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
