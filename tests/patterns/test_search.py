import pytest

from skillsmith.findings import Refused
from skillsmith.patterns import PatternList, witness, witnesses


@pytest.mark.parametrize(
    ("inside", "outside", "expected"),
    [
        (["core.*"], ["core.[0-9]*"], "core.md"),
        (["core.[0-9]*"], [], "core.1234"),
        (["docs/"], [], "docs/notes.md"),
        (["*.md"], ["docs/*.md"], "notes.md"),
        (["plan.md"], ["/plan.md"], "docs/plan.md"),
        (["docs/**"], ["*.md"], "docs/notes.txt"),
        (["*.log"], ["*[a-z].log"], "2027.log"),
        (["README*"], [], "README.md"),
        (["*secret*"], [], "secret.md"),
        ([".*"], [], ".notes"),
        (["报告*"], [], "报告.md"),
        (["*.tmp"], ["*.tmp", "!keep.tmp"], "keep.tmp"),
        (["docs/*.md"], ["*.md"], None),
        (["docs/"], ["docs/", "!docs/plan.md"], None),
        (["*.[ab]"], ["*.a", "*.b"], None),
        (["./x", "../x", "a//b", ".", ".."], [], None),
    ],
)
def test_witnesses_are_names_that_people_have(inside, outside, expected):
    assert witness([inside], [outside]) == expected


def test_a_witness_in_two_lists():
    assert witness([["*.tmp"], ["docs/"]]) == "docs/notes.tmp"


def test_each_pattern_gets_its_own_witness():
    found = witnesses([["*.tmp", "docs/a.md", "*.bak"]], [["docs/"]])
    assert list(found) == [("*.tmp", "notes.tmp"), ("*.bak", "notes.bak")]


def test_a_repeated_list_needs_no_search():
    patterns = ["*a" + "?" * 40, "!*b" + "?" * 40]
    assert witness([patterns], [[*patterns, "more"]], budget=0) is None


def test_many_infixes_stay_far_within_the_budget():
    words = [f"{a}{b}{c}x" for a in "abcde" for b in "fghijklm" for c in "nopqr"]
    narrow, wide = [f"*{word}*.md" for word in words], [f"*{word}*" for word in words]
    assert witness([narrow], [wide], budget=50_000) is None


def test_an_exponential_search_is_refused():
    tail = "?" * 20
    with pytest.raises(Refused) as refusal:
        witness([["*", f"!*a{tail}"]], [["*", f"!*a{tail}", "!*[c]", "*c"]], budget=20_000)
    assert refusal.value.findings[0].rule == "policy/too-complex"


def test_stars_inside_a_name_do_not_cross_folders():
    assert [PatternList(["a**/b"]).matches(path) for path in ("ax/b", "a/x/b", "ab")] == [True, False, False]


def test_matching_is_the_same_after_it_has_forgotten(monkeypatch):
    monkeypatch.setattr(PatternList, "_MAX_REMEMBERED_BITS", 20_000)
    matches = PatternList(["*1????"]).matches
    assert [n for n in range(256) if matches(f"{n:08b}")] == [n for n in range(256) if n & 16]
