import pytest

from uwdash.errors import InputError
from uwdash.tuning import enough_stride

ROWS = [(10, 0.68, 9, 6.0), (1, 0.7, 3, 60.0), (5, 0.69, 4, 12.0), (20, 0.5, 20, None)]


@pytest.mark.parametrize(("loss", "stride"), [(0, 1), (0.01, 5), (0.02, 10), (0.19, 10), (1, 20)])
def test_the_longest_stride_within_the_loss(loss, stride):
    assert enough_stride(ROWS, loss).stride == stride


def test_a_lucky_stride_after_a_failure_is_not_chosen():
    assert enough_stride([*ROWS, (30, 0.7, 3, 2.0)], 0.05) == (10, 0.68, 9, 6.0)


def test_count_error_can_be_limited_too():
    assert [enough_stride(ROWS, 0.05, extra).stride for extra in (0, 1, 6)] == [1, 5, 10]


@pytest.mark.parametrize(("rows", "loss"), [([], 0.1), ([(1, None, 0, None)], 0.1), (ROWS, -1)])
def test_no_choice_without_scores_or_a_loss(rows, loss):
    with pytest.raises(InputError):
        enough_stride(rows, loss)
