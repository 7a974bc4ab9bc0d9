"""A sentence encoder from the Hugging Face Hub or a folder, run by ONNX Runtime."""

import json
import os
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..core.aliases import FloatArray, IntArray
from ..core.checks import brief
from ..core.extras import import_extra
from ..core.threads import worker_count

_WEIGHTS_FILE = "onnx/model.onnx"
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"  # optional
_ADVICE = (
    f"name a folder or a Hugging Face model that has {_WEIGHTS_FILE} and {_TOKENIZER_FILE}, "
    "such as Xenova/all-MiniLM-L6-v2"
)
_MAX_TOKENS = 128  # a definition names its genus early, and attention costs the square of the length
_BATCH_SIZE = 64


class PretrainedEncoder:
    """A function from texts to vectors. It fetches only data, so a model's publisher runs no code here."""

    def __init__(self, name: str) -> None:
        runtime = import_extra("onnxruntime", "encoder")
        import_extra("tokenizers", "encoder")  # before anything is downloaded
        folder = _model_folder(name)
        for file in (_WEIGHTS_FILE, _TOKENIZER_FILE):
            if not (folder / file).is_file():
                raise ValueError(f"{file} was not found in the encoder {brief(name)}; {_ADVICE}")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = worker_count(None)  # it would count the host's cores, even in a container
        try:
            self._tokenizer = _Tokenizer(folder / _TOKENIZER_FILE)
            self._takes_first_token = _takes_first_token(folder / _POOLING_FILE)
            weights = str(folder / _WEIGHTS_FILE)
            self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower type
            raise ValueError(f"the files of the encoder {brief(name)} are damaged: {error}") from error

    def __call__(self, texts: list[str]) -> FloatArray:
        tokens = self._tokenizer.token_ids(texts)
        lengths = np.array([len(ids) for ids in tokens])
        vectors: dict[int, FloatArray] = {}
        for length in np.unique(lengths):  # texts of one length need no padding
            rows = np.flatnonzero(lengths == length).tolist()
            for start in range(0, len(rows), _BATCH_SIZE):
                batch = rows[start : start + _BATCH_SIZE]
                ids = np.array([tokens[row] for row in batch], np.int64)
                vectors.update(zip(batch, self._embed(ids), strict=True))
        return np.array([vectors[row] for row in range(len(texts))])

    def _embed(self, ids: IntArray) -> FloatArray:
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {argument.name for argument in self._session.get_inputs()}
        inputs = {name: array for name, array in offered.items() if name in wanted}
        states = self._session.run(None, inputs)[0]
        if states.ndim == 2:  # the model has pooled its tokens
            return states
        if self._takes_first_token:
            return states[:, 0].copy()  # a view would keep every token's state in memory
        return states.mean(axis=1)


class _Tokenizer:
    """Cuts long texts and pads none. It works with tokenizers 0.x too, to which transformers holds its users."""

    def __init__(self, path: Path) -> None:
        settings = json.loads(path.read_text("utf-8"))
        settings["padding"] = None
        settings["truncation"] = {
            "direction": "Right",
            "max_length": _MAX_TOKENS,
            "strategy": "LongestFirst",
            "stride": 0,
        }
        self._tokenizer = import_extra("tokenizers", "encoder").Tokenizer.from_str(json.dumps(settings))
        if hasattr(self._tokenizer, "compile"):  # from 1.0 on
            self._tokenizer = self._tokenizer.compile()

    def token_ids(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]


class _TransientBar(tqdm):
    """Shows only on a terminal, and leaves no trace. The Hub's own bar prints even when all is cached."""

    def __init__(self, *arguments: object, **options: object) -> None:
        options.pop("name", None)  # some releases of the Hub's client pass one, which tqdm refuses
        options.update(disable=None, leave=False)
        super().__init__(*arguments, **options)


def _model_folder(name: str) -> Path:
    """Return the folder of that name, or else the Hub's cached copy of the model, downloading what is not there."""
    folder = os.path.expanduser(name)
    if os.path.isdir(folder):
        return Path(folder)
    hub = import_extra("huggingface_hub", "encoder")
    files = [_WEIGHTS_FILE, _TOKENIZER_FILE, _POOLING_FILE]
    try:
        # This fetches those of the files that the repository lists, and raises if any download fails.
        return Path(hub.snapshot_download(name, allow_patterns=files, tqdm_class=_TransientBar))
    except Exception as error:  # its types differ with its release, and with the library that it fetches by
        cause = " ".join(str(error).split())
        raise ValueError(
            f"the encoder {brief(name)} was not found, or cannot be reached; {_ADVICE}. The Hub's client said: {cause}"
        ) from error


def _takes_first_token(path: Path) -> bool:
    """A model that does not say how it pools its tokens takes their mean, as in sentence-transformers."""
    if not path.is_file():
        return False
    settings = json.loads(path.read_text("utf-8"))
    modes = {key.removeprefix("pooling_mode_") for key, is_on in settings.items() if is_on is True}
    return "cls_token" in modes or settings.get("pooling_mode") == "cls"
