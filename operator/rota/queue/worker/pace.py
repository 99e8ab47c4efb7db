"""Decides how many messages to claim before there is room to start them. Pure.

A handler that is quicker than a round trip would otherwise spend most of its time waiting for one.
"""

from dataclasses import dataclass

# A worker holds no more than its handlers get through in this time, and no more than MAX_AHEAD.
AHEAD_SECONDS = 0.02
MAX_AHEAD = 500
# A message that has not started by then goes back to the queue, for other workers.
MAX_WAIT_SECONDS = 0.1
# So many handlers must have ended before their pace is trusted.
SAMPLE = 100


@dataclass
class Pace:
    ended: int = 0
    mean_seconds: float = 0
    """Of about the latest SAMPLE handlers."""

    def record(self, seconds: float) -> None:
        if self.ended < SAMPLE:
            self.ended += 1
        self.mean_seconds += (seconds - self.mean_seconds) / self.ended

    def forget(self) -> None:
        """Claims nothing ahead until a new sample has been taken."""
        self.ended = 0

    def ahead(self, concurrency: int) -> int:
        if self.ended < SAMPLE:
            return 0
        turns = int(AHEAD_SECONDS / max(self.mean_seconds, AHEAD_SECONDS / MAX_AHEAD))
        return min(concurrency * turns, MAX_AHEAD)
