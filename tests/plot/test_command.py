from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from gensim_hyperbolic import PoincareModel

from .conftest import AWKWARD_NAMES


def svg_texts(path="out.svg"):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def plot_of(command):
    def run(model, *options, output="out.svg"):
        model.save("saved.model")
        status, _, errors = command("plot", "saved.model", *options, "-o", output)
        return status, errors

    return run


@pytest.mark.parametrize(
    ("output", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.jpg", b"\xff\xd8"), ("a.html", b"<!DOCTYPE")]
)
def test_the_extension_picks_the_format(plot_of, awkward_model, output, start):
    assert plot_of(awkward_model, output=output) == (0, "")
    assert Path(output).read_bytes().startswith(start)


def test_names_are_text_in_svg(plot_of, awkward_model):
    assert plot_of(awkward_model) == (0, "")
    assert set(AWKWARD_NAMES) <= set(svg_texts())


def test_control_characters_and_long_names_leave_the_svg_valid(plot_of):
    assert plot_of(PoincareModel([("a\x01\nb", "x" * 500)], size=2).train()) == (0, "")
    assert {"a  b", "x" * 43 + "…"} <= set(svg_texts())


def test_options_reach_the_picture(plot_of, plane_model):
    options = "--center", "dog.n.01", "--highlight", "corgi.n.01", "--label-node", "dog.n.01", "--true-scale"
    assert plot_of(plane_model, *options) == (0, "")
    *note, label, highlighted, other = svg_texts()
    assert "The view is from dog.n.01. The disk is at true scale" in " ".join(note)
    assert [label, highlighted, other] == ["dog.n.01", "corgi.n.01 (3)", "other (1,179)"]


def test_the_picture_suits_the_model(plot_of, ring_model):
    flat = PoincareModel(ring_model.train_data, size=2, directed=False, geometry="euclidean").train()
    for model, options, expected in [
        (ring_model, [], "t-SNE of hyperbolic"),
        (ring_model, ["--disk"], "similar items share a slice"),
        (flat, [], "t-SNE of Euclidean"),
    ]:
        assert plot_of(model, *options) == (0, "")
        assert expected in " ".join(svg_texts())
    for status, errors in (plot_of(flat, "--disk"), plot_of(flat, output="a.html")):
        assert status == 1
        assert "these vectors are Euclidean" in errors


def test_vectors_alone_are_drawn_with_or_without_a_file_of_relations(plot_of, awkward_model):
    assert plot_of(awkward_model.kv) == (0, "")
    assert "café" in svg_texts()
    assert "café (1)" not in svg_texts()
    awkward_model.train_data.save("pairs.tsv")
    assert plot_of(awkward_model.kv, "pairs.tsv") == (0, "")
    assert "café (1)" in svg_texts()


@pytest.mark.parametrize(
    ("options", "output", "message"),
    [
        ([], "a.txt", "must end in"),
        ([], "nowhere/a.png", "folder does not exist"),
        (["--center", "cafe"], "a.png", "did you mean 'café'"),
        (["--tsne", "--center", "café"], "a.png", "--center does not apply"),
        (["--labels", "0"], "a.html", "--labels does not apply"),
    ],
)
def test_mistakes_get_one_line(plot_of, awkward_model, options, output, message):
    status, errors = plot_of(awkward_model, *options, output=output)
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert not Path(output).exists()


def test_a_failure_leaves_the_earlier_picture(plot_of, awkward_model, monkeypatch):
    def fail(figure, file, **options):
        file.write(b"half")
        raise OSError("disk full")

    Path("out.svg").write_text("earlier")
    monkeypatch.setattr(Figure, "savefig", fail)
    assert plot_of(awkward_model)[0] == 1
    assert Path("out.svg").read_text() == "earlier"
