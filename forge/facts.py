"""GitLab's replies as types. A field that old servers omit defaults to the value that merges least."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

Time = Annotated[datetime, Meta(tz=True)]
"""One without a zone could not be compared with any other."""


class Fact(Struct, frozen=True, kw_only=True):
    pass


class User(Fact, frozen=True, kw_only=True):
    id: int
    username: str
    bot: bool | None = None
    """Known only for a user that was fetched alone."""
    commit_email: str | None = None
    """Known only for the token's own account. A push rule can demand it."""


class Member(Fact, frozen=True, kw_only=True):
    id: int
    username: str = ""
    access_level: int
    state: str = "active"
    created_at: Time | None = None


class Project(Fact, frozen=True, kw_only=True):
    id: int
    path_with_namespace: str
    web_url: str = ""
    default_branch: str | None = None
    archived: bool = False
    empty_repo: bool = False
    merge_requests_enabled: bool = True
    issues_enabled: bool = True
    autoclose_referenced_issues: bool | None = None
    merge_commit_template: str | None = None
    squash_commit_template: str | None = None
    merge_method: str = "merge"
    squash_option: str | None = None
    merge_trains_enabled: bool | None = None
    only_allow_merge_if_all_discussions_are_resolved: bool | None = None
    ci_config_path: str | None = None
    ci_pipeline_variables_minimum_override_role: str | None = None

    @property
    def developers_may_set_variables(self) -> bool:
        closed = ("maintainer", "owner", "no_one_allowed")
        return self.ci_pipeline_variables_minimum_override_role not in closed


class Pipeline(Fact, frozen=True, kw_only=True):
    id: int
    sha: str
    ref: str
    status: str
    source: str = "unknown"
    project_id: int | None = None
    web_url: str = ""
    created_at: Time | None = None
    updated_at: Time | None = None
    user: User | None = None
    yaml_errors: str | None = None
    """Why GitLab could not create it, whether or not the YAML is to blame. See `ProjectReader.with_errors`."""


class Job(Fact, frozen=True, kw_only=True):
    id: int
    name: str
    status: str
    allow_failure: bool = False
    failure_reason: str | None = None
    web_url: str = ""
    stage: str | None = None
    created_at: Time | None = None
    started_at: Time | None = None
    finished_at: Time | None = None
    downstream_pipeline: Pipeline | None = None
    """Only a trigger job has one."""


class ListedJob(Job, frozen=True, kw_only=True):
    """As in the list of all of a project's jobs."""

    pipeline: Pipeline
    duration: float | None = None
    coverage: float | None = None


class Deployable(Fact, frozen=True, kw_only=True):
    id: int


class Deployment(Fact, frozen=True, kw_only=True):
    deployable: Deployable | None = None
    """Its job. One that was made through the API has none."""


class Assigned(Fact, frozen=True, kw_only=True):
    assignees: tuple[User, ...] = ()


class Variable(Fact, frozen=True, kw_only=True):
    key: str
    value: str | None = None


class CommitParents(Fact, frozen=True, kw_only=True):
    id: str
    parent_ids: tuple[str, ...]


class CommitTime(Fact, frozen=True, kw_only=True):
    committed_date: Time


class Rights(Fact, frozen=True, kw_only=True):
    can_merge: bool | None = None


class MergeRequest(Fact, frozen=True, kw_only=True):
    iid: int
    project_id: int
    title: str
    description: str | None = None
    state: str
    author: User
    created_at: Time
    updated_at: Time
    web_url: str = ""
    source_branch: str
    target_branch: str
    source_project_id: int | None = None
    target_project_id: int
    sha: str | None = None
    labels: tuple[str, ...] = ()
    assignees: tuple[User, ...] = ()
    reviewers: tuple[User, ...] = ()
    draft: bool | None = None
    work_in_progress: bool = False
    detailed_merge_status: str = "unknown"
    user_notes_count: int = 0
    squash: bool = False
    squash_on_merge: bool = False
    merge_error: str | None = None
    merged_at: Time | None = None
    closed_at: Time | None = None
    closed_by: User | None = None
    merge_user: User | None = None
    merged_by: User | None = None
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None
    rebase_in_progress: bool = False
    head_pipeline: Pipeline | None = None
    """It can be stale, so it is never evidence."""
    user: Rights = Rights()

    @property
    def is_draft(self) -> bool:
        return self.work_in_progress if self.draft is None else self.draft

    @property
    def is_fork(self) -> bool:
        return self.source_project_id != self.target_project_id

    @property
    def merger_id(self) -> int | None:
        merger = self.merge_user or self.merged_by
        return merger.id if merger else None

    @property
    def landed_sha(self) -> str | None:
        return self.merge_commit_sha or self.squash_commit_sha or self.sha


class Position(Fact, frozen=True, kw_only=True):
    """Where in the diff a note stands. A removed line has only an old number."""

    new_path: str | None = None
    old_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class Note(Fact, frozen=True, kw_only=True):
    id: int
    body: str
    author: User
    created_at: Time
    updated_at: Time | None = None
    system: bool = False
    resolvable: bool = False
    resolved: bool | None = None
    resolved_by: User | None = None
    resolved_at: Time | None = None
    internal: bool | None = None
    position: Position | None = None


class Discussion(Fact, frozen=True, kw_only=True):
    id: str
    notes: tuple[Note, ...]


class Label(Fact, frozen=True, kw_only=True):
    name: str
    id: int = 0


class LabelEvent(Fact, frozen=True, kw_only=True):
    id: int
    action: str
    created_at: Time
    user: User | None = None
    label: Label | None = None
    """None once the label is deleted."""


class StateEvent(Fact, frozen=True, kw_only=True):
    id: int
    state: str
    user: User | None = None
    created_at: Time | None = None
    source_commit: str | None = None
    source_merge_request_id: int | None = None
    """This or the commit closed the issue, in the name of whoever merged or pushed. Older releases show neither."""


class Approver(Fact, frozen=True, kw_only=True):
    user: User
    approved_at: Time | None = None


class Approvals(Fact, frozen=True, kw_only=True):
    approved_by: tuple[Approver, ...] = ()


class PushData(Fact, frozen=True, kw_only=True):
    action: str
    ref_type: str = "branch"
    ref: str | None = None
    """None when one event stands for a push of many refs."""
    commit_from: str | None = None
    commit_to: str | None = None


class Event(Fact, frozen=True, kw_only=True):
    id: int
    author_id: int
    created_at: Time | None = None
    author_username: Any = None
    """Text once it is read. GitLab sends null if the account is gone."""
    push_data: PushData | None = None

    def __post_init__(self) -> None:
        structs.force_setattr(self, "author_username", str(self.author_username or f"user {self.author_id}"))


class Issue(Fact, frozen=True, kw_only=True):
    iid: int
    project_id: int
    title: str
    description: str | None = None
    state: str
    author: User
    created_at: Time
    updated_at: Time | None = None
    closed_at: Time | None = None
    closed_by: User | None = None
    labels: tuple[str, ...] = ()
    assignees: tuple[User, ...] = ()
    user_notes_count: int = 0
    web_url: str = ""


class TestCase(Fact, frozen=True, kw_only=True):
    status: str
    name: str
    classname: str | None = None
    system_output: Any = None
    """Usually text; an object where the report was malformed."""
    stack_trace: str | None = None


class TestSuite(Fact, frozen=True, kw_only=True):
    name: str = ""
    test_cases: tuple[TestCase, ...] = ()


class TestReport(Fact, frozen=True, kw_only=True):
    test_suites: tuple[TestSuite, ...] = ()


class Cancellation(Fact, frozen=True, kw_only=True):
    status: str = "success"
    message: str = ""


class TrainCar(Fact, frozen=True, kw_only=True):
    status: str = ""
