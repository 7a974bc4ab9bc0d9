"""Draws the pictures in docs/images: the README's, the manual's, and the figures of Tsai (2018).

Needs the extra `plot`. The screenshot of the explorer also needs Chromium, and is left as it is without one.
"""

import argparse
import io
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, geometry, plot, wordnet
from gensim_hyperbolic.core.files import replacing

MAMMAL = "mammal.n.01"
SPACES = {"poincare": ("Poincaré ball", "#2f6fc1"), "euclidean": ("Euclidean space", "#ee7f1b")}
SIZES = (2, 3, 5, 10, 25, 50, 100, 200)


@cache
def trained(root: str | None, size: int, space: str = "poincare") -> PoincareModel:
    """A model with default settings, whose labels are plain words."""
    model = PoincareModel(wordnet.relations(root), size=size, geometry=space).train()
    model.kv.labels = {key: key.rsplit(".", 2)[0].replace("_", " ") for key in model.kv.index_to_key}
    return model


def draw(
    picture: Callable[..., Axes], root: str | None, size: int, ax: Axes | None = None, **options: object
) -> Figure:
    model = trained(root, size)
    return picture(model.kv, model.train_data, ax=ax or Figure(), **options).figure


def hero() -> Figure:
    figure = Figure((15, 8.2), dpi=120)
    for place, (root, name, labels) in enumerate([(None, "nouns", 55), (MAMMAL, "mammals", 70)]):
        ax = figure.add_axes((place / 2, 0.075, 0.5, 0.88))
        draw(plot.disk, root, 10, ax, labels=labels)
        ax.get_legend().remove()
        ax.set_title(f"WordNet's {len(trained(root, 10).kv):,} {name}", size=16, pad=0)
    return figure


def mammal_map(**options: object) -> Figure:
    return draw(plot.tsne, MAMMAL, 25, **options)


def charts(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((5.2 * count, 4), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def distance_ratio() -> Figure:
    figure, (disk, chart) = charts(2)
    directions = np.array([[-0.5, 0.75**0.5], [0.5, 0.75**0.5]])
    disk.add_patch(Circle((0, 0), 1, fill=False, color="grey"))
    disk.plot(*np.array([directions[0], [0, 0], directions[1]]).T, ":", color="grey")
    for norm in (0.3, 0.55, 0.75, 0.95):
        x, y = norm * directions
        steps = np.linspace(0, 1, 50)[:, None] * geometry.log0(geometry.mobius_add(-x, y))
        disk.plot(*geometry.mobius_add(x, geometry.exp0(steps)).T, color=SPACES["poincare"][1])
        disk.plot(*np.array([x, y]).T, "o--", color=SPACES["euclidean"][1], markerfacecolor="black", markeredgewidth=0)
    for name, place in {"x": 1.09 * directions[0], "y": 1.09 * directions[1], "O": (0, -0.09)}.items():
        disk.text(*place, name, ha="center", va="center")
    disk.set(
        aspect="equal", xlim=(-1.05, 1.05), ylim=(-0.25, 1.1), title="Pairs moving outward, and their shortest paths"
    )
    disk.set_axis_off()

    norms = 1 - np.geomspace(0.999, 1e-15, 600)
    for space, (name, colour) in SPACES.items():
        ratios = geometry.distance_ratio(*(norms[:, None] * direction for direction in directions), geometry=space)
        chart.plot(norms, ratios, color=colour, label=name)
    chart.set(xlabel="norm of x and y", ylabel="d(x, y) / (d(x, O) + d(y, O))", ylim=(0.4, 1.02))
    chart.set_title("The direct way against the way through O")
    chart.legend(loc="upper left")
    return figure


def growth() -> Figure:
    figure, axes = charts(2)
    radii = np.linspace(0, 5, 200)
    for ax, (title, formula) in zip(
        axes, {"Length of a circle": geometry.circle_length, "Area of a disc": geometry.disc_area}.items(), strict=True
    ):
        for space, (name, colour) in SPACES.items():
            ax.plot(radii, formula(radii, geometry=space), color=colour, label=name)
        ax.set(xlabel="radius", title=title)
        ax.legend()
    return figure


def loss() -> Figure:
    figure, (ax,) = charts(1)
    for space, (name, colour) in SPACES.items():
        losses = trained(MAMMAL, 25, space).losses
        ax.plot(np.arange(1, len(losses) + 1), losses, color=colour, label=name)
    ax.set(xlabel="epoch", ylabel="mean loss of a pair", title="Loss: the mammals in 25 dimensions", yscale="log")
    ax.locator_params("x", integer=True)
    ax.legend()
    return figure


def map_by_dimension() -> Figure:
    figure, (ax,) = charts(1)
    for space, (name, colour) in SPACES.items():
        models = [trained(MAMMAL, size, space) for size in SIZES]
        scores = [ReconstructionEvaluation(model.train_data, model.kv).evaluate()["MAP"] for model in models]
        ax.plot(SIZES, scores, "o-", color=colour, label=name)
    ax.set(xscale="log", xlabel="dimensions", ylabel="MAP", ylim=(0, 1.04), title="Reconstruction of the mammals")
    ax.set_xticks(SIZES, map(str, SIZES))
    ax.minorticks_off()
    ax.legend(loc="lower right")
    return figure


def explorer() -> bytes | None:
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        return None
    model = trained(None, 2)
    with tempfile.TemporaryDirectory() as folder:
        page, shot = Path(folder, "nouns.html"), Path(folder, "shot.png")
        plot.save_explorer(page, model.kv, model.train_data, title="WordNet nouns")
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1300,900"]
        options += [f"--user-data-dir={folder}", f"--screenshot={shot}"]
        subprocess.run([browser, *options, page.as_uri()], check=True, capture_output=True, timeout=120)
        return shot.read_bytes()


FIGURES: dict[str, Callable[[], Figure | bytes | None]] = {
    "hero": hero,
    "disk": lambda: draw(plot.disk, MAMMAL, 2),
    "centred": lambda: draw(plot.disk, MAMMAL, 2, center="dog.n.01"),
    "projection": lambda: draw(plot.disk, MAMMAL, 10),
    "explorer": explorer,
    "tsne-dog": lambda: mammal_map(highlight="dog.n.01", labels=20),
    "tsne-cat": lambda: mammal_map(highlight="cat.n.01", labels=20),
    "tsne-random": lambda: mammal_map(random_labels=45),
    "distance-ratio": distance_ratio,
    "growth": growth,
    "loss": loss,
    "map-by-dimension": map_by_dimension,
}


def save(picture: Figure | bytes, path: Path) -> None:
    """With a palette, which makes the file about a third of the size."""
    drawn = io.BytesIO(b"" if isinstance(picture, Figure) else picture)
    if isinstance(picture, Figure):
        picture.savefig(drawn, format="png")
    with replacing(path, "wb") as file:
        Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(file, "png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(FIGURES)}")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(FIGURES):
        parser.error(f"no figure is called {', '.join(sorted(unknown))}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False})
    for name in arguments.names or FIGURES:
        picture, path = FIGURES[name](), arguments.output / f"{name}.png"
        if picture is not None:
            save(picture, path)
        print(f"{path}: {'skipped, for want of Chromium' if picture is None else 'saved'}", flush=True)


if __name__ == "__main__":
    main()
