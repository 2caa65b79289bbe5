"""Numbers and times as people read them."""

from collections.abc import Sequence
from datetime import UTC, datetime


def percent(rate: float | Sequence[float] | None) -> str:
    """A rate, an interval of rates, or a dash where there is none."""
    if rate is None:
        return "-"
    return f"{100 * rate[0]:.1f} to {rate[1]:.1%}" if isinstance(rate, Sequence) else f"{rate:.1%}"


def points(difference: float | None, interval: tuple[float, float] | None) -> str:
    """A difference of rates in percentage points, with its interval."""
    if difference is None or interval is None:
        return "-"
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * n for n in (difference, *interval)))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
