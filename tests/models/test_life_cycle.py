"""Any run of training, freezing, growing, updating, saving and mapping, checked against a dict and a saved copy."""

import copy
import tempfile
import warnings
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from gensim_hyperbolic import PoincareModel
from gensim_hyperbolic.core.spaces import SPACES
from gensim_hyperbolic.methods import METHODS

from ..compatibility.kinds import answers

links = st.lists(st.tuples(st.integers(0, 11), st.integers(1, 4)), min_size=1, max_size=6).map(
    lambda drawn: [(f"n{parent + step}", f"n{parent}") for parent, step in drawn]
)


class LifeCycle(RuleBasedStateMachine):
    """`twin` gets every call that `model` gets, but is saved and loaded on the way."""

    def __init__(self):
        super().__init__()
        self.folder, self.quiet = tempfile.TemporaryDirectory(), warnings.catch_warnings()
        self.quiet.__enter__()
        warnings.simplefilter("ignore", UserWarning)
        self.path, self.file = Path(self.folder.name, "model"), None
        self.parents, self.frozen, self.epochs, self.is_trained = {}, {}, 0, False

    def teardown(self):
        self.quiet.__exit__(None, None, None)
        self.folder.cleanup()

    def note(self, pairs):
        for child, parent in pairs:
            self.parents.setdefault(child, set()).add(parent)
            self.parents.setdefault(parent, set())

    def ancestors(self, key):
        return self.parents[key].union(*map(self.ancestors, self.parents[key]))

    def what_holds(self, key):
        """While this stays, so does the vector. A path's length rests on every link on the way up."""
        if self.both[0].method == "distances":
            return {above: self.parents[above] for above in {key, *self.ancestors(key)}}
        return self.ancestors(key) if self.both[0].closure else self.parents[key]

    @initialize(
        pairs=links,
        size=st.sampled_from([2, 5]),
        method=st.sampled_from(list(METHODS)),
        geometry=st.sampled_from(list(SPACES)),
        dtype=st.sampled_from([np.float32, np.float64]),
    )
    def make(self, pairs, **options):
        self.both = [PoincareModel(pairs, directed=True, burn_in=1, **options) for _ in range(2)]
        self.note(pairs)

    @rule(epochs=st.integers(0, 2))
    def train(self, epochs):
        for model in self.both:
            model.train(epochs)
        self.epochs += epochs * (len(self.frozen) < len(self.parents))
        self.is_trained |= len(self.frozen) < len(self.parents)

    @rule(pairs=links)
    def grow(self, pairs):
        before = {key: self.both[0].kv[key].tobytes() for key in self.parents}
        for model in self.both:
            model.build_vocab(pairs, update=True)
        self.note(pairs)
        assert {key: self.both[0].kv[key].tobytes() for key in before} == before

    def follow(self, change, pairs, keys):
        """Checks an update to these links, and notes them."""
        model, is_trained = self.both[0], self.is_trained
        before = {key: (model.kv[key].tobytes(), self.what_holds(key)) for key in self.parents}
        changes, _ = map(change, self.both)
        self.parents, self.epochs = {key: set() for key in keys}, len(model.losses)
        self.note(pairs)
        self.frozen = {key: vector for key, vector in self.frozen.items() if key in self.parents}
        self.is_trained |= bool(model.losses)
        assert (set(changes.added), set(changes.removed)) == (
            self.parents.keys() - before,
            before.keys() - self.parents,
        )
        for key in self.parents.keys() & before:
            assert (key in changes.changed) == (model.kv[key].tobytes() != before[key][0])
            is_settled = before[key][1] == self.what_holds(key)
            assert not (is_trained and is_settled and key in changes.changed)

    @rule(pairs=links, kept=st.randoms())
    def update(self, pairs, kept):
        pairs = [pair for pair in self.both[0].train_data if kept.random() < 0.8] + pairs
        self.follow(lambda model: model.update(pairs), pairs, ())

    @rule(draw=st.randoms())
    def move(self, draw):
        parent, key = sorted(draw.sample(sorted(self.parents), 2), key=lambda key: int(key[1:]))
        keys = list(self.parents)
        trial = copy.deepcopy(self.both[0])
        trial.move(key, parent)
        assert parent in trial.hierarchy.ancestors(key)
        self.follow(lambda model: model.move(key, parent), list(trial.train_data), keys)

    @rule(draw=st.randoms(), is_all=st.booleans())
    def freeze(self, draw, is_all):
        keys = None if is_all else draw.sample(sorted(self.parents), 2)
        self.frozen |= {key: one.freeze(keys).kv[key].tobytes() for one in self.both for key in keys or self.parents}

    @precondition(lambda self: self.frozen)
    @rule()
    def unfreeze(self):
        self.both, self.frozen = [model.unfreeze() for model in self.both], {}

    @rule()
    def sort(self):
        for model in self.both:
            model.kv.sort_by_descending_frequency()

    @rule(closure=st.booleans())
    def set_closure(self, closure):
        for model in self.both:
            model.closure = closure

    @rule(mmap=st.sampled_from([None, "r", "c", "r+"]))
    def save_and_load(self, mmap):
        self.both[1].save(self.path)
        self.both[1], self.file = PoincareModel.load(self.path, mmap=mmap), self.path.read_bytes()

    @invariant()
    def the_model_holds_the_links(self):
        model = self.both[0]
        assert sorted(model.kv.index_to_key) == sorted(self.parents)
        assert len(model.losses) == self.epochs
        for key, parents in self.parents.items():
            assert set(model.hierarchy.ancestors(key)) == (self.ancestors(key) if model.closure else parents)
            assert np.isfinite(model.kv.distances(key)).all()

    @invariant()
    def frozen_vectors_and_the_file_keep_every_bit(self):
        assert {key: self.both[0].kv[key].tobytes() for key in self.frozen} == self.frozen
        assert self.file is None or self.path.read_bytes() == self.file

    @invariant()
    def the_saved_copy_is_the_same(self):
        assert answers(self.both[0]) == answers(self.both[1])


TestLifeCycle = LifeCycle.TestCase
TestLifeCycle.settings = settings(max_examples=50, stateful_step_count=14)
