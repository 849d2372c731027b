"""Under caps on memory and processor time. `benchmarks/parsers.py` also runs the costly ones."""

import pytest

from tests.parsers.bombs import BOMBS, COSTLY, LIMITS
from tests.parsers.capped import CAN_CAP, capped
from tests.parsers.readers import READERS

pytestmark = pytest.mark.skipif(not CAN_CAP, reason="needs Linux, to cap a process's memory")


def fault_of(check, reader):
    READERS[reader].refusal(READERS[reader].sample.encode())  # Otherwise each child would load the code anew.
    return capped(check).fault


@pytest.mark.parametrize("name", [name for name in BOMBS if not COSTLY.search(name)])
def test_a_bomb_is_read_or_refused_within_the_caps(name):
    assert fault_of(BOMBS[name].check, BOMBS[name].reader) == ""


@pytest.mark.parametrize("name", [name for name in LIMITS if not COSTLY.search(name)])
def test_just_past_a_limit_the_refusal_names_it(name):
    assert fault_of(LIMITS[name].check_past, LIMITS[name].reader) == ""


def test_the_caps_stop_a_process():
    assert "MemoryError" in capped(bytes, 2 << 30).fault
    assert "CPU" in capped(lambda: all(iter(lambda: True, False)), seconds=1).fault
