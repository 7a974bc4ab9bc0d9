"""Turns links into runs of points. A link is left out if others of the same style would hide it."""

from typing import NamedTuple

import numpy as np

from ..core.adjacency import starts_of
from ..core.aliases import BoolArray, FloatArray, IntArray
from .projection import Polar

_FINEST_TURN = 0.002  # radians; about a pixel at the rim
_FINEST_STEP = 0.2  # in hyperbolic distance
_STEPS_FOR_SHORT_LINK = 12  # even a short link may take this many, if it turns
_MAX_STEPS = 96
_BOW = 0.9  # an arc is a geodesic of a disk a little wider than the page, so that it does not dive to the middle
_TINY = 1e-9  # stands in for a length or a radius of 0


class Curves(NamedTuple):
    """The points of all links, one link after another."""

    links: IntArray  # the link that each point is on
    radii: FloatArray
    angles: FloatArray


def geodesics(first: Polar, last: Polar, lengths: FloatArray, styles: IntArray) -> Curves:
    """Return the geodesics between the ends of the links, whose hyperbolic lengths are given.

    On the hyperboloid, the geodesic of length d from a to b is (sinh((1 - t) d) a + sinh(t d) b) / sinh d.
    """
    lengths = np.maximum(lengths, _TINY)
    turns = _turns(first, last)
    dips = (lengths - np.abs(last.radii - first.radii)) / 2  # about how far it sinks below its inner end
    inner_radii = np.maximum(0, np.minimum(first.radii, last.radii) - dips)
    outer_radii = np.maximum(first.radii, last.radii)
    is_visible = _is_visible(inner_radii, outer_radii, first.angles, turns, styles)

    steps_for_shape = np.abs(turns) / _FINEST_TURN + np.where(dips > 1, 1.5 * dips, 0)
    steps_for_length = np.maximum(lengths / _FINEST_STEP, _STEPS_FOR_SHORT_LINK)
    links, shares = _sample(np.minimum(steps_for_shape, steps_for_length), is_visible)

    # The x axis runs through each link's first end.
    from_first = (np.sinh(first.radii) / np.sinh(lengths))[links] * np.sinh((1 - shares) * lengths[links])
    from_last = (np.sinh(last.radii) / np.sinh(lengths))[links] * np.sinh(shares * lengths[links])
    x = from_first + from_last * np.cos(turns)[links]
    y = from_last * np.sin(turns)[links]
    return Curves(links, radii=np.arcsinh(np.hypot(x, y)), angles=first.angles[links] + np.arctan2(y, x))


def arcs(first: Polar, last: Polar, styles: IntArray) -> Curves:
    """Return curves that bow toward the middle, between ends whose radii are those on the page, up to 1.

    They are for the edges of a network, whose ends often have like radii: spirals would all run round one ring.
    """
    first = Polar(2 * np.arctanh(_BOW * first.radii), first.angles)
    last = Polar(2 * np.arctanh(_BOW * last.radii), last.angles)
    # This is the hyperbolic law of cosines.
    along = np.sinh((first.radii - last.radii) / 2) ** 2
    across = np.sinh(first.radii) * np.sinh(last.radii) * np.sin(_turns(first, last) / 2) ** 2
    curves = geodesics(first, last, 2 * np.arcsinh(np.sqrt(along + across)), styles)
    return curves._replace(radii=np.tanh(curves.radii / 2) / _BOW)


def spirals(first: Polar, last: Polar, styles: IntArray) -> Curves:
    """Return smooth curves that turn near their inner end.

    They are for angles that are not the model's own, under which geodesics mean nothing.
    """
    inner, outer = _inner_and_outer(first, last)
    turns = _turns(inner, outer)
    is_visible = _is_visible(inner.radii, outer.radii, inner.angles, turns, styles)
    links, shares = _sample(np.sqrt(np.abs(turns) / _FINEST_TURN) * 1.5, is_visible)
    shares **= 2  # finer steps where it turns

    # The nearer to the centre a curve starts, the sooner it turns. From the centre itself it is a ray.
    sharpness = 1.5 + outer.radii / np.maximum(inner.radii, _TINY)
    turned = turns[links] * (1 - (1 - shares) ** sharpness[links])
    risen = shares * (outer.radii - inner.radii)[links]
    return Curves(links, radii=inner.radii[links] + risen, angles=inner.angles[links] + turned)


def _inner_and_outer(first: Polar, last: Polar) -> tuple[Polar, Polar]:
    is_outward = first.radii <= last.radii
    inner = Polar(np.minimum(first.radii, last.radii), np.where(is_outward, first.angles, last.angles))
    outer = Polar(np.maximum(first.radii, last.radii), np.where(is_outward, last.angles, first.angles))
    return inner, outer


def _turns(first: Polar, last: Polar) -> FloatArray:
    """Return the angle from each first end to its last, the shorter way round."""
    return (last.angles - first.angles + np.pi) % (2 * np.pi) - np.pi


def _sample(steps: FloatArray, is_visible: BoolArray) -> tuple[IntArray, FloatArray]:
    """Cut each visible link into about so many steps.

    Return each point's link, and how far along the link it lies, from 0 to 1.
    """
    whole_steps = np.clip(np.ceil(steps), 1, _MAX_STEPS).astype(int)
    point_counts = np.where(is_visible, whole_steps + 1, 0)
    links = np.repeat(np.arange(len(steps)), point_counts)
    steps_done = np.arange(len(links)) - starts_of(point_counts)[links]
    return links, steps_done / whole_steps[links]


def _is_visible(
    inner_radii: FloatArray,
    outer_radii: FloatArray,
    angles: FloatArray,
    turns: FloatArray,
    styles: IntArray,
) -> BoolArray:
    """Flag all links but those that run along a ray and add nothing to it, as most in a big hierarchy do."""
    is_visible = np.abs(turns) > _FINEST_TURN
    radial = np.flatnonzero(~is_visible)

    # Each style has rays of its own. All rays are laid end to end on one line.
    directions = np.floor((angles + turns / 2)[radial] / _FINEST_TURN)
    rays = directions * (styles.max(initial=0) + 1) + styles[radial]
    offsets = rays * (outer_radii.max(initial=0) + 1)

    # A link adds to its ray if it ends no sooner than all those that start before it.
    order = np.argsort(offsets + inner_radii[radial])
    ends = (offsets + outer_radii[radial])[order]
    is_visible[radial[order]] = ends == np.maximum.accumulate(ends)
    return is_visible
