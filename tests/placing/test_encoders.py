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
    """Serves one model. The server's `statuses` has the status with which each of its files is answered."""

    COMMIT = "0" * 40

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.answer())

    def answer(self):
        files = self.server.statuses
        status = 200
        if "/resolve/" in self.path:
            status = files[self.path.partition(self.COMMIT + "/")[2]]
            content = {}
        elif "/tree/" in self.path:
            content = [{"type": "file", "path": file, "size": 2, "oid": self.COMMIT} for file in files]
        else:
            content = {"id": "some/model", "sha": self.COMMIT, "siblings": [{"rfilename": file} for file in files]}
        body = json.dumps(content).encode()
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
    """The files of a local stand-in for the Hub, each with its status."""
    hub = pytest.importorskip("huggingface_hub")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), FakeHub) as server:
        server.statuses = {"onnx/model.onnx": 200, "tokenizer.json": 200, "pytorch_model.bin": 403}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = functools.partial(hub.snapshot_download, endpoint=endpoint, cache_dir=tmp_path, token=False)
        monkeypatch.setattr(hub, "snapshot_download", download)
        monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.statuses
        server.shutdown()


def test_a_model_may_lack_its_pooling_file(hub_files, capsys):
    folder = pretrained._model_folder("some/model")
    assert sorted(path.name for path in folder.iterdir()) == ["onnx", "tokenizer.json"]
    assert "Fetching" not in capsys.readouterr().err


@pytest.mark.parametrize("file", ["onnx/model.onnx", "1_Pooling/config.json"])
def test_a_failed_download_raises_even_for_the_optional_file(hub_files, file):
    hub_files[file] = 403
    with pytest.raises(ValueError, match="cannot be reached") as caught:
        pretrained._model_folder("some/model")
    assert caught.value.__cause__ is not None


def test_a_real_encoder_knows_meanings_and_is_found_again_by_its_name(plain, tmp_path, monkeypatch):
    """It uses the Hub's local cache. GENSIM_HYPERBOLIC_DOWNLOAD=1 lets it fill that, and then it never skips."""
    if not os.environ.get("GENSIM_HYPERBOLIC_DOWNLOAD"):
        hub = pytest.importorskip("huggingface_hub")
        if not isinstance(hub.try_to_load_from_cache(MINILM, "onnx/model.onnx"), str):
            pytest.skip(f"{MINILM} is not in the cache; GENSIM_HYPERBOLIC_DOWNLOAD=1 lets this test fetch it")
        monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    TextPlacer(plain.model, encoder=MINILM).save(tmp_path / "placer")
    assert (tmp_path / "placer").stat().st_size < 1e6
    placer = TextPlacer.load(tmp_path / "placer")
    answers = placer.place_batch(["blue blouse", "writing desk", "snow shoe", "very " * 190 + "long"])
    assert [some[0][0] for some in answers[:3]] == ["shirt", "table", "boot"]
