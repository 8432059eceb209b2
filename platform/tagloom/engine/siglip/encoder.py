"""Turn pictures and texts into unit vectors in one space."""

import json
import string
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from timeit import repeat
from typing import Any

import numpy as np
import onnxruntime
from onnx import ModelProto, TensorProto
from PIL import Image
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from tagloom.engine.arrays import Floats, unit_rows
from tagloom.engine.siglip.graph import Tower, text_graph, vision_graph

CPU = ("CPUExecutionProvider",)

# A published config leaves out whatever equals the architecture's default.
DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "image_size": 224, "patch_size": 16}
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Siglip:
    """The model in `folder`. Each tower is built when it is first used.

    A call takes one input on one thread, and callers run several calls at once. That keeps all
    cores busy, and a quantised vector cannot depend on its batch mates.
    """

    def __init__(
        self, folder: Path, providers: Sequence[str] = CPU, *, quantised: bool | None = None
    ) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.configs = {part: DEFAULTS | config[f"{part}_config"] for part in ("vision", "text")}
        self.folder = folder
        self.providers = tuple(providers)
        if quantised is None:
            quantised = self.providers == CPU and integers_are_faster()
        self.quantised = quantised
        self.building = Lock()

    @property
    def side(self) -> int:
        return int(self.configs["vision"]["image_size"])

    @property
    def dimensions(self) -> int:
        with safe_open(self.folder / "model.safetensors", "np") as weights:
            return int(weights.get_slice("text_model.head.bias").get_shape()[0])

    @cached_property
    def vision(self) -> Any:
        return self._build("vision", vision_graph, quantised=self.quantised)

    @cached_property
    def text(self) -> Any:
        # Texts are few, and eight bits bend their vectors much more than pictures'.
        return self._build("text", text_graph, quantised=False)

    @cached_property
    def tokenizer(self) -> Any:
        return SentencePieceProcessor(model_file=str(self.folder / "spiece.model"))

    def encode_picture(self, picture: Image.Image) -> Floats:
        patch = self.configs["vision"]["patch_size"]
        across = self.side // patch
        resized = picture.resize((self.side, self.side), Image.Resampling.BICUBIC)
        pixels = np.asarray(resized, np.float32) / 127.5 - 1
        patches = pixels.reshape(across, patch, across, patch, 3).transpose(0, 2, 4, 1, 3)
        with self.building:
            session = self.vision
        return _run(session, patches.reshape(1, across**2, -1))

    def encode_text(self, text: str) -> Floats:
        with self.building:
            session = self.text
        length = session.get_inputs()[0].shape[1]
        pieces = self.tokenizer.encode(text.lower().translate(NO_PUNCTUATION))[: length - 1]
        # The model was trained on texts padded to full length with the end mark.
        tokens = np.full((1, length), self.tokenizer.eos_id(), np.int64)
        tokens[0, : len(pieces)] = pieces
        return _run(session, tokens)

    def _build(self, part: str, graph: Callable[[Tower], ModelProto], *, quantised: bool) -> Any:
        with safe_open(self.folder / "model.safetensors", "np") as weights:
            tower = Tower(
                lambda name: weights.get_tensor(f"{part}_model.{name}"),
                layers=self.configs[part]["num_hidden_layers"],
                heads=self.configs[part]["num_attention_heads"],
                weight_range=widest_weights() if quantised else 0,
            )
            return _session(graph(tower), self.providers)


def installed_providers() -> list[str]:
    return list(onnxruntime.get_available_providers())


def integers_are_faster() -> bool:
    """Whether eight bits pay on this processor. On older ones they only cost accuracy."""
    exact, quantised = (min(repeat(_trial_product(each), number=1, repeat=15)) for each in (0, 64))
    return exact > 1.3 * quantised


def widest_weights() -> int:
    """x86 without VNNI adds pairs of products in 16 bits, which weights beyond ±64 overflow."""
    return 127 if np.allclose(_trial_product(127)(), _trial_product(0)(), rtol=0.01) else 64


def _trial_product(weight_range: int) -> Callable[[], Any]:
    """A product of a layer's size, in which every number is as large as it can be."""
    rows, matrix = np.ones((196, 768), np.float32), np.ones((768, 768), np.float32)
    tower = Tower(lambda _: matrix, layers=0, heads=0, weight_range=weight_range)
    output = tower.affine("input", matrix, matrix[0])
    session = _session(tower.model(TensorProto.FLOAT, list(rows.shape), output), CPU)
    return lambda: session.run(None, {"input": rows})[0]


def _session(model: ModelProto, providers: Sequence[str]) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=providers)


def _run(session: Any, values: Any) -> Floats:
    return unit_rows(session.run(None, {"input": values})[0].ravel())
