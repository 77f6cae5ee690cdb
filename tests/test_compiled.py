import os
import subprocess
import sys

USE_A_KERNEL = """
import sys
import numpy as np
from uwdash.matching import iou
boxes = np.array([[0.0, 0, 4, 4], [0, 0, 4, 2]])
print(iou(boxes, 0, boxes, 1), sum(iou.stats.cache_hits.values()), "scipy.linalg" in sys.modules)
"""


def test_a_second_process_loads_a_kernel_without_the_compiler(tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", USE_A_KERNEL], env=variables, text=True)
        for _ in range(2)
    )
    assert first.split()[:2] == ["0.5", "0"]
    assert second.split() == ["0.5", "1", "False"]
