"""The comparisons that run a model."""

from dataclasses import replace

from . import hardware, process, report
from .bench import Bench, Model, fastest, ratio
from .job import Job

PRECISIONS = ("bf16", "f32")
BEST_PRECISION = "bf16" if hardware.has_bf16() else "f32"


def oracle_job(bench: Bench, model: Model, precision: str = BEST_PRECISION) -> Job:
    return bench.job(
        "oracle", model.oracle, model=model.hub, layer=model.oracle_layer, precision=precision
    )


def training_job(bench: Bench, model: Model, dropout: float) -> Job:
    return bench.job(
        "train", model.train, model=model.hub, precision=BEST_PRECISION, dropout=dropout
    )


def bert_score_choices() -> dict[str, list[object]]:
    return {
        "precision": ["bf16 weights", "bf16 autocast"] if hardware.has_bf16() else ["f32"],
        "batch": [16, 8, 32],
        "tokenizer": ["fast"],
        "mode": ["inference"],
        "malloc": ["raised"],
    }


def oracle(bench: Bench, model: Model) -> None:
    work, job = f"Oracle, {model.name}", oracle_job(bench, model)
    rows = {f"ours, {name}": bench.ours(oracle_job(bench, model, name)) for name in PRECISIONS}
    int8 = rows["ours, int8"] = bench.ours(oracle_job(bench, model, "int8"))
    bench.targets.at_least(f"{work}, int8", BEST_PRECISION, ratio(int8, bench.ours(job)), 1.5)
    if bench.with_peers:
        default = rows["bert_score as installed"] = bench.peer("oracle", job, {})
        name, tuned = bench.tuned("oracle", job, bert_score_choices(), 2 * model.trial)
        rows[f"bert_score tuned: {name}"] = tuned
        ours, best = bench.ours(job), fastest(default, tuned)
        bench.targets.at_least(work, "bert_score as installed", ratio(ours, default), 3)
        bench.targets.at_least(work, "bert_score at its best", ratio(ours, best), 1.3)
    note = (
        f"{job.articles} articles, layer {job.layer}, each sentence against two references. "
        "bert_score gets all pairs in one call. The score is BERTScore F1."
    )
    report.rates(work, "articles", rows, note)


def train(bench: Bench, model: Model) -> None:
    for dropout in (0.0, 0.1):
        work = f"Training, {model.name}, dropout {dropout:g}"
        job = training_job(bench, model, dropout)
        ours = bench.ours(job)
        rows = {f"ours, {job.precision}": ours}
        if bench.with_peers:
            default = rows["PyTorch default, f32"] = bench.peer("training", job, {})
            choices: dict[str, list[object]] = {
                "precision": ["bf16 autocast" if hardware.has_bf16() else "f32"],
                "micro-batch": [1, 2, model.trial],
                "attention": ["sdpa", "eager"],
                "Adam": ["fused"],
                "malloc": ["raised"],
            }
            name, tuned = bench.tuned("training", job, choices, model.trial)
            rows[f"PyTorch tuned: {name}"] = tuned
            best = fastest(default, tuned)
            memory = ours.peak_bytes / best.peak_bytes
            bench.targets.at_least(work, "PyTorch's default", ratio(ours, default), None)
            bench.targets.at_least(work, "PyTorch at its best", ratio(ours, best), 1.5)
            bench.targets.at_most(work, "peak memory of PyTorch at its best", memory, 1)
        note = (
            f"{job.articles} articles, {ours.units:,} tokens without padding; 8 articles an "
            "update; word embeddings frozen."
        )
        report.rates(work, "tokens", rows, note)


def inference(bench: Bench, model: Model) -> None:
    graphs = bench.cache / "onnx" / model.hub
    if bench.with_peers:
        process.export_onnx(model.hub, graphs)
    _inference(bench, model, "sentences", [16, 8, 32], str(graphs))
    _inference(bench, model, "articles", [1, 4], str(graphs))


def _inference(bench: Bench, model: Model, texts: str, batches: list[object], graphs: str) -> None:
    work, rows = f"Inference on {texts}, {model.name}", {}
    for precision in PRECISIONS:
        job = bench.job(texts, model.inference, model=model.hub, precision=precision)
        ours = rows[f"ours, {precision}"] = bench.ours(job)
        if not bench.with_peers or precision not in ("f32", BEST_PRECISION):
            continue
        choices: dict[str, list[object]] = {"batch": batches, "malloc": ["raised"]}
        name, tuned = bench.tuned("pytorch", job, choices, model.trial)
        peers = {f"PyTorch tuned, {precision}: {name}": tuned}
        if precision == "f32":
            default = peers["PyTorch default, f32"] = bench.peer("pytorch", job, {})
            bench.targets.at_least(f"{work}, f32", "PyTorch's default", ratio(ours, default), None)
            job = replace(job, model=graphs)
            choices = {"graph": ["fused"], "batch": batches}
            name, tuned = bench.tuned("onnx_runtime", job, choices, model.trial)
            peers[f"ONNX Runtime tuned, f32: {name}"] = tuned
            peers["ONNX Runtime default, f32"] = bench.peer("onnx_runtime", job, {})
        best = fastest(*peers.values())
        bench.targets.at_least(f"{work}, {precision}", "the best peer", ratio(ours, best), 1.3)
        rows |= peers
    note = (
        f"{job.articles} articles, {ours.units:,} tokens without padding. The peers' batches are "
        "sorted by length, and of 32 by default. ONNX Runtime does not run a bf16 graph on the CPU."
    )
    report.rates(work, "tokens", rows, note)


def threads(bench: Bench, model: Model) -> None:
    for work, unit, job in (
        (f"Oracle, {model.name}", "articles", oracle_job(bench, model)),
        (f"Training, {model.name}", "tokens", training_job(bench, model, 0.0)),
    ):
        one, two = (bench.ours(replace(job, threads=count)) for count in (1, 2))
        report.rates(f"{work}, by threads", unit, {"ours, 1 thread": one, "ours, 2 threads": two})
        bench.targets.at_least(f"{work}, 2 threads", "1 thread", ratio(two, one), 1.8)


def agreement(bench: Bench, model: Model) -> None:
    job = replace(oracle_job(bench, model), work="scores", articles=bench.sized(model.agreement))
    f32 = labels(process.run_ours(bench.example, replace(job, precision="f32")))
    rows = []
    for precision, target in (("bf16", 0.97), ("int8", 0.95)):
        found = labels(process.run_ours(bench.example, replace(job, precision=precision)))
        same = sum(a == b for a, b in zip(found, f32, strict=True))
        rows.append([precision, f"{len(f32):,}", f"{same:,}"])
        bench.targets.share(
            f"Oracle labels in {precision}, {model.name}", "f32", same / len(f32), target
        )
    header = ["Precision", "Labels, two a sentence", "The same in f32"]
    report.table(f"Oracle labels of {job.articles} articles, {model.name}", header, rows)


def labels(samples: list[list[float]]) -> list[bool]:
    picked: list[bool] = []
    for scores in samples:
        best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:3]
        picked += [position in best for position in range(len(scores))]
    return picked
