import pytest

from tests.trackers.visual.scenes import two_squares


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    return two_squares(tmp_path_factory.mktemp("squares"))
