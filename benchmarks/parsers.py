"""Gives every reader of outside text spoiled samples, bombs and its stated limits, under caps on memory and time.

Arguments, if any, are the parts to run: spoiled, stretched, bombs, limits, replies.
"""

import random
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import SearchStrategy

from tests.parsers.bombs import BOMBS, KIB, LIMITS
from tests.parsers.capped import SECONDS, capped
from tests.parsers.readers import READERS, Reader
from tests.parsers.replies import served_replies
from tests.parsers.spoiling import spoiled, stretched, stretchings, with_each_odd_value

SEED = 2
EXAMPLES = 100
REPLY_EXAMPLES = 300
STRETCHINGS = 15
SHORT, LONG = 8 * KIB, 128 * KIB
SEARCH_SECONDS = 300


@dataclass
class Tally:
    inputs: int = 0
    refused: int = 0
    slowest: float = 0
    faults: dict[str, str] = field(default_factory=dict)
    """One example for each place in the code."""

    def attempt(self, refusal: Callable[[Any], object], given: Any) -> float:
        began = time.thread_time()
        self.inputs += 1
        try:
            self.refused += bool(refusal(given))
        except Exception as error:
            last = "".join(traceback.format_exception(error, limit=-3))
            self.faults.setdefault(
                last.rpartition('  File "')[2].partition("\n")[0], f"{last}{given!r:.1000}"
            )
        seconds = time.thread_time() - began
        self.slowest = max(self.slowest, seconds)
        return seconds


def search(strategy: SearchStrategy, examples: int, attempt: Callable[[Any], object]) -> None:
    @seed(SEED)
    @settings(
        max_examples=examples,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def run(example: Any) -> None:
        attempt(example)

    run()


def spoil(reader: Reader) -> Tally:
    tally = Tally()
    search(spoiled(reader.sample, reader.syntax), EXAMPLES, lambda data: tally.attempt(reader.refusal, data))
    if reader.family == "Reports":
        for data in with_each_odd_value(reader.sample, reader.syntax):
            tally.attempt(reader.refusal, data)
    return tally


def stretch(reader: Reader) -> Tally:
    """The slowest at a small size is tried at a large one, where a square law is past the cap."""
    tally, every = Tally(), stretchings(reader.sample)
    chosen = random.Random(SEED).sample(every, min(STRETCHINGS, len(every)))
    size = len(reader.sample) + SHORT
    slowest = max(chosen, key=lambda each: tally.attempt(reader.refusal, stretched(each, size)))
    ended = capped(reader.refusal, stretched(slowest, LONG))
    tally.inputs, tally.slowest = tally.inputs + 1, ended.seconds
    if ended.fault:
        tally.faults["long"] = f"{ended.fault}: {slowest[1]!r} repeated after {slowest[0][-60:]!r}"
    return tally


def spoil_replies() -> Tally:
    tally = Tally()
    with served_replies() as replies:
        search(
            replies.spoilings(),
            REPLY_EXAMPLES,
            lambda each: tally.attempt(lambda own: replies.run(*own), each),
        )
    return tally


def checked(check: Callable[[], object]) -> Tally:
    tally = Tally()
    tally.attempt(lambda _: check(), None)
    return tally


def jobs() -> Iterator[tuple[str, str, str, Callable[[], Tally], int]]:
    """The part, the row of the table, the job's name, the job, and its cap in seconds."""
    for part, function in {"spoiled": spoil, "stretched": stretch}.items():
        for name, reader in READERS.items():
            row = f"{reader.family}, {part}"
            yield part, row, name, lambda function=function, reader=reader: function(reader), SEARCH_SECONDS
    yield "replies", "GitLab's replies, spoiled", "replies", spoil_replies, SEARCH_SECONDS
    for name, bomb in BOMBS.items():
        yield "bombs", "Bombs", name, lambda bomb=bomb: checked(bomb.check), SECONDS
    for name, limit in LIMITS.items():
        yield "limits", "At a limit", name, lambda limit=limit: checked(limit.check_at), SECONDS
        yield "limits", "Just past a limit", name, lambda limit=limit: checked(limit.check_past), SECONDS


def main() -> int:
    for reader in READERS.values():
        reader.refusal(reader.sample.encode())  # Loads the code once, for all the child processes.
    rows: dict[str, list[Tally]] = {}
    for part, row, name, job, seconds in jobs():
        if part in (sys.argv[1:] or [part]):
            ended = capped(job, seconds=seconds)
            tally = ended.value or Tally(1, faults={"stopped": ended.fault})
            rows.setdefault(row, []).append(tally)
            if tally.slowest > SECONDS / 2:
                print(f"Slow: {name} ({part}), {tally.slowest:.1f} s", file=sys.stderr, flush=True)
            for fault in tally.faults.values():
                print(f"FAULT in {name} ({part}): {fault}\n", file=sys.stderr, flush=True)
    print("| Input | Inputs | Refused | Slowest, CPU s | Faults |\n|---|--:|--:|--:|--:|")
    for row, tallies in rows.items():
        total = sum((Counter(inputs=each.inputs, refused=each.refused) for each in tallies), Counter())
        slowest, faults = max(each.slowest for each in tallies), sum(len(each.faults) for each in tallies)
        print(f"| {row} | {total['inputs']:,} | {total['refused']:,} | {slowest:.1f} | {faults} |")
    print(f"\n{len(READERS)} samples")
    return int(any(each.faults for tallies in rows.values() for each in tallies))


if __name__ == "__main__":
    sys.exit(main())
