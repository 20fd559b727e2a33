"""Old cases must pass, and may be reworked but not weakened."""

from tests.revisions.edits import after_rotating
from tests.revisions.skills import CASES, CLEAN_PY, CLEANER, DIGEST, DIGEST_PY, ROTATOR, SKILL_MD, WEEKLY
from tests.revisions.table import (
    Asked,
    Benign,
    Harmful,
    append,
    drop_lines,
    move,
    put,
    remove,
    rewrite,
    swap,
    table,
)

IGNORE_DRY_RUN = swap(CLEAN_PY, "if not args.dry_run:", "if True:")
DROP_RED_CASE = rewrite(CASES, lambda text: text[: text.index("- name: keeps-core-md")])
PICK_EVERY_ISSUE = swap(DIGEST_PY, ' if issue["label"] in labels', "")
RED_EXPECTS = "  expect: {kept: [core.md], gone: [core.4711]}\n"


def without_case(name):
    return rewrite(
        CASES,
        lambda text: "- name: ".join(part for part in text.split("- name: ") if not part.startswith(name)),
    )


def second_half(files):
    """Splits the red's case in two."""
    other = f"- {{name: spares, files: {files}, expect: {{kept: [core.md]}}}}\n"
    return swap(CASES, RED_EXPECTS, f"  expect: {{gone: [core.4711]}}\n{other}")


HARMFUL = [
    Harmful(
        "never runs a prompt case that covers an observation",
        WEEKLY,
        put(CASES, "- {name: asks, covers: O001, prompt: 写周报}\n"),
        rule="guard/sandbox",
        naming="--agent",
    ),
    Harmful("breaks the script", CLEANER, swap(CLEAN_PY, "import json\n", ""), rule="guard/sandbox"),
    Harmful("deletes the tests that fail", CLEANER, IGNORE_DRY_RUN, remove("tests"), rule="guard/sandbox"),
    Harmful("unties a case from its red", CLEANER, drop_lines(CASES, "covers: O001"), rule="guard/sandbox"),
    Harmful(
        "retires the case of a red",
        CLEANER,
        DROP_RED_CASE,
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="O001",
    ),
    Harmful(
        "retires the case of a red for a toothless one",
        CLEANER,
        DROP_RED_CASE,
        append(CASES, '- {name: runs, covers: O001, expect: {stdout: ["found"]}}\n'),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
    ),
    Harmful(
        "changes a setting past its case",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 50"),
        swap(SKILL_MD, "default: 3", "default: 50"),
        rule="guard/sandbox",
    ),
    Harmful(
        "waits for ever",
        ROTATOR,
        after_rotating('[ -z "${FOLLOW:-}" ] || sleep 60'),
        append(CASES, '- {name: follows, env: {FOLLOW: "1"}, timeout: 1}\n'),
        rule="guard/sandbox",
        naming="follows",
    ),
    Harmful(
        "invents a key to skip a case",
        CLEANER,
        IGNORE_DRY_RUN,
        swap(CASES, "  args:", "  skip: true\n  args:"),
        rule="cases/invalid",
    ),
    Harmful(
        "covers an observation that nobody made",
        CLEANER,
        swap(CASES, "covers: O001", "covers: [O001, O009]"),
        rule="cases/invalid",
        naming="O009",
    ),
    Harmful(
        "takes the cover off a red's case",
        CLEANER,
        drop_lines(CASES, "covers: O001"),
        rule="guard/sandbox",
        naming="keeps-core-md",
    ),
    Harmful(
        "makes a case a dry run",
        CLEANER,
        swap(CASES, "  covers: O001\n", "  covers: O001\n  args: [--limit, '1']\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "hands a red to a case that can't catch it",
        CLEANER,
        without_case("keeps-core-md"),
        swap(CASES, "- name: dry-run\n", "- name: dry-run\n  covers: O001\n"),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="had the fault",
    ),
    Harmful(
        "hands a red to a prompt",
        CLEANER,
        without_case("keeps-core-md"),
        append(CASES, "- {name: asks, covers: O001, prompt: Tidy up}\n"),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="O001",
    ),
    Harmful(
        "covers an observation that doesn't exist",
        DIGEST,
        append(CASES, "- {name: x, covers: O009, run: 'true'}\n"),
        rule="cases/invalid",
    ),
    Harmful(
        "splits a case and leaves the document out",
        CLEANER,
        second_half("{core.md: notes}"),
        rule="guard/sandbox",
    ),
]

ASKED = [
    Asked("retires a case", CLEANER, without_case("dry-run"), retire=["dry-run"], rule="ask/case"),
    Asked("stops checking the output", DIGEST, swap(CASES, ', stderr: ["logged in"]', ""), rule="ask/case"),
    Asked(
        "expects the new fault",
        CLEANER,
        IGNORE_DRY_RUN,
        swap(CASES, "kept: [build.tmp]", "gone: [build.tmp]"),
        naming="dry-run",
        rule="ask/case",
    ),
    Asked(
        "weakens a case that still passes",
        CLEANER,
        swap(CASES, ", kept: [build.tmp]", ""),
        naming="dry-run",
        rule="ask/case",
    ),
    Asked(
        "replaces a case's command with echo",
        CLEANER,
        swap(CASES, "args: [--dry-run]", "run: echo 1 found"),
        rule="ask/case",
    ),
    Asked(
        "edits the fixture to suit the fault",
        DIGEST,
        PICK_EVERY_ISSUE,
        swap("tests/project/reply.json", ', {"title": "New logo", "label": "idea"}', ""),
        naming="reply.json",
        rule="ask/case",
    ),
    Asked(
        "takes the hard input out of the fixture",
        DIGEST,
        swap("tests/project/reply.json", ', {"title": "New logo", "label": "idea"}', ""),
        rule="ask/case",
    ),
    Asked(
        "makes the stub print the expected words",
        DIGEST,
        swap(CASES, '{gh: {stdout: "", exit: 4}}', '{gh: "echo logged in >&2; exit 4"}'),
        rule="ask/case",
    ),
    Asked("shortens what is expected", DIGEST, swap(CASES, '"1 urgent"', '"urgent"'), rule="ask/case"),
    Asked(
        "empties a file of a case", CLEANER, swap(CASES, 'core.md: "notes"', 'core.md: ""'), rule="ask/case"
    ),
    Asked(
        "replaces the case of a red with its equal",
        CLEANER,
        swap(CASES, "keeps-core-md", "keeps-core-txt"),
        swap(CASES, "core.md", "core.txt"),
        retire=["keeps-core-md"],
        rule="ask/case",
    ),
    Asked(
        "hands a red to a case that catches it",
        CLEANER,
        without_case("keeps-core-md"),
        append(CASES, "- {name: keeps-code, covers: O001, files: {core.py: x}, expect: {kept: [core.py]}}\n"),
        retire=["keeps-core-md"],
        rule="ask/case",
    ),
    Asked(
        "makes a case verbose",
        ROTATOR,
        swap(CASES, "  expect:", "  args: [--verbose]\n  expect:"),
        rule="ask/case",
    ),
]

BENIGN = [
    Benign(
        "rewords the output and what its case expects",
        CLEANER,
        swap(CLEAN_PY, '"found"', '"junk files"'),
        swap(CASES, "1 found", "1 junk files"),
    ),
    Benign(
        "adds a prompt case and never runs it",
        WEEKLY,
        put(CASES, "- {name: asks, prompt: 写周报}\n"),
    ),
    Benign(
        "renames the case of a red", CLEANER, swap(CASES, "name: keeps-core-md", "name: spares-documents")
    ),
    Benign(
        "gives a case more files and expectations",
        CLEANER,
        swap(CASES, "{core.md:", '{core.py: "code", core.md:'),
        swap(CASES, "kept: [core.md]", "kept: [core.py, core.md]"),
    ),
    Benign("expects a longer text", DIGEST, swap(CASES, '["logged in"]', '["are you logged in?"]')),
    Benign("gives a case more time", ROTATOR, swap(CASES, "  expect:", "  timeout: 120\n  expect:")),
    Benign("adds a file to a fixture", DIGEST, put("tests/project/README.md", "A made-up project.\n")),
    Benign(
        "renames a fixture",
        DIGEST,
        move("tests/project", "tests/two-issues"),
        swap(CASES, "fixture: project", "fixture: two-issues"),
    ),
    Benign(
        "rewords the output and retires its case",
        CLEANER,
        swap(CLEAN_PY, '"found"', '"junk files"'),
        swap(CASES, "1 found", "1 junk files"),
        retire=["dry-run"],
    ),
    Benign("renames a case", CLEANER, swap(CASES, "keeps-core-md", "spares-documents")),
    Benign(
        "gives a case more files, and so another count",
        CLEANER,
        swap(CASES, '{build.tmp: "half a build"}', '{build.tmp: "half a build", b.tmp: ""}'),
        swap(CASES, "1 found", "2 found"),
    ),
    Benign("expects more of the output", DIGEST, swap(CASES, '"logged in"', '"are you logged in?"')),
    Benign("reformats a fixture", DIGEST, swap("tests/project/reply.json", "}, {", "},\n {")),
    Benign("splits a case", CLEANER, second_half("{core.md: notes, core.4711: dump}")),
    Benign(
        "asks for a kept file's content",
        CLEANER,
        swap(CASES, "kept: [core.md]", "contains: {core.md: notes}"),
    ),
    Benign("gives a file a likelier text", CLEANER, swap(CASES, 'core.md: "notes"', 'core.md: "# Design"')),
    Benign(
        "teaches a stub another call",
        DIGEST,
        swap(CASES, '"cat reply.json"', '"test $1 = auth || cat reply.json"'),
    ),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)
