"""A sentence encoder from the Hugging Face Hub or a folder, run by ONNX Runtime."""

import functools
import json
import os
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..core.aliases import FloatArray, IntArray
from ..core.checks import brief
from ..core.extras import import_extra
from ..core.files import shown_name
from ..core.redaction import redacting
from ..core.threads import worker_count
from .encoder_settings import SETTINGS_FILES, TOKENIZER_FILE, read_settings

_WEIGHTS_FILE = "onnx/model.onnx"
_ADVICE = (
    f"name a folder or a Hugging Face model that has {_WEIGHTS_FILE} and {TOKENIZER_FILE}, "
    "such as Xenova/all-MiniLM-L6-v2"
)
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_WHOLE_OUTPUT = "sentence_embedding"  # a network with this output holds all of its repository's modules
_OUTPUTS = (_WHOLE_OUTPUT, "last_hidden_state", "token_embeddings")  # best first
_BATCH_SIZE = 64


class PretrainedEncoder:
    """A function from texts to the vectors that sentence-transformers' `encode` gives.

    It fetches only data, so a model's publisher runs no code here.
    """

    def __init__(self, name: str) -> None:
        runtime = import_extra("onnxruntime", "encoder")
        import_extra("tokenizers", "encoder")  # before anything is downloaded
        folder = _model_folder(name)
        for file in (_WEIGHTS_FILE, TOKENIZER_FILE):
            if not (folder / file).is_file():
                raise ValueError(f"{file} was not found in the encoder {brief(name)}; {_ADVICE}")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = worker_count(None)  # it would count the host's cores, even in a container
        try:
            self._settings = read_settings(folder)
            self._tokenizer = _Tokenizer(folder / TOKENIZER_FILE, self._settings.max_tokens)
            weights = str(folder / _WEIGHTS_FILE)
            self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower type
            message = f"the files of the encoder {brief(name)} are damaged, incomplete or of an unknown kind: {error}"
            raise ValueError(message) from error

        self._inputs = [argument.name for argument in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((output for output in _OUTPUTS if output in outputs), outputs[0])
        obstacle = self._obstacle()
        if obstacle:
            raise ValueError(
                f"the encoder {brief(name)} cannot be run as its repository says: {obstacle}; "
                "load it with sentence-transformers, and give that model as the encoder"
            )
        self._prompt_length = self._tokenizer.prefix_length(self._prompted(""))

    def _obstacle(self) -> str | None:
        """Return why this network would not give the repository's vectors, if it would not."""
        unknown_inputs = [name for name in self._inputs if name not in _INPUTS]
        if unknown_inputs:
            return f"{_WEIGHTS_FILE} needs the input {unknown_inputs[0]}"
        if self._output.endswith("logits"):
            return f"{_WEIGHTS_FILE} gives scores, not vectors"
        if self._output != _WHOLE_OUTPUT and self._settings.other_modules:
            return f"{_WEIGHTS_FILE} lacks the module {self._settings.other_modules[0]}"
        if self._output == _WHOLE_OUTPUT and not self._settings.pools_prompt:
            return f"{_WEIGHTS_FILE} cannot leave the prompt out of its pooling"
        return None

    def _prompted(self, text: str) -> str:
        text = self._settings.prompt + text
        return text.lower() if self._settings.lower_case else text

    def __call__(self, texts: list[str]) -> FloatArray:
        tokens = self._tokenizer.token_ids([self._prompted(text) for text in texts])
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
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.tile(np.arange(ids.shape[1], dtype=np.int64), (len(ids), 1)),
        }
        inputs = {name: offered[name] for name in self._inputs}
        vectors = self._session.run([self._output], inputs)[0].astype(np.float32, copy=False)
        if vectors.ndim == 3:  # a state for each token
            vectors = self._settings.pool(vectors, self._prompt_length)
        if self._settings.normalizes:
            vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        return vectors[:, : self._settings.width]


class _Tokenizer:
    """Cuts long texts and pads none. It works with tokenizers 0.x too, to which transformers holds its users."""

    def __init__(self, path: Path, max_tokens: int) -> None:
        settings = json.loads(path.read_text("utf-8"))
        self._special_ids = {token["id"] for token in settings.get("added_tokens", []) if token["special"]}
        settings["padding"] = None
        settings["truncation"] = {
            "direction": "Right",
            "max_length": max_tokens,
            "strategy": "LongestFirst",
            "stride": 0,
        }
        self._tokenizer = import_extra("tokenizers", "encoder").Tokenizer.from_str(json.dumps(settings))
        if hasattr(self._tokenizer, "compile"):  # from 1.0 on
            self._tokenizer = self._tokenizer.compile()

    def token_ids(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]

    def prefix_length(self, prefix: str) -> int:
        """Return how many of a text's first tokens belong to a prefix. One such as [SEP] would close the text."""
        ids = self.token_ids([prefix])[0]
        if ids and ids[-1] in self._special_ids:
            return len(ids) - 1
        return len(ids)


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
    if "://" in name:
        raise ValueError(f"the encoder {shown_name(name)} is a URI; {_ADVICE}")
    hub = import_extra("huggingface_hub", "encoder")
    download = functools.partial(hub.snapshot_download, name, tqdm_class=_TransientBar)
    weights = _WEIGHTS_FILE + "*"  # a large model has its numbers beside it, in model.onnx_data
    try:
        # A call fetches those of the files that the repository lists, and raises if any download fails. But offline it
        # may return what an earlier failure left, so the weights come only once all the settings are here.
        with redacting(hub.constants.ENDPOINT):  # the address of a download is signed
            download(allow_patterns=list(SETTINGS_FILES))
            return Path(download(allow_patterns=[*SETTINGS_FILES, weights]))
    except Exception as error:  # its types differ with its release, and with the library that it fetches by
        cause = " ".join(str(error).split())
        raise ValueError(
            f"the encoder {brief(name)} was not found, or cannot be reached; {_ADVICE}. The Hub's client said: {cause}"
        ) from error
