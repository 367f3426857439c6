"""From trained weights to the files in the package: an ONNX graph of 8-bit products, and its tokeniser."""

import copy
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import zstandard
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from benchmarks.reader_training.network import Network, pretrained
from kg.scoring.entailment.packing import Pack, packs

_WEIGHT_STEPS = 63  # to the largest weight of a row; more would overflow on processors without VNNI
_WORD_STEPS = 3  # to a standard deviation, which compresses to about 4 bits


class OnePack(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *pack: torch.Tensor) -> torch.Tensor:
        return self.network([pack]).softmax(-1)


def _product(node: onnx.NodeProto, tensors: dict[str, NDArray[Any]], constant: bool) -> list[onnx.NodeProto]:
    """A linear layer with 8-bit weights. On a CPU, ONNX Runtime fuses it into a product of integers."""
    (x, weights, bias), y, make = node.input, node.output[0], helper.make_node
    if (scales := f"{weights}.scales") not in tensors:
        tensors[scales] = np.abs(tensors[weights]).max(1) / _WEIGHT_STEPS
        tensors[f"{weights}.zeros"] = np.zeros(len(tensors[scales]), np.int8)
        tensors[weights] = np.round(tensors[weights].T / tensors[scales]).astype(np.int8)
    if constant:  # computed once, when the model is loaded
        return [
            make("Cast", [weights], [f"{y}.weights"], to=onnx.TensorProto.FLOAT),
            make("MatMul", [x, f"{y}.weights"], [f"{y}.product"]),
            make("Mul", [f"{y}.product", scales], [f"{y}.scaled"]),
            make("Add", [f"{y}.scaled", bias], [y]),
        ]
    # Each token has a scale of its own, so that one claim of a pack cannot change another's reading.
    return [
        make("Abs", [x], [f"{y}.sizes"]),
        make("ReduceMax", [f"{y}.sizes"], [f"{y}.top"], axes=[1]),
        make("Div", [x, f"{y}.top"], [f"{y}.unit"]),
        make("QuantizeLinear", [f"{y}.unit", "step", "zero"], [f"{y}.whole"]),
        make("DequantizeLinear", [f"{y}.whole", "step", "zero"], [f"{y}.rounded"]),
        make("DequantizeLinear", [weights, scales, f"{weights}.zeros"], [f"{y}.weights"], axis=1),
        make("MatMul", [f"{y}.rounded", f"{y}.weights"], [f"{y}.product"]),
        make("Mul", [f"{y}.product", f"{y}.top"], [f"{y}.scaled"]),
        make("Add", [f"{y}.scaled", bias], [y]),
    ]


def _quantise(graph: onnx.GraphProto) -> None:
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    tensors |= {"step": np.array(1 / 127, np.float32), "zero": np.array(128, np.uint8)}
    nodes = []
    for node in graph.node:
        if node.op_type == "Gemm" and ".layers." in node.input[1]:
            nodes += _product(node, tensors, constant="distance_norm" in node.input[0])
        elif node.op_type == "Gather" and (name := node.input[0]).endswith("words.weight"):
            # A layer norm follows, so the words need no scales.
            centred = tensors[name] - tensors[name].mean(1, keepdims=True)
            steps = centred.std(1, keepdims=True) / _WORD_STEPS
            tensors[name] = np.round(centred / steps).clip(-127, 127).astype(np.int8)
            nodes.append(helper.make_node("Gather", node.input, ["whole words"]))
            nodes.append(helper.make_node("Cast", ["whole words"], node.output, to=onnx.TensorProto.FLOAT))
        else:
            nodes.append(copy.deepcopy(node))
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in tensors.items())


def export(weights: Path, folder: Path) -> None:
    network, tokenizer = pretrained()
    network.load_state_dict(torch.load(weights))
    example, traced = (
        next(packs(tokenizer, "Dill is a herb.", ["dill | is a | herb", "Dill grows."])),
        BytesIO(),
    )
    torch.onnx.export(
        OnePack(network).eval(),
        tuple(map(torch.from_numpy, example)),
        traced,
        input_names=list(Pack._fields),
        output_names=["readings"],
        dynamic_axes={
            name: {0: "claims" if name in ("heads", "readings") else "tokens"}
            for name in (*Pack._fields, "readings")
        },
        opset_version=17,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    _quantise(model.graph)
    compress = zstandard.ZstdCompressor(level=9, write_checksum=True).compress
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "network.onnx.zst").write_bytes(compress(model.SerializeToString()))
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
