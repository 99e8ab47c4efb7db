"""Says in which comparisons a kind is listed, so that an idle operator's cost has a bound."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_PER_PASS = 1000


class Pace:
    """A small kind is listed in every pass, and one of 10,000 objects in every tenth.

    A listing is mostly there to find what was deleted during a gap in the watch. So after a gap,
    the next pass lists the kind whatever its size.
    """

    def __init__(self) -> None:
        self._allowance = math.inf

    def note_gap(self) -> None:
        self._allowance = math.inf

    @contextmanager
    def turn(self, objects: int) -> Iterator[bool]:
        """Gives whether to list now. A listing that fails stays due."""
        self._allowance += OBJECTS_PER_PASS
        if is_due := self._allowance >= objects:
            self._allowance = 0
        try:
            yield is_due
        except BaseException:
            self.note_gap()
            raise
