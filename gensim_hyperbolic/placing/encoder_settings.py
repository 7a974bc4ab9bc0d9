"""What an encoder's repository says about its use, in the files that sentence-transformers reads."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.aliases import FloatArray

TOKENIZER_FILE = "tokenizer.json"
SETTINGS_FILES = (
    TOKENIZER_FILE,
    "tokenizer_config.json",
    "config.json",
    "modules.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "*/config.json",  # of each module, such as the pooling
)
_USUAL_POOLING_FILE = "1_Pooling/config.json"
_FOLLOWED_MODULES = ("Transformer", "Pooling", "Normalize", "Dropout")
_MAX_TOKENS = 512  # BERT's limit; some tokenizers state none, as 1e30

# The flags of a pooling file before sentence-transformers 5, in the order in which their results are joined.
_MODE_OF_FLAG = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}

# Each takes the states of the tokens, by text, token and axis, and the tokens' positions from 1.
_POOLINGS: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, _: states.max(axis=1),
    "mean": lambda states, _: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states, positions: states.sum(axis=1) / len(positions) ** 0.5,
    "weightedmean": lambda states, positions: np.average(states, axis=1, weights=positions),
    "lasttoken": lambda states, _: states[:, -1],
}


@dataclass(frozen=True)
class EncoderSettings:
    """The steps around a model's network."""

    prompt: str  # it goes before every text
    lower_case: bool
    max_tokens: int
    pooling_modes: list[str]
    pools_prompt: bool
    other_modules: list[str]  # such as Dense, which only the network itself can hold
    normalizes: bool
    width: int | None  # vectors are cut to so many numbers

    def pool(self, states: FloatArray, prompt_length: int) -> FloatArray:
        """Return a vector for each text, from the states of its tokens."""
        positions = np.arange(1, states.shape[1] + 1, dtype=np.float32)
        if not self.pools_prompt:
            states = states[:, prompt_length:]
            positions = positions[prompt_length:]
        return np.hstack([_POOLINGS[mode](states, positions) for mode in self.pooling_modes])


def read_settings(folder: Path) -> EncoderSettings:
    """Return a repository's settings. Raise if one cannot be followed, or if a file that they name is missing."""
    modules = _read(folder / "modules.json") or []
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    pooling = _read(folder / _USUAL_POOLING_FILE)
    if "Pooling" in kinds:
        pooling_file = folder / modules[kinds.index("Pooling")]["path"] / "config.json"
        pooling = json.loads(pooling_file.read_text("utf-8"))

    model = _read(folder / "config_sentence_transformers.json")
    prompt = ""
    if model.get("default_prompt_name"):
        prompt = model["prompts"][model["default_prompt_name"]]
    transformer = _read(folder / "sentence_bert_config.json")
    return EncoderSettings(
        prompt=prompt,
        lower_case=bool(transformer.get("do_lower_case")),
        max_tokens=transformer.get("max_seq_length") or _tokenizer_limit(folder),
        pooling_modes=_pooling_modes(pooling) or [_default_pooling_mode(folder)],
        pools_prompt=pooling.get("include_prompt", True) or not prompt,
        other_modules=[kind for kind in kinds if kind not in _FOLLOWED_MODULES],
        normalizes="Normalize" in kinds,
        width=model.get("truncate_dim"),
    )


def _read(path: Path) -> Any:
    """Return the content of a file of JSON that a repository need not have."""
    if not path.is_file():
        return {}
    return json.loads(path.read_text("utf-8"))


def _tokenizer_limit(folder: Path) -> int:
    truncation = _read(folder / TOKENIZER_FILE).get("truncation")
    if truncation:
        return truncation["max_length"]
    stated = _read(folder / "tokenizer_config.json").get("model_max_length")
    return int(min(stated or _MAX_TOKENS, _MAX_TOKENS))


def _pooling_modes(pooling: dict[str, Any]) -> list[str]:
    flags = [flag for flag, is_on in pooling.items() if flag.startswith("pooling_mode_") and is_on]
    unknown = [flag for flag in flags if flag not in _MODE_OF_FLAG]
    modes = pooling.get("pooling_mode") or [mode for flag, mode in _MODE_OF_FLAG.items() if flag in flags]
    if isinstance(modes, str):
        modes = [modes]
    unknown += [mode for mode in modes if mode not in _POOLINGS]
    if unknown:
        raise ValueError(f"its pooling {unknown[0]!r} is unknown")
    return modes


def _default_pooling_mode(folder: Path) -> str:
    """Choose as sentence-transformers does. In a causal model only the last token has seen the whole text."""
    network = _read(folder / "config.json")
    is_language_model = any(name.endswith("ForCausalLM") for name in network.get("architectures") or [])
    if is_language_model and network.get("is_causal", True):
        return "lasttoken"
    return "mean"
