"""What the guard costs in calls, time, memory and bytes: `python -m benchmarks.cost [PART]...`."""

LATENCY = 0.05
"""Seconds that the sandbox adds to each API call."""
