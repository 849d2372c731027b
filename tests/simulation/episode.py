"""One project's life: steps, each checked by the oracle, and then a calm in which everything has to end."""

from collections import Counter
from random import Random

from forge.mirror import Mirror
from sandbox import GitLab
from tests.simulation import moves
from tests.simulation.oracle import Violation
from tests.simulation.oracle.bounds import all_requests, check_bounds
from tests.simulation.oracle.doubts import doubts
from tests.simulation.oracle.endings import check_advice, is_good, is_with_a_person, needs_only_a_rebase
from tests.simulation.oracle.objections import objections
from tests.simulation.oracle.truth import guards_merges, records
from tests.simulation.runs import FAULTS, GUARD, HEAL, MERGE_CALL, Ambush, Run
from tests.simulation.short_cut import mirror_beside
from tests.simulation.world import World
from tests.support.team import writes_among

_OF_THE_SET_UP = {"children", "daily_cap", "runner_faults", "slow_main", "unfinished", "window"}
THEMES = sorted({theme for move in moves.MOVES for theme in move.themes} | _OF_THE_SET_UP)
"""Kinds of trouble. An episode has only a few, so that often just one thing stands against a merge."""
_RUNS_AMONG_STEPS = 0.07
_RINGS_FOR_A_NEAR_MISS = 0.5
_FETCHING = 0.1
_MOST_CALM_ROUNDS = 14


class Episode:
    def __init__(self, theme, dice):
        self.tally = Counter()
        chance = Random(dice)
        themes = {theme, *chance.sample(THEMES, chance.choice([0, 1, 1, 2, 2, 3, 8]))}
        self.gitlab = GitLab()
        self.world = World(self.gitlab, themes, chance)
        self._near_misses = set()
        self.temper = chance.choice([0.3, 0.6, 1])
        self.fetches = chance.random() < _FETCHING
        self.mirror = Mirror if self.fetches else mirror_beside(self.world)
        project = self.world.project
        self.world.note(f"{sorted(themes)}, {project.merge_method}, {self.world.policy}")

    def step(self, dice):
        world = self.world
        world.dice = Random(dice)
        self.tally["steps"] += 1
        near_misses = [mr for mr in world.merge_requests() if self._is_new_near_miss(mr)]
        if near_misses and world.dice.random() < _RINGS_FOR_A_NEAR_MISS:
            self._run(GUARD, near_misses[0], world.dice.choice([0, 0, 1]))
        elif world.dice.random() < _RUNS_AMONG_STEPS:
            self._any_run()
        else:
            self.tally[f"move: {moves.play(world, self.temper)}"] += 1

    def check(self):
        check_bounds(self.world)

    def _is_new_near_miss(self, mr):
        """A run proves most when just one thing stands against a merge."""
        found = list(objections(self.world, mr))
        return (
            len(found) == 1
            and (mr, found[0]) not in self._near_misses
            and self.tally[f"alone: {found[0]}"] < 2
        )

    def _any_run(self):
        world, dice = self.world, self.world.dice
        has_failures = any(
            job.status == "failed" for each in world.project.pipelines[-6:] for job in each.jobs
        )
        is_refused = any("mergeguard::refuse" in mr.labels for mr in world.merge_requests())
        command = HEAL if dice.random() < (0.5 if has_failures or is_refused else 0.08) else GUARD
        mr = dice.choice([None, *world.merge_requests()[:3]]) if dice.random() < 0.7 else None
        self._run(command, mr, dice.choice([0, 0, 1, 1, 2, 3]))

    def _run(self, command, mr, ambush_count):
        world, dice = self.world, self.world.dice
        ambushes = [self._ambush(command) for _ in range(ambush_count)]
        # GitLab finds such a blocker in the background, so its own state may change after the run's last read.
        is_unsettled = world.lags or any(
            each.hidden_blocker and each.unchecked for each in world.merge_requests()
        )
        run = self._checked_run(command, mr, ambushes)
        if not (run.is_disturbed or run.is_faulted or is_unsettled) and dice.random() < (
            0.6 if run.writes else 0.1
        ):
            self._repeat(run)

    def _ambush(self, command):
        dice = self.world.dice
        before = dice.choice(["request"] * 4 + ["write"] * 3 + ["merge"] * (command == GUARD))
        nth = {"request": dice.randrange(3, 45), "write": dice.choice([0, 0, 1, 1, 2, 3]), "merge": 0}[before]
        acts = [self._move, self._other_command, self._fault, self._kill]
        return Ambush(before, nth, dice.choices(acts, [12, 1, 4, 2])[0])

    def _move(self, run):
        subject = run.subject if run.subject and run.subject.state == "opened" else None
        with run.disturbance():
            moves.play(self.world, 4, subject)
        self.tally["moves in the middle of a run"] += 1

    def _other_command(self, run):
        with run.disturbance():
            Run(self, HEAL if run.command == GUARD else GUARD, run.mr).go()
        self.tally["run: inside the other command"] += 1

    def _fault(self, run):
        run.fail(self.world.dice.choice(list(FAULTS)))

    def _kill(self, run):
        run.kill(after_the_request=self.world.dice.random() < 0.5)

    def _checked_run(self, command, mr=None, ambushes=()):
        world = self.world
        judged = ([mr] if mr else world.merge_requests()) if command == GUARD else []
        for each in judged:
            if len(found := objections(world, each)) == 1:
                [name] = found
                self._near_misses.add((each, name))
                self.tally[f"alone: {name}"] += 1
        good = {each: each.sha for each in judged if is_good(world, each)}
        run = Run(self, command, mr, list(ambushes)).go()
        had_its_way = not (run.is_disturbed or run.is_faulted)
        for each in judged if had_its_way else ():
            check_advice(world, each)
        for each in good if had_its_way else ():
            self.tally["good ones that had to merge at once"] += 1
            if each.sha == good[each] and is_good(world, each):
                raise Violation("good one not merged", each.reference)
        self.check()
        return run

    def _repeat(self, first):
        """A rebase makes a new state. So does a sweep that merged, or that may have freed the turn to rebase."""
        paths = [each.path for each in first.writes]
        if any(path.endswith("/rebase") or (MERGE_CALL.search(path) and not first.mr) for path in paths):
            return
        if (
            paths
            and not first.mr
            and any(needs_only_a_rebase(self.world, mr) for mr in self.world.merge_requests())
        ):
            return
        self.tally["run: repeated"] += 1
        if writes := Run(self, first.command, first.mr).go().writes:
            raise Violation("a repeated run wrote", f"{first.command}: {writes_among(writes)}")

    def calm_down(self):
        """Faults stop. Agents fall silent, and people do no more than lift what they declared for the whole project."""
        world = self.world
        world.note("the calm begins")
        world.runner.is_calm = True
        self.gitlab.deliver_events()
        if world.freezes:
            moves.stops.person_ends_the_freeze(world, None)
        if world.policy["mode"] != "auto":
            moves.people.set_policy(world, {"mode": "auto"})
        if world.mended("main") and world.dice.random() < 0.7:
            moves.people.person_mends_main(world, None)
        ticks = 206
        for _ in range(_MOST_CALM_ROUNDS):
            world.tick(ticks)
            for job in world.runner.unfinished():
                world.runner.finish(job)
            if not (waiting := self._not_ended()):
                self.tally["ended with a person"] += len(world.merge_requests())
                return
            self._checked_run(GUARD)
            if waiting := self._not_ended():
                self._checked_run(HEAL)
            ticks = 1 if any(self._should_merge(mr) for mr in waiting) else 52
        for mr in self._not_ended():
            why = f"{mr.reference}: {list(objections(world, mr))} {doubts(world, mr)}"
            raise Violation("good one not merged" if self._should_merge(mr) else "stuck in silence", why)

    def _should_merge(self, mr):
        return mr.state == "opened" and (is_good(self.world, mr) or needs_only_a_rebase(self.world, mr))

    def _not_ended(self):
        world = self.world
        return [
            mr for mr in world.merge_requests() if self._should_merge(mr) or not is_with_a_person(world, mr)
        ]

    def close(self):
        world = self.world
        subjects = [*world.project.merge_requests.values(), *world.project.issues.values()]
        self.tally.update(
            {
                "episodes": 1,
                "episodes: with real fetches": self.fetches,
                "merge requests": len(world.project.merge_requests),
                "merges": len(guards_merges(world)),
                "merges: reverts": sum(mr.author is world.heal_bot for mr in guards_merges(world)),
                "merges: repairs": sum(mr.description.startswith("Repairs") for mr in guards_merges(world)),
                "holds": sum(len(records(world, each, "called")) for each in subjects),
                "hand-overs": sum(len(records(world, each, "handed_over")) for each in subjects),
                "requests": len(all_requests(world)),
                "incidents": len(world.incidents()),
                "rebases": sum(push.user is world.heal_bot and push.is_rebase for push in world.pushes()),
                "API calls": len(self.gitlab.requests),
            }
        )
        self.gitlab.close()
