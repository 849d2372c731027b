"""The same group under a limit of 100 calls a minute. Minutes are the sandbox's: a wait moves its clock"""

from datetime import timedelta
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.cost.group import GROUP, settled_group
from benchmarks.processes import timed
from sandbox import GitLab
from sandbox.rate_limit import RateLimit
from tests.support.team import Team

SIZE = 40
CUT_SHORT_SECONDS = 120
MOST_SWEEPS = 12


def sweep(team: Team, *options: object, meanwhile=lambda: None) -> tuple[set[str], timedelta]:
    """The projects that it did not reach, and how long it took. `meanwhile` runs whenever it has to wait."""
    clock = team.gitlab.clock

    def pause(seconds: float) -> None:
        until = clock.now() + timedelta(seconds=seconds)
        if seconds >= 1:
            meanwhile()
        clock.advance(seconds=max((until - clock.now()).total_seconds(), 0))

    began = clock.now()
    with mock.patch("forge.transport.pause", pause):
        ran = team.guard(None, *GROUP, *options, writes=None).ran
    return set(ran.json["unreached"]), clock.now() - began


def measure() -> dict[str, bool]:
    with GitLab() as gitlab, TemporaryDirectory() as folder:
        team = settled_group(gitlab, SIZE)
        team.set_policy(max_merges_per_day=100)
        gitlab.rate_limit = RateLimit(100)
        rings = []
        elsewhere = team.environment | {"TMPDIR": folder}  # As on another runner, it shares no lock file.

        def ring() -> None:
            """At the worst moment, when the sweep has taken all that it takes of this minute."""
            with gitlab.clock.backdated(minutes=3):
                team.agent.push(branch := f"ring-{len(rings)}", {f"ring_{len(rings)}.py": "x = 1\n"})
                mr = team.agent.open_merge_request(branch, "Draft: Add a feature")
            hint = ("--only", team.project.id, "--mr", mr.iid)
            rings.append((timed("merge-guard", *GROUP, *hint, variables=elsewhere).seconds, mr.merged))

        left, took = sweep(team, meanwhile=ring)
        refused = sum(request.status == 429 for request in gitlab.requests)
        merged, slowest = sum(done for _, done in rings), max(seconds for seconds, _ in rings)
        print("| What | Result |\n|---|---|")
        print(
            f"| One sweep | {SIZE - len(left)} of {SIZE} projects in {took.total_seconds() / 60:.1f} minutes |"
        )
        print(
            f"| A ring each time that it waits | {merged} of {len(rings)} merged, the slowest in {slowest:.1f} s |"
        )
        print(f"| Calls refused with 429 | {refused} |")
        waiting, reached = {project.path for project in gitlab.projects.values()}, []
        while waiting and len(reached) < MOST_SWEEPS:
            unreached, took = sweep(team, "--time-limit", CUT_SHORT_SECONDS)
            waiting &= unreached
            reached.append(SIZE - len(unreached))
            gitlab.clock.advance(seconds=3600 - took.total_seconds())
        print(
            f"| Hourly sweeps with `--time-limit {CUT_SHORT_SECONDS}` | "
            f"{min(reached)} to {max(reached)} projects each, "
            f"and {SIZE - len(waiting)} of {SIZE} after {len(reached)} sweeps |"
        )
    return {"every ring is served": merged == len(rings), "sweeps reach every project": not waiting}
