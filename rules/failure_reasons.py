"""GitLab's `failure_reason` of a job, by who can do something about it."""

from rules.tables import table


def cause_group(failure_reason: str | None) -> str:
    """`code`, `timeout`, `infrastructure` or `setup`. An unknown reason is the code's."""
    return next(
        (group for group, known in table("failure_reasons").items() if failure_reason in known), "code"
    )
