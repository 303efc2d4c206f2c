"""A loaded model, and the functions that use a default one."""

import functools
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, cast

from . import _native
from ._data import Data, Row, as_json, as_keywords, report, values
from ._progress import progress
from ._results import Kept, Summaries, Summary

Name = str | os.PathLike[str]
# Each of a row's documents, with a summary for each aspect. A null row has none.
Found = list[list[Summary]]


class Model:
    """A model, loaded once. Several threads may use it at a time.

    `model` is ask, semantic, keyword, bm25, lead or longest, or a model's folder.
    """

    def __init__(
        self,
        model: Name = "ask",
        *,
        encoder: Name | None = None,
        reranker: Name | None = None,
        precision: Literal["f32", "bf16", "int8"] | None = None,
    ) -> None:
        # A Path is a folder even if it is called as a built-in model is.
        model = os.path.abspath(model) if isinstance(model, os.PathLike) else model
        self.__setstate__(
            {"model": model, "encoder": encoder, "reranker": reranker, "precision": precision}
        )

    def __getstate__(self) -> dict[str, Any]:
        return self._choice

    def __setstate__(self, choice: dict[str, Any]) -> None:
        self._choice = choice
        self._engine = _native.Engine(json.dumps(choice, default=os.fspath))

    def _taught(self, content: str) -> "Model":
        taught, precision = object.__new__(Model), self._choice["precision"]
        taught.__setstate__(
            {"model": "the taught model", "taught": content, "precision": precision}
        )
        return taught

    @property
    def questions(self) -> list[str]:
        """Those that it was taught."""
        return self._engine.questions()

    def summarize(
        self,
        data: Any,
        keywords: str | Iterable[str] | None = None,
        sentences: int = 3,
        *,
        query: str | None = None,
        words: int | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> Any:
        """Each document's best `sentences`, or `words`, for the keywords or the query.

        With neither, a row's own `keywords` and `query` are used, or else the summary is generic.
        A table gets the columns `summary` and `note`.
        """
        if keywords is not None and query is not None:
            raise ValueError("give keywords or a query, and not both")
        given = Data(data, text_column, id_column)
        listed = None if keywords is None else as_keywords(keywords)
        questions = [] if query is None else [query]
        found = self._run(given.rows, questions, sentences, keywords=listed, words=words)
        if not given.library:
            return _shaped(given, found, lambda summaries: summaries[0])
        cells = _cells(found, 0)
        notes = [None if cell is None else cell.note for cell in cells]
        return given.frame([("summary", str, _texts(cells)), ("note", str, notes)])

    def ask(
        self,
        data: Any,
        questions: str | Iterable[str] | None = None,
        *,
        min_confidence: float = _native.MIN_CONFIDENCE,
        sentences: int = 3,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> Any:
        """Each document's answer, which is empty where it says nothing.

        With one question, or each row's own `query`, a table gets the columns `answer` and
        `confidence`. With a list, or the model's own questions, it gets two columns for each, and
        any other input gets a dict by question.
        """
        given = Data(data, text_column, id_column)
        if questions is None and not given.has_queries:
            questions = self.questions
        listed = (
            [questions]
            if isinstance(questions, str)
            else values([] if questions is None else questions)
        )
        if questions is not None and not listed and not any(row.is_path for row in given.rows):
            raise ValueError("there is no question; give questions, or a column called query")
        if not all(isinstance(it, str) for it in listed):
            raise TypeError("each question must be a string")
        rows = given.rows
        if questions is None:
            rows = [row if str(row.query or "").strip() else Row(row.id, None) for row in rows]
        found = self._run(rows, listed, sentences, min_confidence=float(min_confidence))
        is_one = isinstance(questions, str) or not listed
        if not given.library:
            return _shaped(
                given, found, lambda it: it[0] if is_one else dict(zip(listed, it, strict=True))
            )
        names = (
            [("answer", "confidence")] if is_one else [(it, f"{it} (confidence)") for it in listed]
        )
        columns: list[tuple[str, type, list[Any]]] = []
        for at, (answer, confidence) in enumerate(names):
            cells = _cells(found, at)
            confidences = [None if cell is None else cell.confidence for cell in cells]
            columns += [(answer, str, _texts(cells)), (confidence, float, confidences)]
        return given.frame(columns)

    def trim(
        self, question: str, passages: Sequence[str] | Mapping[Any, str], words: int
    ) -> list[Kept]:
        """The best whole sentences for `question` that fit in `words` in all, in their order.

        A sentence's `source` is its passage's index, or its key.
        """
        if isinstance(passages, str):
            passages = [passages]
        # A pandas series is indexed by its labels, as a dict is by its keys.
        if hasattr(passages, "keys") and not hasattr(passages, "columns"):
            sources, listed = list(passages.keys()), [it for _, it in cast(Any, passages).items()]
        else:
            listed = values(passages)
            sources = list(range(len(listed)))
        if len(set(sources)) < len(sources):
            raise ValueError("two passages have the same label")
        texts = [text or "" for text in values(listed)]
        kept = json.loads(self._engine.trim(question, texts, _count(words, "words")))
        return [Kept(**{**it, "source": sources[it["source"]]}) for it in kept]

    def _run(
        self, rows: list[Row], questions: list[str], sentences: int, **more: Any
    ) -> list[Found]:
        if more.get("words") is not None:
            more["words"] = _count(more["words"], "words")
        wanted = {"questions": questions, "sentences": _count(sentences, "sentences"), **more}
        present = [at for at, row in enumerate(rows) if row.content is not None]
        with progress("documents") as tell:
            inputs = as_json([rows[at] for at in present])
            results = json.loads(self._engine.run(inputs, json.dumps(wanted), tell))
        report(results["errors"], bool(results["documents"]))
        for warning in results["warnings"]:
            warnings.warn(warning, stacklevel=3)
        found: list[Found] = [[] for _ in rows]
        for index, lines in results["documents"]:
            row = rows[present[index]]
            parsed = [json.loads(line) for line in lines.split("\n") if line]
            found[present[index]].append([Summary._of(it, row.name(it["id"])) for it in parsed])
        return found


def _count(number: int, name: str) -> int:
    if number < 1 or number != int(number):
        raise ValueError(f"{name} must be a whole number, 1 or more")
    return int(number)


def _shaped(given: Data, found: list[Found], shape: Callable[[list[Summary]], Any]) -> Any:
    """A result for each row. That of a folder, or of a file with several documents, is a list."""
    results = Summaries()
    for row, documents in zip(given.rows, found, strict=True):
        if len(documents) > 1 or (row.is_path and os.path.isdir(row.content)):
            results.append(Summaries(map(shape, documents)))
        else:
            results.append(shape(documents[0]) if documents else None)
    return results[0] if given.is_single else results


def _cells(found: list[Found], aspect: int) -> list[Summary | None]:
    if any(len(documents) > 1 for documents in found):
        raise ValueError("a path in a table must name one document")
    return [documents[0][aspect] if documents else None for documents in found]


def _texts(cells: list[Summary | None]) -> list[str | None]:
    return [None if cell is None else str(cell) for cell in cells]


def loaded(model: "Model | Name") -> Model:
    if isinstance(model, Model):
        return model
    # A folder's files may have changed since the last call.
    return Model(model) if os.path.isdir(model) else _built_in(os.fspath(model))


@functools.cache
def _built_in(name: str) -> Model:
    return Model(name)


def summarize(
    data: Any,
    keywords: str | Iterable[str] | None = None,
    sentences: int = 3,
    *,
    model: Model | Name = "semantic",
    query: str | None = None,
    words: int | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Any:
    """As `Model.summarize`, with `semantic` unless another `model` is given."""
    return loaded(model).summarize(
        data,
        keywords,
        sentences,
        query=query,
        words=words,
        text_column=text_column,
        id_column=id_column,
    )


def ask(
    data: Any,
    questions: str | Iterable[str] | None = None,
    *,
    model: Model | Name = "ask",
    min_confidence: float = _native.MIN_CONFIDENCE,
    sentences: int = 3,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Any:
    """As `Model.ask`, untaught unless another `model` is given."""
    return loaded(model).ask(
        data,
        questions,
        min_confidence=min_confidence,
        sentences=sentences,
        text_column=text_column,
        id_column=id_column,
    )


def trim(
    question: str,
    passages: Sequence[str] | Mapping[Any, str],
    words: int,
    *,
    model: Model | Name = "ask",
) -> list[Kept]:
    """As `Model.trim`."""
    return loaded(model).trim(question, passages, words)
