import pytest

from uwdash.detect.appearance import fingerprint
from uwdash.errors import InputError


@pytest.fixture(scope="session")
def backbone():
    """The name of a small timm model that has been downloaded."""
    pytest.importorskip("timm")
    name = "timm/mobilenetv3_small_100.lamb_in1k"
    try:
        fingerprint(name)
    except InputError as error:
        pytest.skip(str(error))
    return name
