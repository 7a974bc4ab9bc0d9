"""From numbers to colours: chooses a scale that suits them, and its ticks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..core.aliases import FloatArray, IntArray
from .palette import DIVERGING, SEQUENTIAL, graded_colours, ramp_colours

_BIN_COUNT = 64  # the eye sees so many as smooth
_MAX_STEPS = 16  # with no more whole numbers than this, each gets a colour that can be told from the next
_MAX_WHOLE = 1e12  # a greater number is too long to write out
_MAX_TICKS = 8
_SKEWED_SHARE = 0.1  # numbers are skewed if three in four are below this share of the greatest
_MIN_SPREAD = 1e-9  # numbers that differ by a smaller share of their size differ only by rounding
_MIN_TICK_GAP = 0.06  # of the bar's length; closer numbers would touch


@dataclass(frozen=True)
class ColourBar:
    """Bins of numbers, which take equal lengths of the bar.

    Attributes:
        edges: The rising bounds of the bins, one more than there are `colours`.
        ticks: The text for each number that is marked.
    """

    edges: FloatArray
    colours: list[str]
    ticks: dict[float, str]
    is_logarithmic: bool = False

    def bins_of(self, numbers: FloatArray) -> IntArray:
        return np.searchsorted(self.edges[1:-1], numbers, side="right")

    def positions_of(self, numbers: FloatArray) -> FloatArray:
        """Return how far along the bar the numbers lie, from 0 to 1."""
        return np.interp(numbers, self.edges, np.linspace(0, 1, len(self.edges)))


def colour_bar(numbers: FloatArray) -> ColourBar:
    """Return the bar for some numbers. Infinite ones take the colours of its ends."""
    finite = numbers[np.isfinite(numbers)]
    if len(finite) == 0:
        raise ValueError("color has no finite number")
    distinct = np.unique(finite)
    are_whole = (numbers == numbers.round()).all() and np.abs(numbers).max() < _MAX_WHOLE
    if are_whole and len(distinct) <= _MAX_STEPS:
        return _stepped_bar(distinct)
    if np.ptp(distinct) <= _MIN_SPREAD * np.abs(distinct).max():
        return _stepped_bar(distinct[:1])
    return _smooth_bar(finite)


def _stepped_bar(steps: FloatArray) -> ColourBar:
    """Give each number a bin. Whole numbers may be counts, grades or the numbers of clusters, and this suits all."""
    if len(steps) == 1:
        margin = max(0.5, abs(steps[0]) / 2)
        edges = steps[0] + np.array([-margin, margin])
    else:
        middles = (steps[:-1] + steps[1:]) / 2
        edges = np.concatenate([[2 * steps[0] - middles[0]], middles, [2 * steps[-1] - middles[-1]]])

    if steps[0] < 0 and np.array_equal(steps, -steps[::-1]):
        colours = ramp_colours(DIVERGING, np.linspace(0, 1, len(steps)))
    else:
        colours = graded_colours(len(steps))
    return ColourBar(edges, colours, {step: number_text(step) for step in steps.tolist()})


def _smooth_bar(numbers: FloatArray) -> ColourBar:
    low = numbers.min()
    high = numbers.max()
    magnitudes = np.abs(numbers[numbers != 0])
    is_skewed = bool(np.quantile(magnitudes, 0.75) < _SKEWED_SHARE * magnitudes.max())

    # `scaled` is the edges on the scale along which they are evenly spaced.
    if not is_skewed:
        scaled = np.linspace(low, high, _BIN_COUNT + 1)
        edges = scaled
        ticks = _even_ticks(low, high)
    elif low > 0:
        scaled = np.linspace(np.log(low), np.log(high), _BIN_COUNT + 1)
        edges = np.exp(scaled)
        ticks = _powers_of_ten(low, high)
    else:
        # arcsinh is a logarithm on both sides of zero, and a straight line within `unit` of it.
        unit = max(np.quantile(magnitudes, 0.25), _MIN_SPREAD * magnitudes.max())
        scaled = np.linspace(np.arcsinh(low / unit), np.arcsinh(high / unit), _BIN_COUNT + 1)
        edges = unit * np.sinh(scaled)
        powers = _powers_of_ten(unit, magnitudes.max())
        ticks = np.concatenate([-powers[::-1], [0], powers])
    edges[[0, -1]] = low, high  # exactly, in spite of rounding

    if low < 0 < high:  # zero has the middle colour, and equal sizes have equal strengths
        middles = (scaled[:-1] + scaled[1:]) / 2
        colours = ramp_colours(DIVERGING, 0.5 + 0.5 * middles / np.abs(middles).max())
    else:
        colours = ramp_colours(SEQUENTIAL, np.linspace(0, 1, _BIN_COUNT))
    bar = ColourBar(edges, colours, {}, is_skewed)
    return replace(bar, ticks=_spaced_ticks(bar, ticks[(ticks >= low) & (ticks <= high)]))


def _even_ticks(low: float, high: float) -> FloatArray:
    min_step = (high - low) / _MAX_TICKS
    round_steps = 10 ** np.floor(np.log10(min_step)) * np.array([1, 2, 5, 10, 20])
    step = round_steps[round_steps >= min_step][0]
    return step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)


def _powers_of_ten(low: float, high: float) -> FloatArray:
    """Return the powers between two positive numbers: only some if they are many, and their triples if few."""
    exponents = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    stride = 1 + len(exponents) // (_MAX_TICKS + 2)
    powers = np.array([float(f"1e{exponent}") for exponent in exponents[::stride]])  # `**` may be a little off
    if len(exponents) <= 3:
        powers = np.outer(powers, [1, 3]).ravel()
    return powers[powers >= low]


def _spaced_ticks(bar: ColourBar, ticks: FloatArray) -> dict[float, str]:
    """Return the ticks that have room. Zero comes first."""
    kept: list[float] = []
    for tick in sorted(ticks.tolist(), key=abs):
        gaps = np.abs(bar.positions_of(np.array(kept)) - bar.positions_of(np.array([tick])))
        if (gaps >= _MIN_TICK_GAP).all():
            kept.append(tick)
    return {tick: number_text(tick, digits=12) for tick in sorted(kept)}


def number_text(number: float, digits: int = 6) -> str:
    """Write a number with so many significant digits at most, but a whole number in full."""
    if number.is_integer() and abs(number) < _MAX_WHOLE:
        separator = "," if abs(number) >= 10_000 else ""  # a year has none
        return f"{int(number):{separator}}"
    if 10_000 <= abs(number) < _MAX_WHOLE:
        digits = max(digits, len(str(int(abs(number)))))
        return f"{number:,.{digits}g}"
    return f"{number:.{digits}g}"
