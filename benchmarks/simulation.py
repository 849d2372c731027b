"""The long simulation. See docs/proof/simulation.md."""

import json
import math
import os
import subprocess
import sys
import time
import zlib
from collections import Counter
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click

from tests.simulation.episode import simulate, theme_of

STEPS_IN_AN_EPISODE = 200
ROWS = {
    "Steps": "steps",
    "Further moves, in the middle of a run": "moves in the middle of a run",
    "Episodes": "episodes",
    "... over HTTP, with real fetches": "episodes: with real fetches",
    "`merge-guard` runs": "run: merge-guard",
    "`request-fix` runs": "run: request-fix",
    "Runs overlapped by a move or by the other command": "run: overlapped",
    "Runs with a network fault": "run: with a fault",
    "Runs with a refused read": "run: with a refused read",
    "Runs killed": "run: killed",
    "Runs repeated, which had to write nothing": "run: repeated",
    "A sweep's verdicts compared with `--mr`": "verdicts of a sweep compared with a ring's",
    "Merge requests": "merge requests",
    "Merges by the guard": "merges",
    "... members of a batch": "merges: members of a batch",
    "... repairs": "merges: repairs",
    "... reverts": "merges: reverts",
    "... with an objection that arose in the last reading": "merges: in the last reading",
    "... of which a person's stop, and reported": "late stops reported",
    "Batches": "batches",
    "... with changes that break together": "batches: that broke",
    "Holds that called a person": "holds",
    "Requests to an agent": "requests",
    "Hand-overs": "hand-overs",
    "Incidents": "incidents",
}


@contextmanager
def mapping(processes):
    if processes == 1:
        yield map
    else:
        with get_context("spawn").Pool(processes) as pool:
            yield pool.imap


def timed(function, *arguments, **options):
    """With the CPU seconds of this process and of the git processes that it waited for."""
    before = sum(os.times()[:4])
    return function(*arguments, **options), sum(os.times()[:4]) - before


def table(*rows):
    head, *body = (
        "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) + " |"
        for row in rows
    )
    print(head, "|---" * len(rows[0]) + "|", *body, "", sep="\n", flush=True)


def family(tally, name):
    return {
        key.partition(": ")[2]: count for key, count in tally.most_common() if key.startswith(f"{name}: ")
    }


def commit():
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()


def seed_of_commit():
    """Seeds whose faults have been mended prove little."""
    return zlib.crc32(commit().encode()) % 10_000 * 1_000


def play(each, seeds, minutes, journal):
    """One entry for each episode. Those in the journal are not played again."""
    lines = journal.read_text(encoding="utf-8").splitlines() if journal.exists() else []
    entries = {entry["seed"]: entry for entry in map(json.loads, lines) if entry["seed"] in seeds}
    began, version = time.monotonic(), commit()
    left = [seed for seed in seeds if seed not in entries]
    for outcome, seconds in each(partial(timed, simulate, steps=STEPS_IN_AN_EPISODE), left):
        seed, violation = outcome.seed, outcome.promise and f"{outcome.promise}: {outcome.detail}"
        tally = outcome.tally + Counter(seconds=seconds)
        entries[seed] = {"seed": seed, "commit": version, "violation": violation, "tally": tally}
        with journal.open("a", encoding="utf-8") as file:
            print(json.dumps(entries[seed]), file=file)
        print(f"Seed {seed} ({theme_of(seed)}): {violation or 'no violation'}", file=sys.stderr)
        if minutes is not None and time.monotonic() - began > minutes * 60:
            break
    return list(entries.values())


def report(entries):
    tally, by_commit = Counter(), Counter()
    for entry in entries:
        tally.update(entry["tally"])
        by_commit[entry["commit"]] += entry["tally"]["steps"]
    widest = max(map(int, family(tally, "race width")), default=0)
    table(
        ("Long run", "Count"),
        ("**Violations**", sum(bool(entry["violation"]) for entry in entries)),
        *((title, tally[key]) for title, key in ROWS.items()),
        ("Most requests between such an objection and the merge", widest),
        ("CPU seconds", round(tally["seconds"])),
    )
    table(("Commit", "Steps"), *by_commit.items())
    races = family(tally, "race")
    alone = dict.fromkeys(races, 0) | family(tally, "alone")
    rows = ((name, count, races.get(name, 0)) for name, count in sorted(alone.items()))
    table(("Objection", "The only one as the guard began", "Arose in the last reading"), *rows)
    table(("Move", "Steps"), *family(tally, "move").items())


@click.command()
@click.option("--steps", type=click.IntRange(min=1), default=100_000, help="Over all shards.")
@click.option(
    "--first-seed",
    type=click.IntRange(min=0),
    default=seed_of_commit,
    help="By default each commit has its own.",
)
@click.option("--shard", type=(click.IntRange(min=1), click.IntRange(min=1)), default=(1, 1), metavar="I N")
@click.option("--processes", type=click.IntRange(min=1), default=os.cpu_count())
@click.option("--minutes", type=float, help="End the long run early, and report what has run.")
@click.option(
    "--journal",
    type=click.Path(path_type=Path),
    default=os.devnull,
    help="Add each episode to this file, and skip those that it has. Shards can share one.",
)
@click.option("--replay", type=int, metavar="SEED", help="Print one episode's story, and do nothing else.")
def main(steps, first_seed, shard, processes, minutes, journal, replay):
    if replay is not None:
        outcome = simulate(replay, STEPS_IN_AN_EPISODE)
        print(outcome)
        sys.exit(bool(outcome.promise))
    if shard[0] > shard[1]:
        raise click.BadParameter("I counts from 1 to N.", param_hint="--shard")
    own = slice(shard[0] - 1, None, shard[1])
    seeds = range(first_seed, first_seed + math.ceil(steps / STEPS_IN_AN_EPISODE))[own]
    with mapping(processes) as each:
        entries = play(each, seeds, minutes, journal)
    print(f"{len(seeds)} seeds from {first_seed} on\n")
    report(entries)
    sys.exit(len(entries) < len(seeds) or any(entry["violation"] for entry in entries))


if __name__ == "__main__":
    main()
