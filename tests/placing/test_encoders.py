import functools
import hashlib
import http.server
import json
import os
import threading
import types

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors

from gensim_hyperbolic import TextPlacer
from gensim_hyperbolic.placing import encoders, pretrained

from . import shop

MINILM = "Xenova/all-MiniLM-L6-v2"


def test_word_vectors_are_an_encoder(plain, hasty):
    words = [*shop.KINDS, *shop.COLOURS, *shop.MEANINGS]
    vectors = KeyedVectors(24)
    vectors.add_vectors([word.title() for word in words], shop.encoder(words))
    placer = TextPlacer(plain.model, encoder=vectors)
    assert [placer.place(f"blue {word}")[0][0] for word in shop.MEANINGS] == list(shop.MEANINGS.values())
    assert np.isfinite(placer.place("nothing known")[0][1])


def test_a_model_stands_for_its_vectors_or_its_encode():
    fasttext = FastText([["sea_lion", "sea", "lion"]], vector_size=4, min_count=1, bucket=50, workers=1)
    rows = encoders.as_function(fasttext)(["sea lion", "seas"])
    assert rows == pytest.approx(np.array([fasttext.wv.get_vector(word, True) for word in ("sea_lion", "seas")]))
    assert encoders.as_function(types.SimpleNamespace(encode=shop.encoder)) is shop.encoder


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (3, "encoder must be a function"),
        (lambda texts: texts, "array of numbers"),
        (lambda texts: np.ones(len(texts)), "a row for each text"),
        (lambda texts: np.ones((2, 3)), "a row for each text"),
        (lambda texts: np.full((len(texts), 3), np.nan), "NaN"),
        (KeyedVectors(3), "only zeros"),
    ],
)
def test_a_faulty_encoder_is_named(plain, encoder, message):
    with pytest.raises(ValueError, match=message):
        TextPlacer(plain.model, encoder=encoder)


def test_a_folder_that_holds_no_model_is_named(plain, tmp_path):
    pytest.importorskip("onnxruntime"), pytest.importorskip("tokenizers")
    with pytest.raises(ValueError, match="was not found"):
        TextPlacer(plain.model, encoder=tmp_path)
    (tmp_path / "onnx").mkdir()
    for name in ("onnx/model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text(json.dumps({}))
    with pytest.raises(ValueError, match="damaged"):
        TextPlacer(plain.model, encoder=tmp_path)


class FakeHub(http.server.BaseHTTPRequestHandler):
    """Serves one model. The server's `files` has the bytes of each file, or the status with which it is refused."""

    COMMIT = "0" * 40

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.answer())

    def answer(self):
        files = self.server.files
        status = 200
        if "/resolve/" in self.path:
            body = files[self.path.partition(self.COMMIT + "/")[2]]
            if isinstance(body, int):
                status = body
                body = b"{}"
        elif "/tree/" in self.path:
            sizes = {file: 2 if isinstance(body, int) else len(body) for file, body in files.items()}
            tree = [{"type": "file", "path": file, "size": size, "oid": self.COMMIT} for file, size in sizes.items()]
            body = json.dumps(tree).encode()
        else:
            model = {"id": "some/model", "sha": self.COMMIT, "siblings": [{"rfilename": file} for file in files]}
            body = json.dumps(model).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", self.COMMIT)
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub_files(tmp_path, monkeypatch):
    """The files of a local stand-in for the Hub."""
    hub = pytest.importorskip("huggingface_hub")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), FakeHub) as server:
        server.files = {"onnx/model.onnx": b"{}", "tokenizer.json": b"{}", "pytorch_model.bin": 403}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = functools.partial(
            hub.snapshot_download, endpoint=endpoint, cache_dir=tmp_path / "cache", token=False
        )
        monkeypatch.setattr(hub, "snapshot_download", download)
        monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.files
        server.shutdown()


def test_a_model_may_lack_its_pooling_file(hub_files, capsys):
    folder = pretrained._model_folder("some/model")
    assert sorted(path.name for path in folder.iterdir()) == ["onnx", "tokenizer.json"]
    assert "Fetching" not in capsys.readouterr().err


@pytest.mark.parametrize("file", ["onnx/model.onnx", "onnx/model.onnx_data", "1_Pooling/config.json", "modules.json"])
def test_a_failed_download_raises_even_for_the_optional_file(hub_files, file):
    hub_files[file] = 403
    with pytest.raises(ValueError, match="cannot be reached") as caught:
        pretrained._model_folder("some/model")
    assert caught.value.__cause__ is not None


def test_what_a_failed_download_left_is_not_used_offline(hub_files, tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")
    hub_files.update(files_of(repository(tmp_path / "model", {POOLING: {"pooling_mode": "cls"}})))
    hub_files[POOLING] = 403
    with pytest.raises(ValueError, match="cannot be reached"):
        pretrained.PretrainedEncoder("some/model")
    monkeypatch.setattr(hub, "snapshot_download", functools.partial(hub.snapshot_download, local_files_only=True))
    with pytest.raises(ValueError, match="not found"):
        pretrained.PretrainedEncoder("some/model")


def test_settings_and_outside_weights_are_downloaded(hub_files, tmp_path):
    settings = {MODEL: PROMPT, "modules.json": modules("Pooling"), "Pooling/config.json": {"pooling_mode": "cls"}}
    hub_files.update(files_of(repository(tmp_path / "model", settings, location="model.onnx_data")))
    assert "onnx/model.onnx_data" in hub_files
    assert pretrained.PretrainedEncoder("some/model")(["a b"]).tolist() == [[-2, 8]]


WORDS = {"a": [1, 6], "b": [5, 2], "c": [0, 1], "say": [-2, 8], "?": [0, 0]}  # the state of each token
POOLING = "1_Pooling/config.json"
MODEL = "config_sentence_transformers.json"
PROMPT = {"prompts": {"query": "c ", "topic": "say "}, "default_prompt_name": "topic"}
WHOLE = ("token_embeddings", "sentence_embedding")


def modules(*kinds):
    return [{"path": kind, "type": f"sentence_transformers.models.{kind}"} for kind in ("Transformer", *kinds)]


def repository(folder, settings, outputs=("last_hidden_state",), inputs=("input_ids",), location=None):
    """Write a model that looks its tokens up in WORDS. An output for a whole text is the minimum of their states."""
    pytest.importorskip("onnxruntime")
    pytest.importorskip("tokenizers")
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    nodes = [make.make_node("Gather", ["table", "input_ids"], ["states"])]
    for output in outputs:
        if output in ("sentence_embedding", "pooler_output"):
            nodes.append(make.make_node("ReduceMin", ["states"], [output], axes=[1], keepdims=0))
        else:
            nodes.append(make.make_node("Identity", ["states"], [output]))
    graph = make.make_graph(
        nodes,
        "words",
        [make.make_tensor_value_info(name, onnx.TensorProto.INT64, ["text", "token"]) for name in inputs],
        [make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [onnx.numpy_helper.from_array(np.array(list(WORDS.values()), np.float32), "table")],
    )
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    (folder / "onnx").mkdir(parents=True)
    weights = str(folder / "onnx" / "model.onnx")
    onnx.save(model, weights, save_as_external_data=bool(location), location=location, size_threshold=0)

    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    }
    for name, content in (settings | {"tokenizer.json": tokenizer}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("settings", "network", "expected"),
    [
        ({}, {}, [2, 3]),
        ({}, {"outputs": ["pooler_output", "last_hidden_state"], "inputs": ["input_ids", "position_ids"]}, [2, 3]),
        ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, {}, [1, 6]),
        ({POOLING: {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}}, {}, [5, 6, 2, 3]),
        ({POOLING: {"pooling_mode": ["lasttoken", "weightedmean"]}}, {}, [0, 1, 11 / 6, 13 / 6]),
        ({POOLING: {"pooling_mode": "mean_sqrt_len_tokens"}}, {}, [6 / 3**0.5, 9 / 3**0.5]),
        ({"config.json": {"architectures": ["Qwen3ForCausalLM"]}}, {}, [0, 1]),
        ({MODEL: PROMPT}, {}, [1, 17 / 4]),
        ({MODEL: PROMPT | {"default_prompt_name": None}}, {}, [2, 3]),
        ({MODEL: PROMPT, POOLING: {"pooling_mode": "weightedmean", "include_prompt": False}}, {}, [17 / 9, 22 / 9]),
        ({MODEL: {"truncate_dim": 1}, "modules.json": modules("Normalize")}, {}, [2 / 13**0.5]),
        ({"sentence_bert_config.json": {"max_seq_length": 2}}, {}, [3, 4]),
        ({"modules.json": modules("Dense")}, {"outputs": WHOLE}, [0, 1]),
    ],
)
def test_an_encoder_follows_its_repository(tmp_path, settings, network, expected):
    encoder = pretrained.PretrainedEncoder(str(repository(tmp_path, settings, **network)))
    assert encoder(["b", "a b c"])[1] == pytest.approx(expected)


def test_text_is_put_in_lower_case_only_if_the_repository_asks(tmp_path):
    for asks, expected in [(True, WORDS["a"]), (False, WORDS["?"])]:
        folder = repository(tmp_path / str(asks), {"sentence_bert_config.json": {"do_lower_case": asks}})
        assert pretrained.PretrainedEncoder(str(folder))(["A"]).tolist() == [expected]


@pytest.mark.parametrize(
    ("settings", "network", "message"),
    [
        ({"modules.json": modules("Dense")}, {}, "lacks the module Dense"),
        ({"modules.json": modules("Pooling")}, {}, "incomplete.*config.json"),
        ({POOLING: {"pooling_mode": "median"}}, {}, "'median' is unknown"),
        ({POOLING: {"pooling_mode_median": True}}, {}, "median' is unknown"),
        ({MODEL: {"prompts": {}, "default_prompt_name": "topic"}}, {}, "incomplete.*topic"),
        ({MODEL: PROMPT, POOLING: {"include_prompt": False}}, {"outputs": WHOLE}, "cannot leave the prompt out"),
        ({}, {"outputs": ["logits"]}, "scores, not vectors"),
        ({}, {"inputs": ["input_ids", "task_id"]}, "needs the input task_id"),
    ],
)
def test_a_repository_that_cannot_be_followed_is_refused(tmp_path, settings, network, message):
    with pytest.raises(ValueError, match=message):
        pretrained.PretrainedEncoder(str(repository(tmp_path, settings, **network)))


def test_a_real_encoder_knows_meanings_and_is_found_again_by_its_name(plain, tmp_path, monkeypatch):
    """It uses the Hub's local cache. GENSIM_HYPERBOLIC_DOWNLOAD=1 lets it fill that, and then it never skips."""
    if not os.environ.get("GENSIM_HYPERBOLIC_DOWNLOAD"):
        hub = pytest.importorskip("huggingface_hub")
        cached = [hub.try_to_load_from_cache(MINILM, file) for file in ("config.json", "onnx/model.onnx")]
        if not all(isinstance(path, str) for path in cached):
            pytest.skip(f"{MINILM} is not in the cache; GENSIM_HYPERBOLIC_DOWNLOAD=1 lets this test fetch it")
        monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    TextPlacer(plain.model, encoder=MINILM).save(tmp_path / "placer")
    assert (tmp_path / "placer").stat().st_size < 1e6
    placer = TextPlacer.load(tmp_path / "placer")
    answers = placer.place_batch(["blue blouse", "writing desk", "snow shoe", "very " * 190 + "long"])
    assert [some[0][0] for some in answers[:3]] == ["shirt", "table", "boot"]
