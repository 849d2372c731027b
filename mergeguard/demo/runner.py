"""Runs the jobs of a commit's CI file. It knows `script` and `allow_failure: exit_codes`, and no more."""

from collections.abc import Callable, Mapping
from typing import Any

import yaml

from mergeguard.demo.players import Clone
from mergeguard.demo.shell import Shell
from sandbox import Job, MergeRequest, Pipeline, Project, User

REPORTS = "mergeguard-reports"


class Runner:
    def __init__(self, shell: Shell, project: Project, clone: Callable[[User], Clone]) -> None:
        self._shell = shell
        self._project = project
        self._clone = clone

    def run(self, subject: MergeRequest | str, names: tuple[str, ...]) -> Pipeline:
        """The named jobs, or all of them, one after another in one fresh clone."""
        defined = yaml.safe_load(self._project.read(_commit(self._project, subject), ".gitlab-ci.yml") or "")
        pipeline = self._project.add_pipeline(subject, [Job(name, "running") for name in names or defined])
        clone = self._clone(pipeline.user)
        clone.git("checkout", "--quiet", "--detach", pipeline.sha)
        for job in pipeline.jobs:
            self._run_job(job, defined[job.name], clone)
        return pipeline

    def _run_job(self, job: Job, definition: Mapping[str, Any], clone: Clone) -> None:
        script = "\n".join(["exec 2>&1", *definition["script"]])
        done = self._shell.run("sh", "-ec", script, inside=clone.folder, variables=_variables(job.pipeline))
        ending = f"ERROR: Job failed: exit code {done.returncode}" if done.returncode else "Job succeeded"
        job.log = "".join(f"$ {line}\n" for line in definition["script"]) + f"{done.stdout}{ending}\n"
        reports = (clone.folder / REPORTS).glob(f"{job.name}.*")
        job.artifacts = {f"{REPORTS}/{file.name}": file.read_bytes() for file in reports}
        job.allow_failure = done.returncode in definition.get("allow_failure", {}).get("exit_codes", [])
        job.status = "failed" if done.returncode else "success"


def _commit(project: Project, subject: MergeRequest | str) -> str:
    return project.head(subject) if isinstance(subject, str) else subject.sha


def _variables(pipeline: Pipeline) -> dict[str, str]:
    variables = {
        "GITLAB_CI": "true",
        "GITLAB_USER_ID": str(pipeline.user.id),
        "CI_COMMIT_SHA": pipeline.sha,
        "CI_DEFAULT_BRANCH": pipeline.project.default_branch,
        "CI_PIPELINE_SOURCE": pipeline.source,
    }
    if mr := pipeline.merge_request:
        variables["CI_MERGE_REQUEST_TITLE"] = mr.title
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = mr.target_branch
    return variables
