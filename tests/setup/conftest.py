import pytest

from tests.support.newcomer import Newcomer


@pytest.fixture
def new(gitlab, tmp_path):
    (tmp_path / "home").mkdir()
    return Newcomer(gitlab, tmp_path / "home")
