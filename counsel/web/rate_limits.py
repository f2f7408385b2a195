"""A request allowance for each key, which refills evenly over a minute."""

import math
import time


class Allowances:
    def __init__(self) -> None:
        self._left: dict[int, tuple[float, float]] = {}  # requests, and when they were counted

    def spend(self, key: int, per_minute: int) -> int:
        """Take one request. Returns 0, or the seconds to wait if there is none left."""
        if not per_minute:
            return 0
        now, per_second = time.monotonic(), per_minute / 60
        left, counted = self._left.get(key, (per_minute, now))
        left = min(per_minute, left + (now - counted) * per_second)
        if left < 1:
            return math.ceil((1 - left) / per_second)
        self._left[key] = (left - 1, now)
        return 0
