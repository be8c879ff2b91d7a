"""Timing on a machine whose speed drifts."""

import math
import time
from collections.abc import Callable

import torch


def best_times(repeats: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's best time in seconds. The jobs take turns, so that a slow spell hits them alike."""
    best = [math.inf] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            best[index] = min(best[index], time.perf_counter() - start)
    return best
