"""Compares the vectors of a named encoder with those of sentence-transformers, which this needs.

Each case is a copy of all-MiniLM-L6-v2 with other settings, and with the same network as an ONNX file.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row, verdict
from huggingface_hub import hf_hub_download, snapshot_download
from sentence_transformers import SentenceTransformer

from gensim_hyperbolic.placing.pretrained import PretrainedEncoder

TEXTS = ["Sea lion", "Stool: a seat with no back", "Crème brûlée", "very " * 300 + "long"]
TOLERANCE = 1e-4
POOLING = "1_Pooling/config.json"
MODEL = "config_sentence_transformers.json"
PROMPTS = {"prompts": {"query": "query: ", "topic": "The topic of: "}}
NO_MEAN = {"pooling_mode_mean_tokens": False}

# What each case changes, by file.
CASES = {
    "As published": {},
    "First token": {POOLING: NO_MEAN | {"pooling_mode_cls_token": True}},
    "Maximum and mean": {POOLING: {"pooling_mode_max_tokens": True}},
    "Last token and root mean": {POOLING: {"pooling_mode": ["lasttoken", "mean_sqrt_len_tokens"]}},
    "Prompts without a default": {MODEL: PROMPTS},
    "A default prompt": {MODEL: PROMPTS | {"default_prompt_name": "topic"}},
    "A prompt that is not pooled": {
        MODEL: PROMPTS | {"default_prompt_name": "topic"},
        POOLING: {"pooling_mode": ["cls", "mean", "weightedmean"], "include_prompt": False},
    },
    "8 tokens and 64 numbers": {"sentence_bert_config.json": {"max_seq_length": 8}, MODEL: {"truncate_dim": 64}},
}


def write_case(folder: Path, changes: dict[str, dict[str, object]]) -> None:
    files = ["*.json", "vocab.txt", "model.safetensors"]
    published = snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=files)
    shutil.copytree(published, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / "onnx").mkdir(exist_ok=True)
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), folder / "onnx" / "model.onnx")
    for name, settings in changes.items():
        file = folder / name
        file.write_text(json.dumps(json.loads(file.read_text()) | settings))


def main() -> None:
    parser(__doc__).parse_args()
    print_header("Settings", "Greatest difference of a number", "")
    for case, changes in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_case(Path(folder), changes)
            ours = PretrainedEncoder(folder)(TEXTS)
            theirs = SentenceTransformer(folder, device="cpu").encode(TEXTS)
        difference = np.abs(ours - theirs).max()
        print_row(case, f"{difference:.1g}", verdict(difference < TOLERANCE))


if __name__ == "__main__":
    main()
