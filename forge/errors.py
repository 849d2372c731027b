"""How a call to GitLab can go wrong."""

from rules.errors import MergeguardError


class GitLabError(MergeguardError):
    def __init__(self, cause: str, remedy: str, status: int = 0) -> None:
        super().__init__(cause, remedy)
        self.status = status


class TokenRejected(GitLabError):
    pass


class ServerDown(GitLabError):
    """Nothing answers, or something other than GitLab's API does."""


class LostReply(GitLabError):
    """A write may or may not have happened. Read before sending it again."""

    def __init__(self, call: str, why: str) -> None:
        super().__init__(
            f"It is unknown whether {call} was carried out: {why}.",
            "Nothing is needed: the next run reads the true state and carries on.",
        )
