"""Build SigLIP's two towers as ONNX graphs, straight from the published weights."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from tagloom.engine.arrays import Floats

Weights = Callable[[str], Floats]

FUSED = "com.microsoft"


class Tower:
    """A transformer under construction. Each method adds nodes and returns its output's name."""

    def __init__(self, weights: Weights, *, layers: int, heads: int, weight_range: int) -> None:
        """Weights become integers up to `weight_range` in size; 0 leaves them in float32."""
        self.weights = weights
        self.layers = layers
        self.heads = heads
        self.weight_range = weight_range
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.names = (f"v{number}" for number in count())

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = next(self.names)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, next(self.names)))
        return self.constants[-1].name

    def affine(self, x: str, matrix: Floats, bias: Floats, *, exact: bool = False) -> str:
        """x · matrixᵀ + bias, in eight bits with a scale for each output unless `exact`."""
        if exact or not self.weight_range:
            return self.node("Add", self.node("MatMul", x, matrix.T), bias)
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / self.weight_range
        integers = np.rint(matrix.T / scales).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, integers, scales, "", bias, domain=FUSED)

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def linear(self, x: str, name: str, *, exact: bool = False) -> str:
        return self.affine(x, *self.parameters(name), exact=exact)

    def spiky_linear(self, x: str, name: str, *, exact: bool = False) -> str:
        """For inputs where a few tokens are huge, and one scale for all would flatten the rest."""
        if exact or not self.weight_range:
            return self.linear(x, name, exact=True)
        matrix, bias = self.parameters(name)
        peaks = self.node("ReduceMax", self.node("Abs", x), axes=[-1])
        product = self.affine(self.node("Div", x, peaks), matrix, np.zeros_like(bias))
        return self.node("Add", self.node("Mul", product, peaks), bias)

    def norm(self, x: str, name: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(name), epsilon=1e-6)

    def attend(self, query: str, key: str, value: str) -> str:
        return self.node(
            "MultiHeadAttention", query, key, value, num_heads=self.heads, domain=FUSED
        )

    def perceptron(self, x: str, name: str, *, exact: bool = False) -> str:
        hidden = self.node("FastGelu", self.linear(x, f"{name}.fc1", exact=exact), domain=FUSED)
        return self.spiky_linear(hidden, f"{name}.fc2", exact=exact)

    def encoder(self, x: str) -> str:
        x = self.node("Add", x, self.weights("embeddings.position_embedding.weight"))
        for layer in (f"encoder.layers.{number}" for number in range(self.layers)):
            normed = self.norm(x, f"{layer}.layer_norm1")
            mixed = self.attend(
                *(self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv")
            )
            x = self.node("Add", x, self.spiky_linear(mixed, f"{layer}.self_attn.out_proj"))
            normed = self.norm(x, f"{layer}.layer_norm2")
            x = self.node("Add", x, self.perceptron(normed, f"{layer}.mlp"))
        return x

    def model(self, input_type: int, input_shape: list[int], output: str) -> ModelProto:
        graph = helper.make_graph(
            self.nodes,
            "siglip",
            [helper.make_tensor_value_info("input", input_type, input_shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def vision_graph(tower: Tower) -> ModelProto:
    """One image, as (1, patches, 3 · patch²) values in [-1, 1], to its vector."""
    kernel, bias = tower.parameters("embeddings.patch_embedding")
    kernel = kernel.reshape(len(kernel), -1)
    patches = tower.encoder(tower.affine("input", kernel, bias, exact=True))
    patches = tower.norm(patches, "post_layernorm")

    pooled = _probe(tower, patches)
    pooled = tower.linear(pooled, "head.attention.out_proj", exact=True)
    refined = tower.perceptron(tower.norm(pooled, "head.layernorm"), "head.mlp", exact=True)
    shape = [1, len(tower.weights("embeddings.position_embedding.weight")), kernel.shape[1]]
    return tower.model(TensorProto.FLOAT, shape, tower.node("Add", pooled, refined))


def _probe(tower: Tower, patches: str) -> str:
    """A learned query attends to the patches.

    The query is a constant, so it is folded into the key matrix, and the patches are averaged
    before they are projected. That is exact, and far less work than projecting each patch.
    """
    probe = tower.weights("head.probe").ravel()
    by_head = (3, tower.heads, len(probe) // tower.heads)
    to_query, to_key, to_value = tower.weights("head.attention.in_proj_weight").reshape(
        *by_head, -1
    )
    query_bias, _, value_bias = tower.weights("head.attention.in_proj_bias").reshape(by_head)
    queries = (to_query @ probe + query_bias) * by_head[2] ** -0.5
    attention = tower.node("MatMul", patches, np.einsum("hd,hdw->wh", queries, to_key))
    attention = tower.node("Transpose", tower.node("Softmax", attention, axis=1), perm=[2, 0, 1])
    values = tower.node("MatMul", tower.node("MatMul", attention, patches), to_value.mT)
    return tower.node(
        "Add", tower.node("Reshape", values, np.array([1, 1, -1])), value_bias.ravel()
    )


def text_graph(tower: Tower) -> ModelProto:
    """One text, as (1, length) padded token numbers, to its vector."""
    tokens = tower.node("Gather", tower.weights("embeddings.token_embedding.weight"), "input")
    last = tower.node("Gather", tower.encoder(tokens), np.array([-1]), axis=1)
    vector = tower.linear(tower.norm(last, "final_layer_norm"), "head", exact=True)
    shape = [1, len(tower.weights("embeddings.position_embedding.weight"))]
    return tower.model(TensorProto.INT64, shape, vector)
