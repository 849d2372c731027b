"""The branches of the guard's reverts. Their names are reserved: the guard merges nothing else from one."""

import re

_BRANCH = re.compile(r"mergeguard/revert-([0-9]{1,18})-for-([0-9]{1,18})")


def revert_branch(suspect: int, incident: int) -> str:
    return f"mergeguard/revert-{suspect}-for-{incident}"


def suspect_of(branch: str) -> int | None:
    """The number of the merge request that it reverts, if this is the name of a revert's branch."""
    named = _BRANCH.fullmatch(branch)
    return int(named[1]) if named else None


def incident_of(branch: str) -> int | None:
    """The issue's number, if this is the name of a revert's branch."""
    named = _BRANCH.fullmatch(branch)
    return int(named[2]) if named else None
