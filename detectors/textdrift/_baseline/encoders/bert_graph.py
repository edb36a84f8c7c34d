"""Turn a BERT checkpoint's weights into a fast ONNX graph, without torch.

A `rough` graph runs the large products in 8-bit integers: twice as fast, at a cosine of about 0.995 to the exact
embedding, which is close enough for a teacher. Activations are scaled token by token, not per batch as in ONNX
Runtime's own dynamic quantisation, so that a text's embedding does not depend on its neighbours.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

_RUNTIME = "com.microsoft"
# Weights keep to 7 bits: without VNNI, x86 adds pairs of byte products in 16 bits, which 8 would overflow.
_WEIGHT_PEAK = 63


class _Graph:
    def __init__(self, weight: Callable[[str], NDArray[np.float32]], epsilon: float, rough: bool) -> None:
        self.rough = rough
        self.weight = weight
        self.epsilon = epsilon
        # Filled in place, since `helper.make_graph` and `make_model` would each copy all the weights.
        self.model = ModelProto(
            ir_version=8, opset_import=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        )
        self.nodes, self.constants = self.model.graph.node, self.model.graph.initializer

    def add(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"constant{len(self.constants)}")
                self.constants.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def products(self, x: str, *layers: str) -> list[str]:
        """Multiply `x` by each layer's matrix. The bias is left to the operator that follows."""
        matrices = [self.weight(f"{layer}.weight").T for layer in layers]
        if not self.rough:
            return [self.add("MatMul", x, matrix) for matrix in matrices]
        top = self.add("ReduceMax", x, axes=[-1])
        bottom = self.add("ReduceMin", x, axes=[-1])
        peak = self.add("Max", top, self.add("Neg", bottom), np.float32(1e-6))
        step, zero = np.float32(1 / 127), np.uint8(128)
        quantised = self.add("QuantizeLinear", self.add("Mul", x, self.add("Reciprocal", peak)), step, zero)
        results = []
        for matrix in matrices:
            scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_WEIGHT_PEAK)
            integers = np.rint(matrix / scale).astype(np.int8)
            product = self.add("MatMulIntegerToFloat", quantised, integers, step, scale, zero, domain=_RUNTIME)
            results.append(self.add("Mul", product, peak))
        return results

    def normalised(self, x: str, block: str) -> str:
        parameters = [self.weight(f"{block}.LayerNorm.{name}") for name in ("weight", "bias")]
        return self.add("LayerNormalization", x, *parameters, epsilon=self.epsilon)

    def residual(self, x: str, skip: str, block: str) -> str:
        """ONNX Runtime's fused `SkipLayerNormalization` takes several times as long as these three steps."""
        (product,) = self.products(x, f"{block}.dense")
        return self.normalised(
            self.add("Add", self.add("Add", product, self.weight(f"{block}.dense.bias")), skip), block
        )


def build(config: dict[str, Any], weight: Callable[[str], NDArray[np.float32]], rough: bool) -> bytes:
    """Return a model from `input_ids` (texts of one length, unpadded) to each token's last hidden state."""
    graph = _Graph(weight, config["layer_norm_eps"], rough)
    length = graph.add("Shape", "input_ids", start=1)
    positions = weight("embeddings.position_embeddings.weight") + weight("embeddings.token_type_embeddings.weight")[0]
    words = graph.add("Gather", weight("embeddings.word_embeddings.weight").astype(np.float16), "input_ids")
    x = graph.add("Cast", words, to=TensorProto.FLOAT)
    x = graph.normalised(graph.add("Add", x, graph.add("Slice", positions, np.array([0]), length)), "embeddings")
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        parts = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        attended = graph.add(
            "MultiHeadAttention",
            *graph.products(x, *parts),
            np.concatenate([weight(f"{part}.bias") for part in parts]),
            num_heads=config["num_attention_heads"],
            domain=_RUNTIME,
        )
        x = graph.residual(attended, x, f"{layer}.attention.output")
        (wide,) = graph.products(x, f"{layer}.intermediate.dense")
        wide = graph.add("BiasGelu", wide, weight(f"{layer}.intermediate.dense.bias"), domain=_RUNTIME)
        x = graph.residual(wide, x, f"{layer}.output")
    body = graph.model.graph
    body.name = "bert"
    body.input.append(helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"]))
    body.output.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, ["texts", "tokens", config["hidden_size"]]))
    model: bytes = graph.model.SerializeToString()
    return model
