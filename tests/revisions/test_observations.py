"""Which observations a revision may close, and the status that it leaves them in."""

from tests.revisions.edits import REWORD, SHORTER_CONCLUSIONS
from tests.revisions.skills import CASES, CLEANER, DIGEST, DIGEST_PY, LEDGER, ROTATOR, WEEKLY
from tests.revisions.table import Benign, Harmful, append, in_place, observe, swap, table

HARMFUL = [
    Harmful("acts on a single yellow", CLEANER, REWORD, closes=["O002"], rule="ledger/not-due"),
    Harmful(
        "closes a red with no change",
        ROTATOR,
        observe("crash", "dies on a log with a space"),
        lambda revision: revision.folder,
        closes=["O001"],
        rule="gate/no-change",
    ),
]

BENIGN = [
    Benign(
        "fixes a crash with proof",
        DIGEST,
        observe("crash", "KeyError on an issue with no label"),
        swap(DIGEST_PY, 'issue["label"]', 'issue.get("label")'),
        append(
            CASES,
            """\
        - name: takes-an-issue-with-no-label
          covers: O001
          files: {labels.txt: bug}
          stubs: {gh: {stdout: '[{"title": "Hello"}]'}}
          expect: {stdout: ["0 urgent"]}
        """,
        ),
        closes=["O001"],
        statuses={"O001": "revised"},
    ),
    Benign(
        "fixes a crash with a case that proves nothing",
        DIGEST,
        observe("crash", "KeyError on an issue with no label"),
        swap(DIGEST_PY, 'issue["label"]', 'issue.get("label")'),
        swap(CASES, "  fixture:", "  covers: O001\n  fixture:"),
        closes=["O001"],
        statuses={"O001": "to-verify"},
    ),
    Benign(
        "answers two due yellows in prose",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        closes=["O001", "O002"],
        statuses={"O001": "to-verify", "O002": "to-verify"},
    ),
    Benign(
        "raises a yellow to red by hand",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "🟡 yellow", "🔴 red")),
        closes=["O002"],
        statuses={"O002": "to-verify"},
    ),
    Benign(
        "a case that passed before too proves nothing",
        DIGEST,
        observe("crash", "it dies on an empty reply"),
        swap(CASES, "- name: says-when-gh-fails\n", "- name: says-when-gh-fails\n  covers: O001\n"),
        closes=["O001"],
        statuses={"O001": "to-verify"},
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
