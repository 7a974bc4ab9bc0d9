"""Reads a picture back from its axes."""

import itertools

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Annotation


def drawn(picture, model, **options):
    ax = picture(model.kv, model.train_data, ax=Figure((15, 9.7)), **options)
    ax.figure.draw_without_rendering()
    return ax


def labels(ax):
    return [text for text in ax.texts if isinstance(text, Annotation) and text.get_visible()]


def label_places(ax):
    return {label.get_text().replace("\n", " "): np.array(label.xy) for label in labels(ax)}


def overlaps(ax):
    boxes = [label.get_window_extent() for label in labels(ax)]
    return sum(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def caption(ax):
    return ax.get_xlabel().replace("\n", " ")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def dots(ax, colour=None):
    lines = [line for line in ax.lines if line.get_gid() == "nodes" and colour in (None, line.get_color())]
    return np.concatenate([line.get_xydata() for line in lines])


def link_runs(ax):
    (links,) = (collection for collection in ax.collections if collection.get_gid() == "links")
    return [run for path in links.get_paths() for run in np.split(path.vertices, np.flatnonzero(path.codes == 1)[1:])]


def colours_by_key(ax, kv):
    """The colour of each node's dot, in a true disk of two dimensions."""
    colours = {}
    for line in ax.lines:
        if line.get_gid() == "nodes":
            for place in line.get_xydata():
                colours[kv.index_to_key[np.linalg.norm(kv.vectors - place, axis=1).argmin()]] = line.get_color()
    return colours
