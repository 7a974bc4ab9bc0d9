"""What a legend says, and the room that it takes."""

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from gensim_hyperbolic import plot
from gensim_hyperbolic.plot.captions import legend_names
from gensim_hyperbolic.plot.palette import GREY

from .looking import caption, dots, drawn, legend

LONG_CLASSES = {f"n{number}": f"Abnormality of the musculoskeletal system {number}" for number in range(12)}


def holds(outer, inner):
    return all(outer.padded(0.5).contains(x, y) for x, y in inner.get_points())


def test_a_branch_is_counted_through_all_parents(diamond_model):
    ax = drawn(plot.disk, diamond_model, labels=0)
    assert {"bones (8)", "limbs (7)", "eye (9)"} <= set(legend(ax))
    assert "counts in each" in caption(ax)


def test_a_centre_has_all_its_descendants_coloured(diamond_model):
    ax = drawn(plot.disk, diamond_model, center="limbs", labels=0)
    assert len(dots(ax)) - len(dots(ax, GREY)) == 6  # the arm and its fingers


def test_long_names_keep_what_tells_them_apart():
    names = ["Abnormality of blood and blood-forming tissues", "Abnormality of the ear"]
    assert legend_names(names) == names
    start = "word " * 30
    left, right, lone = legend_names([start + "left " + start, start + "right " + start, "x" * 200])
    assert "left" in left
    assert "right" in right
    assert max(len(left), len(right), len(lone)) == 90


def test_heads_with_one_label_show_their_keys(grid_vectors):
    ax = plot.disk(grid_vectors, highlight=["n2", "n3"], labels=0, ax=Figure())
    assert legend(ax)[:2] == ["Twin [n2] (1)", "Twin [n3] (1)"]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("layout", [None, "tight", "constrained"])
def test_each_picture_stays_in_the_room_of_its_axes(grid_vectors, layout):
    figure = Figure((9, 3.5), layout=layout)
    left, right = figure.subplots(1, 2)
    plot.disk(grid_vectors, color=LONG_CLASSES, labels=0, ax=left)
    plot.disk(grid_vectors, color={"n0": 0.5, "n1": 2e7}, labels=0, ax=right)
    figure.draw_without_rendering()
    assert figure.get_size_inches().tolist() == [9, 3.5]
    assert figure.gca() is right

    keys = [left.get_legend().get_window_extent(), figure.axes[2].get_tightbbox()]
    for ax, key in zip((left, right), keys, strict=True):
        room = ax.get_position(original=True).transformed(figure.transFigure)
        assert holds(figure.bbox, room)
        assert holds(room, key)
        assert holds(room, ax.xaxis.label.get_window_extent())
        assert key.x0 >= ax.bbox.x1 - 0.5
    assert [entry.replace("\n", " ") for entry in legend(left)[:-1]] == [f"{one} (1)" for one in LONG_CLASSES.values()]


def test_a_given_figure_keeps_its_size_and_the_disk_takes_a_removed_legends_room(grid_vectors):
    ax = plot.disk(grid_vectors, color=LONG_CLASSES, labels=0, ax=Figure((5, 6)))
    ax.figure.draw_without_rendering()
    assert ax.figure.get_size_inches().tolist() == [5, 6]
    assert holds(ax.figure.bbox, ax.get_legend().get_window_extent())
    ax.get_legend().remove()
    ax.figure.draw_without_rendering()
    assert ax.bbox.width == pytest.approx(ax.figure.bbox.width)


def test_a_new_figure_is_as_wide_as_its_legend_needs(grid_vectors):
    pyplot.switch_backend("agg")
    ax = plot.disk(grid_vectors, color=LONG_CLASSES, labels=0)
    pyplot.close()
    ax.figure.draw_without_rendering()
    assert legend(ax)[0] == "Abnormality of the musculoskeletal system 0 (1)"
    assert 0 < ax.figure.bbox.x1 - ax.get_legend().get_window_extent().x1 < 20
