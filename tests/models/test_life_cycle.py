"""Any run of training, freezing, growing, updating, editing and saving, checked against a dict and a saved copy."""

import math
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gensim_hyperbolic import PoincareModel, read_relations
from gensim_hyperbolic.core.spaces import SPACES
from gensim_hyperbolic.methods import METHODS

from ..compatibility.kinds import answers

# A child has a higher number than its parent, so there are no cycles.
pairs = st.tuples(st.integers(0, 11), st.integers(1, 4)).map(lambda drawn: (sum(drawn), drawn[0]))
lengths_by_link = st.dictionaries(pairs, st.sampled_from([1.0, 2.0, 3.5]), min_size=1, max_size=6)
labels_by_key = st.dictionaries(st.integers(0, 15), st.sampled_from(["ash", "elm", "oak"]), max_size=4)
randoms = st.randoms(use_true_random=False)


def keys_of(links):
    return {key for link in links for key in link}


def as_relations(links, labels):
    relations = read_relations(list(links))
    relations.lengths = np.array(list(links.values()))
    relations.labels = {key: label for key, label in labels.items() if key in relations.nodes}
    return relations


def everything_in(model):
    state = model._state
    optimiser = {name: values.tolist() for name, values in state.optimiser.items()}
    numbers = (state.epochs, state.passes, dict(state.trained_fit), state.relinked.tolist(), state.frozen.tolist())
    return answers(model), model.train_data.lengths.tolist(), model.kv.scale, optimiser, numbers


class LifeCycle(RuleBasedStateMachine):
    """The twin gets every call that the model gets, but is saved and loaded on the way."""

    def __init__(self, method):
        super().__init__()
        self.method = method
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "model")
        self.file = None
        self.frozen = {}  # the bytes of each frozen key's vector
        self.is_trained = False

    def teardown(self):
        self.folder.cleanup()

    def parents(self, key):
        return {parent for child, parent in self.links if child == key}

    def ancestors(self, key):
        return self.parents(key).union(*map(self.ancestors, self.parents(key)))

    def may_be_a_closure(self):
        """An edit keeps a closure one, which the plain dict does not follow."""
        has_implied_link = any(self.parents(child) & self.ancestors(parent) for child, parent in self.links)
        implies_nothing_more = all(self.parents(key) == self.ancestors(key) for key in self.keys)
        return has_implied_link and (implies_nothing_more or not self.model.closure)

    def what_holds(self, key):
        """While this stays, so does the vector. A path's length rests on every link on the way up."""
        if self.method == "distances":
            way_up = {key, *self.ancestors(key)}
            return {link: length for link, length in self.links.items() if link[0] in way_up}
        return self.ancestors(key) if self.model.closure else self.parents(key)

    def attempt(self, call, reasons):
        """Return the model's result or, if both are refused for one of the reasons and are unchanged, None."""
        before = everything_in(self.model)
        try:
            result = call(self.model)
        except ValueError as error:
            message = str(error)
        else:
            call(self.twin)
            return result
        assert any(reason in message for reason in reasons), message
        assert everything_in(self.model) == before
        with pytest.raises(ValueError, match=re.escape(message)):
            call(self.twin)
        return None

    def follow(self, call, links, keys, labels, retrain):
        """Make an update that should lead to these links, keys and labels, and check its report."""
        reasons = ["retrain=True"] * (not retrain) + ["unfreeze"] * bool(self.frozen) + ["no relations"] * (not links)
        vectors = {key: self.model.kv[key].tobytes() for key in self.keys}
        held_by = {key: self.what_holds(key) for key in self.keys}
        changes = self.attempt(call, reasons)
        if changes is None:
            return
        assert (set(changes.added), set(changes.removed)) == (keys - self.keys, self.keys - keys)
        staying = keys & self.keys
        self.links = links
        self.keys = keys
        self.labels = {key: label for key, label in labels.items() if key in keys}
        self.frozen = {key: vector for key, vector in self.frozen.items() if key in keys}
        for key in staying:
            assert (key in changes.changed) == (self.model.kv[key].tobytes() != vectors[key])
            if self.is_trained and not retrain and held_by[key] == self.what_holds(key):
                assert key not in changes.changed
        self.is_trained |= bool(self.model.losses)

    @initialize(
        links=lengths_by_link,
        labels=labels_by_key,
        epochs=st.sampled_from([None, None, 0]),
        size=st.sampled_from([2, 5]),
        geometry=st.sampled_from(list(SPACES)),
        dtype=st.sampled_from([np.float32, np.float64]),
    )
    def make(self, links, labels, epochs, **options):
        relations = as_relations(links, labels)
        self.model = PoincareModel(relations, method=self.method, directed=True, burn_in=1, **options)
        self.twin = PoincareModel(relations, method=self.method, directed=True, burn_in=1, **options)
        self.links = links
        self.keys = keys_of(links)
        self.labels = relations.labels
        if epochs is None:
            self.train(epochs)

    @rule(epochs=st.sampled_from([None, 0, 1]))
    def train(self, epochs):
        if self.attempt(lambda model: model.train(epochs), ["unfreeze"] * bool(self.frozen)):
            self.is_trained |= len(self.frozen) < len(self.keys)

    @rule(links=lengths_by_link, labels=labels_by_key)
    def grow(self, links, labels):
        links = {link: length for link, length in links.items() if link not in self.links}
        if not links:
            return
        addition = as_relations(links, labels)
        vectors = {key: self.model.kv[key].tobytes() for key in self.keys}
        if self.attempt(
            lambda model: model.build_vocab(addition, update=True) or model, ["unfreeze"] * bool(self.frozen)
        ):
            self.links = self.links | links
            self.keys |= keys_of(links)
            self.labels = self.labels | addition.labels
        assert {key: self.model.kv[key].tobytes() for key in vectors} == vectors

    @rule(added=lengths_by_link, labels=labels_by_key, draw=randoms, retrain=st.booleans())
    def update(self, added, labels, draw, retrain):
        links = {link: length for link, length in self.links.items() if draw.random() < 0.8} | added
        release = as_relations(links, labels)
        keys = keys_of(links)
        is_mass_removal = 2 * len(self.keys - keys) > len(self.keys)
        if is_mass_removal:
            assert self.attempt(lambda model: model.update(release, retrain=retrain), ["allow_removal=True"]) is None

        def call(model):
            return model.update(release, retrain=retrain, allow_removal=is_mass_removal)

        self.follow(call, links, keys, self.labels | release.labels, retrain)

    @precondition(lambda self: not self.may_be_a_closure())
    @rule(draw=randoms, retrain=st.booleans())
    def move(self, draw, retrain):
        key = draw.choice(sorted(child for child, _ in self.links))
        parent = draw.choice(sorted(other for other in self.keys if other < key))
        shortest = min(self.links[key, old_parent] for old_parent in self.parents(key))
        links = {link: length for link, length in self.links.items() if link[0] != key}
        links[key, parent] = self.links.get((key, parent), shortest)
        self.follow(lambda model: model.move(key, parent, retrain=retrain), links, self.keys, self.labels, retrain)

    @precondition(lambda self: not self.may_be_a_closure())
    @rule(draw=randoms, retrain=st.booleans())
    def remove_a_node(self, draw, retrain):
        key = draw.choice(sorted(self.keys))
        links = {link: length for link, length in self.links.items() if key not in link}
        for child in [child for child, parent in self.links if parent == key]:
            for parent in self.parents(key):
                links.setdefault((child, parent), self.links[child, key] + self.links[key, parent])
        self.follow(lambda model: model.remove(key, retrain=retrain), links, self.keys - {key}, self.labels, retrain)

    @precondition(lambda self: not self.may_be_a_closure())
    @rule(draw=randoms, retrain=st.booleans())
    def remove_a_link(self, draw, retrain):
        cut = draw.choice(sorted(self.links))
        links = {link: length for link, length in self.links.items() if link != cut}
        self.follow(lambda model: model.remove(links=[cut], retrain=retrain), links, self.keys, self.labels, retrain)

    @rule(draw=randoms, is_all=st.booleans())
    def freeze(self, draw, is_all):
        keys = None if is_all else draw.sample(sorted(self.keys), 2)
        self.model.freeze(keys)
        self.twin.freeze(keys)
        self.frozen |= {key: self.model.kv[key].tobytes() for key in keys or self.keys}

    @precondition(lambda self: self.frozen)
    @rule()
    def unfreeze(self):
        self.model.unfreeze()
        self.twin.unfreeze()
        self.frozen = {}

    @rule()
    def sort(self):
        self.model.kv.sort_by_descending_frequency()
        self.twin.kv.sort_by_descending_frequency()

    @rule(closure=st.booleans())
    def set_closure(self, closure):
        self.model.closure = closure
        self.twin.closure = closure

    @rule(mmap=st.sampled_from([None, "r", "c", "r+"]))
    def save_and_load(self, mmap):
        self.twin.save(self.path)
        self.twin = PoincareModel.load(self.path, mmap=mmap)
        self.file = self.path.read_bytes()

    @invariant()
    def the_model_agrees_with_the_dict(self):
        model = self.model
        assert sorted(model.kv.index_to_key) == sorted(self.keys)
        assert dict(zip(model.train_data, model.train_data.lengths.tolist(), strict=True)) == self.links
        assert model.kv.labels == self.labels
        for key in self.keys:
            assert set(model.hierarchy.ancestors(key)) == (self.ancestors(key) if model.closure else self.parents(key))
            assert all(map(math.isfinite, model.kv.distances(key)))

    @invariant()
    def frozen_vectors_and_the_file_keep_every_bit(self):
        assert {key: self.model.kv[key].tobytes() for key in self.frozen} == self.frozen
        assert self.file is None or self.path.read_bytes() == self.file

    @invariant()
    def the_saved_copy_is_the_same(self):
        assert everything_in(self.model) == everything_in(self.twin)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", [method for method in METHODS if method != "noisy"])  # it refuses updates
def test_any_life_of_a_model(method, monkeypatch):
    monkeypatch.setattr(METHODS[method], "default_epochs", lambda *_: 2)  # the fit is not what is tested here
    monkeypatch.setattr("gensim_hyperbolic.methods.distances.scale._MOST_STEPS", 10)
    run_state_machine_as_test(lambda: LifeCycle(method), settings=settings(max_examples=10, stateful_step_count=14))
