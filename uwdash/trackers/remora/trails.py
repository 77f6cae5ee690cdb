"""What following the image gives."""

import numpy as np
from numpy.typing import NDArray

Trails = NDArray[np.float32]
"""`[way, sighting, n]`: the shift in x and y, and the log growth, n frames away. NaN: not known."""
AHEAD, BEHIND = range(2)
