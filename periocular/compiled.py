"""Loops that Numba compiles."""

from collections.abc import Callable
from functools import cache, wraps
from itertools import count
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


# Starting Numba takes about as long as it then saves on this many calls.
_CALLS_BEFORE_COMPILING = 200


def compiled(
    at_first: Callable[..., Any] | None = None, **options: Any
) -> Callable[[Function], Function]:
    """Like `numba.njit`, but Numba, which is slow to start, is loaded only when it is needed.

    `at_first` must give exactly the same results with NumPy. It serves a process's first calls, so
    that a command on a few photos never waits for Numba.
    """

    def decorate(function: Function) -> Function:
        calls = count()

        @cache
        def kernel() -> Callable[..., Any]:
            import numba

            try:
                return numba.njit(cache=True, nogil=True, **options)(function)
            except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
                return numba.njit(nogil=True, **options)(function)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            if at_first and next(calls) < _CALLS_BEFORE_COMPILING:
                return at_first(*arguments)
            return kernel()(*arguments)

        return cast(Function, call)

    return decorate
