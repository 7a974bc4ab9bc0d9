"""Which branches get a colour, which nodes a label, and what the caption says."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from gensim_hyperbolic import PoincareModel, plot, read_relations
from gensim_hyperbolic.plot.captions import folded
from gensim_hyperbolic.plot.palette import GREY, PALE, STRONG, contrasts, strong_colours

from .looking import caption, dots, drawn, label_places, labels, legend, overlaps


def colours_around(ax):
    """The dots' colours by angle, each run once."""
    lines = [line for line in ax.lines if line.get_gid() == "nodes"]
    spots = sorted((np.arctan2(y, x), line.get_color()) for line in lines for x, y in line.get_xydata())
    return [colour for place, (_, colour) in enumerate(spots) if colour != spots[place - 1][1]]


def least_contrast(circle):
    return np.diag(np.roll(contrasts(circle), 1, axis=1)).min()


def test_contrast_is_distance_in_oklab_with_half_the_lightness():
    red, blue = np.array([[0.628 / 2, 0.225, 0.126], [0.452 / 2, -0.032, -0.312]])
    found = contrasts(["#ff0000", "#0000ff", "#000000", "#ffffff"])
    assert (found[0, 1], found[2, 3]) == pytest.approx((np.linalg.norm(red - blue), 0.5), abs=0.002)


@pytest.mark.parametrize("count", [3, 12, 21, 24])
def test_neighbours_get_unlike_colours_in_any_order(count):
    for seed in range(10):
        turns = np.random.default_rng(seed).permutation(count)
        colours = strong_colours(turns)
        assert sorted(colours) == sorted(STRONG[:count])
        assert least_contrast([colours[branch] for branch in np.argsort(turns)]) > 0.12


@pytest.mark.parametrize("size", [2, 10])
def test_googles_departments_have_a_colour_each_and_its_biggest_subtrees_a_label(shared_data, size):
    model = PoincareModel(read_relations(shared_data / "taxonomy-with-ids.en-US.txt"), size=size).train()
    ax = drawn(plot.disk, model)
    entries = legend(ax)
    assert (len(entries), entries[0], entries[-1]) == (21, "Home & Garden (1,035)", "Religious & Ceremonial (13)")
    assert len(set(colours_around(ax))) == 21
    assert GREY not in colours_around(ax)
    if size > 2:  # where each has one wedge
        assert least_contrast(colours_around(ax)) > 0.12
    biggest = sorted(model.kv.index_to_key, key=lambda key: -len(model.hierarchy.subtree(key)))[:25]
    assert {model.kv.labels[key] for key in biggest} <= set(label_places(ax))
    assert overlaps(ax) == 0


def test_hundreds_of_roots_share_pale_colours_after_the_biggest():
    pairs = [(f"{root}.{leaf}", f"{root}") for root in range(200) for leaf in range(max(2, 40 - root))]
    ax = drawn(plot.disk, PoincareModel(pairs, size=5).train(2))
    assert legend(ax) == [*(f"{root} ({41 - root})" for root in range(24)), "176 smaller branches (633)"]
    assert set(colours_around(ax)) == {*STRONG, *PALE}
    assert len(colours_around(ax)) == 200  # so no two neighbours are alike


def test_a_star_has_one_colour():
    ax = drawn(plot.disk, PoincareModel([(leaf, "hub") for leaf in map(str, range(50))], size=2).train(2))
    assert ax.get_legend() is None
    assert len(dots(ax, STRONG[0])) == 51


def test_a_long_chain_is_labelled_at_its_ends_and_coloured_where_it_forks():
    pairs = [(f"chain {step + 1}", f"chain {step}") for step in range(40)]
    pairs += [(branch, "chain 40") for branch in "abcd"]
    pairs += [(f"{branch}{leaf}", branch) for branch in "abcd" for leaf in range(20)]
    ax = drawn(plot.disk, PoincareModel(pairs, size=5).train(), labels=6)
    assert set(label_places(ax)) == {"chain 0", "chain 40", *"abcd"}
    assert sorted(legend(ax)) == ["a (21)", "b (21)", "c (21)", "d (21)", "other (41)"]


@pytest.mark.parametrize("picture", [plot.disk, plot.tsne])
def test_few_labels_go_to_the_biggest_subtrees(mammal_model, picture):
    expected = {"mammal.n.01", "placental.n.01", "carnivore.n.01", "ungulate.n.01", "canine.n.02"}
    assert set(label_places(drawn(picture, mammal_model, labels=5))) == expected


def test_a_label_that_lies_far_off_has_a_line_from_its_node(plane_model):
    ax = drawn(plot.disk, plane_model)
    (leaders,) = (collection for collection in ax.collections if collection.get_gid() == "leaders")
    assert max(np.hypot(*label.xyann) for label in labels(ax)) > 50
    for label, (start, end) in zip(labels(ax), leaders.get_segments(), strict=True):
        assert start == pytest.approx(label.xy)
        assert label.get_window_extent().padded(1).contains(*ax.transData.transform(end))


def test_long_names_are_folded_near_the_middle():
    assert folded("Home & Garden") == "Home & Garden"
    assert folded("Food, Beverages & Tobacco") == "Food, Beverages\n& Tobacco"
    assert folded("even-toed_ungulate.n.01") == "even-toed_ungulate.n.01"


def test_the_caption_says_what_is_drawn(mammal_model, ring_model):
    assert caption(drawn(plot.disk, mammal_model)).startswith(
        "Each dot is one of 1,182 items, with a line to its parent. Colours mark branches. Broad items lie near"
    )
    assert "true distance from dog.n.01." in caption(drawn(plot.disk, mammal_model, center="dog.n.01"))
    assert "30 items, with lines to its neighbours. The" in caption(drawn(plot.disk, ring_model, directed=False))
    assert "30 items. The" in caption(plot.disk(ring_model.kv, ax=Figure()))
