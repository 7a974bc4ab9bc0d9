"""The colours, and how to assign them so that neighbours differ."""

from collections.abc import Sequence

import numpy as np

from ..core.aliases import FloatArray, IntArray

GREY = "#9aa1ab"
LIGHT_GREY = "#c3c7cd"  # for nodes without a value, which must recede behind the lightest colour of a ramp
RED = "#d62728"
STRONG = (
    "#2f6fc1",  # blue
    "#ee7f1b",  # orange
    "#2a9d52",  # green
    "#d6405c",  # rose
    "#8659c4",  # purple
    "#12a5b8",  # cyan
    "#c9a400",  # mustard
    "#dd62b8",  # pink
    "#8c5a3c",  # brown
    "#80b51f",  # lime
    "#233a78",  # navy
    "#0c6b5f",  # teal
    "#8f1239",  # wine
    "#62b4ff",  # sky
    "#5f6b00",  # olive
    "#c21fe0",  # magenta
    "#ff9384",  # salmon
    "#2bd6a3",  # mint
    "#23262b",  # black
    "#b79cff",  # lavender
    "#f5ce0a",  # yellow
    "#5a1480",  # plum
    "#2a2ff0",  # ultramarine
    "#f03800",  # vermilion
)
PALE = ("#9db8cf", "#d6b690", "#a3c4a0", "#cfa9c4")  # shared in turn by the branches that get no strong colour
HIGHLIGHTS = (RED, *STRONG[:3], *STRONG[4:12])  # without rose, which is too like red
NAMED = {
    "red": RED,
    "blue": STRONG[0],
    "orange": STRONG[1],
    "green": STRONG[2],
    "purple": STRONG[4],
    "cyan": STRONG[5],
    "pink": STRONG[7],
    "brown": STRONG[8],
    "black": STRONG[18],
    "yellow": STRONG[20],
    "grey": GREY,
    "gray": GREY,
}

# Ramps, as evenly spaced colours. None has a grey, or a colour too light for a small dot on white.
SEQUENTIAL = ("#f3c623", "#f58c3b", "#dc5067", "#a82296", "#6403a5", "#150a78")  # darker at each step
DIVERGING = ("#1c3a94", "#2b86d0", "#45c4b0", "#e4dc55", "#f5994a", "#dc4430", "#8f0a26")
_SPECTRUM = (
    "#3b2a8c",
    "#3d7bf0",
    "#22c7d6",
    "#1f9d48",
    "#a9d626",
    "#f7c325",
    "#f0701a",
    "#c81e1e",
    "#e667c8",
    "#5c1238",
)
_MAX_SEQUENTIAL_GRADES = 6  # more steps than this are hard to tell apart on `SEQUENTIAL`

_CLEAREST_COUNT = 8  # so many of the first strong colours are kept for the biggest branches
_MIN_GAIN = 0.01  # the search for an assignment ends when no swap lowers the cost by this share

# The two linear steps of Ottosson's Oklab, for row vectors.
_RGB_TO_CONES = [[0.4122, 0.2119, 0.0883], [0.5363, 0.6807, 0.2817], [0.0514, 0.1074, 0.6300]]
_CONES_TO_LAB = [[0.2105, 1.9780, 0.0259], [0.7936, -2.4286, 0.7828], [-0.0041, 0.4506, -0.8087]]


def ramp_colours(ramp: tuple[str, ...], positions: FloatArray) -> list[str]:
    """Return the colours at some positions along a ramp, from 0 to 1."""
    stops = np.linspace(0, 1, len(ramp))
    channels = [np.interp(positions, stops, channel) for channel in _channels(ramp).T]
    rows = np.column_stack(channels).round().astype(np.uint8)
    return [f"#{row.tobytes().hex()}" for row in rows]


def graded_colours(count: int) -> list[str]:
    """Return colours that have an order, and can still be told apart."""
    if count == 1:
        return [RED]
    ramp = SEQUENTIAL if count <= _MAX_SEQUENTIAL_GRADES else _SPECTRUM
    return ramp_colours(ramp, np.linspace(0, 1, count))


def _channels(colours: Sequence[str]) -> IntArray:
    """Return the red, green and blue of each colour, from 0 to 255."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours])


def contrasts(colours: list[str]) -> FloatArray:
    """Return how unlike each two colours look: their distance in Oklab."""
    linear_rgb = (_channels(colours) / 255) ** 2.2
    lab = np.cbrt(linear_rgb @ _RGB_TO_CONES) @ _CONES_TO_LAB
    lab[:, 0] /= 2  # thin lines are drawn faint, which hides lightness more than hue
    return np.linalg.norm(lab[:, None] - lab, axis=2)


def strong_colours(circle_positions: IntArray) -> list[str]:
    """Return a colour for each branch, such that branches which lie close together look unlike.

    The branches come biggest first, each with its position around the circle. Each pair costs its
    nearness times the likeness of its colours, and greedy swaps lower the sum.
    """
    count = len(circle_positions)
    if count < 2:
        return list(STRONG[:count])
    gaps = np.abs(circle_positions[:, None] - circle_positions)
    gaps = np.minimum(gaps, count - gaps)  # the shorter way round
    nearness = (gaps > 0) / np.maximum(1, gaps) ** 3
    likeness = np.maximum(contrasts(list(STRONG[:count])), 0.01) ** -4

    swaps = _allowed_swaps(count)
    assignment = np.arange(count)
    while True:
        candidates = assignment[swaps]
        costs = (nearness * likeness[candidates[:, :, None], candidates[:, None]]).sum(axis=(1, 2))
        current_cost = costs[0]
        if costs.min() > (1 - _MIN_GAIN) * current_cost:
            return [STRONG[number] for number in assignment]
        assignment = candidates[costs.argmin()]


def _allowed_swaps(count: int) -> IntArray:
    """Return, as rows, the permutations that swap two big branches or two small ones.

    The first row swaps a branch with itself, and so changes nothing.
    """
    is_big = np.arange(count) < _CLEAREST_COUNT
    first, second = np.nonzero(np.triu(is_big[:, None] == is_big))
    rows = np.arange(len(first))
    swaps = np.tile(np.arange(count), (len(rows), 1))
    swaps[rows, first] = second
    swaps[rows, second] = first
    return swaps
