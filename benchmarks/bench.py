"""What the comparisons share: the workloads' sizes, and the search for a peer's best settings."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from . import process
from .job import Job, Measurement, Settings
from .report import Targets

# A contender starts no further pass once it has had this many seconds for each repeat.
SECONDS_PER_REPEAT = 4.0
TRIAL_SECONDS = 1.0


@dataclass(frozen=True)
class Model:
    """A model, and how many articles make a pass of each work."""

    name: str
    hub: str
    oracle_layer: int
    oracle: int
    train: int
    inference: int
    agreement: int
    trial: int


MODELS = {
    model.name: model
    for model in (
        Model("minilm", "sentence-transformers/all-MiniLM-L6-v2", 6, 32, 8, 16, 256, 8),
        Model("bert-base", "google-bert/bert-base-cased", 9, 16, 8, 4, 32, 4),
    )
}


@dataclass
class Bench:
    example: Path
    binary: Path
    data: Path
    cache: Path
    threads: int
    repeats: int
    with_peers: bool
    shrink: int
    device: str
    targets: Targets = field(default_factory=Targets)
    _measured: dict[Job, Measurement] = field(default_factory=dict)

    @property
    def articles(self) -> Path:
        return self.cache / "articles.jsonl"

    @property
    def samples(self) -> Path:
        return self.cache / "samples.jsonl"

    def sized(self, articles: int) -> int:
        return max(2, articles // self.shrink)

    def job(self, work: str, articles: int, **fields: Any) -> Job:
        limit = SECONDS_PER_REPEAT * self.repeats
        job = Job(work, self.samples, self.sized(articles), self.threads, self.repeats, limit)
        return replace(job, **fields)

    def ours(self, job: Job) -> Measurement:
        if job not in self._measured:
            self._measured[job] = Measurement(**process.run_ours(self.example, job))
            _progress(job, f"ours, threads {job.threads}", self._measured[job])
        return self._measured[job]

    def peer(self, module: str, job: Job, settings: Settings) -> Measurement:
        measured = process.run_peer(module, job, settings)
        _progress(job, f"{module}, {describe(settings)}", measured)
        return measured

    def tuned(
        self, module: str, job: Job, choices: Mapping[str, Sequence[object]], trial: int
    ) -> tuple[str, Measurement]:
        """Names and measures the fastest settings that short trials on `trial` articles find.

        Starts from the first value of each choice and varies one at a time, as the whole grid
        would take an hour.
        """
        articles = min(job.articles, self.sized(trial))
        short = replace(job, articles=articles, limit=TRIAL_SECONDS)
        best = {name: values[0] for name, values in choices.items()}
        others = [(name, value) for name, values in choices.items() for value in values[1:]]
        fastest = self.peer(module, short, best).rate if others else 0.0
        for name, value in others:
            rate = self.peer(module, short, best | {name: value}).rate
            if rate > fastest:
                best[name], fastest = value, rate
        return describe(best), self.peer(module, job, best)


def ratio(ours: Measurement, peer: Measurement) -> float:
    if ours.units != peer.units:
        raise SystemExit(f"error: unequal work: ours did {ours.units} units, a peer {peer.units}")
    return ours.rate / peer.rate


def fastest(*contenders: Measurement) -> Measurement:
    return max(contenders, key=lambda measured: measured.rate)


def describe(settings: Settings) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items()) or "default"


def _progress(job: Job, contender: str, measured: Measurement) -> None:
    work = f"{job.work} of {job.articles} {job.precision or ''}".strip()
    print(f"{work}: {contender}: {measured.rate:,.1f}/s", file=sys.stderr)
