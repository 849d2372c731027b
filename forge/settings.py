"""Reads of a server's, a group's and a project's settings. None stands for "this token may not see that"."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from forge.errors import GitLabError
from forge.facts import Fact, MergeRequest, Pipeline, Project, User
from forge.transport import GRAPHQL, Transport

T = TypeVar("T")
_FLOW_TRIGGERS = (
    "query($path: ID!) { project(fullPath: $path) { aiFlowTriggers { nodes { description eventTypes } } } }"
)


class Version(Fact, frozen=True, kw_only=True):
    version: str


class Token(Fact, frozen=True, kw_only=True):
    id: int
    name: str = ""
    active: bool = True
    revoked: bool = False
    scopes: tuple[str, ...] = ()
    expires_at: date | None = None


class Group(Fact, frozen=True, kw_only=True):
    id: int
    full_path: str
    kind: str = "group"


class Settings(Project, frozen=True, kw_only=True):
    """None where the token's role is too low to see a setting, or the server too old to have it."""

    namespace: Group | None = None
    visibility: str | None = None
    public_jobs: bool | None = None
    auto_cancel_pending_pipelines: str | None = None
    only_allow_merge_if_pipeline_succeeds: bool | None = None
    allow_merge_on_skipped_pipeline: bool | None = None
    ci_pipeline_variables_minimum_override_role: str | None = None
    restrict_user_defined_variables: bool | None = None
    protect_merge_request_pipelines: bool | None = None
    ci_push_repository_for_job_token_allowed: bool | None = None
    ci_allow_fork_pipelines_to_run_in_parent_project: bool | None = None
    ci_separated_caches: bool | None = None
    ci_default_git_depth: int | None = None
    auto_devops_enabled: bool | None = None
    automatic_rebase_enabled: bool | None = None


class Grant(Fact, frozen=True, kw_only=True):
    """A role, or on Premium one user or one group, or a deploy key."""

    access_level: int | None = None
    user_id: int | None = None
    group_id: int | None = None
    deploy_key_id: int | None = None


class ProtectedBranch(Fact, frozen=True, kw_only=True):
    name: str
    push_access_levels: tuple[Grant, ...] = ()
    merge_access_levels: tuple[Grant, ...] = ()
    allow_force_push: bool = False


class Branch(Fact, frozen=True, kw_only=True):
    protected: bool
    developers_can_push: bool = False
    developers_can_merge: bool = False


class Variable(Fact, frozen=True, kw_only=True):
    """It has no field for the value, so none is ever kept."""

    key: str
    protected: bool = False
    masked: bool = False
    hidden: bool = False
    environment_scope: str = "*"


class Trigger(Fact, frozen=True, kw_only=True):
    id: int
    description: str | None = None
    owner: User | None = None
    expires_at: datetime | None = None


class PipelineId(Fact, frozen=True, kw_only=True):
    id: int


class Schedule(Fact, frozen=True, kw_only=True):
    id: int
    ref: str
    cron: str
    active: bool
    description: str = ""
    created_at: datetime | None = None
    owner: User | None = None
    last_pipeline: PipelineId | None = None
    """Known only for a schedule that was fetched alone."""

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


class Hook(Fact, frozen=True, kw_only=True):
    id: int
    url: str
    name: str | None = None
    pipeline_events: bool = False
    push_events: bool = False
    note_events: bool = False
    confidential_note_events: bool = False
    merge_requests_events: bool = False
    custom_webhook_template: str | None = None
    alert_status: str = "executable"

    @property
    def calls_a_trigger(self) -> bool:
        return "/trigger/pipeline" in self.url

    @property
    def is_working(self) -> bool:
        """GitLab pauses one that keeps failing, and later turns it off (app/models/concerns/web_hooks/)."""
        return self.alert_status == "executable"

    def does_as(self, other: "Hook") -> bool:
        return msgspec.structs.replace(self, id=other.id, alert_status=other.alert_status) == other


class Lint(Fact, frozen=True, kw_only=True):
    valid: bool
    errors: tuple[str, ...] = ()
    merged_yaml: str | None = None


class ListedRunner(Fact, frozen=True, kw_only=True):
    id: int
    status: str = "online"


class Runner(ListedRunner, frozen=True, kw_only=True):
    tag_list: tuple[str, ...] = ()
    run_untagged: bool = False
    access_level: str = "not_protected"


class Label(Fact, frozen=True, kw_only=True):
    name: str


class FlowTrigger(Fact, frozen=True, kw_only=True, rename="camel"):
    description: str = ""
    event_types: tuple[int, ...] = ()


class SettingsReader:
    def __init__(self, transport: Transport) -> None:
        self._http = transport
        self._runners: dict[int, Runner | None] = {}

    def version(self) -> str | None:
        found = self._get("/version", Version)
        return found.version if found else None

    def own_token(self) -> Token | None:
        """GitLab answers 400 or 405 for a token of another kind, such as an OAuth one."""
        return _if_visible(lambda: self._http.get("/personal_access_tokens/self", Token), 400, 405)

    def user_named(self, username: str) -> User | None:
        return next(iter(self._every("/users", User, username=username) or ()), None)

    def group(self, name: str) -> Group | None:
        return self._get(f"/groups/{quote(name, safe='')}", Group, with_projects="false")

    def group_variables(self, path: str) -> list[Variable] | None:
        return self._every(f"/groups/{quote(path, safe='')}/variables", Variable)

    def project(self, name: str | int) -> Settings | None:
        return self._get(f"/projects/{quote(str(name), safe='')}", Settings)

    def branch(self, project: int, name: str) -> Branch | None:
        return self._get(f"/projects/{project}/repository/branches/{quote(name, safe='')}", Branch)

    def protected_branches(self, project: int) -> list[ProtectedBranch] | None:
        return self._every(f"/projects/{project}/protected_branches", ProtectedBranch)

    def variables(self, project: int) -> list[Variable] | None:
        return self._every(f"/projects/{project}/variables", Variable)

    def triggers(self, project: int) -> list[Trigger] | None:
        return self._every(f"/projects/{project}/triggers", Trigger)

    def schedules(self, project: int) -> list[Schedule] | None:
        path = f"/projects/{project}/pipeline_schedules"
        found = self._every(path, Schedule)
        return found and [self._http.get(f"{path}/{each.id}", Schedule) for each in found]

    def hooks(self, project: int) -> list[Hook] | None:
        return self._every(f"/projects/{project}/hooks", Hook)

    def lint(self, project: int, content: str) -> Lint | None:
        return _if_visible(lambda: self._http.ask(f"/projects/{project}/ci/lint", Lint, content=content))

    def lint_default_branch(self, project: int) -> Lint | None:
        return self._get(f"/projects/{project}/ci/lint", Lint)

    def simulate_push(self, project: int, branch: str) -> Lint | None:
        """As the token's user. No pipeline is made."""
        return self._get(f"/projects/{project}/ci/lint", Lint, dry_run="true", dry_run_ref=branch)

    def runners(self, project: int, tags: tuple[str, ...]) -> list[ListedRunner] | None:
        """Those that have all the tags and are not paused. The list shows no tags (lib/api/ci/runners.rb)."""
        wanted = {"tag_list": ",".join(tags)} if tags else {}
        return self._every(f"/projects/{project}/runners", ListedRunner, paused="false", **wanted)

    def runner(self, number: int) -> Runner | None:
        """Read once, since a group's projects share their runners."""
        if number not in self._runners:
            self._runners[number] = self._get(f"/runners/{number}", Runner)
        return self._runners[number]

    def group_role(self, group: str, user: int) -> int:
        found = self._get(f"/groups/{quote(group, safe='')}/members/all/{user}", Grant)
        return (found and found.access_level) or 0

    def group_labels(self, group: str) -> list[Label] | None:
        """Its own, without those of the groups above."""
        return self._every(f"/groups/{quote(group, safe='')}/labels", Label, include_ancestor_groups="false")

    def flow_triggers(self, project: str) -> list[FlowTrigger] | None:
        """Duo's. A server or tier without them answers with an error, and so with no data."""
        found = self._get(
            GRAPHQL, dict[str, Any], query=_FLOW_TRIGGERS, variables=json.dumps({"path": project})
        )
        with suppress(LookupError, TypeError, msgspec.ValidationError):
            return msgspec.convert(
                (found or {})["data"]["project"]["aiFlowTriggers"]["nodes"], list[FlowTrigger]
            )
        return None

    def recent_merge_requests(self, project: int, most: int) -> list[MergeRequest] | None:
        return self._get(
            f"/projects/{project}/merge_requests", list[MergeRequest], state="all", per_page=most
        )

    def recent_pipelines(self, project: int, most: int, **filters: str) -> list[Pipeline] | None:
        return self._get(f"/projects/{project}/pipelines", list[Pipeline], per_page=most, **filters)

    def _get(self, path: str, kind: type[T], /, **query: Any) -> T | None:
        return _if_visible(lambda: self._http.get(path, kind, **query))

    def _every(self, path: str, kind: type[T], **query: Any) -> list[T] | None:
        return _if_visible(lambda: self._http.every(path, kind, **query))


def _if_visible(read: Callable[[], T], *other_statuses: int) -> T | None:
    try:
        return read()
    except GitLabError as error:
        if error.status not in (403, 404, *other_statuses):
            raise
        return None
