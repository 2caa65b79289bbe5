"""Trying again after a fault that may pass."""

import threading
from collections.abc import Callable
from typing import TypeVar

# A host that asks for a longer pause, in seconds, is left for another run.
LONGEST_WAIT = 65
_FIRST_BACK_OFF = 0.5

Outcome = TypeVar("Outcome")


class TransientError(Exception):
    """Worth another try, after `wait` seconds if the host says how long."""

    wait: float | None = None


def retrying(attempt: Callable[[], Outcome], attempts: int, stop: threading.Event) -> Outcome:
    """Call until it succeeds, or raise the last error. Setting `stop` cuts a wait short."""
    for number in range(attempts - 1):
        try:
            return attempt()
        except TransientError as error:
            wait = _FIRST_BACK_OFF * 2**number if error.wait is None else error.wait
            if wait > LONGEST_WAIT or stop.wait(wait):
                raise
    return attempt()
