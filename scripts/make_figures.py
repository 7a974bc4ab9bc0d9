"""Draws the pictures in docs/images: the README's, the manual's, and the figures of Tsai (2018).

Needs the extras `plot` and `networkx`, pandas, and football.gml and pantheria_mass.csv in ../shared/data. The
screenshot of the explorer also needs Chromium, and is left as it is without one.
"""

import argparse
import io
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, geometry, plot, read_relations, wordnet
from gensim_hyperbolic.core.aliases import FloatArray
from gensim_hyperbolic.core.files import replacing

IMAGES = Path(__file__).parents[1] / "docs" / "images"
DATA = Path(__file__).parents[2] / "shared" / "data"
MAMMAL = "mammal.n.01"
SIZES = (2, 3, 5, 10, 25, 50, 100, 200)


class Space(NamedTuple):
    geometry: str
    label: str
    colour: str


BALL = Space("poincare", "Poincaré ball", "#2f6fc1")
FLAT = Space("euclidean", "Euclidean space", "#ee7f1b")
SPACES = (BALL, FLAT)


@cache
def trained(root: str | None, size: int, space: Space = BALL) -> PoincareModel:
    """Return a model of the nouns under `root`, or of all nouns, with default settings and plain words as labels."""
    model = PoincareModel(wordnet.relations(root), size=size, geometry=space.geometry).train()
    model.kv.labels = {key: plain_word(key) for key in model.kv.index_to_key}
    return model


def plain_word(synset: str) -> str:
    """Turn a name such as "hunting_dog.n.01" into "hunting dog"."""
    lemma, _, _ = synset.rsplit(".", 2)
    return lemma.replace("_", " ")


def add_hero_disk(figure: Figure, left: float, model: PoincareModel, name: str, labels: int) -> None:
    ax = figure.add_axes((0, 0, 1, 0.88))  # wide at first, so that the legend does not make the text smaller
    plot.disk(model.kv, model.train_data, ax=ax, labels=labels)
    ax.get_legend().remove()
    ax.set_position((left, 0, 0.5, 0.955))
    ax.set_title(f"WordNet's {len(model.kv):,} {name}", size=16, pad=0)


def hero() -> Figure:
    """Draw the nouns and the mammals side by side, for the top of the README."""
    figure = Figure((15, 8.2), dpi=120)
    add_hero_disk(figure, left=0, model=trained(None, 10), name="nouns", labels=55)
    add_hero_disk(figure, left=0.5, model=trained(MAMMAL, 10), name="mammals", labels=70)
    return figure


def mammal_disk(size: int, **options: object) -> Figure:
    model = trained(MAMMAL, size)
    return plot.disk(model.kv, model.train_data, **options).figure


def mammal_tsne(**options: object) -> Figure:
    model = trained(MAMMAL, 25)
    return plot.tsne(model.kv, model.train_data, **options).figure


def chart_figure(chart_count: int = 1) -> Figure:
    """Return an empty figure with room for so many charts in a row."""
    return Figure((5.2 * chart_count, 4), layout="constrained")


def geodesic(start: FloatArray, end: FloatArray) -> FloatArray:
    """Return 50 points along the shortest path in the ball."""
    tangent = geometry.log0(geometry.mobius_add(-start, end))
    shares = np.linspace(0, 1, 50)[:, None]
    return geometry.mobius_add(start, geometry.exp0(shares * tangent))


def draw_line(ax: Axes, points: FloatArray, style: str = "-", **options: object) -> None:
    ax.plot(points[:, 0], points[:, 1], style, **options)


def draw_shortest_paths(ax: Axes, x_direction: FloatArray, y_direction: FloatArray) -> None:
    ax.add_patch(Circle((0, 0), 1, fill=False, color="grey"))
    draw_line(ax, np.array([x_direction, [0, 0], y_direction]), ":", color="grey")
    for norm in (0.3, 0.55, 0.75, 0.95):
        x = norm * x_direction
        y = norm * y_direction
        draw_line(ax, geodesic(x, y), color=BALL.colour)
        draw_line(ax, np.array([x, y]), "o--", color=FLAT.colour, markerfacecolor="black", markeredgewidth=0)
    places = {"x": 1.09 * x_direction, "y": 1.09 * y_direction, "O": (0, -0.09)}
    for name, place in places.items():
        ax.text(place[0], place[1], name, ha="center", va="center")
    ax.set(aspect="equal", xlim=(-1.05, 1.05), ylim=(-0.25, 1.1))
    ax.set_title("Pairs moving outward, and their shortest paths")
    ax.set_axis_off()


def draw_distance_ratios(ax: Axes, x_direction: FloatArray, y_direction: FloatArray) -> None:
    norms = 1 - np.geomspace(0.999, 1e-15, 600)
    x = np.outer(norms, x_direction)
    y = np.outer(norms, y_direction)
    for space in SPACES:
        ratios = geometry.distance_ratio(x, y, geometry=space.geometry)
        ax.plot(norms, ratios, color=space.colour, label=space.label)
    ax.set(xlabel="norm of x and y", ylabel="d(x, y) / (d(x, O) + d(y, O))", ylim=(0.4, 1.02))
    ax.set_title("The direct way against the way through O")
    ax.legend(loc="upper left")


def distance_ratio() -> Figure:
    """Show that the shortest path of two far points passes near the origin, as in a tree."""
    figure = chart_figure(2)
    left, right = figure.subplots(1, 2)
    x_direction = np.array([-0.5, 0.75**0.5])  # the two are 60 degrees apart
    y_direction = np.array([0.5, 0.75**0.5])
    draw_shortest_paths(left, x_direction, y_direction)
    draw_distance_ratios(right, x_direction, y_direction)
    return figure


def draw_growth(ax: Axes, title: str, formula: Callable[..., FloatArray]) -> None:
    radii = np.linspace(0, 5, 200)
    for space in SPACES:
        ax.plot(radii, formula(radii, geometry=space.geometry), color=space.colour, label=space.label)
    ax.set(xlabel="radius", title=title)
    ax.legend()


def growth() -> Figure:
    """Show that room in the ball grows exponentially with the radius."""
    figure = chart_figure(2)
    left, right = figure.subplots(1, 2)
    draw_growth(left, "Length of a circle", geometry.circle_length)
    draw_growth(right, "Area of a disc", geometry.disc_area)
    return figure


def loss() -> Figure:
    figure = chart_figure()
    ax = figure.subplots()
    for space in SPACES:
        losses = trained(MAMMAL, 25, space).losses
        epochs = np.arange(1, len(losses) + 1)
        ax.plot(epochs, losses, color=space.colour, label=space.label)
    ax.set(xlabel="epoch", ylabel="mean loss of a pair", title="Loss: the mammals in 25 dimensions", yscale="log")
    ax.locator_params("x", integer=True)
    ax.legend()
    return figure


def map_by_dimension() -> Figure:
    figure = chart_figure()
    ax = figure.subplots()
    for space in SPACES:
        models = [trained(MAMMAL, size, space) for size in SIZES]
        scores = [ReconstructionEvaluation(model.train_data, model.kv).evaluate()["MAP"] for model in models]
        ax.plot(SIZES, scores, "o-", color=space.colour, label=space.label)
    ax.set(xscale="log", xlabel="dimensions", ylabel="MAP", ylim=(0, 1.04), title="Reconstruction of the mammals")
    ax.set_xticks(SIZES, [str(size) for size in SIZES])
    ax.minorticks_off()
    ax.legend(loc="lower right")
    return figure


def explorer() -> bytes | None:
    """Return a screenshot of the nouns' explorer as PNG, or None if there is no Chromium."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        return None
    model = trained(None, 2)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "nouns.html")
        screenshot = Path(folder, "shot.png")
        plot.save_explorer(page, model.kv, model.train_data, title="WordNet nouns")
        command = [
            browser,
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            "--window-size=1300,900",
            f"--user-data-dir={folder}",
            f"--screenshot={screenshot}",
            page.as_uri(),
        ]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return screenshot.read_bytes()


def masses() -> Figure:
    import pandas  # which only this figure needs

    table = pandas.read_csv(DATA / "pantheria_mass.csv")
    relations = read_relations(table, levels=["order", "family", "genus"])
    model = PoincareModel(relations, size=10).train()
    return plot.disk(model.kv, relations, color=table.groupby("genus")["grams"].median()).figure


def football() -> Figure:
    model = PoincareModel(DATA / "football.gml", size=2).train()
    figure = Figure(figsize=(9, 9.7), dpi=120)
    plot.disk(model.kv, model.train_data, ax=figure)
    return figure


FIGURES: dict[str, Callable[[], Figure | bytes | None]] = {
    "hero": hero,
    "disk": lambda: mammal_disk(size=2),
    "centred": lambda: mammal_disk(size=2, center="dog.n.01"),
    "projection": lambda: mammal_disk(size=10),
    "explorer": explorer,
    "masses": masses,
    "football": football,
    "tsne-dog": lambda: mammal_tsne(highlight="dog.n.01", labels=20),
    "tsne-cat": lambda: mammal_tsne(highlight="cat.n.01", labels=20),
    "tsne-random": lambda: mammal_tsne(random_labels=45),
    "distance-ratio": distance_ratio,
    "growth": growth,
    "loss": loss,
    "map-by-dimension": map_by_dimension,
}


def save(picture: Figure | bytes, path: Path) -> None:
    """Save a figure or a PNG image with a palette of 256 colours, which cuts the file to about a third."""
    if isinstance(picture, Figure):
        png = io.BytesIO()
        picture.savefig(png, format="png")
    else:
        png = io.BytesIO(picture)
    image = Image.open(png).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    with replacing(path, "wb") as file:
        image.save(file, "png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(FIGURES)}")
    parser.add_argument("-o", "--output", type=Path, default=IMAGES)
    arguments = parser.parse_args()
    unknown = set(arguments.names) - set(FIGURES)
    if unknown:
        parser.error(f"no figure is called {', '.join(sorted(unknown))}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False})
    for name in arguments.names or FIGURES:
        path = arguments.output / f"{name}.png"
        picture = FIGURES[name]()
        if picture is None:
            print(f"{path}: skipped, for want of Chromium", flush=True)
        else:
            save(picture, path)
            print(f"{path}: saved", flush=True)


if __name__ == "__main__":
    main()
