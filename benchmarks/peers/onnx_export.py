"""Exports a model for ONNX Runtime, as it is, with the transformer fusions, and in int8."""

import shutil
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import BertModel

from . import hub

FUSED = ("Attention", "BiasGelu", "SkipLayerNormalization")


def export(model: str, folder: Path) -> None:
    plain, fused, tokenizer = (folder / f for f in ("plain.onnx", "fused.onnx", "tokenizer.json"))
    int8 = folder / "int8.onnx"
    if tokenizer.exists() and int8.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    source = hub.folder(model)
    # The fusions match the graph of eager attention, not that of SDPA.
    bert = BertModel.from_pretrained(source, add_pooling_layer=False, attn_implementation="eager")
    ids = torch.ones(2, 8, dtype=torch.long)
    inputs = ["input_ids", "attention_mask", "token_type_ids"]
    torch.onnx.export(
        bert.eval(),
        (ids, ids.tril(4), ids * 0),
        str(plain),
        input_names=inputs,
        output_names=["hidden"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in [*inputs, "hidden"]},
        opset_version=17,
        dynamo=False,
    )
    graph = optimize_model(
        str(plain), "bert", bert.config.num_attention_heads, bert.config.hidden_size
    )
    counts = graph.get_fused_operator_statistics()
    if missing := [name for name in FUSED if not counts[name]]:
        raise RuntimeError(f"ONNX Runtime fused no {', '.join(missing)}, so it is not at its best")
    graph.save_model_to_file(str(fused))
    # Types cannot be inferred through the fused operators.
    quantize_dynamic(fused, int8, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    # Written last, so it marks a whole export.
    shutil.copyfile(Path(source, tokenizer.name), tokenizer)
