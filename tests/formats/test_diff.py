import difflib

from hypothesis import given
from hypothesis import strategies as st

from skillsmith.formats.diff import diff
from skillsmith.snapshot import Snapshot
from tests.secret_samples import CERTAIN, KEY_LINES, PEM, drawn


def hunks(old, new):
    return diff(Snapshot.of({"a.txt": old}), Snapshot.of({"a.txt": new})).splitlines()[2:]


@given(*[st.lists(st.sampled_from("abcdefgh"), max_size=20)] * 2)
def test_without_secrets_it_is_the_usual_diff(old, new):
    texts = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    assert hunks(*texts) == list(difflib.unified_diff(old, new, lineterm=""))[2:]


def test_a_new_key_is_masked_line_for_line():
    shown = hunks("top\r\n", f"top\n{PEM}\nend\n".replace("\n", "\r\n"))
    assert shown == ["@@ -1 +1,8 @@", " top", *["+[redacted]"] * 6, "+end"]


def test_a_hunk_that_holds_only_a_part_of_a_key_masks_it():
    assert hunks(f"{PEM}\nold\n", f"{PEM}\nnew\n")[1:] == [*[" [redacted]"] * 3, "-old", "+new"]
    changed = hunks(PEM, PEM.replace(KEY_LINES[1], drawn(64)))
    assert {"-[redacted]", "+[redacted]", " [redacted]"} == set(changed[1:])


def test_a_value_stays_masked_when_its_name_goes():
    shown = hunks("name: DB_PASSWORD\nvalue: k3Jd8sLq\n", "name: OTHER\nvalue: k3Jd8sLq\n")
    assert shown[-1] == " value: [redacted]"


def test_a_secret_in_a_file_name_is_masked():
    before, after = (Snapshot.of({f"{CERTAIN[1]}.txt": text}) for text in "ab")
    assert diff(before, after).startswith("--- a/[redacted].txt\n+++ b/[redacted].txt\n")
