"""Token vectors by OpenVINO in int8. The job's model is a folder that `onnx_export` wrote."""

import threading
from pathlib import Path
from typing import Any

import openvino

from ..job import Job, Run, Settings
from . import batches

CALIBRATION_ARTICLES = 16


def load(job: Job, settings: Settings) -> Run:
    core, graph = openvino.Core(), Path(str(job.model), "int8.xml")
    if not graph.exists():
        openvino.save_model(_quantised(core, job), graph)
    options = {"INFERENCE_NUM_THREADS": job.threads, "NUM_STREAMS": settings.get("streams", 1)}
    model, own = core.compile_model(graph, "CPU", options), threading.local()

    def encode(inputs: dict[str, Any]) -> None:
        if not hasattr(own, "request"):
            own.request = model.create_infer_request()
        own.request.infer(inputs, share_inputs=True, share_outputs=True)

    return batches.graph_run(job, settings, encode)


def _quantised(core: Any, job: Job) -> Any:
    import nncf

    tokenizer = batches.load_tokenizer(str(job.model))
    inputs = batches.graph_inputs(job, {"batch": 8}, tokenizer, job.rows()[:CALIBRATION_ARTICLES])
    plain = core.read_model(f"{job.model}/plain.onnx")
    return nncf.quantize(plain, nncf.Dataset(inputs), model_type=nncf.ModelType.TRANSFORMER)
