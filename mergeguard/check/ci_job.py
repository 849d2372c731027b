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
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "")


def _number(name: str) -> int | None:
    return int(_variable(name)) if _variable(name).isdecimal() else None
