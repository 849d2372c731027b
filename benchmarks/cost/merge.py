"""One undraft and merge, beside marge-bot; medians of five rounds, in turn"""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from benchmarks.cost import LATENCY
from benchmarks.processes import timed
from mergeguard.demo import shop
from sandbox import GitLab
from tests.support.team import Team
from tests.witnesses import marge, programs

ROUNDS = 5
CHANGE = {"shop/discount.py": shop.DISCOUNT, "tests/test_discount.py": shop.DISCOUNT_TEST}


@contextmanager
def ready_to_merge(title: str, *, once_frozen: bool = False) -> Iterator[tuple]:
    with GitLab() as gitlab:
        team = Team(gitlab)
        team.project.only_allow_merge_if_pipeline_succeeds = True  # Without it, marge-bot never looks at CI.
        team.person.push(
            "main", shop.FILES | {".mergeguard.yml": team.project.read("main", ".mergeguard.yml")}
        )
        if once_frozen:
            team.person.close(team.person.open_issue("Release week", labels=["mergeguard-freeze"]))
        issue = team.person.open_issue(*shop.DISCOUNT_ISSUE)
        mr = team.agent_opens(CHANGE, title=title, description=f"Closes {issue.reference}")
        gitlab.latency = LATENCY
        yield team, mr
        assert mr.merged


def by_mergeguard(*, once_frozen: bool = False) -> tuple[float, ...]:
    with ready_to_merge("Draft: Add discounts", once_frozen=once_frozen) as (team, mr):
        ran = timed("merge-guard", "--project", team.project.path, "--mr", mr.iid, variables=team.environment)
        return len(team.gitlab.requests), len(team.gitlab.git_requests), ran.seconds


def by_marge() -> tuple[float, ...]:
    with ready_to_merge("Add discounts") as (team, mr):  # It refuses a draft.
        ran = marge.merge(mr, team.merge_bot)
        return len(ran.requests), len(team.gitlab.git_requests), ran.seconds, ran.slept


def measure() -> dict[str, bool]:
    if not programs.find("marge"):
        return {"marge-bot is not installed; run `make tools`": False}
    by_mergeguard()  # Compiles the bytecode.
    rounds = [(*by_mergeguard(), *by_mergeguard(once_frozen=True), *by_marge()) for _ in range(ROUNDS)]
    calls, git, seconds, *rest = map(median, zip(*rounds, strict=True))
    frozen, (their_calls, their_git, their_seconds, slept) = rest[:3], rest[3:]
    print("| | API calls | git requests | Time |\n|---|---:|---:|---:|")
    print(f"| mergeguard | {calls} | {git} | {seconds:.2f} s |")
    print(f"| mergeguard, where the freeze label exists | {frozen[0]} | {frozen[1]} | {frozen[2]:.2f} s |")
    print(f"| marge-bot | {their_calls} | {their_git} | {their_seconds:.2f} s, {slept:g} s of it asleep |")
    print(f"\n{their_seconds / seconds:.1f} times as fast")
    return {"a merge in 25 calls": calls <= 25, "3 times as fast as marge-bot": their_seconds >= 3 * seconds}
