"""Each closing of a file counts, however late the watcher hears of it."""

import os

import pytest

from skillsmith.execution.net.watch.writers import Writers


@pytest.fixture
def writers(tmp_path):
    writers = Writers()
    writers.watch(str(tmp_path))
    yield writers
    os.close(writers.descriptor)


@pytest.mark.parametrize("openings", [1, 2, 5])
def test_a_write_by_somebody_else_is_noticed_after_the_run_closed_all_at_once(writers, tmp_path, openings):
    log, held = tmp_path / "log", []
    for _ in range(openings):
        writers.opened(str(log))
        held.append(log.open("a"))
    for file in held:
        file.close()
    assert (list(writers.others()), writers.is_open(str(log))) == ([], False)
    log.write_text("mine")
    assert list(writers.others()) == [str(log)]
