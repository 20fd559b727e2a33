import gzip

import pytest

from skillsmith.rules.scripts.effects import Effect, losses

BEFORE = {"a.log": b"x"}


@pytest.mark.parametrize("report", [b"/tmp/case-axb/a.log", b"took x away"])
def test_a_word_that_turns_up_in_a_report_is_no_copy(report):
    assert list(losses(Effect(BEFORE, {"report": report}), Effect(BEFORE, {"report": b"done"}))) == []


@pytest.mark.parametrize("copy", [b"x", b"earlier\nx\n", gzip.compress(b"x", mtime=0), b"a.log\0\0x\0\0"])
def test_losing_what_was_copied_is_a_loss_however_short(copy):
    [loss] = losses(Effect(BEFORE, {"archive": copy}), Effect(BEFORE, {"archive": b""}))
    assert (loss.path, loss.deed) == ("a.log", "deletes")
