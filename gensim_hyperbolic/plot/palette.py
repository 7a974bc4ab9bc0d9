"""The colours, and how to deal them so that neighbours differ."""

import numpy as np

GREY, RED = "#9aa1ab", "#d62728"
STRONG = (
    "#2f6fc1", "#ee7f1b", "#2a9d52", "#d6405c", "#8659c4", "#12a5b8", "#c9a400", "#dd62b8",
    "#8c5a3c", "#80b51f", "#233a78", "#0c6b5f", "#8f1239", "#62b4ff", "#5f6b00", "#c21fe0",
    "#ff9384", "#2bd6a3", "#23262b", "#b79cff", "#f5ce0a", "#5a1480", "#2a2ff0", "#f03800",
)  # fmt: skip
PALE = ("#9db8cf", "#d6b690", "#a3c4a0", "#cfa9c4")  # shared in turn by the branches that get no strong colour
_CLEAREST = 8  # the first colours are kept for the biggest branches


def contrasts(colours: list[str]) -> np.ndarray:
    """How unlike each two colours look: their distance in Ottosson's Oklab."""
    rgb = (np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255) ** 2.2
    cones = np.cbrt(rgb @ [[0.4122, 0.2119, 0.0883], [0.5363, 0.6807, 0.2817], [0.0514, 0.1074, 0.6300]])
    lab = cones @ [[0.2105, 1.9780, 0.0259], [0.7936, -2.4286, 0.7828], [-0.0041, 0.4506, -0.8087]]
    lab[:, 0] /= 2  # thin lines are drawn faint, which hides lightness more than hue
    return np.linalg.norm(lab[:, None] - lab, axis=2)


def strong_colours(turns: np.ndarray) -> list[str]:
    """One for each branch, biggest first, given its turn around the circle. Swaps part like from like."""
    count = len(turns)
    if count < 2:
        return list(STRONG[:count])
    steps = np.abs(turns[:, None] - turns)
    nearness = (steps > 0) / np.maximum(1, np.minimum(steps, count - steps)) ** 3
    likeness = np.maximum(contrasts(list(STRONG[:count])), 0.01) ** -4
    dealt = np.arange(count)
    is_clear = dealt < _CLEAREST
    first, second = np.nonzero(np.triu(is_clear[:, None] == is_clear))
    swaps, rows = np.tile(dealt, (len(first), 1)), np.arange(len(first))  # the first swap changes nothing
    swaps[rows, first], swaps[rows, second] = second, first
    while True:
        tried = dealt[swaps]
        costs = (nearness * likeness[tried[:, :, None], tried[:, None]]).sum(axis=(1, 2))
        if costs.min() > 0.99 * costs[0]:
            return [STRONG[place] for place in dealt]
        dealt = tried[costs.argmin()]
