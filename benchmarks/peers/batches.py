"""Tokenises and pads, for PyTorch, ONNX Runtime and OpenVINO alike."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ..job import Job, Pass, Row, Run, Settings

MAX_TOKENS = 512


def load_tokenizer(folder: str) -> Any:
    """The fast tokenizer without its Transformers wrapper, which only adds time."""
    tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def pad(rows: list[list[int]]) -> Any:
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def mask(rows: list[list[int]]) -> Any:
    return pad([[1] * len(row) for row in rows])


def sorted_batches(
    tokenizer: Any, job: Job, settings: Settings, rows: list[Row]
) -> Iterator[tuple[Any, Any]]:
    """Token ids and masks, in batches of like length."""
    if job.work == "sentences":
        texts = [sentence for row in rows for sentence in row["sentences"]]
    else:
        texts = [row["text"] for row in rows]
    ids = sorted((text.ids for text in tokenizer.encode_batch_fast(texts)), key=len, reverse=True)
    size = settings.get("batch", 32)
    for first in range(0, len(ids), size):
        batch = ids[first : first + size]
        yield pad(batch), mask(batch)


def graph_inputs(
    job: Job, settings: Settings, tokenizer: Any, rows: list[Row]
) -> list[dict[str, Any]]:
    return [
        {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        for ids, mask in sorted_batches(tokenizer, job, settings, rows)
    ]


def graph_run(job: Job, settings: Settings, encode: Callable[[dict[str, Any]], None]) -> Run:
    """Gives `encode` each batch of an exported graph, `streams` of them at a time."""
    tokenizer = load_tokenizer(str(job.model))
    streams = ThreadPoolExecutor(settings.get("streams", 1))

    def run(rows: list[Row]) -> Pass:
        inputs = graph_inputs(job, settings, tokenizer, rows)
        list(streams.map(encode, inputs))
        return Pass(sum(int(batch["attention_mask"].sum()) for batch in inputs))

    return run
