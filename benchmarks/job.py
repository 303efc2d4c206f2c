"""What a contender is asked to do, and how it is timed."""

import json
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]
"""An `Article` or a `Sample` of ours.rs."""

Settings = Mapping[str, Any]
"""One configuration of a peer. The empty one is its default."""


@dataclass(frozen=True)
class Job:
    """The fields are the arguments of ours.rs."""

    work: str
    input: Path
    articles: int
    threads: int
    repeats: int
    limit: float
    model: str | None = None
    layer: int | None = None
    precision: str | None = None
    dropout: float = 0.0
    device: str = "cpu"

    @property
    def torch_device(self) -> str:
        return "cuda" if self.device == "cuda" else "cpu"

    def rows(self) -> list[Row]:
        with self.input.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in islice(lines, self.articles)]


@dataclass(frozen=True)
class Pass:
    units: int
    score: float | None = None


Run = Callable[[list[Row]], Pass]


@dataclass(frozen=True)
class Measurement:
    units: int
    score: float | None
    seconds: list[float]
    peak_bytes: int
    flops: float = 0.0
    ceiling: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def median(self) -> float:
        # Of two passes the faster counts, as the first may still be filling caches.
        return statistics.median_low(self.seconds)

    @property
    def rate(self) -> float:
        return self.units / self.median


def measure(job: Job, run: Run) -> Measurement:
    """Warms up on a quarter of the articles, then times passes over all of them."""
    rows = job.rows()
    done = run(rows[: max(2, len(rows) // 4)])
    seconds: list[float] = []
    while len(seconds) < job.repeats and sum(seconds) < job.limit:
        start = time.perf_counter()
        done = run(rows)
        seconds.append(time.perf_counter() - start)
    return Measurement(done.units, done.score, seconds, peak_bytes())


def peak_bytes() -> int:
    # getrusage would report the parent's peak, were that higher.
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024
