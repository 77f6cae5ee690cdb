"""Remora: an offline tracker that is made to count animals."""

from uwdash.trackers.core.tracker import Tracker
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.steps import run

TRACKERS = (
    Tracker(
        name="remora",
        title="Remora",
        summary="Looks at the whole recording, fits itself to it, and keeps or drops whole tracks.",
        parameters=RemoraParameters,
        run=run,
        version=3,
        video="optional",
        uses_future=True,
    ),
)
