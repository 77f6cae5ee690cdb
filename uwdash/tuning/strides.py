"""Which stride is enough?"""

from collections.abc import Iterable
from typing import NamedTuple

from uwdash.errors import InputError


class StrideResult(NamedTuple):
    """One tracker's result at one stride, on the same footage as the others."""

    stride: int
    score: float | None
    count_error: int
    detector_seconds: float | None = None


def enough_stride(
    rows: Iterable[tuple[int, float | None, int, float | None]],
    loss: float,
    extra_count_error: int | None = None,
) -> StrideResult:
    """The longest stride whose score is at most `loss` below that of the shortest stride.

    Every shorter stride must pass too, since one that passes after a failure was probably lucky.
    `extra_count_error` also limits how far the count error may rise.
    """
    results = sorted((StrideResult(*row) for row in rows), key=lambda result: result.stride)
    if not results or results[0].score is None:
        raise InputError("Choosing a stride needs runs that were scored against some animals.")
    if not loss >= 0:
        raise InputError(f"The loss must be zero or more, not {loss}.")
    chosen, least_score = results[0], results[0].score - loss - 1e-9
    most_errors = results[0].count_error + (extra_count_error or 0)
    for result in results[1:]:
        miscounts = extra_count_error is not None and result.count_error > most_errors
        if result.score is None or result.score < least_score or miscounts:
            break
        chosen = result
    return chosen
