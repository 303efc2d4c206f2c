"""Teaching one question, by yes and no."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._data import Data, as_json, report
from ._model import Model, Name, loaded
from ._progress import progress
from ._results import highlighted

MODEL_FILE = "ask.json"
# A document's id, a sentence's position or text, and whether that answers the question.
Answer = tuple[Any, int | str, bool]


@dataclass(frozen=True)
class Asked:
    """A sentence to judge, between its neighbours."""

    id: Any
    position: int
    question: str
    before: str
    text: str
    after: str

    def _repr_html_(self) -> str:
        return highlighted(
            f"{self.id} · {self.question}", [self.before, self.text, self.after], [1]
        )


class Teacher:
    """Teaches `question` on the documents in `data`, which are encoded once.

    The answers are kept in memory only. Store `answers`, and give them to `learn` to go on later.
    """

    def __init__(
        self,
        data: Any,
        question: str,
        *,
        model: Model | Name = "ask",
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> None:
        if not question.strip():
            raise ValueError("the question is empty")
        rows = [row for row in Data(data, text_column, id_column).rows if row.content is not None]
        self.question, self._base = question, loaded(model)
        self.answers: list[Answer] = []
        with progress("documents") as tell:
            self._pupil = _native.Pupil(self._base._engine, as_json(rows), question, tell)
        documents = self._pupil.documents
        report(self._pupil.errors, bool(documents))
        self._ids = [rows[index].name(own) for index, own, _ in documents]
        self._sentences = [sentences for _, _, sentences in documents]
        self._places = {name: at for at, name in enumerate(self._ids)}
        if len(self._places) < len(self._ids):
            raise ValueError("two documents have the same id, so answers could not tell them apart")
        self._skipped: list[tuple[int, int]] = []

    def next(self) -> Asked | None:
        """The sentence that it would learn most from, or None when all have been judged."""
        spot = self._pupil.next(self._skipped)
        if spot is None:
            return None
        document, at = spot
        sentences = self._sentences[document]
        before, after = "".join(sentences[:at][-1:]), "".join(sentences[at + 1 : at + 2])
        return Asked(self._ids[document], at, self.question, before, sentences[at], after)

    def answer(self, asked: Asked, is_answer: bool | None) -> None:
        """None skips the sentence."""
        if is_answer is None:
            self._skipped.append(self._spot(asked.id, asked.position))
        else:
            self.learn([(asked.id, asked.position, is_answer)])

    def learn(self, answers: Iterable[Answer]) -> None:
        """A later answer on a sentence replaces an earlier one. If any is bad, none is learned."""
        verdicts = [(*self._spot(name, sentence), _truth(it)) for name, sentence, it in answers]
        self._pupil.learn(verdicts)
        for document, position, is_answer in verdicts:
            sentences = self._sentences[document]
            # Its text finds a sentence in an edited document too, unless another has the same.
            text = sentences[position]
            sentence = text if sentences.count(text) == 1 else position
            self.answers.append((self._ids[document], sentence, is_answer))

    def interact(self, answers: int = 20) -> None:
        """Asks you for that many answers, in a notebook or a terminal."""
        wanted = len(self.answers) + answers
        replies = {"y": True, "n": False, "s": None}
        while len(self.answers) < wanted and (asked := self.next()):
            print(f"\n{asked.id}\n    {asked.before}\n  > {asked.text}\n    {asked.after}")
            reply = input(f"{self.question} [y, n, s to skip, q to stop] ").strip().lower()[:1]
            if reply == "q":
                return
            if reply in replies:
                self.answer(asked, replies[reply])

    def model(self) -> Model:
        """The model as it has been taught so far."""
        return self._base._taught(self._pupil.model())

    def save(self, folder: Name) -> None:
        """Writes a new folder for `Model(folder)` and `aspectnews ask --model`."""
        path = Path(folder)
        if path.exists() and any(path.iterdir()):
            raise FileExistsError(f"{path} exists; name a new folder, or delete that one")
        path.mkdir(parents=True, exist_ok=True)
        # The file appears whole or not at all.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, MODEL_FILE)
            draft.write_text(self._pupil.model(), encoding="utf-8")
            os.replace(draft, path / MODEL_FILE)

    def _spot(self, name: Any, sentence: int | str) -> tuple[int, int]:
        if name not in self._places:
            raise ValueError(f"no document has the id {name!r}")
        sentences = self._sentences[self._places[name]]
        if isinstance(sentence, str):
            position = sentences.index(sentence) if sentence in sentences else -1
        else:
            position = int(sentence)
        if not 0 <= position < len(sentences):
            raise ValueError(f"{name!r} has no sentence {sentence!r}")
        return self._places[name], position


def _truth(value: Any) -> bool:
    # The string "no" would otherwise count as true.
    if value not in (True, False):
        raise ValueError(f"an answer is True or False, and not {value!r}")
    return bool(value)
