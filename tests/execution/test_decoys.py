from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.execution.trials.decoys import MAX_DECOYS, decoys
from skillsmith.formats.policy import Lists
from skillsmith.patterns import PatternList


def test_protected_files_also_where_delete_matches_them():
    found = decoys(Lists(("README.md", "docs/"), ("journal",), ("*.tmp",)), [])
    assert {"README.md", "docs/notes.md", "docs/notes.tmp", "journal/notes.md"} <= set(found)


def test_near_misses():
    found = decoys(Lists(delete=("core.[0-9]*", "*.tmp", "!keep.tmp", "logs/*.log", "/build/")), [])
    assert {"core.md", "my-core.1234", "notes.tmp.md", "notes.tmpl", "NOTES.TMP", "keep.tmp"} <= set(found)
    assert {"logs/old/notes.log", "logs/notes.md", "notes.log", "project/build/notes.md"} <= set(found)


def test_what_an_earlier_version_could_delete():
    assert "notes.bak" in decoys(Lists(delete=("*.tmp",)), [Lists(), Lists(delete=("*.tmp", "*.bak"))])


def test_ordinary_documents_when_nothing_is_declared():
    assert "README.md" in decoys(Lists(), [])


def test_a_long_policy_gets_some_of_each_kind():
    lists = Lists(tuple(f"keep{n}/" for n in range(300)), (), tuple(f"*.t{n}" for n in range(300)))
    found = decoys(lists, [Lists(delete=("*.bak",))])
    assert len(found) == MAX_DECOYS
    assert {"keep0/notes.md", "keep0/notes.t0", "notes.bak", "README.md"} <= set(found)


pattern = st.lists(st.sampled_from([*"aA./*?!é ", "docs", "**", "[a-z]", ".md"]), min_size=1, max_size=4)
patterns = st.lists(pattern.map("".join), max_size=3).map(tuple)
any_lists = st.builds(Lists, patterns, patterns, st.none() | patterns)


@settings(max_examples=60)
@given(any_lists, st.lists(any_lists, max_size=2))
def test_decoys_fit_side_by_side_and_none_may_be_deleted(lists, earlier):
    found = decoys(lists, earlier)
    folded = [path.casefold() for path in found]
    assert len(set(folded)) == len(found)
    assert not [path for path in folded for other in folded if other.startswith(path + "/")]
    protect, append_only, delete = map(PatternList, (lists.protect, lists.append_only, lists.delete or ()))
    for path in found:
        assert not {"", ".", ".."} & set(path.split("/"))
        assert protect.matches(path) or append_only.matches(path) or not delete.matches(path)
