"""A sentence encoder, from the Hugging Face Hub or a folder, run by ONNX Runtime."""

import json
import os
from typing import Any

import numpy as np

from ..core.checks import brief
from ..core.extras import import_extra
from ..core.threads import worker_count

_WEIGHTS, _TOKENIZER, _POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
_EXAMPLE = "Xenova/all-MiniLM-L6-v2"
_TOKENS = 128  # a definition names its genus early, and attention costs the square of the length
_BATCH = 64


class PretrainedEncoder:
    """A function from texts to vectors. It fetches only data, so a model's publisher runs no code here."""

    def __init__(self, name: str) -> None:
        runtime, tokenizers = import_extra("onnxruntime", "encoder"), import_extra("tokenizers", "encoder")
        if not (weights := _file(name, _WEIGHTS)) or not (vocabulary := _file(name, _TOKENIZER)):
            raise ValueError(
                f"the encoder {brief(name)} was not found, or cannot be reached; name a folder or a Hugging Face "
                f"model that has {_WEIGHTS} and {_TOKENIZER}, such as {_EXAMPLE}"
            )
        options = runtime.SessionOptions()
        options.intra_op_num_threads = worker_count(None)  # it would count the host's cores, even in a container
        try:
            self._tokenizer, self._takes_first_token = _tokenizer(tokenizers, vocabulary), _takes_first_token(name)
            self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower type
            raise ValueError(f"the files of the encoder {brief(name)} are damaged: {error}") from error

    def __call__(self, texts: list[str]) -> np.ndarray:
        tokens = [one.ids for one in self._tokenizer.encode_batch(texts)]
        lengths, rows = np.array(list(map(len, tokens))), dict[int, np.ndarray]()
        for length in np.unique(lengths):  # texts of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                ids = np.array([tokens[at] for at in batch], np.int64)
                rows.update(zip(batch.tolist(), self._run(ids), strict=True))
        return np.array([rows[at] for at in range(len(texts))])

    def _run(self, ids: np.ndarray) -> np.ndarray:
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {one.name for one in self._session.get_inputs()}
        states = self._session.run(None, {name: array for name, array in known.items() if name in wanted})[0]
        return states if states.ndim == 2 else states[:, 0].copy() if self._takes_first_token else states.mean(axis=1)


def _tokenizer(tokenizers: Any, path: str) -> Any:
    """It cuts long texts and pads none. Both generations of the library count: transformers holds its users below 1."""
    with open(path, encoding="utf-8") as file:
        settings = json.load(file)
    truncation = {"direction": "Right", "max_length": _TOKENS, "strategy": "LongestFirst", "stride": 0}
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": truncation}))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _takes_first_token(name: str) -> bool:
    """A model that does not say how it pools its tokens takes their mean, as in sentence-transformers."""
    if not (path := _file(name, _POOLING)):
        return False
    with open(path, encoding="utf-8") as file:
        settings = json.load(file)
    modes = {key.removeprefix("pooling_mode_") for key, is_on in settings.items() if is_on is True}
    return "cls_token" in modes or settings.get("pooling_mode") == "cls"


def _file(name: str, part: str) -> str | None:
    if os.path.isdir(folder := os.path.expanduser(name)):
        return path if os.path.isfile(path := os.path.join(folder, part)) else None
    try:
        return import_extra("huggingface_hub", "encoder").hf_hub_download(name, part)
    except ImportError:
        raise
    except Exception:  # its types differ from release to release, and with the library that it fetches by
        return None
