"""What comes back, and how a notebook shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any


@dataclass(frozen=True)
class Sentence:
    """`start` and `end` count characters in the text. `time` is in seconds."""

    text: str
    score: float
    start: int
    end: int
    page: int | None = None
    time: float | None = None
    speaker: str | None = None


@dataclass(frozen=True)
class Kept:
    """A sentence that `trim` kept, which is `passages[source][start:end]`."""

    text: str
    source: Any
    start: int
    end: int
    score: float


class Summary(str):
    """A summary or an answer: its text, which is empty for a blank, with where that came from."""

    id: Any
    aspect: str
    confidence: float | None
    note: str | None
    selected: list[int]
    _sentences: list[dict[str, Any]]

    @classmethod
    def _of(cls, line: dict[str, Any], document_id: Any) -> "Summary":
        summary = cls(line["summary"])
        summary.id, summary.aspect, summary.selected = document_id, line["aspect"], line["selected"]
        summary.confidence, summary.note = line.get("confidence"), line.get("note")
        summary._sentences = line["sentences"]
        return summary

    @property
    def sentences(self) -> list[Sentence]:
        """All of the document's. `selected` has positions among them."""
        names = Sentence.__dataclass_fields__
        return [Sentence(**{key: it[key] for key in names if key in it}) for it in self._sentences]

    def _repr_html_(self) -> str:
        sure = None if self.confidence is None else f"confidence {self.confidence:.2f}"
        heading = " · ".join(
            str(it) for it in (self.id, self.aspect, self.note, sure) if it is not None
        )
        return highlighted(heading, [it["text"] for it in self._sentences], self.selected)


class Summaries(list[Any]):
    """The results for a list or a folder. A notebook shows the first of them highlighted."""

    SHOWN = 10

    def _repr_html_(self) -> str:
        shown = "".join(summary._repr_html_() for summary in _flattened(self[: self.SHOWN]))
        rest = len(self) - self.SHOWN
        return shown + (f"<p>and {rest} more</p>" if rest > 0 else "")


def _flattened(results: Iterable[Any]) -> Iterable[Summary]:
    for result in results:
        if isinstance(result, Summary):
            yield result
        elif result is not None:
            yield from _flattened(result.values() if isinstance(result, dict) else result)


def highlighted(heading: str, sentences: list[str], marked: list[int]) -> str:
    pieces = [
        f"<mark>{escape(text)}</mark>" if at in marked else escape(text)
        for at, text in enumerate(sentences)
    ]
    # The classes keep a notebook from reading the text between two dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 50em">'
        f'<p><b>{escape(heading)}</b></p><p dir="auto">{" ".join(pieces)}</p></div>'
    )
