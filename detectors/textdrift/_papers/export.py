"""Turn a torch transformer into an ONNX graph from `input_ids` to each token's last hidden state."""

import logging
import warnings
from typing import Any

import numpy as np
from onnx import TensorProto, helper, load_from_string, numpy_helper

from .. import _extras
from .._baseline.encoders import bert_graph
from .._baseline.encoders.sentence_settings import is_plain_bert
from .._errors import ModelError

_SMALLEST_HALVED = 4_096  # weights; biases and normalisations are smaller, and keep their precision


def export(model: Any) -> bytes:
    """The result has about two bytes for each weight."""
    model = model.cpu().eval()
    config = model.config.to_dict()
    if is_plain_bert(config):  # far quicker to build than a trace, and to run
        weights = model.state_dict()
        graph = load_from_string(bert_graph.build(config, lambda name: weights[name].numpy(), rough=False))
    else:
        graph = _trace(model)
    _halve(graph.graph)
    return bytes(graph.SerializeToString())


def _trace(model: Any) -> Any:
    torch = _extras.load("torch")
    model.config.use_cache = False
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            shapes = {"input_ids": {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}}
            example = {"input_ids": torch.full((3, 7), 5)}
            return torch.onnx.export(model, kwargs=example, dynamic_shapes=shapes, verbose=False).model_proto
    except torch.onnx.OnnxExporterError as error:
        raise ModelError(f"torch cannot export a {model.config.model_type} model to ONNX; choose another") from error
    finally:
        logger.setLevel(level)


def _halve(graph: Any) -> None:
    """Store large matrices in 16 bits, and drop the exporter's notes, which hold paths of this machine."""
    for item in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        item.ClearField("metadata_props")
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and np.prod(tensor.dims) >= _SMALLEST_HALVED:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
