"""Which server the contract suite talks to. Without these variables it is a sandbox of its own."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

REQUIRED = ("CONTRACT_URL", "CONTRACT_PROJECT", "CONTRACT_TOKEN")
DEVELOPER_TOKEN = "CONTRACT_DEVELOPER_TOKEN"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Target:
    url: str
    project: str
    token: str = field(repr=False)
    developer_token: str = field(repr=False)
    patience: float = 120


def named_in(environment):
    """None if no server is named. Half a name is an error, so that nobody takes the sandbox's pass for their own."""
    given = {name: environment.get(name, "").strip() for name in (*REQUIRED, DEVELOPER_TOKEN)}
    if not any(given.values()):
        return None
    if missing := [name for name in REQUIRED if not given[name]]:
        raise ValueError(f"set {' and '.join(missing)} too")
    url, project, *tokens = given.values()
    parts = urlsplit(url)
    if not parts.hostname or not (
        parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
    ):
        raise ValueError("CONTRACT_URL must start with https://, unless it is on loopback")
    return Target(url.rstrip("/").removesuffix("/api/v4"), project.strip("/"), *tokens)
