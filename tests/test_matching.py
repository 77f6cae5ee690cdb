import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from uwdash.matching import best_pairs


@pytest.mark.parametrize("ties", [False, True])
def test_best_pairs_gains_as_much_as_a_dense_solver(ties):
    random = np.random.default_rng(0)
    for _ in range(1500):
        shape = random.integers(1, 12, 2)
        gains = random.integers(1, 4, shape).astype(float) if ties else random.random(shape)
        gains *= random.random(shape) < random.random()
        rows, columns = (np.ascontiguousarray(index) for index in np.nonzero(gains))
        chosen = best_pairs(rows, columns, gains[rows, columns], shape[1])
        chosen = chosen[chosen >= 0]
        assert len(set(rows[chosen])) == len(set(columns[chosen])) == len(chosen)
        best = gains[linear_sum_assignment(gains, maximize=True)].sum()
        assert gains[rows[chosen], columns[chosen]].sum() == pytest.approx(best)
