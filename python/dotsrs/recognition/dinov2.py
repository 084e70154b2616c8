"""DINOv2 (Oquab et al. 2023) from its published weights. Its forward pass is short enough to need no framework."""

import json
import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy

from dotsrs.arrays import Floats, Image
from dotsrs.errors import ArgumentError

PATCH = 14
"""Pixels along the side of a token's patch."""

_FILES = "config.json", "model.safetensors"
_MEAN, _DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # of RGB in ImageNet


class Network:
    """A vision transformer, from a folder in Hugging Face's layout.

    Attributes:
        signature: a few weights, by which to tell one network from another.
    """

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / _FILES[0]).read_bytes())
        if (config["model_type"], config["patch_size"], config["use_swiglu_ffn"]) != ("dinov2", PATCH, False):
            raise ValueError("only DINOv2 small, base and large are supported")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        weights = safetensors.numpy.load_file(folder / _FILES[1])
        self._weights = {name: array.astype(np.float32, copy=False) for name, array in weights.items()}
        self.signature: Floats = self._weights["layernorm.weight"]

    def embed(self, image: Image) -> Floats:
        """(2, length) the class token and the mean patch token of a BGR image whose sides are multiples of `PATCH`."""
        tokens = self._tokens(image)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._attention(self._norm(tokens, f"{layer}.norm1"), f"{layer}.attention")
            tokens += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            hidden = _gelu(self._linear(self._norm(tokens, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
            tokens += self._linear(hidden, f"{layer}.mlp.fc2") * self._weights[f"{layer}.layer_scale2.lambda1"]
        tokens = self._norm(tokens, "layernorm")
        return np.stack([tokens[0], tokens[1:].mean(axis=0)])

    def _tokens(self, image: Image) -> Floats:
        rows, columns = image.shape[0] // PATCH, image.shape[1] // PATCH
        pixels = ((image[..., ::-1] - _MEAN) / _DEVIATION).reshape(rows, PATCH, columns, PATCH, 3)
        patches = pixels.transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
        places = self._weights["embeddings.position_embeddings"][0]
        side = math.isqrt(len(places) - 1)
        planes = places[1:].T.reshape(-1, side, side)
        resized = np.array([cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC) for plane in planes])
        tokens = self._linear(patches, "embeddings.patch_embeddings.projection") + resized.reshape(len(planes), -1).T
        return np.concatenate([self._weights["embeddings.cls_token"][0] + places[0], tokens])

    def _attention(self, tokens: Floats, name: str) -> Floats:
        queries, keys, values = (
            self._linear(tokens, f"{name}.attention.{part}").reshape(len(tokens), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = (queries / math.sqrt(keys.shape[2])) @ keys.swapaxes(1, 2)
        shares -= shares.max(axis=2, keepdims=True)
        np.exp(np.maximum(shares, -50, out=shares), out=shares)  # further down lie slow subnormal numbers
        mixed = shares @ values / shares.sum(axis=2, keepdims=True)
        return self._linear(mixed.swapaxes(0, 1).reshape(tokens.shape), f"{name}.output.dense")

    def _linear(self, rows: Floats, name: str) -> Floats:
        weight = self._weights[f"{name}.weight"]
        return rows @ weight.reshape(len(weight), -1).T + self._weights[f"{name}.bias"]

    def _norm(self, rows: Floats, name: str) -> Floats:
        standard = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + self._epsilon)
        return np.asarray(standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


@lru_cache(maxsize=1)
def load(network: str) -> Network:
    """The network in a folder, or the one of that name on the Hugging Face hub."""
    try:
        return Network(Path(network) if Path(network).is_absolute() else _download(network))
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise ArgumentError(f"{network}: the network cannot be loaded: {error}") from error


def _download(name: str) -> Path:
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise ValueError("a download needs pip install 'dotsrs[pretrained]'") from None
    return Path([hf_hub_download(name, file) for file in _FILES][-1]).parent


def _gelu(values: Floats) -> Floats:
    """In the form with tanh, which NumPy vectorises."""
    return np.asarray(0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.03567741 * values * values))))
