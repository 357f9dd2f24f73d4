"""The type of the NumPy arrays that the world's geometry uses."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
