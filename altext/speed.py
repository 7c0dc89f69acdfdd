"""Decorators that make numerical code fast."""

from collections.abc import Callable
from typing import TypeVar, cast

import scipy.linalg  # noqa: F401 (loads the BLAS library that is to be limited)
from numba import njit
from threadpoolctl import ThreadpoolController

from altext.errors import AltextError

Function = TypeVar("Function", bound=Callable[..., object])
_THREADS = ThreadpoolController()


def compiled(argument_types: str) -> Callable[[Function], Function]:
    """Compile a hot loop, once for each installation; on import, so that no review waits for it."""

    def compile_now(function: Function) -> Function:
        try:
            return cast(Function, njit(argument_types, cache=True, nogil=True, fastmath=True)(function))
        except RuntimeError as error:
            raise AltextError(
                f"Numba {error}. Set NUMBA_CACHE_DIR to a folder that you can write to."
            ) from error

    return compile_now


def on_one_thread(function: Function) -> Function:
    """The learner's matrices are small: more BLAS threads would spin for ten times the CPU that they save."""
    return cast(Function, _THREADS.wrap(limits=1, user_api="blas")(function))
