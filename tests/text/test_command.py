from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe, PoincareKeyedVectors

from .topics import SENTENCES, as_text


@pytest.fixture
def words(command):
    Path("text.txt").write_text(as_text(SENTENCES))
    return lambda *options: command("words", "text.txt", "-o", "words.model", *options)


@pytest.mark.parametrize(
    "options",
    ["--sample 0", "--model glove --sample 0 --epochs 30", "--model relations --neighbours 7 --epochs 20"],
)
def test_the_other_commands_work_on_what_it_saves(command, words, options):
    status, output, errors = words("--size", 5, *options.split())
    assert (status, errors) == (0, "")
    assert command("similar", "words.model", "sea1")[1].startswith("sea")
    assert command("export", "words.model", "-o", "words.vec")[0] == 0
    exported = PoincareKeyedVectors.load_word2vec_format("words.vec")
    assert exported.vector_size == 5
    assert f"words: {len(exported)}\n" in output
    Path("rated.txt").write_text("WORD1 WORD2 AVG_SCORE\nsea1 sea2 5\nsea1 law1 1\nlaw2 law3 3\nowl bird 6\n")
    assert "coverage: 0.7500" in command("evaluate", "words.model", "--hyperlex", "rated.txt")[1]


@pytest.mark.parametrize(
    ("kind", "name", "own"), [(HyperbolicWord2Vec, "word2vec", {}), (PoincareGloVe, "glove", {"h": "cosh_square"})]
)
def test_options_reach_the_model(words, kind, name, own):
    options = {"window": 2, "min_count": 70, "alpha": 0.1, "negative": 3, "seed": 4, "sample": 0.01, "epochs": 2} | own
    words("--model", name, *(f"--{option.replace('_', '-')}={value}" for option, value in options.items()))
    assert np.array_equal(kind.load("words.model").wv.vectors, kind(SENTENCES, **options).wv.vectors)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--neighbours 3", "--neighbours does not apply to --model word2vec"),
        ("--model relations --sample 0", "--sample does not apply"),
        ("--min-count 9999", "lower min_count"),
        ("--size 1", "size"),
        ("-o text.txt", "also the input"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(words, options, message):
    status, _, errors = words(*options.split())
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert not Path("words.model").exists()
    assert Path("text.txt").read_text() == as_text(SENTENCES)
