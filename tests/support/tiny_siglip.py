"""A SigLIP of toy size with random weights, so that tests run the real encoder with no download.

It knows nothing of words, but pictures of like colours still get like vectors.
"""

import json

import numpy as np
import sentencepiece
from safetensors.numpy import save_file

WIDTH, PATCH, SIDE, TOKENS, LENGTH = 32, 8, 16, 40, 16


def write_tiny_siglip(folder, seed=0):
    rng = np.random.default_rng(seed)
    weights = {}

    def array(name, *shape):
        weights[name] = rng.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)

    def linear(name, *shape):
        array(f"{name}.weight", *(shape or (WIDTH, WIDTH)))
        weights[f"{name}.bias"] = np.zeros(WIDTH, np.float32)

    def norm(name):
        weights[f"{name}.weight"] = np.ones(WIDTH, np.float32)
        weights[f"{name}.bias"] = np.zeros(WIDTH, np.float32)

    for tower, places in (("vision_model", (SIDE // PATCH) ** 2), ("text_model", LENGTH)):
        array(f"{tower}.embeddings.position_embedding.weight", places, WIDTH)
        layer = f"{tower}.encoder.layers.0"
        for part in ("q", "k", "v", "out"):
            linear(f"{layer}.self_attn.{part}_proj")
        for number in (1, 2):
            norm(f"{layer}.layer_norm{number}")
            linear(f"{layer}.mlp.fc{number}")
    linear("vision_model.embeddings.patch_embedding", WIDTH, 3, PATCH, PATCH)
    array("vision_model.head.probe", 1, 1, WIDTH)
    array("vision_model.head.attention.in_proj_weight", 3 * WIDTH, WIDTH)
    weights["vision_model.head.attention.in_proj_bias"] = np.zeros(3 * WIDTH, np.float32)
    for name in ("attention.out_proj", "mlp.fc1", "mlp.fc2"):
        linear(f"vision_model.head.{name}")
    array("text_model.embeddings.token_embedding.weight", TOKENS, WIDTH)
    linear("text_model.head")
    for name in ("vision_model.post_layernorm", "vision_model.head.layernorm"):
        norm(name)
    norm("text_model.final_layer_norm")

    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    tower = {"num_hidden_layers": 1, "num_attention_heads": 2}
    vision = tower | {"image_size": SIDE, "patch_size": PATCH}
    (folder / "config.json").write_text(json.dumps({"text_config": tower, "vision_config": vision}))
    with (folder / "spiece.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(
                ["a photo of the quick brown fox jumps over lazy dogs 0123456789"]
            ),
            model_writer=file,
            model_type="char",
            vocab_size=TOKENS,
            minloglevel=3,
        )
    return folder
