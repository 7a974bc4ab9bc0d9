"""The text of a picture: nodes' names, and captions for a reader who knows no geometry."""

import re

from .colouring import Colouring
from .scene import Scene

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MAX_NAME_LENGTH = 44
_FOLD_ABOVE_LENGTH = 16  # a longer label takes two lines, as a compact one finds room more often
_GEOMETRY_ADJECTIVES = {"poincare": "hyperbolic", "euclidean": "Euclidean"}


def short_name(scene: Scene, node: int, max_length: int = _MAX_NAME_LENGTH) -> str:
    """Return a node's name as one short line."""
    name = _UNPRINTABLE.sub(" ", scene.name(node))
    if len(name) <= max_length:
        return name
    return name[: max_length - 1] + "…"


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
    if scene.is_hierarchy and colouring.heads:
        return f"{dots}, with a line to its parent. Colours mark branches."
    if scene.is_hierarchy:
        return f"{dots}, with a line to its parent."
    if len(scene.links.children) > 0:
        return f"{dots}, with lines to its neighbours."
    return f"{dots}."


def disk_caption(scene: Scene, colouring: Colouring, centre: int | None, rescale: bool) -> str:
    middle = "the middle" if centre is None else short_name(scene, centre)
    sentences = [describe_marks(scene, colouring)]

    if centre is not None:
        sentences.append(f"The view is from {middle}.")
    elif scene.is_hierarchy:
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
    return " ".join(sentences)


def tsne_caption(scene: Scene, colouring: Colouring) -> str:
    adjective = _GEOMETRY_ADJECTIVES[scene.kv.geometry]
    return (
        f"{describe_marks(scene, colouring)} Items that are close in the model lie together; wide gaps mean little "
        f"(t-SNE of {adjective} distances in {scene.kv.vector_size} dimensions)."
    )
