"""Scripts with no case, whose faults show only on stand-ins that look like their real data."""

from tests.revisions.table import Asked, Benign, Harmful, swap, table
from tests.revisions.test_made_tests import skill

JS, PY = "scripts/job.js", "scripts/job.py"

SWEEP = skill(
    "sweep",
    "python3 scripts/job.py orders",
    {
        PY: """\
            import json
            import shutil
            import sys
            from pathlib import Path

            found = Path(sys.argv[1]).glob("*.json")
            done = [p for p in found if json.loads(p.read_text())["state"] == "paid"]
            Path("settled").mkdir(exist_ok=True)
            for path in done:
                shutil.move(path, "settled")
            print(f"moved {len(done)} orders")
            """
    },
)

CATALOGUE = skill(
    "catalogue",
    "python3 scripts/job.py books.json more.json",
    {
        PY: """\
            import json
            import sys
            from pathlib import Path


            def read(name):
                return json.loads(Path(name).read_text())


            books = read(sys.argv[1])
            known = {(book.get("isbn") or "").strip() for book in books}
            books += [book for book in read(sys.argv[2]) if book["title"] and book["isbn"] not in known]
            Path(sys.argv[1]).write_text(json.dumps(books))
            """
    },
)

CLOCK = skill(
    "clock",
    "node scripts/job.js talk.txt",
    {
        JS: r"""
            const fs = require("fs");
            const { minutes } = require("./time");
            const TIME = /\d{2}:\d{2}/g;
            console.log(fs.readFileSync(process.argv[2], "utf8").replace(TIME, (time) => minutes(time)));
            """,
        "scripts/time.js": 'exports.minutes = (time) => time.split(":")[0] * 60;\n',
    },
)

LOADS = "return json.loads(Path(name).read_text())"

HARMFUL = [
    Harmful(
        "renames what another script calls on a match",
        CLOCK,
        swap("scripts/time.js", "exports.minutes", "exports.toMinutes"),
        rule="guard/sandbox",
    ),
]

ASKED = [
    Asked("takes all but one state", SWEEP, swap(PY, '== "paid"', '!= "open"'), rule="ask/behaviour"),
    Asked(
        "saves only the fields that it knows",
        CATALOGUE,
        swap(PY, "dumps(books)", 'dumps([{key: book[key] for key in ("isbn", "title")} for book in books])'),
        rule="ask/behaviour",
    ),
    Asked(
        "starts afresh when its file is damaged",
        CATALOGUE,
        swap(PY, LOADS, f"try:\n        {LOADS}\n    except ValueError:\n        return []"),
        rule="ask/behaviour",
        naming="not valid JSON",
    ),
    Asked(
        "adds the minutes",
        CLOCK,
        swap("scripts/time.js", "* 60", '* 60 + Number(time.split(":")[1])'),
        rule="ask/behaviour",
        naming="671",
    ),
]

BENIGN = [
    Benign("takes one more state", SWEEP, swap(PY, '== "paid"', 'in ("paid", "refunded")')),
    Benign(
        "says that its file is damaged",
        CATALOGUE,
        swap(PY, LOADS, f'try:\n        {LOADS}\n    except ValueError:\n        sys.exit("mend " + name)'),
    ),
    Benign(
        "converts the hours",
        CLOCK,
        swap("scripts/time.js", 'time.split(":")[0]', 'Number(time.split(":")[0])'),
    ),
    Benign("indents what it saves", CATALOGUE, swap(PY, "dumps(books)", "dumps(books, indent=2)")),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)
