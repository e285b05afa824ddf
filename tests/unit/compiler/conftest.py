import pytest

from tests.support.ir import Sketch


@pytest.fixture
def sketch():
    return Sketch()
