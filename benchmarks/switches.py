"""Switches each rule, gate and safeguard off in turn, and fails unless the simulation then finds a violation."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import click

from benchmarks.simulation import STEPS_IN_AN_EPISODE
from tests.simulation.episode import Outcome, simulate
from tests.simulation.switches import SWITCHES, hunt


def find(name: str, episodes: int) -> tuple[Outcome, int]:
    """A violation that comes with nothing switched off proves nothing about the switch."""
    outcome, steps = hunt(name, STEPS_IN_AN_EPISODE, episodes)
    if outcome.promise and (control := simulate(outcome.seed, outcome.tally["steps"])).promise:
        return replace(outcome, promise="", detail=f"Even with it on: {control.promise}"), steps
    return outcome, steps


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SWITCHES)), metavar="[SWITCH]...")
@click.option("--episodes", type=click.IntRange(min=1), default=150, help="The most to play for one switch.")
def main(names: tuple[str, ...], episodes: int) -> None:
    chosen, missed = names or tuple(SWITCHES), []
    search = partial(find, episodes=episodes)
    print("| Switched off | Steps | Found | Seed | Detail |\n|---|--:|---|--:|---|")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name, (outcome, steps) in zip(chosen, pool.map(search, chosen), strict=True):
            found = outcome.promise or "NOTHING"
            print(f"| {name} | {steps:,} | {found} | {outcome.seed} | {outcome.detail[:90]} |", flush=True)
            missed += [] if outcome.promise else [name]
    print(f"\n{len(chosen) - len(missed)} of {len(chosen)} found")
    sys.exit(f"Missed: {'; '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
