"""A progress bar that appears only when work takes long."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

PATIENCE_SECONDS = 1.0


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how much is done, and of how much."""
    started = time.monotonic()
    bar: Any = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > PATIENCE_SECONDS:
            # Here, because importing it takes longer than most calls do.
            from tqdm import tqdm

            bar = tqdm(total=total, initial=done, unit=" " + unit, leave=False, mininterval=1)
        elif bar is not None:
            bar.total = total
            bar.update(done - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
