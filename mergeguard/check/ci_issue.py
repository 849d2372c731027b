"""Reads the issues that a merge request closes, with the job's token, so that the agent hears early.

That token cannot see who edited an issue. The guard can, and its answer is the one that counts.
"""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from forge.closing import OWN, said_to_close
from forge.connection import JOB_TOKEN, connection_from, server_url
from gates.change import MOST_ISSUES, Change, RequestingIssue
from mergeguard.check.ci_job import CiJob
from rules.errors import MergeguardError
from rules.policy import Policy

if TYPE_CHECKING:
    from forge.reader import ProjectReader


def with_issue(change: Change, job: CiJob, policy: Policy) -> Change:
    if job.merge_request is None:
        return replace(change, issue_unreadable=True)
    reader = cache(lambda: _reader(job))
    try:
        if job.description_is_cut:
            change = replace(change, description=reader().merge_request(job.merge_request).description or "")
        texts = [change.title, change.description, *(commit.message for commit in change.diff.commits)]
        named = said_to_close("\n".join(texts), job.project_path, job.project_url)
        closed = [iid for path, iid in named if path == OWN]
        issues = [reader().issue(iid) for iid in closed[:MOST_ISSUES]]
    except MergeguardError:
        return replace(change, issue_unreadable=True)
    asked = [issue for issue in issues if policy.agent(issue.author.id) is None]
    return replace(change, issue=RequestingIssue.of_issues(asked))


def _reader(job: CiJob) -> "ProjectReader":
    from forge.reader import ProjectReader
    from forge.transport import Transport

    connection = connection_from(JOB_TOKEN, server_url(None))
    if connection is None or job.project_id is None:
        raise MergeguardError("This job has no token.", f"Set {JOB_TOKEN} and CI_PROJECT_ID.")
    return ProjectReader(Transport(connection), job.project_id)
