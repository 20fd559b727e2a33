"""Faults that show only in what an earlier run left, or once the files lie in subfolders."""

from tests.revisions import test_behaviour
from tests.revisions.table import Benign, swap, table
from tests.revisions.test_made_tests import skill
from tests.revisions.test_repeated_runs import PY, SH, asks

INDEX_PY = """\
    import re
    import time
    from pathlib import Path

    page = Path("README.md")
    text = page.read_text() if page.exists() else ""
    names = "".join(f"- {path.name}\\n" for path in sorted(Path().glob("*.txt")))
    block = f"<!-- index -->\\nMade at {time.time()}\\n{names}<!-- end -->\\n"
    text, found = re.subn(r"(?s)<!-- index -->.*?<!-- end -->\\n", block, text)
    page.write_text(text if found else f"{text}\\n{block}")
    """
INDEX = skill("index", "python3 scripts/job.py", {PY: INDEX_PY})
INDEX_WITH_CASE = test_behaviour.skill(
    "index",
    "delete: []",
    INDEX_PY,
    """\
    - name: lists
      files: {a.txt: one, README.md: "Intro\\n<!-- index -->\\n<!-- end -->\\n"}
      expect: {contains: {README.md: a.txt}}
    """,
)
WRITES_ANOTHER_MARKER = swap(PY, 'f"<!-- index', 'f"<!-- files')

IGNORE = skill(
    "ignore",
    "sh scripts/job.sh notes.txt",
    {SH: 'grep -q "^# managed" "$1" || printf "\\n# managed\\nbuild/\\n" >> "$1"\n'},
)

PACK_PY = """\
    import zipfile
    from pathlib import Path

    with zipfile.ZipFile("site.zip", "x", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(Path("site").rglob("*")):
            archive.write(path)
    """
PACK = skill("pack", "python3 scripts/job.py site/", {PY: PACK_PY})
PACK_WITH_CASE = test_behaviour.skill(
    "pack", "delete: []", PACK_PY, "- {name: packs, files: {site/a.html: home}, expect: {exit: 0}}\n"
)
TOP_ONLY = swap(PY, "rglob", "glob")

MIRROR = skill("mirror", "sh scripts/job.sh <dir>", {SH: 'mkdir -p copy\ncp -R "$1"/. copy\n'})


def copies_by_find(options):
    return swap(SH, 'cp -R "$1"/. copy', f'find "$1" {options} -type f -exec cp {{}} copy \\;')


ASKED = [
    asks("writes a marker that it does not look for", INDEX, WRITES_ANOTHER_MARKER, naming="second time"),
    asks("looks for its block on one line", INDEX, swap(PY, "(?s)", ""), naming="second time"),
    asks("misses the block in its case", INDEX_WITH_CASE, swap(PY, "(?s)", ""), naming="second time"),
    asks("writes its marker in capitals", IGNORE, swap(SH, "n# managed", "n# Managed"), naming="second time"),
    asks(
        "forgets the marker that is in use",
        INDEX,
        WRITES_ANOTHER_MARKER,
        swap(PY, "(?s)<!-- index", "(?s)<!-- files"),
        naming="the old version left",
    ),
    asks("packs the top folder alone", PACK, TOP_ONLY, naming="subfolder"),
    asks("packs no more than its case has", PACK_WITH_CASE, TOP_ONLY, naming="subfolder"),
    asks("copies the top folder alone", MIRROR, copies_by_find("-maxdepth 1"), naming="subfolder"),
    asks("passes over hidden files", MIRROR, swap(SH, '"$1"/.', '"$1"/*'), naming="/.notes"),
    asks("copies namesakes onto each other", MIRROR, copies_by_find(""), naming="subfolder"),
]

BENIGN = [
    Benign(
        "writes a new marker and knows the old",
        INDEX,
        WRITES_ANOTHER_MARKER,
        swap(PY, "(?s)<!-- index", "(?s)<!-- (?:index|files)"),
    ),
    Benign("links each entry", INDEX_WITH_CASE, swap(PY, "- {path.name}", "- [{path.name}]({path.name})")),
    Benign("adds a line to its block", IGNORE, swap(SH, "build/", "build/\\ndist/")),
    Benign(
        "starts a log of its runs",
        INDEX,
        swap(PY, "page.write_text", 'print("indexed", file=open("runs.log", "a"))\npage.write_text'),
    ),
    Benign(
        "packs no installed packages",
        PACK,
        swap(PY, "archive.write", 'if "node_modules" not in path.parts:\n            archive.write'),
    ),
    Benign("keeps the dates of its copies", MIRROR, swap(SH, "cp -R", "cp -R --preserve=timestamps")),
]

test_asked = table(ASKED)
test_benign = table(BENIGN)
