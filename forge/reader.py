"""GitLab's REST reads for verdicts and healing. `settings` has those for set-up, `graphql` and `duo` the rest."""

from collections.abc import Callable, Hashable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote, urlsplit

import msgspec

from forge import facts, graphql
from forge.errors import GitLabError
from forge.transport import Transport

T = TypeVar("T")


class Server:
    """Reads that belong to no project."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self._users: dict[int, facts.User | None] = {}

    def me(self) -> facts.User:
        return self.transport.get("/user", facts.User)

    def user(self, user_id: int) -> facts.User | None:
        """Remembered, because GitLab.com limits this endpoint apart from the others."""
        if user_id not in self._users:
            self._users[user_id] = _unless(lambda: self.transport.get(f"/users/{user_id}", facts.User), 404)
        return self._users[user_id]

    def project(self, name: str) -> facts.Project:
        return self.transport.get(f"/projects/{_encoded(self.path_of(name))}", facts.Project)

    def visible_project(self, path: str) -> facts.Project | None:
        return _unless(lambda: self.project(path), 404)

    def group_projects(self, name: str) -> list[facts.Project]:
        path = f"/groups/{_encoded(self.path_of(name).removeprefix('groups/'))}/projects"
        query = {"include_subgroups": "true", "with_shared": "false", "archived": "false"}
        return self.transport.every(path, facts.Project, order_by="id", sort="asc", **query)

    def path_of(self, name: str) -> str:
        """A path, an id, or a URL pasted from the browser or from `git remote`."""
        name = name.strip()
        if "://" in name:
            name = urlsplit(name).path.removeprefix(urlsplit(self.transport.connection.url).path + "/")
        elif name.startswith("git@"):
            name = name.partition(":")[2]
        return unquote(name).partition("/-/")[0].strip("/").removesuffix(".git")


class ProjectReader:
    """Reads of one project."""

    def __init__(self, transport: Transport, project_id: int) -> None:
        self._http = transport
        self._id = project_id
        self._root = f"/projects/{project_id}"
        self.files_read: dict[str, bytes | None] = {}
        self.memory: dict[Hashable, Any] = {}

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        """Caches a value that cannot change while its key stays the same. Readers of one visit share the cache."""
        if key not in self.memory:
            self.memory[key] = read()
        return cast("T", self.memory[key])

    def file(self, path: str, ref: str) -> bytes | None:
        self.files_read[path] = _unless(
            lambda: self._http.raw(f"{self._root}/repository/files/{_encoded(path)}/raw", ref=ref), 404
        )
        return self.files_read[path]

    def ci_file(self, ci_config_path: str | None, sha: str) -> bytes | None:
        """Empty if the commit has none. None if it is at a URL, or this token may not read it."""
        path, _, elsewhere = (ci_config_path or ".gitlab-ci.yml").partition("@")
        if "://" in path:
            return None
        project, _, ref = elsewhere.partition(":")
        root = f"/projects/{_encoded(project)}" if project else self._root
        address = f"{root}/repository/files/{_encoded(path.lstrip('/'))}/raw"
        if project:
            return _unless(lambda: self._http.raw(address, ref=ref or "HEAD"), 403, 404)
        return _unless(lambda: _unless(lambda: self._http.raw(address, ref=sha), 404) or b"", 403)

    def labels(self, name: str) -> list[facts.Label]:
        """The project's and its groups' labels of this name, in any letter case."""
        found = self._every("labels", facts.Label, search=name)
        return [label for label in found if label.name.casefold() == name.casefold()]

    def commit_parents(self, sha: str) -> tuple[str, ...]:
        return self._get(f"repository/commits/{sha}", facts.CommitParents).parent_ids

    def commit_threads(self, sha: str) -> list[facts.Discussion]:
        return self._every(f"repository/commits/{sha}/discussions", facts.Discussion)

    def first_commit_time(self, path: str, ref: str) -> datetime | None:
        commits = self._every("repository/commits", facts.CommitTime, path=path, ref_name=ref)
        return min((each.committed_date for each in commits), default=None)

    def commits_of(self, path: str, ref: str, most: int) -> list[str]:
        """The newest that changed this file."""
        pages = self._http.pages(
            f"{self._root}/repository/commits", facts.CommitParents, path=path, ref_name=ref
        )
        return [each.id for each in next(pages, [])[:most]]

    def commit_id(self, ref: str) -> str | None:
        found = _unless(lambda: self._get(f"repository/commits/{_encoded(ref)}", facts.CommitParents), 404)
        return found.id if found else None

    def member(self, user_id: int) -> facts.Member | None:
        return _unless(lambda: self._get(f"members/all/{user_id}", facts.Member), 404)

    def members(self) -> list[facts.Member]:
        return self._every("members/all", facts.Member)

    def push_events(self) -> Iterator[list[facts.Event]]:
        """Page by page, newest first. GitLab cannot filter them by branch."""
        return self._http.pages(f"{self._root}/events", facts.Event, action="pushed")

    def merge_requests(self, state: str, **filters: Any) -> list[facts.MergeRequest]:
        """Served from a cache: good for finding merge requests, not for deciding on one."""
        found = self._every("merge_requests", facts.MergeRequest, state=state, **filters)
        return sorted({mr.iid: mr for mr in found}.values(), key=lambda mr: mr.iid)

    def merge_request_pages(self, state: str, **filters: Any) -> Iterator[list[facts.MergeRequest]]:
        """Page by page, the last to be updated first."""
        path = f"{self._root}/merge_requests"
        return self._http.pages(
            path, facts.MergeRequest, state=state, order_by="updated_at", sort="desc", **filters
        )

    def merge_request(self, iid: int) -> facts.MergeRequest:
        return self._get(f"merge_requests/{iid}", facts.MergeRequest, include_rebase_in_progress="true")

    def discussions(self, iid: int) -> list[facts.Discussion]:
        return self._every(f"merge_requests/{iid}/discussions", facts.Discussion)

    def merge_request_notes(self, iid: int) -> tuple[facts.Note, ...]:
        return self._notes(f"merge_requests/{iid}")

    def label_events(self, iid: int, on: str = "merge_requests") -> list[facts.LabelEvent]:
        return sorted(
            self._every(f"{on}/{iid}/resource_label_events", facts.LabelEvent), key=lambda each: each.id
        )

    def state_events(self, iid: int, on: str = "merge_requests") -> list[facts.StateEvent]:
        events = self._every(f"{on}/{iid}/resource_state_events", facts.StateEvent)
        return sorted(events, key=lambda each: each.id)

    def approvers(self, iid: int) -> tuple[facts.Approver, ...]:
        return self._get(f"merge_requests/{iid}/approvals", facts.Approvals).approved_by

    def closes_issues(self, iid: int) -> list[facts.Issue]:
        """Entries without a project, such as an external tracker's, are left out."""
        pages = self._http.pages(f"{self._root}/merge_requests/{iid}/closes_issues", dict[str, Any])
        items = [item for page in pages for item in page if item.get("project_id")]
        try:
            return msgspec.convert(items, list[facts.Issue])
        except msgspec.ValidationError as error:
            cause = f"The list of the issues that !{iid} closes cannot be read: {error}."
            raise GitLabError(cause, "The next run tries again.") from None

    def related_merge_requests(self, issue: int) -> list[facts.MergeRequest]:
        """Those of this project that have ever named the issue. GitLab's notes of that cannot be erased."""
        found = self._every(f"issues/{issue}/related_merge_requests", facts.MergeRequest)
        return [mr for mr in found if mr.project_id == self._id]

    def is_on_train(self, iid: int) -> bool:
        car = _unless(lambda: self._get(f"merge_trains/merge_requests/{iid}", facts.TrainCar), 404)
        return car is not None

    def merge_request_pipelines(self, iid: int) -> list[facts.Pipeline]:
        return self._every(f"merge_requests/{iid}/pipelines", facts.Pipeline)

    def branch_pipelines(self, branch: str, most: int, **filters: Any) -> list[facts.Pipeline]:
        """The newest ones."""
        return list(islice(self.pipelines(ref=branch, **filters), most))

    def pipelines(self, **filters: Any) -> Iterator[facts.Pipeline]:
        """Newest first, read only as far as they are asked for."""
        return (pipeline for page in self.pipeline_pages(**filters) for pipeline in page)

    def pipeline_pages(self, **filters: Any) -> Iterator[list[facts.Pipeline]]:
        return self._http.pages(f"{self._root}/pipelines", facts.Pipeline, **filters)

    def pipeline(self, pipeline_id: int) -> facts.Pipeline:
        return self._get(f"pipelines/{pipeline_id}", facts.Pipeline)

    def with_errors(self, pipeline_id: int) -> facts.Pipeline:
        """By 18.3 GitLab no longer fills `yaml_errors` (lib/gitlab/ci/pipeline/chain/helpers.rb)."""
        found = self.pipeline(pipeline_id)
        errors = found.yaml_errors or graphql.why_it_failed(self._http, self._id, pipeline_id)
        return msgspec.structs.replace(found, yaml_errors=errors)

    def jobs(self, pipeline_id: int) -> list[facts.Job]:
        """Every attempt, the retried ones too."""
        return self._every(f"pipelines/{pipeline_id}/jobs", facts.Job, include_retried="true")

    def deploying_jobs(self, since: datetime) -> set[int] | None:
        """None if this token may not see them. GitLab pairs this filter with this order (deployments_finder.rb)."""
        query = {"updated_after": since.isoformat(), "order_by": "updated_at"}
        found = _unless(lambda: self._every("deployments", facts.Deployment, **query), 403, 404)
        return None if found is None else {each.deployable.id for each in found if each.deployable}

    def job_pages(self) -> Iterator[list[facts.ListedJob]]:
        """Every attempt in the project, page by page, newest first."""
        return self._http.pages(f"{self._root}/jobs", facts.ListedJob)

    def trigger_jobs(self, pipeline_id: int) -> list[facts.Job]:
        """Every attempt, oldest first: a posted status of the same name makes even the only one count as retried.

        The old name is deprecated, and the new one is unknown to most servers.
        """

        def read(name: str) -> list[facts.Job]:
            return self._every(f"pipelines/{pipeline_id}/{name}", facts.Job, include_retried="true")

        found = _unless(lambda: read("bridges"), 404)
        return sorted(read("trigger_jobs") if found is None else found, key=lambda job: job.id)

    def variables(self, pipeline_id: int) -> dict[str, str | None] | None:
        """None if this token's role may not see them."""
        found = _unless(lambda: self._every(f"pipelines/{pipeline_id}/variables", facts.Variable), 403)
        return None if found is None else {variable.key: variable.value for variable in found}

    def played_with(self, pipeline_id: int) -> dict[str, list[str]] | None:
        """A manual job's own variables are not among the pipeline's."""
        return graphql.played_with(self._http, self._id, pipeline_id)

    def test_report(self, pipeline_id: int) -> facts.TestReport:
        found = _unless(
            lambda: self._get(f"pipelines/{pipeline_id}/test_report", facts.TestReport), 403, 404, 413
        )
        return found or facts.TestReport()

    def job_log(self, job_id: int) -> bytes:
        """Empty if it expired or is too large to read."""
        return _unless(lambda: self._http.raw(f"{self._root}/jobs/{job_id}/trace"), 404, 413) or b""

    def artifact(self, job_id: int, path: str) -> bytes | None:
        return _unless(
            lambda: self._http.raw(f"{self._root}/jobs/{job_id}/artifacts/{quote(path)}"), 400, 404, 413
        )

    def issues(self, updated_after: datetime | None = None, **filters: Any) -> list[facts.Issue]:
        since = {"updated_after": updated_after.isoformat()} if updated_after else {}
        found = self._every("issues", facts.Issue, **filters, **since)
        return sorted({issue.iid: issue for issue in found}.values(), key=lambda issue: issue.iid)

    def issue(self, iid: int) -> facts.Issue:
        return self._get(f"issues/{iid}", facts.Issue)

    def issue_notes(self, iid: int) -> tuple[facts.Note, ...]:
        return self._notes(f"issues/{iid}")

    def _notes(self, owner: str) -> tuple[facts.Note, ...]:
        return tuple(sorted(self._every(f"{owner}/notes", facts.Note), key=lambda note: note.id))

    def _get(self, path: str, kind: type[T], **query: Any) -> T:
        return self._http.get(f"{self._root}/{path}", kind, **query)

    def _every(self, path: str, kind: type[T], /, **query: Any) -> list[T]:
        return self._http.every(f"{self._root}/{path}", kind, **query)


def _encoded(name: str) -> str:
    return quote(name, safe="")


def _unless(read: Callable[[], T], *statuses: int) -> T | None:
    """None where one of these statuses is an answer and not a fault."""
    try:
        return read()
    except GitLabError as error:
        if error.status in statuses:
            return None
        raise
