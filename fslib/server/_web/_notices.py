"""Messages that a form leaves for the page that follows it."""

import secrets
import threading
import time
from typing import Any

_SECONDS = 30 * 60


class Notices:
    """Keeps each message for half an hour, for one browser. A new token so stays off the disk."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], tuple[float, dict[str, Any]]] = {}
        self._lock = threading.Lock()

    def put(self, session: str, facts: dict[str, Any]) -> str:
        """Keep a message, and return its key."""
        key, now = secrets.token_hex(4), time.monotonic()
        with self._lock:
            self._kept = {k: kept for k, kept in self._kept.items() if kept[0] > now}
            self._kept[session, key] = (now + _SECONDS, facts)
        return key

    def get(self, session: str, key: str) -> dict[str, Any]:
        """Return a message; empty if it has expired or is another browser's."""
        expires, facts = self._kept.get((session, key), (0, {}))
        return facts if expires > time.monotonic() else {}
