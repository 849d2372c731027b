"""Roles, users and the other records that point to no project."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime

NOBODY, GUEST, REPORTER, DEVELOPER, MAINTAINER, OWNER = 0, 10, 20, 30, 40, 50


@dataclass
class Quirks:
    """GitLab's awkward behaviour."""

    late_mergeability: bool = True
    """After a change, lists say `unchecked` and the first single read `checking`. A Reporter's starts no check."""
    stale_head_pipeline: bool = True
    """`head_pipeline` shows the previous pipeline until the new head has one."""
    short_pages: bool = True
    """Pages of notes, discussions, push events and label events hold one item too few."""
    foreign_links: bool = True
    """`Link` and `Location` name `gitlab.sandbox.invalid`."""
    quick_actions: bool = True
    """`/close` and its like run in notes and descriptions. Each is logged, even if its writer lacks the role."""
    mentions: bool = True
    """Names mentioned outside code are recorded in `note.mentions`."""
    merge_refusal_is_401: bool = True
    """A valid token that may not merge gets 401, not 403."""
    draft_hides_blockers: bool = True
    """`draft_status` is reported ahead of every other blocker."""
    approvals_survive_push: bool = True
    """As on the Free tier."""


@dataclass(eq=False)
class User:
    id: int
    username: str
    email: str
    token: str = field(repr=False)
    bot: bool = False
    admin: bool = False
    token_expired: bool = False
    token_expires_at: date | None = None
    token_scopes: tuple[str, ...] = ("api",)
    verified: bool = True


@dataclass
class Runner:
    tag_list: tuple[str, ...] = ()
    run_untagged: bool = True
    access_level: str = "not_protected"
    status: str = "online"
    paused: bool = False


@dataclass
class Protection:
    """The lowest role that may push to, and merge into, a branch; NOBODY shuts everyone out."""

    push: int = MAINTAINER
    merge: int = MAINTAINER
    force_push: bool = False


@dataclass
class Variable:
    key: str
    value: str = field(repr=False)
    protected: bool = False
    masked: bool = False
    environment_scope: str = "*"


@dataclass(frozen=True)
class Delivery:
    at: datetime
    kind: str
    body: str
    status: int | None  # None for any address but this server's trigger URL: nothing was sent


@dataclass(eq=False)
class Webhook:
    url: str
    pipeline_events: bool = False
    _: KW_ONLY
    push_events: bool = False
    note_events: bool = False
    confidential_note_events: bool = False
    merge_requests_events: bool = False
    enable_ssl_verification: bool = True
    custom_webhook_template: str | None = None
    url_variables: dict[str, str] = field(default_factory=dict, repr=False)
    name: str | None = None
    description: str | None = None
    id: int = 0
    recent_failures: int = 0
    disabled_until: datetime | None = None
    deliveries: list[Delivery] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Award:
    id: int
    name: str
    user: User
    created_at: datetime


@dataclass(frozen=True)
class ResourceEvent:
    """A label was added or removed (`action` is add or remove), or the state became `action`."""

    id: int
    user: User
    created_at: datetime
    action: str
    label: str = ""
    source_merge_request_id: int | None = None


@dataclass(eq=False)
class PushEvent:
    id: int
    author: User
    created_at: datetime
    data: dict[str, object]
    visible: bool


@dataclass(frozen=True)
class MergeOptions:
    squash: bool = False
    remove_source_branch: bool = False
    merge_commit_message: str | None = None
    squash_commit_message: str | None = None


@dataclass(frozen=True)
class QuickAction:
    name: str
    argument: str
    user: User
    subject: object  # an issue or a merge request


@dataclass
class CommitNote:
    id: int
    author: User
    body: str
    created_at: datetime
    updated_at: datetime
