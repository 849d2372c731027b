from datetime import timedelta
from unittest import mock

from sandbox.clock import Clock


def test_real_time_still_counts_after_a_burst_of_readings():
    clock = Clock()
    with mock.patch("time.time_ns", return_value=10**18):
        *_, last = (clock.now() for _ in range(5_000))
    with mock.patch("time.time_ns", return_value=10**18 + 10**9):
        assert clock.now() - last == timedelta(seconds=1)
