"""Where GitLab is, and the token to use there."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from rules.errors import MergeguardError
from rules.masking import never_show
from rules.text import quoted

MERGE_TOKEN = "MERGEGUARD_MERGE_TOKEN"
HEAL_TOKEN = "MERGEGUARD_HEAL_TOKEN"
READ_TOKEN = "MERGEGUARD_READ_TOKEN"
JOB_TOKEN = "CI_JOB_TOKEN"


@dataclass(frozen=True)
class Connection:
    url: str
    token_name: str
    token: str = field(repr=False)
    ca_file: str | None = None


def server_url(given: str | None) -> str:
    """A path under the host is kept, because GitLab can be installed below one."""
    url = (given or os.environ.get("CI_SERVER_URL", "")).strip().rstrip("/").removesuffix("/api/v4")
    if not url:
        raise MergeguardError(
            "No GitLab server is named.", "Pass `--url`, or run where CI_SERVER_URL is set."
        )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or parts.query:
        raise MergeguardError(
            f"{quoted(url)} is not the address of a server.",
            "Write it like https://gitlab.example.com, with no credentials in it.",
        )
    return url


def connection_from(token_name: str, url: str, ca_file: Path | None = None) -> Connection | None:
    """None if the variable is not set."""
    token = os.environ.get(token_name, "").strip()
    if not token:
        return None
    never_show(token)
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise MergeguardError(f"{token_name} holds characters that no token has.", "Paste the token again.")
    bundle = str(ca_file or os.environ.get("CI_SERVER_TLS_CA_FILE", "")) or None
    if bundle and not Path(bundle).is_file():
        raise MergeguardError(f"The CA file {bundle} does not exist.", "Check the path.")
    return Connection(url, token_name, token, bundle and str(Path(bundle).resolve()))
