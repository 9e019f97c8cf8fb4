"""What a measurement gives, and the clocks that take it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

OURS = "accessctl"

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Figure:
    work: str
    subject: str
    unit: str
    median: float
    mean: float | None = None
    p99: float | None = None
    ratio: float | None = None
    """This row's mean over that of the first row of the same work."""
    samples: int = 1


def spread(work: str, subject: str, seconds: Sequence[float]) -> Figure:
    median, p99 = (1000 * np.percentile(seconds, [50, 99])).tolist()
    return Figure(work, subject, "ms", median, 1000 * float(np.mean(seconds)), p99, samples=len(seconds))


def compared(work: str, seconds: Mapping[str, Sequence[float]]) -> list[Figure]:
    """Ratios are of means: accessctl does its heavy work on few frames, which a median would hide."""
    first = np.mean(next(iter(seconds.values())))
    return [
        replace(spread(work, subject, own), ratio=float(np.mean(own) / first))
        for subject, own in seconds.items()
    ]


def timed(
    work: Callable[[Item], object], items: Iterable[Item], clock: Callable[[], float] = time.process_time
) -> list[float]:
    seconds = []
    for item in items:
        start = clock()
        work(item)
        seconds.append(clock() - start)
    return seconds


def elapsed(work: Callable[[], object], times: int = 1) -> list[float]:
    return timed(lambda _: work(), range(times), time.perf_counter)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Also holds for the threads and processes that start meanwhile."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def process_status(field: str, pid: int | str = "self") -> int:
    """A number from the kernel's account of a process. Memory is in kB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
