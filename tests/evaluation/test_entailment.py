import pytest

from gensim_hyperbolic import LexicalEntailmentEvaluation, PoincareModel

ROWS = [
    ("WORD1", "WORD2", "POS", "AVG_SCORE"),
    ("dog", "mammal", "N", "5.8"),
    ("mammal", "dog", "N", "1.0"),
    ("pooch", "whale", "N", "0.1"),
    ("car", "vehicle", "N", "5.9"),
    ("dog", "chase", "V", "4.0"),
]


def written(tmp_path, separator=" ", before="", ending="\n", change=str):
    text = before + "".join(change(separator.join(row)) + ending for row in ROWS)
    (tmp_path / "ratings").write_bytes(text.encode())
    return tmp_path / "ratings"


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"separator": "\t", "ending": "\r\n\r\n"},
        {"separator": ";", "before": "\ufeffRatings\n;;;\n"},
        {"separator": ", ", "change": str.lower},
        {"separator": "   ", "change": str.upper},
    ],
)
def test_words_map_to_senses_and_coverage_is_reported(mammal_model, tmp_path, style):
    scores = LexicalEntailmentEvaluation(written(tmp_path, **style), pos="n").evaluate(mammal_model.kv)
    assert (scores["pairs"], scores["covered"], scores["coverage"], scores["spearman"]) == (4, 3, 0.75, 1)


def test_words_that_are_keys_stand_for_themselves():
    kv = PoincareModel([("pug", "dog"), ("dog", "animal"), ("cat", "animal")], size=5).train().kv
    scores = LexicalEntailmentEvaluation([("pug", "dog", 6), ("cat", "pug", 0)]).evaluate(kv)
    assert scores["spearman"] == scores["spearman_published"] == pytest.approx(1)


def test_no_word_in_the_vocabulary_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="0 of 5 pairs"):
        LexicalEntailmentEvaluation(written(tmp_path)).evaluate_spearman(PoincareModel([(1, 0)]).kv)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog mammal 5\n", "no header"),
        ("WORD1 WORD2 AVG_SCORE\n", "no word pairs"),
        ("WORD1 WORD2 AVG_SCORE\n\ndog mammal\n", "line 3"),
        ("WORD1;WORD2;AVG_SCORE\ndog;mammal;5,8\n", "line 2"),
        ("WORD1 WORD2 AVG_SCORE\ndog mammal nan\n", "line 2"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "ratings").write_text(text)
    with pytest.raises(ValueError, match=message):
        LexicalEntailmentEvaluation(tmp_path / "ratings")


def test_hyperlex_as_published(shared_data):
    assert len(LexicalEntailmentEvaluation(shared_data / "hyperlex-all.txt")._ratings) == 2616
    assert len(LexicalEntailmentEvaluation(shared_data / "hyperlex-all.txt", pos="n").scores) == 2163
