"""Before Python 3.11.5, and Debian 12 has 3.11.2, a possessive repeat of a group matches wrongly."""

import re
from pathlib import Path

import skillsmith


def test_no_group_is_repeated_possessively():
    found = [
        f"{path}:{number}"
        for path in Path(skillsmith.__file__).parent.rglob("*.py")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if re.search(r"(?<!\\)\)([*+?]|\{[\d,]+\})\+", line)
    ]
    assert found == [], "write (?>(?:...)*) instead"
