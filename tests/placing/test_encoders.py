import json
import os
import types

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors

from gensim_hyperbolic import TextPlacer
from gensim_hyperbolic.placing import encoders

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
