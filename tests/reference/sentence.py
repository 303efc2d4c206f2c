"""Writes sentence.json: embeddings by sentence-transformers, for model/src/tests/sentence.rs."""

import json
import math
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer

HERE = Path(__file__).parent
TINY = HERE.parent / "fixtures/tiny-bert"
WIDTH = json.loads((TINY / "config.json").read_text())["hidden_size"]
KEPT_VALUES = 8
PUBLISHED = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "FacebookAI/xlm-roberta-base",
)
TEXTS = [
    "Rain fell.",
    "The court fined the bank, and its owner went to prison for six years.",
    "Das Gericht verhängte eine Geldstrafe. 法院处以罚款。",
    " ".join(f"On day {day} the river rose." for day in range(45)),
]

Files = dict[str, Any]


def pooled(mode: str, *dense: str, **settings: bool) -> Files:
    """The files of a model with this pooling, and dense layers with these activations."""
    paths = {"": "Transformer", "1_Pooling": "Pooling"}
    pooling = {"word_embedding_dimension": WIDTH, "pooling_mode_mean_tokens": False}
    files: Files = {
        "1_Pooling/config.json": pooling | {f"pooling_mode_{mode}": True} | settings
    }
    inputs = WIDTH
    for index, activation in enumerate(dense, 2):
        path, outputs, has_bias = (
            f"{index}_Dense",
            7 - index,
            activation.endswith("Tanh"),
        )
        weights = [
            [noise(row * inputs + col) for col in range(inputs)]
            for row in range(outputs)
        ]
        bias = (
            {"linear.bias": [noise(row) for row in range(outputs)]} if has_bias else {}
        )
        files[f"{path}/model.safetensors"] = {"linear.weight": weights} | bias
        files[f"{path}/config.json"] = {
            "in_features": inputs,
            "out_features": outputs,
            "bias": has_bias,
            "activation_function": f"torch.nn.modules.{activation}",
        }
        paths[path], inputs = "Dense", outputs
    files["modules.json"] = [
        {
            "idx": at,
            "name": str(at),
            "path": path,
            "type": f"sentence_transformers.models.{kind}",
        }
        for at, (path, kind) in enumerate(paths.items())
    ]
    return files


def noise(index: int) -> float:
    return round(0.4 * math.sin(index * index + 1), 2)


def prompts(default: str | None, **named: str) -> Files:
    return {
        "config_sentence_transformers.json": {
            "prompts": named,
            "default_prompt_name": default,
        }
    }


TINY_CASES = {
    "short": pooled("mean_tokens")
    | {"sentence_bert_config.json": {"max_seq_length": 9}},
    "cls": pooled("cls_token"),
    "max": pooled("max_tokens"),
    "dense": pooled("mean_tokens", "activation.Tanh", "linear.Identity"),
    "prompts": pooled("mean_tokens")
    | prompts(None, query="the question: ", document="text: "),
    "prompt left out": pooled("mean_tokens", include_prompt=False)
    | prompts(None, query="find: "),
}


def write_tiny(folder: Path, files: Files) -> None:
    shutil.copytree(TINY, folder, dirs_exist_ok=True)
    for name, value in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if name.endswith(".safetensors"):
            save_file(
                {key: torch.tensor(rows) for key, rows in value.items()}, folder / name
            )
        else:
            (folder / name).write_text(json.dumps(value))


def case(name: str, source: str, files: Files) -> Files:
    model = SentenceTransformer(source, device="cpu")
    found: Files = {"name": name, "files": files}
    for role, encode in (
        ("queries", model.encode_query),
        ("passages", model.encode_document),
    ):
        vectors = encode(TEXTS, normalize_embeddings=True)[:, :KEPT_VALUES].tolist()
        found[role] = [[round(value, 7) for value in vector] for vector in vectors]
    return found


def main() -> None:
    cases = [case(name, name, {}) for name in PUBLISHED]
    for name, files in TINY_CASES.items():
        with TemporaryDirectory() as folder:
            write_tiny(Path(folder), files)
            cases.append(case(name, folder, files))
    lines = ",\n".join(json.dumps(it) for it in cases)
    text = f'{{"texts": {json.dumps(TEXTS)},\n"cases": [\n{lines}\n]}}\n'
    (HERE / "sentence.json").write_text(text)


if __name__ == "__main__":
    main()
