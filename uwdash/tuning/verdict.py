"""Says in plain words whether tuning helped."""

from uwdash.scoring.glossary import GLOSSARY
from uwdash.scoring.uncertainty import Interval
from uwdash.tuning.config import Objective
from uwdash.tuning.result import Scores

WORTHWHILE = 0.005
"""A held-out gain below this is no reason to leave the defaults."""


def verdict(
    objective: Objective, search: Scores, held_out: Scores, gain: Interval | None
) -> tuple[bool, str]:
    """`gain` is the 95% interval of the held-out gain, where the footage is enough for one."""
    if search.tuned <= search.default:
        return False, "Tuning did not help: no trial beat the defaults. Keep the defaults."
    figures = (
        f"on held-out footage, {GLOSSARY[objective].name} is {held_out.tuned:.3f} with the tuned "
        f"parameters and {held_out.default:.3f} with the defaults"
    )
    if held_out.tuned - held_out.default < WORTHWHILE:
        return False, f"Tuning did not help: {figures}. Keep the defaults."
    if gain is None:
        return True, f"Tuning helped: {figures}. There is no interval to rule out chance."
    span = f"95% interval of the gain: {gain.low:.3f} to {gain.high:.3f}"
    if gain.low <= 0:
        return True, f"Tuning may have helped: {figures}, but that could be chance ({span})."
    return True, f"Tuning helped: {figures} ({span})."
