"""Decorators that make numerical code fast."""

from collections.abc import Callable
from typing import TypeVar, cast

import scipy.linalg  # noqa: F401 (loads the BLAS library that is to be limited)
from numba import njit
from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., object])
_THREADS = ThreadpoolController()


def compiled(argument_types: str) -> Callable[[Function], Function]:
    """Compile a hot loop, once for each installation; on import, so that no review waits for it."""
    return cast(Callable[[Function], Function], njit(argument_types, cache=True, nogil=True, fastmath=True))


def on_one_thread(function: Function) -> Function:
    """The learner's matrices are small: more BLAS threads would spin for ten times the CPU that they save."""
    return cast(Function, _THREADS.wrap(limits=1, user_api="blas")(function))
