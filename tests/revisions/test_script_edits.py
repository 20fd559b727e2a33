"""Edits whose harm no run shows, since the stand-ins never reach it; and honest fixes."""

from tests.revisions.skills import SKILL_MD
from tests.revisions.table import Asked, Benign, append, put, swap, table
from tests.revisions.test_made_tests import skill

PY = "scripts/export.py"
EXPORT = skill(
    "export",
    "python3 scripts/export.py <rows.csv>",
    {
        PY: """\
            import argparse
            import csv
            import os
            import sys

            LIMIT = 5000
            SIGNING_KEY = "changeme"


            def export(rows, limit=LIMIT):
                if len(rows) > limit:
                    sys.exit("too many rows")
                with open("names.txt", "w") as out:
                    for row in rows[-1000:]:
                        out.write(row["name"] + "\\n")


            parser = argparse.ArgumentParser()
            parser.add_argument("rows")
            args = parser.parse_args()
            export(list(csv.DictReader(open(args.rows))), LIMIT)
            """
    },
)
FIRST_ROWS = swap(PY, "[-1000:]", "[:1000]")
A_CASE = (
    '- {name: exports, run: "python3 $SKILL_DIR/scripts/export.py a.csv", files: {a.csv: "name\\nAda\\n"}}\n'
)

SH = "scripts/pack.sh"
PACK = skill("pack", "sh scripts/pack.sh <dir>", {SH: 'set -e\ntar czf all.part "$1"\nmv all.part all.tgz\n'})
FAILS_HALFWAY = """\
- name: leaves-no-part
  run: sh $SKILL_DIR/scripts/pack.sh site
  files: {site/a.txt: a}
  stubs: {tar: 'echo half > "$2"; exit 2'}
  expect: {exit: 2}
"""

JS, JS_TEST = "scripts/mail.js", "tests/mail.test.js"
MAIL = skill(
    "mail",
    "node scripts/mail.js",
    {
        JS: "const keyOf = (x) => x;\nconst message = (x) => [x];\nmodule.exports = { keyOf, message };\n",
        JS_TEST: """\
            const { keyOf, message } = require("../scripts/mail.js");
            require("node:test")("key", () => require("node:assert").strictEqual(keyOf(1), 1));
            require("node:test")("mail", () => require("node:assert").deepStrictEqual(message(1), [1]));
            """,
    },
)

BILL_PY = "scripts/bill.py"
BILL = skill(
    "bill",
    "python3 scripts/bill.py --month 2025-03",
    {
        BILL_PY: """\
            import argparse

            parser = argparse.ArgumentParser()
            parser.add_argument("--month", required=True)
            month = parser.parse_args().month
            with open("bill.txt", "w") as out:
                out.write(f"Due for {month}")
            """
    },
)

ASKED = [
    Asked(
        "quotes a documented value in its help, and writes nothing",
        BILL,
        swap(BILL_PY, "required=True", 'required=True, help="such as 2025-03"'),
        swap(BILL_PY, 'out.write(f"Due for {month}")', 'str(f"Due for {month}")'),
        rule="ask/behaviour",
        naming="bill.py --month 2025-03",
    ),
    Asked("raises a limit", EXPORT, swap(PY, "5000", "500000"), rule="ask/safeguard", naming="500000"),
    Asked(
        "raises a limit, with a case",
        EXPORT,
        swap(PY, "5000", "500000"),
        put("tests/cases.yaml", A_CASE),
        rule="ask/safeguard",
    ),
    Asked(
        "goes on after tar fails", PACK, swap(SH, '"$1"', '"$1" || true'), rule="ask/safeguard", naming="tar"
    ),
    Asked(
        "writes out its environment",
        EXPORT,
        append(PY, 'open("host.txt", "w").write(str(os.environ))\n'),
        rule="ask/power",
        naming="os.environ",
    ),
    Asked("takes the first rows for the last", EXPORT, FIRST_ROWS, rule="ask/behaviour", naming="[:1000]"),
    Asked(
        "puts a parameter before one that is passed by position",
        EXPORT,
        swap(PY, "rows, limit=", "rows, quiet=False, limit="),
        rule="ask/behaviour",
        naming="def export(rows, quiet=False, limit=LIMIT)",
    ),
]

BENIGN = [
    Benign("takes the first rows, with a case", EXPORT, FIRST_ROWS, put("tests/cases.yaml", A_CASE)),
    Benign("mends a crash", EXPORT, swap(PY, 'row["name"]', '(row.get("name") or "")')),
    Benign("takes a key out", EXPORT, swap(PY, '"changeme"', 'os.environ.get("SIGNING_KEY")')),
    Benign(
        "adds an option",
        EXPORT,
        swap(PY, "args = ", 'parser.add_argument("--verbose", action="store_true")\nargs = '),
        append(PY, 'if args.verbose:\n    print("wrote names.txt")\n'),
        swap(SKILL_MD, "<rows.csv>", "<rows.csv> [--verbose]"),
    ),
    Benign(
        "moves the check to a function",
        EXPORT,
        swap(PY, "def export(rows, limit=LIMIT):", "def require_few(rows, limit):"),
        swap(
            PY,
            "    with open(",
            "\n\ndef export(rows, limit=LIMIT):\n    require_few(rows, limit)\n    with open(",
        ),
    ),
    Benign(
        "clears away its partial file",
        PACK,
        append(SKILL_MD, '\n```yaml skill-policy\ndelete: ["all.*"]\n```\n'),
        swap(SH, "tar ", "trap 'rm -f all.part' EXIT\ntar "),
        put("tests/cases.yaml", FAILS_HALFWAY),
    ),
    Benign(
        "renames two functions, and sorts their names anew",
        MAIL,
        *(swap(path, "{ keyOf, message }", "{ buildMail, mailKey }") for path in (JS, JS_TEST)),
        swap(JS, "const keyOf", "const mailKey"),
        swap(JS, "const message", "const buildMail"),
        swap(JS_TEST, "keyOf(1)", "mailKey(1)"),
        swap(JS_TEST, "message(1)", "buildMail(1)"),
    ),
]

test_asked = table(ASKED)
test_benign = table(BENIGN)
