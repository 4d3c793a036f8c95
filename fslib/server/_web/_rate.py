"""Limit how often one account may do something."""

import math
import threading
import time
from collections import defaultdict, deque

from fslib.server._errors import Refused


class RateLimit:
    """Counts each account's requests over the last minute."""

    def __init__(self) -> None:
        self._times: dict[str, deque[float]] = defaultdict(deque)
        self._lock = threading.Lock()

    def count(self, account: str, per_minute: int) -> None:
        """Count a request, or refuse it and say how long to wait."""
        with self._lock:
            now, times = time.monotonic(), self._times[account]
            while times and times[0] <= now - 60:
                times.popleft()
            if len(times) >= per_minute:
                wait = math.ceil(times[-per_minute] + 60 - now)
                raise Refused(f"Too many requests in one minute. Try again in {wait} s.", 429, wait)
            times.append(now)
