"""Loops that Numba compiles."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit`, but Numba, which is slow to import, is loaded on the first call."""

    def decorate(function: Function) -> Function:
        @cache
        def kernel() -> Callable[..., Any]:
            import numba

            try:
                return numba.njit(cache=True, nogil=True, **options)(function)
            except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
                return numba.njit(nogil=True, **options)(function)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            return kernel()(*arguments)

        return cast(Function, call)

    return decorate
