"""A team whose work comes from task files."""

import yaml

from tests.support.team import MERGE

FILED = ["issue", "requested", "assign"]


def task_file(name, **keys):
    task = {"id": name, "title": f"Build part {name[-1]}", "type": "feature", "status": "todo"}
    return {f"tasks/{name}.yml": yaml.safe_dump(task | {"priority": "medium", "owner": "agent"} | keys)}


def plan_work(team, *files, **policy):
    team.set_policy(**{"orchestrator": True, "gates": {"task_files": {"folder": "tasks"}}} | policy)
    team.person.push("main", {path: text for file in files for path, text in file.items()})


def orchestrate(team, *arguments, **options):
    """Each task's state and reason, by id."""
    [project] = team.run("orchestrate", *arguments, **options).json["projects"]
    return {each["id"]: f"{each['state']}: {each['reason']}" for each in project["tasks"]}


def marked_done(team, name):
    path = f"tasks/{name}.yml"
    return {path: team.project.read("main", path).replace("status: todo", "status: done")}


def agent_finishes(team, name, issue, files=None):
    work = {f"part_{issue}.py": "x = 1\n"} if files is None else files
    mr = team.agent_opens(work | marked_done(team, name), description=f"Closes #{issue}")
    team.guard(mr, writes=MERGE)
    return mr
