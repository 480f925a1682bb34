"""Timing a piece of work in a process of its own, so that its peak memory is its own too."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

from joblib.externals.loky import get_reusable_executor


class Work(NamedTuple):
    """What to time, and how good its result is. Preparing the input is not timed."""

    run: Callable[[], Any]
    quality: Callable[[Any], float] = lambda _: float("nan")


def timed(run: Callable[[], Any], patience: float = 2.0) -> tuple[float, Any]:
    """The best of up to five runs; there are fewer once they have taken ``patience`` seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) <= patience:
        result = None  # so that the last result does not count towards the next run's memory
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def _measure(prepare: Callable[..., Work], size: Any, warm_up: Any) -> dict[str, float]:
    if warm_up is not None:
        prepare(warm_up).run()
    work = prepare(size)
    seconds, result = timed(work.run)
    get_reusable_executor().shutdown()  # or this process would wait five minutes for idle workers
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return {"seconds": seconds, "peak MB": round(peak), "quality": work.quality(result)}


def measure(prepare: Callable[..., Work], size: Any, warm_up: Any = None) -> dict[str, float]:
    """Seconds, the whole process's peak memory with its input, and quality."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measure, prepare, size, warm_up).result()
