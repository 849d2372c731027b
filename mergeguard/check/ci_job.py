"""What a GitLab CI job knows about the change. Any of it can be forged, so the guard judges again."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class CiJob:
    bases: tuple[str, ...]
    user_id: int | None
    title: str
    description: str
    branch: str
    project_path: str
    ci_config_path: str
    shard: tuple[int, int]
    project_id: int | None
    project_url: str
    """The project of the merge request, which is not the job's in a fork."""
    merge_request: int | None
    description_is_cut: bool


def current_ci_job() -> CiJob | None:
    if "GITLAB_CI" not in os.environ:
        return None
    target = _variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    default = _variable("CI_DEFAULT_BRANCH")
    bases = (
        target and f"origin/{target}",
        _variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
        _variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        default and f"origin/{default}",
    )
    return CiJob(
        bases=tuple(filter(None, bases)),
        user_id=_number("GITLAB_USER_ID"),
        title=_variable("CI_MERGE_REQUEST_TITLE"),
        description=_variable("CI_MERGE_REQUEST_DESCRIPTION"),
        branch=_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") or _variable("CI_COMMIT_BRANCH"),
        project_path=_variable("CI_PROJECT_PATH"),
        ci_config_path=_variable("CI_CONFIG_PATH"),
        shard=(_number("CI_NODE_INDEX") or 1, _number("CI_NODE_TOTAL") or 1),
        project_id=_number("CI_MERGE_REQUEST_PROJECT_ID") or _number("CI_PROJECT_ID"),
        project_url=_variable("CI_MERGE_REQUEST_PROJECT_URL") or _variable("CI_PROJECT_URL"),
        merge_request=_number("CI_MERGE_REQUEST_IID"),
        description_is_cut=_variable("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED") == "true",
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "")


def _number(name: str) -> int | None:
    return int(_variable(name)) if _variable(name).isdecimal() else None
