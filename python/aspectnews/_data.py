"""Strings, lists, paths and frames as rows, and results back in the same kind."""

import json
import math
import os
import re
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._native import Error

# As the command line tries them.
TEXT_COLUMNS = ["text", "sentences", "article", "body", "content", "document"]
FRAMES = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "Table"}
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Row:
    id: Any
    content: Any
    query: Any = None
    keywords: Any = None
    # For a path to a table.
    text_column: Any = None
    id_column: Any = None

    @property
    def is_path(self) -> bool:
        return isinstance(self.content, os.PathLike)

    def name(self, document_id: str) -> Any:
        """A file's documents have ids of their own. Any other keeps the id that it came with."""
        return document_id if self.is_path else self.id

    def as_input(self) -> dict[str, Any]:
        content: dict[str, Any]
        if self.is_path:
            columns = {"text_column": self.text_column, "id_column": self.id_column}
            content = {"path": os.fsdecode(self.content), **columns}
        elif isinstance(self.content, str):
            content = {"text": self.content}
        elif _is_list(self.content) and all(isinstance(it, str) for it in self.content):
            content = {"sentences": list(self.content)}
        else:
            kind = type(self.content).__name__
            raise TypeError(
                f"row {self.id} is of type {kind}; give a text, a list of sentences or a Path"
            )
        keywords = None if self.keywords is None else as_keywords(self.keywords)
        query = None if self.query is None else str(self.query).strip() or None
        return {"id": f"row {self.id}", **content, "query": query, "keywords": keywords}


class Data:
    def __init__(self, data: Any, text_column: str | None, id_column: str | None) -> None:
        if _is_instance(data, "polars", "LazyFrame"):
            data = data.collect()
        elif _is_instance(data, "pyarrow", "RecordBatch"):
            data = sys.modules["pyarrow"].table(data)
        self.data, self.has_queries = data, False
        self.library = next((name for name in FRAMES if _is_frame(data, name)), None)
        self.is_single = data is None or isinstance(data, str | os.PathLike)
        if self.library:
            self.rows = self._rows_of_frame(text_column, id_column)
        elif self.is_single:
            self.rows = [Row(None, data, text_column=text_column, id_column=id_column)]
        elif isinstance(data, dict | bytes) or not hasattr(data, "__iter__"):
            kind = type(data).__name__
            raise TypeError(
                f"{kind} is not a text, a list, a Path, or a pandas, Polars or Arrow table"
            )
        else:
            self.rows = [
                Row(at, it, text_column=text_column, id_column=id_column)
                for at, it in enumerate(values(data))
            ]

    def _rows_of_frame(self, text_column: str | None, id_column: str | None) -> list[Row]:
        self.id_column = self._column(
            ["id" if id_column is None else id_column], is_required=id_column is not None
        )
        text = self._column(
            TEXT_COLUMNS if text_column is None else [text_column], is_required=True
        )
        ids, texts, queries, keywords = (
            [None] * len(self.data) if name is None else values(self.data[name])
            for name in (self.id_column, text, self._column(["query"]), self._column(["keywords"]))
        )
        self.has_queries = self._column(["query"]) is not None
        if self.id_column is None:
            ids = list(self.data.index if self.library == "pandas" else range(len(texts)))
        return [Row(*cells) for cells in zip(ids, texts, queries, keywords, strict=True)]

    def _column(self, wanted: list[str], is_required: bool = False) -> Any:
        names = list(self.data.column_names if self.library == "pyarrow" else self.data.columns)
        for name in wanted:
            alike = [it for it in names if str(it).strip().lower() == str(name).lower()]
            if names.count(name) > 1:
                raise ValueError(f"the table has two columns called {name}")
            if name in names or alike:
                return name if name in names else alike[0]
        if is_required:
            listed = ", ".join(map(str, names))
            raise ValueError(f"the table has no {wanted[0]} column; its columns are: {listed}")
        return None

    def frame(self, columns: list[tuple[str, type, list[Any]]]) -> Any:
        """A table of the input's kind, with its ids and then these columns of str or float."""
        ids = [] if self.id_column is None else [self.id_column]
        if clash := next((name for name, _, _ in columns if name in ids), None):
            raise ValueError(f"{clash} would name two columns")
        assert self.library
        library = sys.modules[self.library]
        if self.library == "pandas":
            frame = self.data[ids].copy()
            for name, kind, cells in columns:
                frame[name] = library.Series(cells, dtype=kind if kind is float else object).values
            return frame
        if self.library == "polars":
            new = [library.Series(name, cells, dtype=kind) for name, kind, cells in columns]
            return library.DataFrame([self.data[name] for name in ids] + new)
        types = {str: library.string(), float: library.float64()}
        arrays = {name: library.array(cells, types[kind]) for name, kind, cells in columns}
        return library.table({name: self.data[name] for name in ids} | arrays)


def values(column: Any) -> list[Any]:
    """A list, a series or an array as a list, with None for whatever its library calls missing."""
    if isinstance(column, Mapping) or any(_is_frame(column, name) for name in FRAMES):
        raise TypeError(f"give a list or one column, and not a {type(column).__name__}")
    method = next((it for it in ("to_pylist", "to_list") if hasattr(column, it)), None)
    cells = getattr(column, method)() if method else column
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    return [
        None if it is missing or (isinstance(it, float) and math.isnan(it)) else it for it in cells
    ]


def as_keywords(keywords: Any) -> str | list[str]:
    if _is_list(keywords):
        return [str(it) for it in values(keywords) if it is not None]
    return str(keywords)


def as_json(rows: list[Row]) -> str:
    inputs = [json.dumps(row.as_input(), ensure_ascii=False) for row in rows]
    for row, text in zip(rows, inputs, strict=True):
        if not text.isascii() and SURROGATE.search(text):
            raise ValueError(f"row {row.id} is not valid Unicode: it has a lone surrogate")
    return f"[{','.join(inputs)}]"


def report(errors: list[tuple[int, str]], has_read_any: bool) -> None:
    """A bad file or row among others is a warning."""
    for _, message in errors:
        if not has_read_any:
            raise Error(message)
        warnings.warn(f"not read: {message}", stacklevel=4)


def _is_frame(data: Any, library: str) -> bool:
    return _is_instance(data, library, FRAMES[library])


def _is_instance(data: Any, library: str, kind: str) -> bool:
    # Whoever has a frame has imported its library.
    return library in sys.modules and isinstance(data, getattr(sys.modules[library], kind))


def _is_list(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes | dict)
