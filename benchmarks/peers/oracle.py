"""The oracle's scores by `bert_score`."""

import torch
from bert_score import BERTScorer

from ..job import Job, Pass, Row, Run, Settings
from . import hub


def load(job: Job, settings: Settings) -> Run:
    torch.set_num_threads(job.threads)
    fast = settings.get("tokenizer") == "fast"
    scorer = BERTScorer(
        hub.folder(job.model),
        num_layers=job.layer,
        device=job.torch_device,
        use_fast_tokenizer=fast,
    )
    if settings.get("precision") == "bf16 weights":
        scorer._model.bfloat16()
    autocast = settings.get("precision") == "bf16 autocast"
    options = {"batch_size": settings["batch"]} if "batch" in settings else {}

    def run(rows: list[Row]) -> Pass:
        # Given all pairs at once, it encodes each distinct text once, sorted by length.
        pairs = [
            (sentence, reference)
            for row in rows
            for reference in row["references"][: settings.get("references")]
            for sentence in row["sentences"]
        ]
        sentences, references = map(list, zip(*pairs, strict=True))
        with (
            torch.inference_mode(settings.get("mode") == "inference"),
            torch.autocast(job.torch_device, torch.bfloat16, enabled=autocast),
        ):
            _, _, f1 = scorer.score(sentences, references, **options)
        return Pass(len(rows), f1.mean().item())

    return run
