import pytest

from skillsmith.logs.ids import next_id, resolve


def test_the_next_id_follows_the_highest_of_its_letter():
    assert next_id("O", []) == "O001"
    assert next_id("O", ["O001", "o7", "O005-k3f", "R020", "OBS-31"], "x9z") == "O008-x9z"
    assert next_id("R", ["R999"]) == "R1000"


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("o6", ["O006-a1b", "O006-k3f"]),
        ("o6-K3F", ["O006-k3f"]),
        ("O007", ["O007"]),
        ("o7", ["O007", "O007-k3f"]),
        ("obs-1", ["OBS-1"]),
        ("O006-zzz", []),
        ("R006", []),
        ("", []),
    ],
)
def test_what_a_typed_id_may_name(typed, named):
    assert resolve(typed, ["O006-k3f", "O006-a1b", "O007", "O007-k3f", "OBS-1"]) == named
