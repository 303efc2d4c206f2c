"""Token vectors by ONNX Runtime. The job's model is a folder that `onnx_export` wrote."""

from typing import Any

import onnxruntime

from ..job import Job, Run, Settings
from . import batches


def load(job: Job, settings: Settings) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job.threads // settings.get("streams", 1)
    graph = f"{job.model}/{settings.get('graph', 'plain')}.onnx"
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def encode(inputs: dict[str, Any]) -> None:
        session.run(None, inputs)

    return batches.graph_run(job, settings, encode)
