"""Where the quick way gives an answer, it is pydantic's."""

from contextlib import suppress
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.formats import cases
from skillsmith.formats.everyday import Unusual, shaped
from skillsmith.formats.shapes import validator
from skillsmith.settings import Settings

TEXT = st.sampled_from(["", "a", "0", "007", "-1", "1.5", " 1", "1\n", "１", "1_0", "true", "9" * 30, "中"])
KEYS = st.sampled_from([key.name for shape in (cases.Expect, cases.Stub) for key in fields(shape)] + ["x"])
VALUES = st.recursive(
    st.none() | TEXT, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2)
)


@pytest.mark.parametrize("shape", [cases._Written, cases.Expect, cases.Stub, Settings])
@given(value=VALUES)
def test_each_key_with_any_value(shape, value):
    for name in [key.name for key in fields(shape)] + ["unknown"]:
        for data in ({name: value}, {"name": "a", name: value}):
            with suppress(Unusual):
                assert repr(shaped(shape, data)) == repr(validator(shape).validate_python(data))


def test_usual_cases_need_no_pydantic(monkeypatch):
    monkeypatch.delattr("skillsmith.formats.shapes.validator")
    text = "- {name: a, files: {b: c}, timeout: 5, stubs: {gh: {exit: 1}}, expect: {exit: 2, kept: [b]}}\n"
    (case,) = cases.parse(text)
    assert (case.timeout, case.stubs) == (5, {"gh": cases.Stub(exit=1)})
    assert case.expect == cases.Expect(2, kept=("b",))
