import inspect

import numpy as np
import pandas as pd
import pytest
from gensim.models import poincare as theirs
from gensim.test.utils import datapath

import gensim_hyperbolic as ours

CLASSES = [
    "PoincareModel",
    "PoincareKeyedVectors",
    "PoincareRelations",
    "ReconstructionEvaluation",
    "LinkPredictionEvaluation",
    "LexicalEntailmentEvaluation",
]
LARGE = datapath("poincare_hypernyms_large.tsv")


@pytest.mark.parametrize("name", CLASSES)
def test_every_method_takes_gensims_arguments_in_gensims_order(name):
    for method in vars(getattr(theirs, name)):
        if method == "__init__" or method[0] != "_":
            wanted, found = (
                [p for p in inspect.signature(getattr(getattr(module, name), method)).parameters if "args" not in p]
                for module in (theirs, ours)
            )
            assert found[: len(wanted)] == wanted, method


def test_every_public_attribute_exists(tmp_path):
    (tmp_path / "words").write_text("WORD1 WORD2 AVG_SCORE\ncat animal 5\n")

    def objects(module):
        model = module.PoincareModel(module.PoincareRelations(LARGE), size=2)
        yield from (model, model.kv, module.PoincareRelations(LARGE), module.ReconstructionEvaluation(LARGE, model.kv))
        (tmp_path / "held").write_text("\t".join(model.kv.index_to_key[4:0:-3]) + "\n")
        yield module.LinkPredictionEvaluation(LARGE, str(tmp_path / "held"), model.kv)
        yield module.LexicalEntailmentEvaluation(str(tmp_path / "words"))

    for their, our in zip(objects(theirs), objects(ours), strict=True):
        assert [name for name in vars(their) if name[0] != "_" and not hasattr(our, name)] == []


def test_attributes_describe_the_rows_as_given():
    pairs = [("a", "b"), ("b", "c"), ("a", "a"), ("a", "b"), (b"x", "c")]
    their, our = theirs.PoincareModel(pairs), ours.PoincareModel(iter(pairs))
    for model in (their, our):
        assert model.all_relations
        model.build_vocab([("d", "a"), ("c", "e")], update=True)
    assert our.kv.index_to_key == their.kv.index_to_key
    assert our.all_relations == their.all_relations
    assert our.node_relations == their.node_relations
    assert our.kv.expandos["count"].tolist() == their.kv.expandos["count"].tolist()


@pytest.mark.parametrize("sep_limit", [10**7, 1])
def test_what_gensim_saved_loads_and_trains_on(tmp_path, sep_limit):
    their = theirs.PoincareModel(theirs.PoincareRelations(LARGE), size=5, negative=3, burn_in=0)
    their.train(2)
    their.save(str(tmp_path / "model"), sep_limit=sep_limit)
    their.kv.save(str(tmp_path / "kv"), sep_limit=sep_limit)
    model, kv = ours.PoincareModel.load(tmp_path / "model"), ours.PoincareKeyedVectors.load(tmp_path / "kv")
    for loaded in (model.kv, kv):
        assert type(loaded) is ours.PoincareKeyedVectors
        assert np.array_equal(loaded[their.kv.index_to_key], their.kv.vectors)
    assert (model.all_relations, model.negative) == (their.all_relations, 3)
    evaluation = ours.ReconstructionEvaluation(LARGE, model.kv)
    assert evaluation.evaluate() == ours.ReconstructionEvaluation(LARGE, their.kv).evaluate()
    model.train()
    assert evaluation.evaluate()["MAP"] > 0.95


def test_gensims_evaluators_accept_our_vectors(mammal_model, tmp_path):
    kv, paths = mammal_model.kv, [str(tmp_path / name) for name in ("train", "held", "words")]
    for relations, path in zip(ours.LinkPredictionEvaluation.split(mammal_model.train_data), paths, strict=False):
        relations.save(path)
    # gensim counts a node as its own nearest candidate.
    assert theirs.LinkPredictionEvaluation(*paths[:2], kv).evaluate()["mean_rank"] == pytest.approx(2, abs=0.05)
    mammal_model.train_data.save(paths[0])
    assert theirs.ReconstructionEvaluation(paths[0], kv).evaluate()["mean_rank"] == pytest.approx(2, abs=0.05)

    pytest.importorskip("pygtrie")
    (tmp_path / "words").write_text("WORD1 WORD2 AVG_SCORE\ndog mammal 6\nmammal dog 1\ndog feline 2\nyak ruminant 5\n")
    their, our = theirs.LexicalEntailmentEvaluation(paths[2]), ours.LexicalEntailmentEvaluation(paths[2])
    assert their.evaluate_spearman(kv) == pytest.approx(our.evaluate_spearman(kv))
    scores = [one.score_function(kv, one.create_vocab_trie(kv), "dog", "feline") for one in (their, our)]
    assert scores[0] == pytest.approx(scores[1])


def test_a_dataframe_gives_its_rows():
    model = ours.PoincareModel(pd.DataFrame({"id": ["dog", "cat"], "pa": ["mammal", "mammal"]}))
    assert model.kv.index_to_key == ["dog", "mammal", "cat"]


def test_a_path_is_read():
    assert len(ours.PoincareModel(datapath("poincare_hypernyms.tsv")).kv) == 7


def test_a_wide_init_range_still_gives_points_inside_the_ball():
    assert ours.PoincareModel([("a", "b")], size=50, init_range=(-0.5, 0.5)).kv.norms.max() < 1
