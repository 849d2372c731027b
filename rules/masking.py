"""Hides secrets in any text that leaves the tool."""

import re

MASK = "[MASKED]"
_SHORTEST_SECRET = 8

# Each pattern starts at a fixed prefix and has bounded look-ahead, so a long line costs linear time.
_TOKENS = re.compile(
    r"gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|soat|ffct|oas|wt)-[\w-]{16,}(?:\.[\w-]+)*"
    r"|GR1348941[\w-]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|xox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]+"
    r"|\bsk-[\w-]{20,}|\b[sr]k_(?:live|test)_\w{16,}|AIza[\w-]{35}|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{20,}"
    r"|(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"
    r"|-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----[^-]*(?:-----END [A-Z ]{1,50}-----)?"
)
_LABELLED = re.compile(
    r"(://[^\s/:@]{0,100}:)[^\s/@]{1,300}(?=@)"
    r"|((?i:authorization: {0,2}(?:bearer|basic|token) |(?:private|job)-token: {0,2}))[^\s'\"]{8,}"
    r"|((?:TOKEN|SECRET|PASSWORD|PASSWD|API_KEY|ACCESS_KEY|SECRET_KEY|[?&](?:\w{1,12}_)?token)=['\"]?)"
    r"[^\s'\"&$]{8,}"
)

_known: set[str] = set()


def never_show(secret: str) -> None:
    """Mask this exact value from now on, whatever its shape."""
    if len(secret) >= _SHORTEST_SECRET:
        _known.add(secret)


def mask(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, MASK)
    text = _TOKENS.sub(MASK, text)
    return _LABELLED.sub(lambda found: (found[1] or found[2] or found[3]) + MASK, text)
