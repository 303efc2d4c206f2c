"""Runs each contender in a process of its own, so that its peak memory is its own."""

import ctypes
import importlib
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from .job import Job, Measurement, Settings, measure

T = TypeVar("T")

# Importing PyTorch takes longer than most trials, so its peers fork from one process that has
# imported it and done nothing else. That leaves untouched library pages out of their peak.
FORKED = ("oracle", "training", "pytorch")
multiprocessing.set_forkserver_preload(["torch", "transformers.models.bert.modeling_bert"])


def isolated(method: str, function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        return pool.submit(function, *arguments).result()


def run_ours(example: Path, job: Job) -> Any:
    flags = asdict(job)
    command = [example, flags.pop("work"), flags.pop("input")]
    command += [f"--{name}={value}" for name, value in flags.items() if value is not None]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run_peer(module: str, job: Job, settings: Settings) -> Measurement:
    method = "forkserver" if module in FORKED else "spawn"
    return isolated(method, _measure_peer, module, job, settings)


def export_onnx(model: str, folder: Path) -> None:
    isolated("forkserver", _export_onnx, model, folder)


def run_command(command: list[str], quiet: bool = False) -> Measurement:
    # A child inherits its parent's peak memory, so a small process has to start it.
    return isolated("spawn", _measure_command, command, quiet)


def _peer(module: str) -> Any:
    # Standard output is for the tables alone.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return importlib.import_module(f"{__package__}.peers.{module}")


def _export_onnx(model: str, folder: Path) -> None:
    _peer("onnx_export").export(model, folder)


def _measure_peer(module: str, job: Job, settings: Settings) -> Measurement:
    os.environ["RAYON_NUM_THREADS"] = str(job.threads)  # for the fast tokenizers
    if settings.get("malloc") == "raised":
        _raise_malloc_thresholds()
    return measure(job, _peer(module).load(job, settings))


def _raise_malloc_thresholds() -> None:
    """Has glibc keep freed pages, where by default each large tensor faults in new ones."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    # The mmap threshold is capped at 32 MB; allowing no mappings lifts it altogether.
    if not (libc.mallopt(trim_threshold, 2**31 - 1) and libc.mallopt(mmap_max, 0)):
        raise OSError("mallopt refused the settings; the peers are tuned for glibc")


def _measure_command(command: list[str], quiet: bool) -> Measurement:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL if quiet else sys.stderr)
    seconds = time.perf_counter() - start
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = used.ru_utime + used.ru_stime
    return Measurement(1, None, [seconds], used.ru_maxrss * 1024, cpu_seconds=cpu_seconds)
