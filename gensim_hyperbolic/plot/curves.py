"""Links as runs of points. Their ends come as two rows: distances from the centre, and angles.

A link is left out if it would be hidden under others of the same style.
"""

from typing import NamedTuple

import numpy as np

from ..core.adjacency import starts_of

_FINEST_TURN = 0.002  # about a pixel at the rim
_FINEST_STEP = 0.2  # in hyperbolic distance
_MOST_STEPS = 96


class Curves(NamedTuple):
    links: np.ndarray  # the link that each point is on, ascending
    radii: np.ndarray
    angles: np.ndarray


def _sampled(steps: np.ndarray, is_seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For links cut into so many steps, each point's link and how far along it lies, from 0 to 1."""
    steps = np.clip(np.ceil(steps), 1, _MOST_STEPS).astype(int)
    counts = (steps + 1) * is_seen
    links = np.repeat(np.arange(len(steps)), counts)
    return links, (np.arange(len(links)) - starts_of(counts)[links]) / steps[links]


def _seen(
    inner: np.ndarray, outer: np.ndarray, angles: np.ndarray, turns: np.ndarray, styles: np.ndarray
) -> np.ndarray:
    """Flags all links but those that run along a ray and add nothing to it. Most in a big hierarchy do just that."""
    is_seen = np.abs(turns) > _FINEST_TURN
    radial = np.flatnonzero(~is_seen)
    rays = np.floor((angles + turns / 2)[radial] / _FINEST_TURN) * (styles.max(initial=0) + 1) + styles[radial]
    offsets = rays * (outer.max(initial=0) + 1)  # lays the rays end to end
    order = np.argsort(offsets + inner[radial])
    tips = (offsets + outer[radial])[order]
    is_seen[radial[order]] = tips == np.maximum.accumulate(tips)
    return is_seen


def _turns(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    return (last[1] - first[1] + np.pi) % (2 * np.pi) - np.pi


def geodesics(first: np.ndarray, last: np.ndarray, lengths: np.ndarray, styles: np.ndarray) -> Curves:
    """On the hyperboloid, the geodesic of length d from a to b is (sinh((1 - t) d) a + sinh(t d) b) / sinh d."""
    turns, lengths = _turns(first, last), np.maximum(lengths, 1e-9)
    dips = (lengths - np.abs(last[0] - first[0])) / 2  # about how far it sinks below its inner end
    inner, outer = np.minimum(first[0], last[0]), np.maximum(first[0], last[0])
    is_seen = _seen(np.maximum(0, inner - dips), outer, first[1], turns, styles)
    wanted = np.abs(turns) / _FINEST_TURN + np.where(dips > 1, 1.5 * dips, 0)
    links, along = _sampled(np.minimum(wanted, np.maximum(lengths / _FINEST_STEP, 12)), is_seen)
    near = (np.sinh(first[0]) / np.sinh(lengths))[links] * np.sinh((1 - along) * lengths[links])
    far = (np.sinh(last[0]) / np.sinh(lengths))[links] * np.sinh(along * lengths[links])
    x, y = near + far * np.cos(turns)[links], far * np.sin(turns)[links]
    return Curves(links, np.arcsinh(np.hypot(x, y)), first[1][links] + np.arctan2(y, x))


def spirals(first: np.ndarray, last: np.ndarray, styles: np.ndarray) -> Curves:
    """Smooth curves that turn near the inner end. For made-up angles, under which geodesics mean nothing."""
    inner, outer = np.where(first[0] <= last[0], first, last), np.where(first[0] <= last[0], last, first)
    turns = _turns(inner, outer)
    links, along = _sampled(
        np.sqrt(np.abs(turns) / _FINEST_TURN) * 1.5, _seen(inner[0], outer[0], inner[1], turns, styles)
    )
    along **= 2  # finer steps where it turns
    haste = 1.5 + outer[0] / np.maximum(inner[0], 1e-9)  # from the very centre, the curve is a straight ray
    turned = turns[links] * (1 - (1 - along) ** haste[links])
    return Curves(links, inner[0][links] + along * (outer[0] - inner[0])[links], inner[1][links] + turned)
