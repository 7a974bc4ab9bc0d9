"""Says how to read a picture, to someone who knows no geometry."""

from .colouring import Colouring
from .naming import short_name
from .scene import Scene

_ADJECTIVES = {"poincare": "hyperbolic", "euclidean": "Euclidean"}


def key(scene: Scene, colouring: Colouring) -> str:
    """What the dots, lines and colours are."""
    dots = f"Each dot is one of {len(scene):,} items" if len(scene) > 1 else "The dot is the only item"
    if scene.is_hierarchy:
        return f"{dots}, with a line to its parent." + " Colours mark branches." * bool(colouring.heads)
    return f"{dots}, with lines to its neighbours." if len(scene.links[0]) else f"{dots}."


def for_disk(scene: Scene, colouring: Colouring, centre: int | None, rescale: bool) -> str:
    middle = "the middle" if centre is None else short_name(scene, centre)
    parts = [key(scene, colouring)]
    if centre is not None:
        parts.append(f"The view is from {middle}.")
    elif scene.is_hierarchy:
        parts.append("Broad items lie near the middle, and specific ones further out.")
    if rescale:
        parts.append(f"The disk is stretched to show depth; the numbered rings give the true distance from {middle}.")
    else:
        parts.append("The disk is at true scale, so distant items crowd at the rim.")
    if scene.kv.vector_size > 2:
        order = "each branch gets its own slice" if scene.is_hierarchy else "similar items share a slice"
        parts.append(f"Flattened from {scene.kv.vector_size} dimensions: {order}.")
    elif rescale and centre is not None:
        parts.append("Items are fanned out, in their true order.")
    return " ".join(parts)


def for_map(scene: Scene, colouring: Colouring) -> str:
    source = f"t-SNE of {_ADJECTIVES[scene.kv.geometry]} distances in {scene.kv.vector_size} dimensions"
    return f"{key(scene, colouring)} Items that are close in the model lie together; wide gaps mean little ({source})."
