"""ROUGE and BERTScore, equal to those of the usual packages."""

import functools
import os
from collections.abc import Callable
from typing import Any

from . import _native
from ._data import values
from ._model import Name
from ._progress import progress

ALBERT = "albert/albert-base-v2"
ALBERT_LAYER = 9

Score = Callable[[list[tuple[str, str]], Callable[[int, int], None]], list[list[float]]]


def rouge(candidates: Any, references: Any) -> Any:
    """The F-measures `rouge1`, `rouge2` and `rougeL`, with stemming, from 0 to 1.

    Two strings give a dict. Two lists or columns give a list of them, with None for a null.
    """
    return _pairwise(candidates, references, _native.rouge, ["rouge1", "rouge2", "rougeL"])


def bertscore(
    candidates: Any, references: Any, *, model: Name = ALBERT, layer: int | None = None
) -> Any:
    """As `rouge`, for `precision`, `recall` and `f1`. The layer is ALBERT's ninth, or another model's last."""
    scorer = _scorer(os.fspath(model), ALBERT_LAYER if layer is None and model == ALBERT else layer)
    return _pairwise(candidates, references, scorer.score, ["precision", "recall", "f1"])


@functools.lru_cache(maxsize=1)
def _scorer(model: str, layer: int | None) -> _native.BertScorer:
    return _native.BertScorer(model, layer)


def _pairwise(candidates: Any, references: Any, score: Score, names: list[str]) -> Any:
    if isinstance(candidates, str) and isinstance(references, str):
        return _pairwise([candidates], [references], score, names)[0]
    if isinstance(candidates, str) or isinstance(references, str):
        raise TypeError("give two strings, or two lists of them")
    left, right = values(candidates), values(references)
    if len(left) != len(right):
        raise ValueError(f"there are {len(left)} candidates and {len(right)} references")
    pairs = list(zip(left, right, strict=True))
    with progress("pairs") as tell:
        scores = iter(score([pair for pair in pairs if None not in pair], tell))
    return [None if None in pair else dict(zip(names, next(scores), strict=True)) for pair in pairs]
