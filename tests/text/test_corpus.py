import gzip

import numpy as np
import pytest
from gensim.models.word2vec import LineSentence

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe, cooccurrence_relations
from gensim_hyperbolic.training.words.corpus import MAX_SENTENCE_LENGTH, Corpus, TextFile
from gensim_hyperbolic.training.words.vocabulary import Vocabulary, count_words

from .topics import SENTENCES, as_text

every_route = pytest.mark.parametrize("route", [HyperbolicWord2Vec, PoincareGloVe, cooccurrence_relations])


class ReadOnce:
    def __init__(self):
        self.remaining = iter(SENTENCES)

    def __iter__(self):
        return self.remaining


@every_route
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [], "the corpus is empty"),
        (lambda: [[], []], "the corpus is empty"),
        (lambda: (sentence for sentence in SENTENCES), "generator"),
        (ReadOnce, "gone on a second reading"),
        (lambda: ["a dog barks"], "sentence 1 is a string"),
        (lambda: [["a"], b"a dog"], "sentence 2 is a string"),
        (lambda: "corpus.txt", "name a file with corpus_file="),
        (lambda: 3, "must be a list of sentences"),
        (lambda: {("a", "b")}, "must be a list of sentences"),
        (lambda: [{"a", "b"}], "sentence 1 is not a list"),
        (lambda: [["a"], None], "sentence 2 is not a list"),
        (lambda: [[["a"], ["b"]]], "each token must be"),
        (lambda: [["a", None]], "None for a token"),
        (lambda: [["a", "b"]], "lower min_count"),
        (lambda: [["a"] * 9], "fewer than two words"),
        (lambda: [["a"], ["b"]] * 9, "no sentence holds two different"),
    ],
)
def test_a_bad_corpus_gets_one_clear_line(route, make, message):
    with pytest.raises(ValueError, match=message) as error:
        route(make())
    assert "\n" not in str(error.value)


@every_route
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b" \n\n", "empty.txt is empty"),
        ("latin.txt", "café noir".encode("latin-1"), "not UTF-8"),
        ("wide.txt", "a dog".encode("utf-16-le"), "not UTF-8"),
        ("cut.txt.gz", gzip.compress(b"a dog\n" * 999)[:-20], "truncated"),
        ("solid.txt", b"a" * 100_000, "needs spaces"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(route, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        route(corpus_file=tmp_path / name)


def test_the_corpus_comes_from_one_place_that_can_be_read_again(tmp_path):
    with pytest.raises(ValueError, match="not both"):
        Corpus(SENTENCES, "corpus.txt")
    with pytest.raises(ValueError, match="either sentences or corpus_file"):
        Corpus(None, None)
    with pytest.raises(ValueError, match="must be a file"):
        Corpus(None, tmp_path)
    with pytest.raises(ValueError, match="must be a path"):
        Corpus(None, SENTENCES)


@pytest.mark.parametrize("model", [HyperbolicWord2Vec, PoincareGloVe])
def test_every_form_of_a_corpus_gives_the_same_vectors(model, tmp_path):
    text = as_text(SENTENCES)
    (tmp_path / "plain").write_text(text)
    (tmp_path / "windows").write_bytes(text.replace("\n", " \r\n\r\n").replace(" ", "\t ").encode("utf-8-sig"))
    (tmp_path / "packed.gz").write_bytes(gzip.compress(text.replace("\n", "\r").strip().encode()))
    forms = [{"corpus_file": tmp_path / name} for name in ("plain", "windows", "packed.gz")]
    forms += [{"sentences": one} for one in (LineSentence(str(tmp_path / "plain")), np.array(SENTENCES))]
    expected = model(SENTENCES, epochs=1).wv
    for form in forms:
        found = model(**form, epochs=1).wv
        assert found.index_to_key == expected.index_to_key
        assert np.array_equal(found.vectors, expected.vectors)


@pytest.mark.parametrize("ending", ["", "\n"])
def test_one_long_line_is_read_in_pieces_with_no_token_split_or_lost(tmp_path, ending):
    tokens = [f"é{number}" for number in range(50_000)]
    (tmp_path / "line").write_text(" ".join(tokens) + ending, "utf-8")
    pieces = list(TextFile(tmp_path / "line"))
    assert [token for piece in pieces for token in piece] == tokens
    assert max(map(len, pieces)) <= MAX_SENTENCE_LENGTH


def test_one_long_sentence_is_used_to_its_end():
    batches = [tokens for tokens, _ in Corpus([list(range(50_000))], None).batches()]
    assert np.array_equal(np.concatenate(batches), np.arange(50_000))
    assert max(map(len, batches)) <= MAX_SENTENCE_LENGTH


def test_encoded_batches_hold_the_known_words_between_breaks():
    corpus = Corpus([["b", "rare", "a"], [], ["a", "a", "b"]], None)
    vocabulary, tokens = count_words(corpus, 2)
    assert (vocabulary.words, vocabulary.counts.tolist(), tokens) == (["a", "b"], [3, 2], 6)
    ((run, read),) = vocabulary.encode(corpus, 0, np.random.default_rng(0))
    assert (run.tolist(), read) == ([-1, 1, 0, -1, 0, 0, 1, -1], 6)


@pytest.mark.parametrize("sample", [0.01, 100])
def test_frequent_words_are_thinned_by_word2vecs_rule(sample):
    corpus = Corpus([["the"] * 9900 + ["owl"] * 100], None)
    ((run, _),) = count_words(corpus, 1)[0].encode(corpus, sample, np.random.default_rng(0))
    assert (run == 0).sum() == pytest.approx(9900 * ((100 / 9900) ** 0.5 + 100 / 9900), rel=0.1)
    assert (run == 1).sum() == 100


def test_noise_follows_a_power_of_the_counts():
    table = Vocabulary(list("abc"), np.array([256, 81, 1])).noise_table(0.75, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(table), np.array([64, 27, 1]) / 92 * len(table), atol=1)
