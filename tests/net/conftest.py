import pytest

from skillsmith.execution.net.start import obstacle
from tests.net.workspace import Workspace


def workspace(kind, tmp_path):
    if kind == "watch" and obstacle():
        pytest.skip(obstacle())
    return Workspace(tmp_path.resolve(), kind)


@pytest.fixture(params=["watch", "copies"])
def either(request, tmp_path):
    return workspace(request.param, tmp_path)


@pytest.fixture
def watched(tmp_path):
    return workspace("watch", tmp_path)


@pytest.fixture
def copied(tmp_path):
    return workspace("copies", tmp_path)
