"""GitLab's throttle on API calls: so many for each user in each minute of the clock."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

WINDOW_SECONDS = 60


@dataclass
class RateLimit:
    calls: int
    announced: bool = True
    """Whether replies carry the `RateLimit-*` headers. Some limits come without warning."""
    _used: Counter[tuple[str, int]] = field(default_factory=Counter)

    def count(self, token: str, now: datetime) -> dict[str, str]:
        """The headers for this call's reply. With `Retry-After` among them, it is refused."""
        window, elapsed = divmod(int(now.timestamp()), WINDOW_SECONDS)
        self._used[token, window] += 1
        left = self.calls - self._used[token, window]
        told = {
            "RateLimit-Limit": str(self.calls),
            "RateLimit-Remaining": str(max(left, 0)),
            "RateLimit-Reset": str((window + 1) * WINDOW_SECONDS),
        }
        refusal = {"Retry-After": str(WINDOW_SECONDS - elapsed)} if left < 0 else {}
        return (told if self.announced else {}) | refusal
