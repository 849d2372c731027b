"""Bytes that git receives while the guard judges a change of two files"""

import random
import subprocess
import tempfile
from collections.abc import Callable
from unittest import mock

from benchmarks.processes import timed
from sandbox import GitLab, git_http
from tests.support.team import Team

SIZES = ((100, 100), (10_000, 100), (10_000, 2_000))
"""Files, and commits that each change ten of them."""
FILE_BYTES = 4_000


def received(run: Callable[[], object]) -> int:
    sizes, serve = [], git_http.serve

    def counting(*arguments: object) -> object:
        reply = serve(*arguments)
        sizes.append(len(reply.body))
        return reply

    with mock.patch.object(git_http, "serve", counting):
        run()
    return sum(sizes)


def one_size(files: int, commits: int) -> tuple[int, int]:
    chance = random.Random(files)
    paths = [f"src/part{number % 20}/unit{number % 500}/data_{number}.txt" for number in range(files)]

    def contents(chosen: list[str]) -> dict[str, str]:
        return {path: chance.randbytes(FILE_BYTES // 2).hex("\n", 32) for path in chosen}

    with GitLab() as gitlab, tempfile.TemporaryDirectory() as folder:
        team = Team(gitlab)
        tip = team.person.commit("main", contents(paths), "Add the data")
        for _ in range(commits):
            tip = team.person.commit(tip, contents(chance.sample(paths, 10)), "Change the data")
        team.person.push("main", start=tip)
        mr = team.agent_opens(
            {"app.py": "def total(prices):\n    return sum(prices, 0)\n", "feature.py": "x = 1\n"}
        )
        address = f"{gitlab.url}/{team.project.path}.git".replace("://", f"://any:{team.merge_bot.token}@")
        clone = received(
            lambda: subprocess.run(["git", "clone", "--quiet", "--bare", address, folder], check=True)
        )
        guard = received(
            lambda: timed(
                "merge-guard", "--project", team.project.path, "--mr", mr.iid, variables=team.environment
            )
        )
        assert mr.merged
    return guard, clone


def measure() -> dict[str, bool]:
    print("| Files | Commits | The guard | A clone |\n|---:|---:|---:|---:|")
    for files, commits in SIZES:
        guard, clone = one_size(files, commits)
        print(f"| {files:,} | {commits:,} | {guard / 1e6:.2f} MB | {clone / 1e6:.1f} MB |", flush=True)
    return {"a large repository costs under 2% of a clone": guard <= clone / 50}
