"""A random start, which any method may use."""

import numpy as np

from ..core.aliases import FloatArray
from ..training.arguments import Settings


def random_points(count: int, settings: Settings, random: np.random.Generator) -> FloatArray:
    """Draw each coordinate from `init_range`."""
    low, high = settings.init_range
    points = random.uniform(low, high, (count, settings.size))
    if not settings.space.contains(points, settings.max_norm):
        raise ValueError(
            f"init_range={settings.init_range} puts points outside the ball in {settings.size} dimensions; "
            f"keep both ends within {0.99 / settings.size**0.5:.2g} of 0"
        )
    return points
