"""A group in which nothing is left to do: each agent's merge request has its verdict, and its request if one is due."""

import json
from collections import Counter

from benchmarks.processes import timed
from sandbox import GitLab, Job
from tests.support.team import Team, failing

GROUP = ("--group", "acme")
MERGE_REQUESTS_EACH = 50
AGENTS_SHARE = 20
"""One merge request in so many is an agent's."""
LEFT_PAD = {"package.json": json.dumps({"dependencies": {"left-pad": "1.3.0"}})}
KINDS = ("pipeline.running", "pipeline.job_failed", "extra.dependency", "stop.label")


def settled_group(gitlab: GitLab, size: int) -> Team:
    """Every default branch has moved since the verdicts were written, as it would have in use."""
    team = Team(gitlab)
    projects = [team.project, *(team.add_project(f"acme/app{number}") for number in range(1, size))]
    kinds: Counter[str] = Counter()
    for number in range(size * MERGE_REQUESTS_EACH):
        project = projects[number // MERGE_REQUESTS_EACH]
        if number % AGENTS_SHARE:
            person = project.as_user(team.person_user)
            person.push(f"work-{number}", {f"work_{number}.py": "x = 1\n"})
            person.open_merge_request(f"work-{number}")
        else:
            kinds[kind := KINDS[kinds.total() % len(KINDS)]] += 1
            _agents(team, project, kind)
    judged = timed("merge-guard", *GROUP, "--format=json", variables=team.environment).json["merge_requests"]
    found = Counter(reason["code"] for each in judged for reason in each["reasons"])
    assert found == kinds + Counter({"identity.not_agent": len(judged) - kinds.total()}), found
    timed("request-fix", *GROUP, variables=team.environment)
    for project in projects:
        project.as_user(team.person_user).push("main", {"later.py": "y = 2\n"})
    return team


def _agents(team: Team, project, kind: str) -> None:
    person = project.as_user(team.person_user)
    jobs = {"pipeline.running": [Job("test", "running")], "pipeline.job_failed": [failing()]}.get(kind)
    mr = team.agent_opens(
        LEFT_PAD if kind == "extra.dependency" else None,
        jobs=jobs,
        by=project.as_user(team.agent_user),
        description=f"Closes {person.open_issue('Add a feature').reference}",
    )
    if kind == "stop.label":
        person.label(mr, "hold")
