"""One project's life: steps, each checked by the oracle, and then a calm in which everything has to end."""

from collections import Counter
from dataclasses import dataclass
from random import Random

from gitlab import Gitlab

from forge.mirror import Mirror
from sandbox import GitLab
from tests.simulation import moves
from tests.simulation.direct_calls import http_request_to
from tests.simulation.oracle import Violation
from tests.simulation.oracle.batches import batch_of_merge
from tests.simulation.oracle.bounds import all_requests, check_bounds
from tests.simulation.oracle.doubts import doubts
from tests.simulation.oracle.endings import (
    check_advice,
    check_blame,
    deserves_advice_to_merge,
    is_good,
    is_with_a_person,
    leftovers,
    needs_only_a_batch,
    needs_only_a_rebase,
)
from tests.simulation.oracle.notices import check_claims, check_commands, check_outage
from tests.simulation.oracle.objections import BEHIND, objections
from tests.simulation.oracle.stops import held_batches
from tests.simulation.oracle.truth import guards_merges, records
from tests.simulation.runs import FAULTS, GUARD, HEAL, MERGE_CALL, Ambush, Run
from tests.simulation.short_cut import mirror_beside
from tests.simulation.world import World
from tests.support.team import writes_among

_OF_THE_SET_UP = {"children", "daily_cap", "refusals", "runner_faults", "slow_main", "unfinished", "window"}
THEMES = sorted({theme for move in moves.MOVES for theme in move.themes} | _OF_THE_SET_UP)
"""Kinds of trouble. An episode has only a few, so that often just one thing stands against a merge."""
_RUNS_AMONG_STEPS = 0.07
_RINGS_FOR_A_NEAR_MISS = 0.7
_RINGS_FOR_A_BATCH = 0.2
_FETCHING = 0.02
_MOST_CALM_ROUNDS = 24
_LISTS = (
    "issues",
    "labels",
    "events",
    "pipelines",
    "jobs",
    "discussions",
    "notes",
    "merge_requests",
    "approvals",
)


@dataclass
class Outcome:
    seed: int
    tally: Counter
    log: list
    promise: str = ""
    """The one that was broken, if any."""
    detail: str = ""

    def __str__(self):
        return "\n".join([*self.log, f"Seed {self.seed}, {self.promise}: {self.detail}"])


def theme_of(seed):
    return THEMES[seed % len(THEMES)]


def simulate(seed, steps):
    """One episode. On one commit, the same seed and steps give the same episode."""
    episode = Episode(theme_of(seed), seed)
    outcome = Outcome(seed, episode.tally, episode.world.log)
    try:
        for step in range(steps):
            episode.step(f"{seed} {step}")
            episode.check()
        episode.calm_down()
    except Violation as violation:
        outcome.promise, outcome.detail = violation.promise, violation.detail
    except Exception as error:
        error.add_note(f"In the episode of seed {seed}.")
        raise
    finally:
        episode.close()
    return outcome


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
        self.mirror = Mirror if self.fetches else mirror_beside(self.world.project)
        self.http_request = Gitlab.http_request if self.fetches else http_request_to(self.gitlab)
        project = self.world.project
        self.world.note(f"{sorted(themes)}, {project.merge_method}, {self.world.policy}")

    def step(self, dice):
        world = self.world
        world.dice = Random(dice)
        self.tally["steps"] += 1
        mr = world.dice.choice(world.merge_requests() or [None])
        if world.batches() and world.dice.random() < _RINGS_FOR_A_BATCH:
            self._run(GUARD, world.dice.choice([None, mr, *world.batches()]), world.dice.choice([0, 0, 1, 2]))
        elif mr and world.dice.random() < _RINGS_FOR_A_NEAR_MISS and self._is_new_near_miss(mr):
            self._run(GUARD, mr, world.dice.choice([0, 0, 1]))
        elif world.dice.random() < _RUNS_AMONG_STEPS:
            self._any_run()
        else:
            self.tally[f"move: {moves.play(world, self.temper)}"] += 1

    def check(self):
        check_bounds(self.world)

    def _is_new_near_miss(self, mr):
        """A run proves most when just one thing stands against a merge."""
        found = sorted(objections(self.world, mr))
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
        if "refusals" in world.themes and dice.random() < 0.5:
            refused = (dice.choice([403, 404]), f"[/_]{dice.choice(_LISTS)}$")
            ambushes.append(Ambush("request", 0, lambda run: run.refuse(*refused)))
        # GitLab finds such a blocker in the background, so its own state may change after the run's last read.
        is_unsettled = world.lags or any(
            each.hidden_blocker and each.unchecked for each in world.merge_requests()
        )
        run = self._checked_run(command, mr, ambushes)
        if not (run.is_disturbed or run.is_faulted or is_unsettled) and dice.random() < (
            0.6 if run.writes else 0.1
        ):
            self._repeat(run)
        if command == GUARD and dice.random() < (0.03 if world.policy["mode"] == "auto" else 0.5):
            self._compare_sweep_and_ring()

    def _compare_sweep_and_ring(self):
        for mr, (verdict, _) in Run(self, GUARD, options=("--dry-run",)).go().verdicts.items():
            alone, _ = Run(self, GUARD, mr, options=("--dry-run",)).go().verdicts[mr]
            self.tally["verdicts of a sweep compared with a ring's"] += 1
            if (verdict == "merge") != (alone == "merge"):
                raise Violation("sweep and ring differ", f"{mr.reference}: {verdict}, and alone {alone}")

    def _ambush(self, command):
        dice = self.world.dice
        before = dice.choice(["request"] * 4 + ["write"] * 3 + ["merge", "gate"] * (command == GUARD))
        nth = {"request": dice.randrange(3, 60), "write": dice.choice([0, 0, 1, 1, 2, 3])}.get(before, 0)
        acts = [self._move, self._stop, self._other_command, self._fault, self._refusal, self._kill]
        return Ambush(before, nth, dice.choices(acts, [12, 3, 1, 4, 2, 2])[0])

    def _stop(self, run):
        self._move(run, moves.stops.SUDDEN)

    def _refusal(self, run):
        run.refuse(self.world.dice.choice([403, 404]))

    def _move(self, run, among=()):
        subject = run.subject if run.subject and run.subject.state == "opened" else None
        with run.disturbance():
            moves.play(self.world, 4, subject, among)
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
        advisable = [each for each in judged if deserves_advice_to_merge(world, each)]
        run = Run(self, command, mr, list(ambushes)).go()
        had_its_way = not (run.is_disturbed or run.is_faulted)
        if had_its_way and command == GUARD and not mr and world.policy["mode"] != "shadow":
            world.swept_at = run.began
        for each in judged if had_its_way else ():
            self._check_verdict(run, each)
        if had_its_way and command == HEAL and not mr:
            check_outage(world)
        for each in good if had_its_way else ():
            self.tally["good ones that had to merge at once"] += 1
            if each.sha == good[each] and is_good(world, each):
                raise Violation("good one not merged", each.reference)
        for each in advisable if had_its_way else ():
            self.tally["good ones that had to be advised"] += 1
            if run.verdicts[each][0] != "merge" and deserves_advice_to_merge(world, each):
                raise Violation("good one not advised", f"{each.reference}: {run.verdicts[each]}")
        self.check()
        return run

    def _check_verdict(self, run, mr):
        world = self.world
        check_advice(world, mr)
        if mr.state != "opened" or mr not in run.verdicts:
            return
        verdict, codes = run.verdicts[mr]
        check_claims(world, mr, codes)
        if world.policy["mode"] != "shadow" and not any(code.startswith("identity.") for code in codes):
            check_commands(world, mr)
        if verdict == "refuse" and objections(world, mr) == {BEHIND}:
            check_blame(world, mr, codes)

    def _repeat(self, first):
        """A rebase, a pipeline or a batch makes a new state. So does merging another, or freeing the turn to rebase."""
        paths = [each.path for each in first.writes]
        if paths and any(each.updated_at > first.began for each in self.world.batches(None)):
            return
        merged = {int(found[1]) for found in map(MERGE_CALL.search, paths) if found}
        if any(path.endswith(("/rebase", "/pipelines")) for path in paths) or merged - {
            first.mr and first.mr.iid
        }:
            return
        if paths and not first.mr and any("target.moved" in codes for _, codes in first.verdicts.values()):
            return
        if self._has_opened_an_incident_with_a_repair(first):
            return
        self.tally["run: repeated"] += 1
        writes = writes_among(Run(self, first.command, first.mr).go().writes)
        if any(path.endswith("/retry") for path in paths):
            # The retried job has a new result, which verdicts link to.
            writes = [kind for kind in writes if kind != "judged"]
        # The checkpoint is due by how much a run has read, and the second has the first one's records to read.
        if writes and (writes != ["checkpoint"] or "checkpoint" in writes_among(first.writes)):
            raise Violation("a repeated run wrote", f"{first.command}: {writes}")

    def _has_opened_an_incident_with_a_repair(self, run):
        """An agent can answer an issue that a killed run left unconfirmed. Only the next run ties the two."""
        claims = {mr.description for mr in self.world.merge_requests()}
        return any(
            f"Repairs {issue.reference}" in claims and note.created_at > run.began
            for issue in self.world.incidents()
            for _, note in records(self.world, issue, "requested")[:1]
        )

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
            if not (self._not_ended() or leftovers(world)):
                self.tally["ended with a person"] += len(world.merge_requests())
                return
            self._checked_run(GUARD)
            if waiting := self._not_ended():
                self._checked_run(HEAL)
            is_running = len(world.batches()) > len(held_batches(world))
            ticks = 1 if is_running or any(self._should_merge(mr) for mr in waiting) else 52
        for mr in self._not_ended():
            why = f"{mr.reference}: {sorted(objections(world, mr))} {doubts(world, mr)}"
            raise Violation("good one not merged" if self._should_merge(mr) else "stuck in silence", why)
        if left := leftovers(world):
            raise Violation("batch left behind", str(left))

    def _should_merge(self, mr):
        return mr.state == "opened" and any(
            is_due(self.world, mr) for is_due in (is_good, needs_only_a_rebase, needs_only_a_batch)
        )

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
                "merge requests": len(world.merge_requests(None)),
                "merges": len(guards_merges(world)),
                "merges: reverts": sum(mr.author in world.heal_bots for mr in guards_merges(world)),
                "merges: repairs": sum(mr.description.startswith("Repairs") for mr in guards_merges(world)),
                "merges: members of a batch": sum(
                    batch_of_merge(world, mr) is not mr for mr in guards_merges(world)
                ),
                "batches": len(world.batches(None)),
                "batches: that broke": sum(
                    bool(world.broken_pages(each.sha)) for each in world.batches(None)
                ),
                "holds": sum(len(records(world, each, "called")) for each in subjects),
                "hand-overs": sum(len(records(world, each, "handed_over")) for each in subjects),
                "requests": len(all_requests(world)),
                "incidents": len(world.incidents()),
                "rebases": sum(push.user in world.heal_bots and push.is_rebase for push in world.pushes()),
                "API calls": len(self.gitlab.requests),
            }
        )
        self.gitlab.close()
