"""Whole commands, from the start of the process, beside a peer's encoding alone."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from . import corpus, encoders, hardware, process, report
from .bench import MODELS, Bench, fastest, ratio
from .job import Measurement, Row

MINILM = MODELS["minilm"]
ARTICLES = 600
PAIRED_ARTICLES = 300
ADAPTED_ARTICLES = 150
KEYWORDS = ["--keywords", "penalty,consequences,jailed,fined,court"]


def summarize(bench: Bench) -> None:
    graphs = bench.cache / "onnx" / MINILM.hub
    job = bench.job("sentences", ARTICLES, model=str(graphs), precision="int8")
    documents = [{"text": row["text"]} for row in job.rows()]
    rows = {
        f"ours, {name}": _timed(bench, "summarize", documents, [*KEYWORDS, "--precision", name])
        for name in ("int8", encoders.BEST_PRECISION)
    }
    if bench.with_peers:
        process.export_onnx(MINILM.hub, graphs)
        shared: dict[str, list[object]] = {"streams": [bench.threads, 1], "batch": [16, 8, 32, 64]}
        quantised: dict[str, list[object]] = {"graph": ["int8"], **shared}
        peers = {}
        for title, module, choices in (
            ("ONNX Runtime", "onnx_runtime", quantised),
            ("OpenVINO", "open_vino", shared),
        ):
            name, tuned = bench.tuned(module, job, choices, ARTICLES // 6)
            peers[f"{title}, int8: {name}"] = replace(tuned, units=len(documents))
        lead = rows["ours, int8"].rate / fastest(*peers.values()).rate
        bench.targets.at_least("summarize, int8", "the best peer's encoding", lead, 1.2)
        rows |= peers
    note = f"{len(documents)} articles. The peers only tokenise and encode the sentences."
    report.rates("summarize", "articles", rows, note)


def score(bench: Bench) -> None:
    job = replace(encoders.oracle_job(bench, MINILM), articles=bench.sized(PAIRED_ARTICLES))
    pairs = [
        {"candidate": sentence, "reference": row["references"][0]}
        for row in job.rows()
        for sentence in row["sentences"]
    ]
    options = ["--metric", "bertscore", "--model", MINILM.hub, "--precision", str(job.precision)]
    ours = replace(_timed(bench, "score", pairs, options), units=job.articles)
    work, rows = f"score --metric bertscore, {job.precision}", {"ours": ours}
    if bench.with_peers:
        default = rows["bert_score as installed"] = bench.peer("oracle", job, {"references": 1})
        choices = encoders.bert_score_choices() | {"references": [1]}
        name, tuned = bench.tuned("oracle", job, choices, 4 * MINILM.trial)
        rows[f"bert_score tuned: {name}"] = tuned
        if hardware.has_bf16():
            bench.targets.at_least(work, "bert_score as installed", ratio(ours, default), 3)
        bench.targets.at_least(
            work, "bert_score at its best", ratio(ours, fastest(default, tuned)), 1.3
        )
    report.rates(work, "articles", rows, f"{len(pairs):,} pairs, up to 12 to a reference.")


def adapt(bench: Bench) -> None:
    def timed(articles: int) -> Measurement:
        documents = [_rated(number, row) for number, row in enumerate(rows[:articles])]
        with TemporaryDirectory() as scratch:
            options = [*KEYWORDS, "--output", f"{scratch}/model"]
            measured = _timed(replace(bench, repeats=1), "adapt", documents, options)
        return replace(measured, units=sum(len(it["sentences"]) for it in documents))

    rows = bench.job("sentences", 10 * ADAPTED_ARTICLES).rows()
    small, large = runs = [timed(len(rows) // 10), timed(len(rows))]
    cells = [[f"{run.units:,}", f"{run.median:.1f}"] for run in runs]
    report.table("adapt", ["Sentences", "Seconds"], cells)
    bench.targets.at_most("adapt, 10× the sentences", "its time", large.median / small.median, 12)


def _rated(number: int, row: Row) -> Row:
    """Has a vote on each sentence that holds the article's first keyword, and on the first."""
    word = "".join(row["keywords"][:1])
    ratings = [int(at == 0 or word in text.lower()) for at, text in enumerate(row["sentences"])]
    return {"id": str(number), "sentences": row["sentences"], "ratings": {"pen": [ratings]}}


def _timed(bench: Bench, subcommand: str, rows: list[Row], options: list[str]) -> Measurement:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "input.jsonl")
        corpus.write_lines(file, rows)
        command = [str(bench.binary), subcommand, str(file), "--threads", str(bench.threads)]
        runs = [process.run_command([*command, *options], quiet=True) for _ in range(bench.repeats)]
    return replace(runs[0], units=len(rows), seconds=[run.median for run in runs])
