"""Names for the types that recur throughout the package."""

import os

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating]
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]
FilePath = str | os.PathLike[str]  # a local path, or any URI that smart_open takes
