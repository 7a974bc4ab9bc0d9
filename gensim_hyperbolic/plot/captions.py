"""The text of a picture: nodes' names, and captions for a reader who knows no geometry."""

import math
import re

from .colouring import Colouring
from .scene import Scene

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MAX_NAME_LENGTH = 44
_MAX_LEGEND_NAME_LENGTH = 90
_TELLING_LENGTH = 40  # a longer name keeps so much around the place where it parts from the others
_FOLD_ABOVE_LENGTH = 16  # a longer label takes two lines, as a compact one finds room more often
_GEOMETRY_ADJECTIVES = {"poincare": "hyperbolic", "euclidean": "Euclidean"}


def short_name(scene: Scene, node: int) -> str:
    """Return a node's name as one short line."""
    return _cut(_one_line(scene.name(node)), _MAX_NAME_LENGTH)


def legend_names(names: list[str]) -> list[str]:
    """Return the names as single lines. A very long one is cut, but keeps what tells it from the others."""
    lines = [_one_line(name) for name in names]
    shortened = [_telling_part(line, lines) for line in lines]
    if len(set(shortened)) < len(set(lines)):
        return lines
    return shortened


def _telling_part(name: str, names: list[str]) -> str:
    shared = max((_shared_length(name, other) for other in names if other != name), default=0)
    if len(name) <= _MAX_LEGEND_NAME_LENGTH or shared < _MAX_LEGEND_NAME_LENGTH - _TELLING_LENGTH:
        return _cut(name, _MAX_LEGEND_NAME_LENGTH)
    start = shared - _TELLING_LENGTH // 4
    return _cut(name, _TELLING_LENGTH) + _cut(name[start:], _TELLING_LENGTH)


def _shared_length(name: str, other: str) -> int:
    """Return how many characters two names start with alike."""
    differences = (position for position, pair in enumerate(zip(name, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(name), len(other)))


def _one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _cut(text: str, max_length: int) -> str:
    if len(text) <= max_length:
        return text
    return text[: max_length - 1] + "…"


def key_title(colouring: Colouring) -> str:
    """Return the title of the legend or the colour bar, which may be empty."""
    if colouring.values is None:
        return ""
    title = _cut(_one_line(colouring.values.title), _MAX_LEGEND_NAME_LENGTH)
    if colouring.bar is None or not colouring.bar.is_logarithmic:
        return title
    return f"{title} (log scale)" if title else "log scale"


def folded(name: str) -> str:
    """Break a long name at the space nearest its middle."""
    spaces = [position for position, character in enumerate(name) if character == " "]
    if len(name) <= _FOLD_ABOVE_LENGTH or not spaces:
        return name
    middle = (len(name) - 1) / 2
    cut = min(spaces, key=lambda position: abs(position - middle))
    return f"{name[:cut]}\n{name[cut + 1 :]}"


def describe_marks(scene: Scene, colouring: Colouring) -> str:
    """Say what the dots, lines and colours are."""
    dots = f"Each dot is one of {len(scene):,} items" if len(scene) > 1 else "The dot is the only item"
    if scene.is_hierarchy:
        dots += ", with a line to its parent"
    elif len(scene.links.children) > 0:
        dots += ", with lines to its neighbours"
    return " ".join([f"{dots}.", *_describe_colours(scene, colouring)])


def _describe_colours(scene: Scene, colouring: Colouring) -> list[str]:
    sentences = []
    values = colouring.values
    if values is not None:
        if len(values.by_node) < len(scene):
            sentences.append(f"Dots without a value are grey ({len(scene) - len(values.by_node):,}).")
        if values.classes is None and any(map(math.isinf, values.by_node.values())):
            sentences.append("Infinite values have the colour of the bar's end.")
        if values.unknown_count > 0:
            sentences.append(f"Values for unknown items are left out ({values.unknown_count:,}).")
    elif scene.is_hierarchy and colouring.heads:
        sentences.append("Colours mark branches.")
    return sentences


def _describe_overlap(scene: Scene, colouring: Colouring) -> list[str]:
    if sum(entry.node_count for entry in colouring.legend) <= len(scene):
        return []
    return ["An item in several groups counts in each, but has one colour."]


def disk_caption(scene: Scene, colouring: Colouring, centre: int | None, rescale: bool) -> str:
    middle = "the middle" if centre is None else short_name(scene, centre)
    sentences = [describe_marks(scene, colouring)]

    if centre is not None:
        sentences.append(f"The view is from {middle}.")
    elif scene.is_hierarchy and scene.norms_tell_depth:
        sentences.append("Broad items lie near the middle, and specific ones further out.")

    if rescale:
        sentences.append(
            f"The disk is stretched to show depth; the numbered rings give the true distance from {middle}."
        )
    else:
        sentences.append("The disk is at true scale, so distant items crowd at the rim.")

    if scene.kv.vector_size > 2:
        slices = "each branch gets its own slice" if scene.is_hierarchy else "similar items share a slice"
        sentences.append(f"Flattened from {scene.kv.vector_size} dimensions: {slices}.")
    elif rescale and centre is not None:
        sentences.append("Items are fanned out, in their true order.")
    return " ".join(sentences + _describe_overlap(scene, colouring))


def tsne_caption(scene: Scene, colouring: Colouring) -> str:
    adjective = _GEOMETRY_ADJECTIVES[scene.kv.geometry]
    method = (
        "Items that are close in the model lie together; wide gaps mean little "
        f"(t-SNE of {adjective} distances in {scene.kv.vector_size} dimensions)."
    )
    return " ".join([describe_marks(scene, colouring), method, *_describe_overlap(scene, colouring)])
