"""The long simulation, and the table of what it finds with each rule switched off. See docs/proof/simulation.md."""

import math
import os
import sys
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context

import click

from tests.simulation.machine import simulate, theme_of
from tests.simulation.switches import SWITCHES, hunt

STEPS_IN_AN_EPISODE = 200
PLANNED_FOR_100_STEPS = 101
"""Hypothesis now and then ends an episode early."""
MOST_EPISODES_FOR_A_SWITCH = 60
ROWS = {
    "Steps": "steps",
    "Steps that GitLab refused": "move: refused",
    "Further moves, in the middle of a run": "moves in the middle of a run",
    "Episodes": "episodes",
    "... with real fetches": "episodes: with real fetches",
    "`merge-guard` runs": "run: merge-guard",
    "`request-fix` runs": "run: request-fix",
    "Runs overlapped by a move or by the other command": "run: overlapped",
    "Runs inside the other command": "run: inside the other command",
    "Runs with a network fault": "run: with a fault",
    "Runs killed": "run: killed",
    "Runs repeated, which had to write nothing": "run: repeated",
    "API calls": "API calls",
    "Merge requests": "merge requests",
    "Merges by the guard": "merges",
    "... repairs": "merges: repairs",
    "... reverts": "merges: reverts",
    "... excused by the blind spot": "merges: in the blind spot",
    "Good merge requests that one run had to merge": "good ones that had to merge at once",
    "Rebases": "rebases",
    "Holds that called a person": "holds",
    "Requests to an agent": "requests",
    "Hand-overs": "hand-overs",
    "Incidents": "incidents",
    "Open at an episode's end, all with a person": "ended with a person",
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


def long_run(each, seeds, minutes):
    tally, seconds, broken, began = Counter(), 0, [], time.monotonic()
    for outcome, spent in each(partial(timed, simulate, steps=STEPS_IN_AN_EPISODE), seeds):
        tally += outcome.tally
        seconds += spent
        broken += [outcome] * bool(outcome.promise)
        result = f"{outcome.promise}: {outcome.detail}" if outcome.promise else "no violation"
        print(
            f"{tally['steps']:,} steps, seed {outcome.seed} ({theme_of(outcome.seed)}): {result}",
            file=sys.stderr,
        )
        if minutes and time.monotonic() - began > minutes * 60:
            break
    table(
        ("Long run", "Count"),
        ("**Violations**", len(broken)),
        *((title, tally[key]) for title, key in ROWS.items()),
        (
            "Most requests between an excused objection and the merge",
            max(map(int, family(tally, "race width")), default=0),
        ),
        ("CPU seconds", round(seconds)),
    )
    races = family(tally, "race")
    alone = dict.fromkeys(races, 0) | family(tally, "alone")
    rows = ((name, count, races.get(name, 0)) for name, count in sorted(alone.items()))
    table(("Objection", "The only one as the guard began", "Excused"), *rows)
    table(("Move", "Steps"), *family(tally, "move").items())
    return not broken and tally["steps"] * PLANNED_FOR_100_STEPS >= 100 * len(seeds) * STEPS_IN_AN_EPISODE


def switched_off(each, names):
    search = partial(timed, hunt, steps=STEPS_IN_AN_EPISODE, most_episodes=MOST_EPISODES_FOR_A_SWITCH)
    rows, seconds = [], 0
    for name, ((outcome, steps), spent) in zip(names, each(search, names), strict=True):
        rows.append((name, steps, outcome.promise or "NOTHING", str(outcome.seed), outcome.detail[:90]))
        seconds += spent
        print(*rows[-1], file=sys.stderr)
    table(("Switched off", "Steps", "Found", "Seed", "Detail"), *rows)
    print(f"{seconds:.0f} CPU seconds.\n")
    return all(row[2] != "NOTHING" for row in rows)


@click.command()
@click.option(
    "--steps", type=click.IntRange(min=0), default=100_000, help="Of the long run, over all shards."
)
@click.option("--first-seed", type=click.IntRange(min=0), default=0)
@click.option("--shard", type=(click.IntRange(min=1), click.IntRange(min=1)), default=(1, 1), metavar="I N")
@click.option("--processes", type=click.IntRange(min=1), default=1)
@click.option("--minutes", type=float, help="End the long run early, and report what has run.")
@click.option(
    "--switch", "switches", type=click.Choice([*SWITCHES, "none"]), multiple=True, help="Only these."
)
@click.option("--replay", type=int, metavar="SEED", help="Print one episode's story, and do nothing else.")
@click.option("--shrink", is_flag=True, help="With --replay: let Hypothesis shorten a violation first.")
def main(steps, first_seed, shard, processes, minutes, switches, replay, shrink):
    if replay is not None:
        outcome = simulate(replay, STEPS_IN_AN_EPISODE, shrink)
        print(outcome)
        sys.exit(bool(outcome.promise))
    if shard[0] > shard[1]:
        raise click.BadParameter("I counts from 1 to N.", param_hint="--shard")
    own = slice(shard[0] - 1, None, shard[1])
    episodes = math.ceil(steps * PLANNED_FOR_100_STEPS / (100 * STEPS_IN_AN_EPISODE))
    seeds = range(first_seed, first_seed + episodes)[own]
    names = [name for name in switches or SWITCHES if name != "none"][own]
    with mapping(processes) as each:
        holds = not seeds or long_run(each, seeds, minutes)
    with mapping(processes) as each:
        can_fail = not names or switched_off(each, names)
    sys.exit(not (holds and can_fail))


if __name__ == "__main__":
    main()
