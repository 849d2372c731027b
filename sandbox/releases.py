"""The releases that the sandbox can act as, and what sets them apart."""

import re

RELEASES = {"17.11": "17.11.0", "18.11": "18.11.0", "19": "19.6.0"}
DEFAULT_RELEASE = "18.11"

# The first release with each feature.
ERRORS_ONLY_IN_GRAPHQL = (18, 3)  # at the latest; a pipeline's `yaml_errors` stays null
TRIGGER_PAYLOAD_IS_EXEMPT = (18, 4)  # about; a project that refuses all variables accepts a trigger call
HOOK_FIELDS_AS_JSON = (18, 6)  # in a custom template, a missing field is null and text is escaped
LOG_TIMESTAMPS = (18, 7)  # of the runner; each line of a job's log starts with one
PIPELINE_PROTECTION_SETTING = (18, 10)  # a project shows `protect_merge_request_pipelines`
TRIGGER_JOBS_ROUTE = (19, 2)  # beside `/bridges`
MERGE_SETTINGS_SHOWN = (19, 4)  # `automatic_rebase_enabled` and `merge_train_enforcement`
CANCEL_AUTO_MERGE_ROUTE = (19, 5)
SKIP_CI_IN_TITLE = (19, 5)  # skips the merge request's pipelines

# GitLab's source shows both behaviours, but not the release that changed it. An older one may have these too.
JOB_TOKEN_READS_MERGE_REQUESTS = (18, 11)
APPROVAL_TIMES = (18, 11)  # `approved_at`
HTML_TITLE_NOTES = (18, 11)  # Markdown before
STATE_EVENT_SOURCES = (18, 11)  # which merge closed an issue
AUTHOR_SHOWS_BOT = (19, 6)  # a merge request's `author` has `bot`


def is_at_least(version: str, first: tuple[int, int]) -> bool:
    """A version that cannot be read has everything."""
    found = re.match(r"(\d+)\.(\d+)", version)
    return not found or (int(found[1]), int(found[2])) >= first


def version_of(release: str) -> str:
    if release not in RELEASES:
        raise ValueError(f"the sandbox cannot act as GitLab {release!r}; choose from {', '.join(RELEASES)}")
    return RELEASES[release]
