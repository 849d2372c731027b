"""Hypothesis drives an episode: it throws the dice for each step, replays a violation, and can shrink it."""

from collections import Counter
from dataclasses import dataclass, field

from hypothesis import HealthCheck, Phase, Verbosity, assume, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.simulation.episode import THEMES, Episode
from tests.simulation.oracle import Violation

# A step's dice choose among the moves that are possible then, by weight. With one rule for each move, Hypothesis
# would choose evenly, and nearly every merge request would be spoilt several times over before the guard saw it.
DICE = st.binary(min_size=11, max_size=11)


@dataclass
class Outcome:
    seed: int
    tally: Counter = field(default_factory=Counter)
    promise: str = ""
    """The one that was broken, if any."""
    detail: str = ""
    log: list = field(default_factory=list)

    def __str__(self):
        return "\n".join([*self.log, f"Seed {self.seed}, {self.promise}: {self.detail}"])


def theme_of(number):
    return THEMES[number % len(THEMES)]


def simulate(number, steps, shrink=False):
    """One episode. The same seed and steps give the same episode."""
    outcome = Outcome(number)

    @seed(number)
    class Life(RuleBasedStateMachine):
        episode = None

        @initialize(dice=DICE)
        def begin(self, dice):
            assume(any(dice))  # Hypothesis tries all zeros first, whatever the seed.
            self.episode = Episode(theme_of(number), dice)

        @rule(dice=DICE)
        def step(self, dice):
            self.episode.step(dice)
            if self.episode.tally["steps"] == steps:
                self.episode.calm_down()

        @invariant()
        def bounds_hold(self):
            self.episode.check()

        def teardown(self):
            if self.episode:
                outcome.tally, outcome.log = self.episode.tally, self.episode.world.log
                self.episode.close()

    options = settings(
        max_examples=1,
        stateful_step_count=steps + 1,
        phases=[Phase.generate, *[Phase.shrink] * shrink],
        derandomize=False,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        run_state_machine_as_test(Life, settings=options)
    except Violation as violation:
        outcome.promise, outcome.detail = violation.promise, violation.detail
    return outcome
