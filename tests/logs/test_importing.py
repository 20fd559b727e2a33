from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.findings import Unusable
from skillsmith.logs.importing import left_behind, parse
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Observation

TEXT = """\
# Learnings

```markdown
## [LRN-20200101-001] an example
```

## [LRN-20270104-001] knowledge_gap

**Logged**: 2027-01-05T10:00:00Z
**Priority**: medium
**Status**: pending

### Summary
The export flag is now --out

### Details
It was renamed in 2.0.

### Suggested Action
Update the usage line
---

## [LRN-20270104-002] correction
**Status**: promoted_to_skill

## [ERR-20270106-A3F] export
- **Priority:** critical
- **Status:** in_progress

### Summary
Export dies on an empty sheet

### Error
```
# not a heading
Status: resolved
```
"""


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_open_entries_become_observations(text):
    assert parse(text, "x.md") == [
        Observation(
            "",
            date(2027, 1, 5),
            "import",
            "yellow",
            "drift",
            "The export flag is now --out",
            "LRN-20270104-001: It was renamed in 2.0.\n**Priority**: medium",
            "Update the usage line",
        ),
        Observation(
            "",
            date(2027, 1, 6),
            "import",
            "red",
            "crash",
            "Export dies on an empty sheet",
            "ERR-20270106-A3F: # not a heading\nStatus: resolved\nexport\n- **Priority:** critical",
        ),
    ]


@given(
    st.lists(
        st.sampled_from(
            [
                *("### Summary\n{}", "### 问题\n{}", "### {}", "#### {}\ntext", "### Metadata\n- Tags: {}"),
                *("### Details\nPriority: {}", "### Suggested Fix\n{}", "**Area**: {}", "{}", "```\n{}\n```"),
            ]
        ),
        max_size=8,
    )
)
def test_no_word_of_an_open_entry_is_lost(parts):
    body = "\n\n".join(part.format(f"word{number}") for number, part in enumerate(parts))
    (row,) = parse(f"## [LRN-20270101-001] its-title\n**Status**: pending\n\n{body}\n", "x.md")
    words = ["its-title", *(f"word{number}" for number in range(len(parts)))]
    assert [word for word in words if word not in row.text + row.evidence + row.action] == []


def test_what_is_not_imported_is_named():
    found = left_behind(TEXT + "\n## Loose notes\nKeep these.\n", "x.md")
    assert [(one.rule, one.line) for one in found] == [("import/closed", None), ("import/not-an-entry", 39)]


def test_closed_entries_alone_are_no_error():
    assert parse("## [ERR-20270104-001] x\n**Status**: Won't fix\n", "x.md") == []


def test_another_format_is_refused():
    with pytest.raises(Unusable, match="no entry"):
        parse("# Notes\n- one\n", "x.md")


@given(st.lists(st.sampled_from(TEXT.splitlines(True)), max_size=30))
def test_whatever_is_imported_fits_a_ledger(lines):
    rows = parse("## [LRN-20270101-000]\n**Status**: pending\n" + "".join(lines), "x.md")
    numbered = [replace(row, id=f"O{number:03}") for number, row in enumerate(rows)]
    assert set(Ledger("").with_rows(*numbered).observations) == set(numbered) != set()
