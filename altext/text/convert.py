"""Turn a BERT checkpoint into an int8 CTranslate2 encoder, with no need for PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors.numpy import load_file

from altext.arrays import Floats

# Older checkpoints name the same tensors differently.
_RENAMED = {"bert.": "", "LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
TOKEN_EMBEDDINGS = "embeddings.word_embeddings.weight"


def read_weights(checkpoint: Path) -> dict[str, Floats]:
    weights = {}
    for name, tensor in load_file(checkpoint).items():
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        weights[name] = tensor.astype(np.float32, copy=False)
    return weights


def save_encoder(config: Mapping[str, Any], weights: Mapping[str, Floats], folder: Path) -> None:
    encoder = transformer_spec.TransformerEncoderSpec(
        num_layers=config["num_hidden_layers"],
        num_heads=config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights[TOKEN_EMBEDDINGS]
    # Every token has type 0, so that embedding is a constant and can ride along with the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )

    norms = {"embeddings": encoder.layernorm_embedding}
    linears = {}
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        norms[f"{at}.attention.output"] = layer.self_attention.layer_norm
        norms[f"{at}.output"] = layer.ffn.layer_norm
        fused = tuple(f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        linears[fused] = layer.self_attention.linear[0]
        linears[(f"{at}.attention.output.dense",)] = layer.self_attention.linear[1]
        linears[(f"{at}.intermediate.dense",)] = layer.ffn.linear_0
        linears[(f"{at}.output.dense",)] = layer.ffn.linear_1
    for name, norm in norms.items():
        norm.gamma = weights[f"{name}.LayerNorm.weight"]
        norm.beta = weights[f"{name}.LayerNorm.bias"]
    for names, linear in linears.items():
        linear.weight = np.vstack([weights[f"{name}.weight"] for name in names])
        linear.bias = np.hstack([weights[f"{name}.bias"] for name in names])

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    # The encoder is only ever given ids, but it insists on a vocabulary of the right size.
    model.register_vocabulary(["<unk>", *map(str, range(1, len(weights[TOKEN_EMBEDDINGS])))])
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.optimize("int8")
    folder.mkdir()
    model.save(str(folder))
