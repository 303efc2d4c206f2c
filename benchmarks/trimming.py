"""How often a marked sentence survives `aspectnews.trim` to a quarter of a document's words.

python -m benchmarks.trimming LABELLED.jsonl..., with the Python package installed.
"""

import json
import sys
from pathlib import Path

import aspectnews


def survival(path: Path, model: aspectnews.Model) -> tuple[int, int]:
    """Of the requests with gold, how many keep some gold sentence whole, and how many there are."""
    outcomes = []
    for line in path.read_text(encoding="utf-8").splitlines():
        document = json.loads(line)
        sentences = document["sentences"]
        budget = max(1, len(" ".join(sentences).split()) // 4)
        for request in (it for it in document["requests"] if it["gold"]):
            kept = model.trim(request["query"], sentences, budget)
            words = [" ".join(it.text for it in kept if it.source == at) for at in request["gold"]]
            marked = [sentences[at] for at in request["gold"]]
            outcomes.append(any(a.split() == b.split() for a, b in zip(words, marked, strict=True)))
    return sum(outcomes), len(outcomes)


if __name__ == "__main__":
    for name in "bm25", "ask":
        for file in map(Path, sys.argv[1:]):
            survived, requests = survival(file, aspectnews.Model(name))
            print(f"{file.stem} {name}: {survived} of {requests}, {survived / requests:.1%}")
