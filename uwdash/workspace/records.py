"""The catalog's rows. docs/workspace.md describes each column."""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from uwdash.boxes import Boxes
from uwdash.config import Config
from uwdash.frames import FrameRanges
from uwdash.hashing import hash_of
from uwdash.zones import Zone, outside_zones


def now() -> datetime:
    """As the catalog holds times: in UTC, with no zone."""
    return datetime.now(UTC).replace(tzinfo=None)


class Record(Config):
    table: ClassVar[str]
    noun: ClassVar[str]

    id: str = Field("", pattern=r"^[0-9a-f]*$")
    created: datetime = Field(default_factory=now)

    def changed(self, **values: Any) -> Self:
        return self.checked(**{**dict(self), **values})

    def identified(self) -> Self:
        """This record with the hash of its content as its id."""
        return self.changed(id=hash_of(self.model_dump(mode="json", exclude={"id", "created"})))


class Video(Record):
    table, noun = "videos", "video"

    name: str = Field(min_length=1, max_length=200)
    path: str | None = None
    content_hash: str | None = None
    stamp: str | None = None
    frame_count: int = Field(ge=1)
    width: int | None = None
    height: int | None = None
    fps: float = Field(gt=0)
    simulated: bool = False
    tags: tuple[str, ...] = ()
    basis_id: str = ""


class VideoRecord(Record):
    """Belongs to one video, and is deleted with it."""

    video_id: str


class Detections(VideoRecord):
    table, noun = "detections", "set of detections"

    name: str = Field(min_length=1, max_length=200)
    boxes: str
    box_count: int
    step: int = Field(1, ge=1)
    """The detector saw one frame in so many."""
    frames_per_second: float | None = Field(None, gt=0)
    """The rate of the detector that made them, where the user has entered it."""
    simulated: bool = False


class Run(VideoRecord):
    table, noun = "runs", "run"

    config_id: str
    """Shared by the runs of one tracker and its settings on different videos."""
    tracker: str
    stride: int = 1
    scale: float = 1.0
    parameters: dict[str, Any] = Field(default_factory=dict)
    span: tuple[int, int] | None = None
    detections: str = ""
    detections_hash: str | None = None
    detector: dict[str, Any] | None = None
    zones: tuple[Zone, ...] = ()
    appearance: str | None = None
    versions: dict[str, str] = Field(default_factory=dict)
    imported: bool = False
    uses_future: bool = False
    trained_on_video: bool = False
    tuned_on_video: bool = False
    simulated: bool = False
    tracks: str
    error: str | None = None
    note: str | None = None
    """Why a run that worked gave no tracks."""
    output_hash: str | None = None
    box_count: int = 0
    decode_seconds: float | None = None
    detect_seconds: float | None = None
    track_seconds: float | None = None
    machine: str | None = None

    @property
    def done(self) -> bool:
        return self.output_hash is not None


class Basis(VideoRecord):
    """Everything about a video that decides its scores. Only runs on one basis are ranked together.

    It never changes: new truth, frames, zones or names make a new one, so old links keep their
    numbers.
    """

    table, noun = "bases", "version of the truth"

    truth: str | None = None
    truth_version: int = 0
    truth_made_from: str | None = None
    """The tracker whose output the truth began as, which it therefore favours."""
    frames: str
    taxa: tuple[str, ...] = ()
    zones: tuple[Zone, ...] = ()
    species_map: dict[str, str] = Field(default_factory=dict)

    @property
    def scored_frames(self) -> FrameRanges:
        return FrameRanges.parse(self.frames)

    def prepare(self, boxes: Boxes) -> Boxes:
        """Truth or tracks as they are scored and shown."""
        return outside_zones(boxes, self.zones).renamed(self.species_map)

    def admits(self, run: Run) -> bool:
        """Whether the run saw the same zones, and tracked all of the scored frames."""
        if run.video_id != self.video_id or not (run.imported or run.zones == self.zones):
            return False
        if run.span is None:
            return True
        return run.span[0] <= self.scored_frames.first and self.scored_frames.last <= run.span[1]


class Score(VideoRecord):
    table, noun = "scores", "score"

    run_id: str
    basis_id: str
    iou: float
    protocol: str
    match_species: bool
    artifact: str
    metrics: dict[str, Any]


JobStatus = Literal["queued", "running", "cancelling", "done", "failed", "cancelled"]


class Job(Record):
    table, noun = "jobs", "job"

    title: str
    request: dict[str, Any]
    status: JobStatus = "queued"
    error: str | None = None
    result: dict[str, Any] = Field(default_factory=dict)

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running", "cancelling")


class Selection(Record):
    """The bases and runs that a link shows, whatever is added to the workspace later."""

    table, noun = "selections", "link"

    basis_ids: tuple[str, ...]
    run_ids: tuple[str, ...]


class SavedView(Record):
    table, noun = "saved_views", "saved view"

    name: str = Field(min_length=1, max_length=200)
    page: str
    state: dict[str, Any]


class Flag(VideoRecord):
    """A false track that somebody has seen to be a real animal."""

    table, noun = "flags", "flag"

    run_id: str
    track_id: int
    note: str = ""


class Preset(Record):
    table, noun = "presets", "preset"

    name: str = Field(min_length=1, max_length=200)
    tracker: str
    stride: int = 1
    scale: float = 1.0
    parameters: dict[str, Any]
