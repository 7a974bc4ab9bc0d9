import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, geometry, plot, read_relations
from gensim_hyperbolic.keyedvectors import from_arrays
from gensim_hyperbolic.plot import curves
from gensim_hyperbolic.plot.projection import Polar, polar_coordinates, spread_angles
from gensim_hyperbolic.plot.scene import Scene

from .conftest import AWKWARD_NAMES
from .looking import caption, dots, drawn, label_places, labels, legend, link_runs, overlaps

RED = "#d62728"


def vectors(points):
    kv = PoincareKeyedVectors(len(next(iter(points.values()))))
    kv.add_vectors(list(points), np.array(list(points.values()), float))
    return kv


def test_the_default_view_shows_depth_and_says_so(plane_model):
    assert np.median(plane_model.kv.norms) > 0.999
    ax = drawn(plot.disk, plane_model)
    radii = np.hypot(*dots(ax).T)
    assert len(radii) == len(plane_model.kv)
    assert radii.max() < 1
    assert np.ptp(np.percentile(radii, [5, 95])) > 0.25
    assert "stretched" in caption(ax)


def test_rescaling_keeps_angles_and_the_order_of_radii(plane_model):
    places = label_places(drawn(plot.disk, plane_model))
    shown, points = np.array(list(places.values())), plane_model.kv[list(places)]
    assert shown / np.hypot(*shown.T)[:, None] == pytest.approx(points / np.hypot(*points.T)[:, None])
    assert (np.diff(np.hypot(*shown.T)[np.argsort(geometry.radius(points))]) >= -1e-12).all()


@pytest.mark.parametrize("center", [None, "carnivore.n.01"])
def test_the_true_disk_shows_the_vectors(plane_model, center):
    ax, kv = drawn(plot.disk, plane_model, rescale=False, center=center), plane_model.kv
    assert "true scale" in caption(ax)
    assert len(labels(ax)) > 10
    for key, place in label_places(ax).items():
        assert place == pytest.approx(geometry.mobius_add(-kv[center] if center else [0, 0], kv[key]), abs=1e-6)


def test_only_direct_links_are_drawn_and_as_geodesics():
    kv = vectors({"a": [0.6, 0.1], "b": [0, 0.8], "c": [-0.9, -0.2]})
    runs = link_runs(plot.disk(kv, [("b", "a"), ("c", "b"), ("c", "a")], rescale=False, ax=Figure()))
    ends = sorted([*run[0], *run[-1]] for run in runs)
    assert np.array(ends) == pytest.approx(kv[["c", "b", "b", "a"]].reshape(2, 4))
    for run in runs:
        assert len(run) > 10
        assert geometry.distance(run[1:], run[:-1]).sum() == pytest.approx(geometry.distance(run[0], run[-1]))


def test_a_link_is_left_out_only_under_another_of_its_style():
    angles = np.array([0, 0, 0, 1, 0.0])
    inner = Polar(np.array([1, 2, 2, 2, 4.0]), angles)
    outer = Polar(np.array([5, 3, 3, 3, 6.0]), angles)
    assert set(curves.spirals(inner, outer, styles=np.array([0, 0, 1, 0, 0])).links) == {0, 2, 3, 4}


def test_colours_go_to_the_first_branches_that_divide_the_nodes(plane_model):
    entries = legend(drawn(plot.disk, plane_model))
    assert "rodent.n.01 (139)" in entries
    assert not any(entry.startswith("placental") for entry in entries)
    for entry in entries[:-2]:
        head, size = entry.split(" ")
        assert size == f"({len(plane_model.hierarchy.subtree(head))})"


def test_labels_name_big_subtrees_and_stay_apart_when_resized_or_zoomed(plane_model):
    ax = drawn(plot.disk, plane_model)
    before = set(label_places(ax))
    assert {"mammal.n.01", "ungulate.n.01", "canine.n.02", "rodent.n.01"} <= before
    assert len(before) > 30
    assert overlaps(ax) == 0
    ax.figure.set_size_inches(5, 4)
    ax.figure.draw_without_rendering()
    assert 5 < len(labels(ax)) < len(before)
    assert overlaps(ax) == 0
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.figure.draw_without_rendering()
    assert all((place >= 0).all() for place in label_places(ax).values())


def test_labels_can_be_counted_chosen_or_random(plane_model):
    def names(**options):
        return set(label_places(drawn(plot.disk, plane_model, **options)))

    assert names(labels=0) == set()
    assert len(names(labels=7)) == 7
    crowded = {"pembroke.n.01", "cardigan.n.02", "corgi.n.01", "poodle.n.01"}
    assert names(labels=crowded) == crowded
    assert len(names(random_labels=9)) == 9
    assert names(random_labels=9, seed=1) == names(random_labels=9, seed=1) != names(random_labels=9, seed=2)


@pytest.mark.parametrize("size", [2, 10])
@pytest.mark.parametrize("center", ["dog.n.01", "pembroke.n.01"])
def test_centring_on_a_deep_node_spreads_its_surroundings(plane_model, mammal_model, size, center):
    ax = drawn(plot.disk, plane_model if size == 2 else mammal_model, center=center)
    assert label_places(ax)[center] == pytest.approx([0, 0])
    points = dots(ax)
    assert np.count_nonzero(np.histogram(np.arctan2(points[:, 1], points[:, 0]), 16, (-np.pi, np.pi))[0]) >= 12


def test_spread_angles_keep_the_order_around_the_centre():
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (50, 2))
    moved = geometry.mobius_add(-points[0], points[1:])
    spread = spread_angles(points, 0, np.arange(50) < 10)[1:]
    assert (np.diff(spread[np.argsort(np.arctan2(moved[:, 1], moved[:, 0]))]) < 0).sum() <= 1


@pytest.mark.parametrize("with_relations", [True, False])
def test_the_projection_keeps_radii_and_keeps_a_subtree_together(mammal_model, with_relations):
    kv = mammal_model.kv
    relations = mammal_model.train_data if with_relations else None
    ax = plot.disk(kv, relations, rescale=False, ax=Figure())
    assert np.sort(np.hypot(*dots(ax).T)) == pytest.approx(np.sort(kv.norms))
    assert "Flattened from 10 dimensions" in caption(ax)
    scene = Scene.from_vectors(kv, relations, True)
    angles = polar_coordinates(scene, None).angles[scene.nodes(mammal_model.hierarchy.subtree("dog.n.01"))]
    assert abs(np.exp(1j * angles).mean()) > 0.8


def test_highlight_colours_all_descendants_through_any_parent():
    pairs = [("pet", "animal"), ("canine", "carnivore"), ("carnivore", "animal"), ("dog", "canine"), ("dog", "pet")]
    model = PoincareModel([*pairs, ("poodle", "dog")], size=2).train()
    assert len(dots(drawn(plot.disk, model, highlight="pet"), RED)) == 3
    assert legend(drawn(plot.disk, model, highlight=["dog", "carnivore"])) == ["dog (2)", "carnivore (4)", "other (2)"]


def test_a_network_has_edges_and_no_branches(ring_model):
    ax = drawn(plot.disk, ring_model, directed=False)
    assert ax.get_legend() is None
    assert len(link_runs(ax)) == 60
    assert "branch" not in caption(ax)
    assert len(dots(drawn(plot.disk, ring_model, directed=False, highlight=7), RED)) == 5


def test_the_edges_of_a_projected_network_join_their_nodes_across_the_disk():
    kv = vectors({"a": [0.9, 0, 0], "b": [0, 0.9, 0], "c": [0, 0, 0.9]})
    ax = plot.disk(kv, [("a", "b"), ("b", "c"), ("c", "a")], directed=False, ax=Figure())
    assert len(link_runs(ax)) == 3
    for run in link_runs(ax):
        assert all(np.linalg.norm(dots(ax) - end, axis=1).min() < 1e-6 for end in run[[0, -1]])
        radii = np.linalg.norm(run, axis=1)
        assert radii.min() < 0.9 * radii[0]


def test_only_the_nodes_of_the_relations_are_drawn(plane_model):
    ax = plot.disk(plane_model.kv, [("dog.n.01", "canine.n.02"), ("fox.n.01", "canine.n.02")], ax=Figure())
    assert len(dots(ax)) == 3


@pytest.mark.parametrize(
    "points",
    [{"a": [0, 0]}, {"a": [0.5, 0, 0]}, {"a": [0.1], "b": [-0.4]}, {"a": [0.3, 0.3, 0], "b": [0.3, 0.3, 0]}],
)
@pytest.mark.parametrize("center", [None, "a"])
def test_the_smallest_sets_of_points_are_drawn(points, center):
    ax = plot.disk(vectors(points), center=center, ax=Figure())
    assert np.isfinite(dots(ax)).all(axis=1).sum() == len(points)


def test_cycles_and_self_pairs_are_drawn():
    kv = vectors({name: [0.1 * number, 0.2, -0.1 * number] for number, name in enumerate("abcde")})
    pairs = [("b", "a"), ("c", "b"), ("b", "c"), ("d", "c"), ("e", "a"), ("e", "e")]
    assert len(dots(plot.disk(kv, pairs, center="b", highlight="c", ax=Figure()), RED)) == 3


def test_names_stay_text(awkward_model):
    ax = drawn(plot.disk, awkward_model, center="$\\frac{")
    ax.figure.savefig(io.BytesIO())
    assert set(label_places(ax)) == {"<i>root</i>", *AWKWARD_NAMES}
    assert sorted(legend(ax)) == sorted(f"{name} (1)" for name in [*AWKWARD_NAMES, "other"])
    assert not any(text.get_parse_math() for text in [*labels(ax), *ax.get_legend().get_texts(), ax.xaxis.label])


@pytest.mark.filterwarnings("error")
def test_a_font_is_found_for_characters_that_the_usual_one_lacks():
    ax = plot.disk(vectors({"𝒜 ⌒": [0.1, 0]}), ax=Figure())  # matplotlib's own STIX fonts have these
    ax.figure.savefig(io.BytesIO())
    assert len(labels(ax)[0].get_fontfamily()) > 1


def test_characters_of_no_font_get_a_warning():
    with pytest.warns(UserWarning, match="no installed font has"):
        plot.disk(vectors({"\U000e0fff": [0.1, 0]}), ax=Figure())


@pytest.mark.parametrize("name", ["so.obo", "taxonomy-with-ids.en-US.txt"])
def test_real_files_show_their_labels(shared_data, name):
    model = PoincareModel(read_relations(shared_data / name), size=2).train(2)
    ax = drawn(plot.disk, model)
    assert len(labels(ax)) > 25
    assert overlaps(ax) == 0
    assert not label_places(ax).keys() & set(model.kv.index_to_key)


def test_axes_are_taken_or_made(awkward_model):
    ax = Figure().add_subplot()
    assert plot.disk(awkward_model.kv, ax=ax) is ax
    pyplot.switch_backend("agg")
    assert plot.disk(awkward_model.kv).figure is pyplot.gcf()
    pyplot.close()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"center": "dog"}, KeyError, "did you mean 'dog.n.01'"),
        ({"center": ["dog.n.01"]}, ValueError, "one key"),
        ({"highlight": ["dog.n.01", "unicorn"]}, KeyError, "unicorn"),
        ({"labels": -1}, ValueError, "labels must be a whole number"),
        ({"random_labels": 1.5}, ValueError, "random_labels must be"),
        ({"rescale": "no"}, ValueError, "True or False"),
        ({"ax": "left"}, ValueError, "ax must be"),
        ({"relations": [("dog.n.01", "unicorn")]}, KeyError, "unicorn"),
        ({"kv": np.zeros((3, 2))}, ValueError, "expected PoincareKeyedVectors"),
        ({"kv": PoincareKeyedVectors(2)}, ValueError, "no nodes"),
        ({"kv": from_arrays("ab", np.eye(2), "euclidean")}, ValueError, "Euclidean"),
        ({"kv": from_arrays("ab", np.eye(2))}, ValueError, "'a' is not inside"),
    ],
)
def test_bad_input_is_refused(plane_model, options, error, message):
    with pytest.raises(error, match=message):
        plot.disk(**{"kv": plane_model.kv, "ax": Figure()} | options)


def test_matplotlib_is_imported_only_to_draw():
    code = """
import sys
from gensim_hyperbolic import cli, plot
assert not {"matplotlib", "sklearn"} & set(sys.modules)
sys.modules["matplotlib"] = None
plot.disk(None)
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "install the plot extra" in errors.splitlines()[-1]
