"""An update fits about as well as a new model, or is refused and changes nothing."""

import copy
import random
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import DistortionEvaluation, PoincareModel, ReconstructionEvaluation, read_relations, wordnet
from gensim_hyperbolic.methods.distances import distances_method
from gensim_hyperbolic.methods.ranking import node_scores
from gensim_hyperbolic.updating import part, repair
from gensim_hyperbolic.updating.fit import FitCheck

from ..compatibility import kinds
from .test_training import precision

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
CARNIVORES = list(wordnet.relations("carnivore.n.01", closure=False))
FAR_PARENTS = ["pug.n.01", "lion.n.01", "sea_otter.n.01"]
FAR_LINKS = [("chimera", parent) for parent in FAR_PARENTS]


@pytest.fixture(scope="module")
def carnivores():
    return PoincareModel(CARNIVORES, size=10).train()


@pytest.fixture
def model(carnivores):
    return copy.deepcopy(carnivores)


def assert_refused(model, call, message):
    before = kinds.answers(model)
    with pytest.raises(ValueError, match=message):
        call()
    assert kinds.answers(model) == before


def update_or_retrain(model, links):
    """Return whether the update needed `retrain`."""
    try:
        model.update(links)
    except ValueError:
        model.update(links, retrain=True)
        return True
    return False


def believed_share(model, links):
    children, parents = map(list, zip(*links, strict=True))
    return np.mean(model.kv.is_a(children, parents) > 0.5)


def parent_share(model):
    children = {child for child, _ in model.train_data}
    return np.mean([model.kv.closest_parent(key) in model.hierarchy.parents(key) for key in children])


def test_a_branch_deepens_by_a_leaf_in_each_release(model):
    links = list(CARNIVORES)
    parent = "pug.n.01"
    for level in range(24):
        links.append((level, parent))
        needed_retraining = update_or_retrain(model, links)
        assert not needed_retraining or level >= 12
        assert model.kv.is_a(level, parent) > 0.5
        assert needed_retraining or model.kv.closest_parent(level) == parent
        parent = level
    assert precision(model) > 0.99


def test_a_model_grows_from_a_few_nodes(carnivores):
    links = sorted(CARNIVORES, key=lambda link: len(carnivores.hierarchy.ancestors(link[0])))
    count = 20
    model = PoincareModel(links[:count], size=10).train()
    retrainings = 0
    while count < len(links):
        count = round(1.15 * count)
        retrainings += update_or_retrain(model, links[:count])
    assert retrainings <= 3
    assert parent_share(model) > 0.97
    assert believed_share(model, links) > 0.97
    assert precision(model) > 0.99


def test_far_parents_are_refused_until_other_vectors_may_move(model, carnivores):
    release = CARNIVORES + FAR_LINKS
    assert_refused(model, lambda: model.update(release), r"would be 0\.\d+, against .* retrain=True \(--retrain\)")
    changes = model.update(release, retrain=True)
    moved = [key for key in model.kv.index_to_key if key == "chimera" or (model.kv[key] != carnivores.kv[key]).any()]
    assert changes.changed == moved
    assert precision(model) > precision(PoincareModel(release, size=10).train()) - 0.01


def test_the_small_edits_are_checked_too(model):
    parents = ["dog.n.01", "lion.n.01", "sea_otter.n.01"]
    assert_refused(model, lambda: model.move("pug.n.01", parents), "retrain=True")
    assert len(model.move("pug.n.01", parents, retrain=True).changed) > 1
    assert precision(model) > precision(PoincareModel(model.train_data, size=10).train()) - 0.002


def test_a_leaf_is_checked_where_only_a_part_of_the_graph_is_built(model, monkeypatch):
    monkeypatch.setattr(part, "_PAIRS_FOR_A_LEAF", 10)
    monkeypatch.setattr("gensim_hyperbolic.updating.algorithm._BETWEEN_WHOLE_CHECKS", 1)
    assert_refused(model, lambda: model.move("pug.n.01", ["dog.n.01", "lion.n.01", "sea_otter.n.01"]), "retrain=True")


def test_retraining_moves_only_a_part_and_nothing_if_all_fits(model):
    assert model.update([*CARNIVORES, ("cub", "lion.n.01")], retrain=True).changed == ["cub"]
    wolves = model.hierarchy.children("wolf.n.01")
    model.kv.vectors[model.kv.rows_of(wolves)] = 0.999 * model.kv[["lion.n.01"] * len(wolves)]
    assert_refused(model, lambda: model.remove("cub"), "for all nodes")
    changes = model.remove("cub", retrain=True)
    assert set(wolves) <= set(changes.changed)
    assert len(changes.changed) < 30
    assert precision(model) > 0.995


def test_small_losses_cannot_add_up_across_a_save(model, tmp_path):
    """Each step spoils one old vector, which alone is within the tolerance."""
    model.update(CARNIVORES)
    leaves = random.Random(0).sample(model.hierarchy.leaves(), 40)
    accepted = 0
    for leaf in leaves[:20]:
        model.kv[leaf] = 0.999 * model.kv[leaves[20 + accepted]]
        model.save(tmp_path / "model")
        model = PoincareModel.load(tmp_path / "model")
        if update_or_retrain(model, CARNIVORES):
            break
        accepted += 1
    assert 1 <= accepted < 10


def test_an_update_that_fits_trains_no_new_model(model, monkeypatch):
    monkeypatch.setattr(repair, "trained_afresh", None)
    draw = random.Random(0)
    keys = list(model.kv.index_to_key)
    model.update(CARNIVORES + [(number, draw.choice(keys)) for number in range(30)])
    model.move("wolf.n.01", "bear.n.01")
    model.remove("terrier.n.01")
    assert parent_share(model) > 0.98


def test_a_harder_release_passes_if_a_new_model_is_no_better(model, monkeypatch):
    model.update(CARNIVORES)
    model._state.trained_fit["map"] = 0.5
    monkeypatch.setattr(FitCheck, "keeps_up_with", lambda *_: False)
    assert model.update([*CARNIVORES, ("cub", "lion.n.01")]).changed == ["cub"]
    assert model._state.trained_fit["map"] > 0.99  # the new model's is the standard from now on


def test_a_short_cut_in_a_network_of_path_lengths(monkeypatch):
    monkeypatch.setattr(distances_method, "_EPOCHS", 5)
    edges = [(node, node + 1) for node in range(40)]
    options = {"size": 5, "method": "distances", "directed": False}
    model = PoincareModel(edges, **options).train()
    edges.append((5, 35))
    assert_refused(model, lambda: model.update(edges), "distortion would be.*retrain=True")
    model.update(edges, retrain=True)
    updated, fresh = (
        DistortionEvaluation(edges, kv, directed=False).evaluate()["distortion"]
        for kv in (model.kv, PoincareModel(edges, **options).train().kv)
    )
    assert updated < fresh + 0.01


@pytest.mark.parametrize("count", [5, 60])
def test_the_scores_of_nodes_are_those_of_the_queries(model, count):
    random = np.random.default_rng(0)
    spoilt = random.choice(len(model.kv), 60, replace=False)
    model.kv.vectors[spoilt] = 0.99 * model.kv.vectors[np.roll(spoilt, 1)]
    nodes = np.sort(np.append(spoilt[:2], np.setdiff1d(np.arange(len(model.kv)), spoilt)[10:][: count - 2]))
    scores = node_scores.score_nodes(model._state, model.training_graph(), nodes)
    scores = {measure.name: values for measure, values in scores.items()}
    for place, key in enumerate(model.kv.index_to_key[node] for node in nodes):
        parents = model.hierarchy.parents(key)
        if not parents:
            continue
        pairs = [(key, ancestor) for ancestor in model.hierarchy.ancestors(key)]
        ranked = [other for other, _ in model.kv.most_similar(key, None)]
        ranks = sorted(1 + ranked.index(ancestor) for _, ancestor in pairs)
        assert scores["map"][place] == pytest.approx(np.mean(np.arange(1, len(ranks) + 1) / ranks))
        assert scores["parent"][place] == (model.kv.closest_parent(key) in parents)
        assert scores["all_believed"][place] == (model.kv.is_a(key, parents) > 0.5).all()
    assert np.nanmin(scores["map"]) < 0.9


def test_a_frozen_node_is_not_moved(model):
    model.freeze(["pug.n.01", "red_fox.n.03"])
    assert_refused(model, lambda: model.move("pug.n.01", "cat.n.01", retrain=True), "'pug.n.01' is frozen.*unfreeze")
    assert_refused(model, lambda: model.move("fox.n.01", "feline.n.01"), "'red_fox.n.03' is frozen")
    assert_refused(model, lambda: model.remove(links=[("pug.n.01", "dog.n.01")]), "'pug.n.01' is frozen")
    assert_refused(model, lambda: model.build_vocab([("pug.n.01", "cat.n.01")], update=True), "'pug.n.01' is frozen")
    assert model.update([*CARNIVORES, ("puppy", "pug.n.01")]).changed == ["puppy"]


def test_retraining_cannot_move_frozen_nodes(model):
    release = CARNIVORES + FAR_LINKS
    model.freeze()
    assert_refused(model, lambda: model.update(release, retrain=True), "frozen vectors cannot fit.*unfreeze")


def test_an_edge_between_frozen_nodes_stays():
    ring = [(node, (node + step) % 30) for node in range(30) for step in (1, 2)]
    model = PoincareModel(ring, size=10, directed=False).train().freeze()
    assert_refused(model, lambda: model.remove(links=[(0, 1)]), "is frozen")
    assert_refused(model, lambda: model.build_vocab([(0, 15)], update=True), "is frozen")
    assert model.update([*ring, (30, 4), (30, 5)]).changed == [30]


def test_training_among_frozen_nodes_is_checked_on_those_that_trained(model):
    draw = random.Random(0)
    terms = model.hierarchy.leaves()
    annotations = [(protein, term) for protein in range(20) for term in draw.sample(terms, 3)]
    model.freeze().build_vocab(annotations, update=True)
    assert_refused(model, model.train, "for the nodes that trained.*undone.*unfreeze")


def test_frozen_nodes_that_fit_poorly_do_not_stop_a_training(model):
    spoilt = model.hierarchy.children("wolf.n.01")
    model.kv.vectors[model.kv.rows_of(spoilt)] *= -1
    model.freeze().build_vocab([("cub", "lion.n.01")], update=True)
    assert model.train().kv.closest_parent("cub") == "lion.n.01"


def test_the_sequence_ontology_needs_no_retraining(shared_data):
    """The old release is made by taking away the fifth of the terms with the latest ids, with all below them."""
    release = read_relations(shared_data / "so.obo")
    tree = PoincareModel(release, size=2).hierarchy
    latest = {key for term in sorted(release.nodes)[-len(release.nodes) // 5 :] for key in tree.subtree(term)}
    model = PoincareModel([pair for pair in release if pair[0] not in latest], size=10).train()
    changes = model.update(release)
    assert changes.changed == changes.added
    assert ReconstructionEvaluation(release, model.kv).evaluate()["MAP"] > 0.99


def test_the_commands_name_and_take_the_options(command, carnivores):
    carnivores.save("old.model")
    read_relations(CARNIVORES + FAR_LINKS).save("far.tsv")
    Path("far.csv").write_text("name,parent\n" + "".join(f"chimera,{key}\n" for key in FAR_PARENTS))
    wordnet.relations("fox.n.01", closure=False).save("few.tsv")
    for arguments, option in [
        (("update", "old.model", "far.tsv", "-o", "a.model"), "--retrain"),
        (("add", "old.model", "far.csv", "-o", "b.model"), "--retrain"),
        (("update", "old.model", "few.tsv", "-o", "c.model", "--retrain"), "--allow-removal"),
    ]:
        status, _, errors = command(*arguments)
        assert (status, option in errors, Path(arguments[4]).exists()) == (1, True, False)
        assert command(*arguments, option)[0] == 0
