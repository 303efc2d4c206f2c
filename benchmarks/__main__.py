"""Times aspectnews and its peers. Tables go to standard output, progress to standard error."""

import argparse
import os
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from . import cluster, commands, corpus, encoders, gpu, hardware, process, report, scale, sql, words
from .bench import MODELS, SECONDS_PER_REPEAT, Bench

WITH_MODEL = {
    "oracle": encoders.oracle,
    "train": encoders.train,
    "inference": encoders.inference,
    "threads": encoders.threads,
    "agreement": encoders.agreement,
    "gpu": gpu.gpu,
}
WITHOUT_MODEL = {
    "rouge": words.rouge,
    "tfidf": words.tfidf,
    "summarize": commands.summarize,
    "score": commands.score,
    "adapt": commands.adapt,
    "sql": sql.sql,
    "scale": scale.scale,
    "cluster": cluster.cluster,
}
# These need a cargo feature.
ONLY_WHEN_NAMED = ("gpu", "cluster")
PEERS = (
    "torch",
    "transformers",
    "bert_score",
    "onnxruntime",
    "openvino",
    "duckdb",
    "rouge_score",
    "scikit-learn",
)


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name} is none of {', '.join(known)}")
        return text.split(",")

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def program(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is no file; build it first")
    return Path(text).resolve()


def arguments() -> argparse.Namespace:
    parts = [*WITH_MODEL, *WITHOUT_MODEL]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--ours", type=program, required=True, help="the built `bench` example")
    add("--binary", type=program, required=True, help="the built `aspectnews`")
    add("--data", type=Path, required=True, help="the folder that holds cnn_dailymail/")
    usual = [part for part in parts if part not in ONLY_WHEN_NAMED]
    add("--only", type=some_of(parts), default=usual, help=",".join(parts))
    add("--models", type=some_of(MODELS), default=list(MODELS), help=",".join(MODELS))
    add("--device", choices=("cuda", "plain"), help="for gpu; plain tries the harness on the CPU")
    add("--threads", type=positive, default=2)
    add("--repeats", type=positive, default=3, help="timed passes for each contender")
    add("--no-peers", action="store_true", help="time only ours")
    add("--shrink", type=positive, default=1, help="divide the workloads, to try the harness")
    add("--cache", type=Path, default=caches / "aspectnews/bench", help="for inputs and graphs")
    given = parser.parse_args()
    if ("gpu" in given.only) != (given.device is not None):
        parser.error("--only gpu and --device go together")
    return given


def write_inputs(bench: Bench) -> None:
    bench.cache.mkdir(parents=True, exist_ok=True)
    articles = list(islice(corpus.training_articles(bench.data), words.ARTICLES))
    corpus.write_lines(bench.articles, articles)
    job = bench.job("prepare", 0, input=bench.articles)
    samples = process.run_ours(bench.example, replace(job, articles=len(articles)))
    corpus.write_lines(bench.samples, samples)


def describe(bench: Bench) -> None:
    rows = [*hardware.describe(), ["Threads", str(bench.threads)]]
    if bench.device == "cuda":
        rows.append(["GPU", hardware.gpu()])
    if bench.with_peers:
        rows.append(["Peers", ", ".join(f"{name} {version(name)}" for name in PEERS)])
    note = (
        f"Each rate is the median of {bench.repeats} passes, or of as many as start within "
        f"{SECONDS_PER_REPEAT * bench.repeats:g} seconds. Tokenising is timed; loading and "
        "warm-up are not. Each contender has its own process. Models read CNN/DM articles cut to "
        "12 sentences. The ceiling is our matmul kernel's rate on packed operands in the cache."
    )
    report.table("Hardware", ["", ""], rows, note)


def main() -> None:
    given, start = arguments(), time.monotonic()
    # Transformers would warn in every trial that the pooler goes unused.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # OpenVINO and NNCF send no statistics of their use where this is set.
    os.environ["CI"] = os.environ["NNCF_CI"] = "true"
    bench = Bench(
        example=given.ours,
        binary=given.binary,
        data=given.data,
        cache=given.cache,
        threads=given.threads,
        repeats=given.repeats,
        with_peers=not given.no_peers,
        shrink=given.shrink,
        device=given.device or "cpu",
    )
    write_inputs(bench)
    describe(bench)
    try:
        for part in given.only:
            if part in WITHOUT_MODEL:
                WITHOUT_MODEL[part](bench)
            else:
                for model in given.models:
                    WITH_MODEL[part](bench, MODELS[model])
    finally:
        # A late failure should not lose the ratios of the minutes before it.
        bench.targets.print()
    print(f"The run took {(time.monotonic() - start) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()
