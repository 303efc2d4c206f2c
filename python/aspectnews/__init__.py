"""Put questions to documents, or summarize them by the aspect that a reader cares about.

A string, a list, a path or a data frame goes in, and the same kind of thing comes out, row for row.
"""

from importlib.metadata import version

from ._metrics import bertscore, rouge
from ._model import Model, ask, summarize, trim
from ._native import Error
from ._results import Kept, Sentence, Summaries, Summary
from ._teaching import Asked, Teacher

__version__ = version("aspectnews")
__all__ = [
    "Asked",
    "Error",
    "Kept",
    "Model",
    "Sentence",
    "Summaries",
    "Summary",
    "Teacher",
    "ask",
    "bertscore",
    "rouge",
    "summarize",
    "trim",
]
