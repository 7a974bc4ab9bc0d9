"""The argument `color`."""

import io
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gensim_hyperbolic import plot
from gensim_hyperbolic.keyedvectors import from_arrays
from gensim_hyperbolic.plot.colour_bar import colour_bar, number_text
from gensim_hyperbolic.plot.palette import DIVERGING, LIGHT_GREY, RED, SEQUENTIAL, contrasts
from gensim_hyperbolic.plot.scene import Scene
from gensim_hyperbolic.plot.value_colouring import colour_by_values
from gensim_hyperbolic.plot.values import read_values

from .looking import caption, colours_by_key, dots, label_places, legend


def keyed(values):
    return {f"n{number}": value for number, value in enumerate(values)}


def coloured(kv, color, relations=None):
    scene = Scene.from_vectors(kv, relations, None)
    return colour_by_values(scene, read_values(kv, scene, color))


def entries(colouring):
    return [(entry.name, entry.node_count) for entry in colouring.legend]


def test_a_dot_has_the_colour_that_the_bar_shows_at_its_number(grid_vectors):
    numbers = keyed([0.5, 3, 20, 4000, Decimal(7), np.float32(1.5), 2, 9])
    blanks = {"n10": None, "n11": np.nan, "n12": ""}
    ax = plot.disk(grid_vectors, color=numbers | blanks, rescale=False, ax=Figure())
    assert ax.get_legend() is None
    assert "Dots without a value are grey (32)." in caption(ax)
    bar_axes = ax.figure.axes[1]
    assert bar_axes.get_ylim() == (0.5, 4000)
    assert bar_axes.get_ylabel() == "log scale"
    assert [text.get_text() for text in bar_axes.get_yticklabels()] == ["1", "10", "100", "1000"]

    mesh = bar_axes.collections[-1]
    expected = dict.fromkeys(grid_vectors.index_to_key, LIGHT_GREY)
    expected |= {key: to_hex(mesh.to_rgba(float(number))) for key, number in numbers.items()}
    assert colours_by_key(ax, grid_vectors) == expected


def test_a_dot_has_the_colour_of_its_class_and_users_text_stays_text(grid_vectors):
    pandas = pytest.importorskip("pandas")
    classes = pandas.Series(keyed(["type 10", "$\\frac{", "type 2", "_x", "type 2", None]), name="$\\bad{")
    ax = plot.disk(grid_vectors, color=classes, rescale=False, ax=Figure())
    ax.figure.savefig(io.BytesIO())
    assert legend(ax) == ["$\\frac{ (1)", "_x (1)", "type 2 (2)", "type 10 (1)", "no value (35)"]
    assert ax.get_legend().get_title().get_text() == "$\\bad{"
    assert {"Seizure", "Ataxia", "Severity"} <= set(label_places(ax))
    colours = colours_by_key(ax, grid_vectors)
    shown = [entry.colours[0] for entry in coloured(grid_vectors, classes).legend]
    assert [colours[key] for key in ("n1", "n3", "n2", "n0", "n5")] == shown
    assert len(set(shown)) == 5


def test_tsne_takes_values_too(grid_vectors):
    ax = plot.tsne(grid_vectors, color=keyed([True, np.True_, False]), labels=0, ax=Figure())
    assert legend(ax) == ["False (1)", "True (2)", "no value (37)"]
    assert len(dots(ax, RED)) == 2


def test_a_categorical_keeps_its_order_and_makes_classes_of_integers(grid_vectors):
    pandas = pytest.importorskip("pandas")
    grades = pandas.CategoricalDtype(["mild", "unused", "bad", "worst"], ordered=True)
    colouring = coloured(grid_vectors, pandas.Series(keyed(["worst", "mild", None, "bad"]), dtype=grades))
    assert entries(colouring) == [("mild", 1), ("bad", 1), ("worst", 1), ("no value", 37)]
    assert (colouring.colours[0], colouring.colours[2]) == (SEQUENTIAL[0], SEQUENTIAL[-1])

    clusters = pandas.Series(keyed([10, 2, pandas.NA, 2]), dtype="Int64")
    assert list(coloured(grid_vectors, clusters).bar.ticks) == [2, 10]
    assert entries(coloured(grid_vectors, clusters.astype("category"))) == [("2", 2), ("10", 1), ("no value", 37)]


def test_the_smallest_of_many_classes_share_a_colour(grid_vectors):
    colouring = coloured(grid_vectors, keyed([f"c{min(number, 29)}" for number in range(40)]))
    assert entries(colouring)[-2:] == [("c29", 11), ("6 more classes", 6)]
    assert len(set(colouring.colours)) == 26


def test_classes_that_are_named_as_colours_get_those(grid_vectors):
    assert coloured(grid_vectors, keyed(["Red", "#00ff00"])).colours[:2] == ["#00ff00", RED]


def test_nodes_go_by_any_of_their_names(grid_vectors):
    colouring = coloured(grid_vectors, {"seizure": "a", "old1": "b", "n1": "b", "n7": "c"})
    assert colouring.values.by_node == {0: "a", 1: "b", 7: "c"}
    kv = from_arrays(["A > B", "A > C", "42"], np.array([[0.1, 0], [0.2, 0], [0.3, 0]]))
    assert coloured(kv, {("A", "B"): 1, "C": 2, 42.0: 3}).values.by_node == {0: 1, 1: 2, 2: 3}


@pytest.mark.filterwarnings("error")
def test_nodes_that_are_not_drawn_are_not_unknown(grid_vectors):
    assert entries(coloured(grid_vectors, keyed("aabbbbbb"), [("n0", "n1")])) == [("a", 2)]


def test_a_few_unknown_keys_are_told_of(grid_vectors):
    with pytest.warns(UserWarning, match=r"1 of the 3 keys.*\['unicorn'\]"):
        ax = plot.disk(grid_vectors, color={"n0": 1, "n1": 2, "unicorn": 3}, labels=0, ax=Figure())
    assert "Values for unknown items are left out (1)." in caption(ax)


@pytest.mark.parametrize(
    ("color", "message"),
    [
        ({"Seizur": 1, "unicorn": 2, "n5": 3}, "2 of the 3 keys.*did you mean 'n0'"),
        ({"n1": 1, "old1": 2}, "'n1' and 'old1' name the same node"),
        ({"Twin": 1}, "belongs to 2 nodes"),
        ({"n0": 1.5, "n1": "n/a"}, "mixes numbers and classes"),
        ({"n0": [1, 2]}, "no number and no class"),
        ({"n0": np.nan}, "no value for any node"),
        ({"n0": np.inf}, "no finite number"),
        (keyed(f"{number}.5" for number in range(30)), "look like numbers"),
        ("red", "must be a mapping"),
        (list(range(40)), "must be a mapping"),
    ],
)
def test_bad_values_are_refused_before_anything_is_drawn(grid_vectors, color, message):
    figure = Figure()
    with pytest.raises(ValueError, match=message):
        plot.disk(grid_vectors, color=color, ax=figure)
    assert figure.axes == []


def test_a_table_repeated_keys_and_highlights_are_refused(grid_vectors):
    pandas = pytest.importorskip("pandas")
    repeated = pandas.Series([1, 2], ["n0", "n0"])
    with pytest.raises(ValueError, match=r"several values.*groupby"):
        coloured(grid_vectors, repeated)
    with pytest.raises(ValueError, match="one column"):
        coloured(grid_vectors, repeated.to_frame())
    with pytest.raises(ValueError, match="only one of them"):
        plot.disk(grid_vectors, color={"n0": 1}, highlight="n1", ax=Figure())


@pytest.mark.parametrize(
    ("numbers", "ticks", "is_logarithmic"),
    [
        ([0.25] * 3, ["0.25"], False),
        ([0.3, 0.1 + 0.2], ["0.3"], False),
        ([1, 2, 250], ["1", "2", "250"], False),
        (np.linspace(0, 1, 30), ["0", "0.2", "0.4", "0.6", "0.8", "1"], False),
        (np.arange(1990, 2021), ["1990", "1995", "2000", "2005", "2010", "2015", "2020"], False),
        (np.geomspace(1e-30, 1, 30), ["1e-30", "1e-26", "1e-22", "1e-18", "1e-14", "1e-10", "1e-06", "0.01"], True),
        ([*range(20), 20_000], ["0", "10", "100", "1000", "10,000"], True),
    ],
)
def test_the_scale_suits_the_numbers(numbers, ticks, is_logarithmic):
    bar = colour_bar(np.array(numbers, float))
    assert list(bar.ticks.values()) == ticks
    assert bar.is_logarithmic == is_logarithmic


def test_zero_has_the_middle_colour_if_there_are_both_signs():
    bar = colour_bar(np.linspace(-1, 4, 50))
    low, zero, high = (bar.colours[number] for number in bar.bins_of(np.array([-1, 0, 4])))
    assert high == DIVERGING[-1]
    assert contrasts([zero, DIVERGING[3]])[0, 1] < 0.01
    assert contrasts([low, DIVERGING[2]])[0, 1] < 0.05


def test_a_dozen_whole_numbers_can_be_told_apart():
    colours = colour_bar(np.arange(12.0)).colours
    assert (contrasts([*colours, LIGHT_GREY]) + np.eye(13)).min() > 0.05


def test_infinity_is_not_shown_as_a_step():
    bar = colour_bar(np.array([1, 2, np.inf]))
    assert bar.bins_of(np.array([-np.inf, np.inf])).tolist() == [0, 63]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e200, 1e200) | st.integers(-20, 20), min_size=1, max_size=30))
def test_any_numbers_lie_in_their_bins_on_a_bar_with_true_ticks(numbers):
    numbers = np.array(numbers, float)
    bar = colour_bar(numbers)
    bins = bar.bins_of(numbers)
    assert len(bar.edges) == len(bar.colours) + 1
    assert (np.diff(bar.edges) > 0).all()
    assert ((bar.edges[bins] <= numbers) & (numbers <= bar.edges[bins + 1])).all()
    assert len(set(bar.ticks.values())) == len(bar.ticks) > 0
    for tick, text in bar.ticks.items():
        assert float(text.replace(",", "")) == pytest.approx(tick, rel=1e-5)


def test_numbers_are_written_plainly():
    numbers = [2024.0, 12345.678, 79691178.99, 0.000012345678, -0.0, np.inf]
    assert list(map(number_text, numbers)) == ["2024", "12,345.7", "79,691,179", "1.23457e-05", "0", "inf"]
