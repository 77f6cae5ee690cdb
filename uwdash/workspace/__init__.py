"""A workspace: the DuckDB catalog and the hashed artifacts in one folder."""

import os
import unicodedata
from pathlib import Path

from platformdirs import user_data_path

from uwdash.errors import InputError, NotFoundError, explain
from uwdash.footage import Footage
from uwdash.workspace.artifacts import Artifacts
from uwdash.workspace.catalog import Catalog
from uwdash.workspace.records import Basis, Detections, Run, Video


def name_key(name: str) -> str:
    """What two spellings of a video's name share. macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


class Workspace:
    """Safe to share between threads, and between processes that open the same folder."""

    def __init__(self, folder: str | Path | None = None) -> None:
        chosen = folder or os.environ.get("UWDASH_WORKSPACE") or user_data_path("uwdash")
        self.folder = Path(chosen).expanduser().resolve()
        if self.folder.is_file():
            raise InputError(f"The workspace must be a folder, and {self.folder} is a file.")
        try:
            self.catalog = Catalog(self.folder)
        except OSError as error:
            raise OSError(f"The workspace cannot be opened. {explain(error)}") from error
        self.artifacts = Artifacts(self.folder)

    @property
    def videos(self) -> list[Video]:
        return list(self.catalog.all(Video).values())

    def video(self, name_or_id: str) -> Video:
        videos = self.catalog.all(Video)
        named = {name_key(video.name): video for video in videos.values()}
        if video := videos.get(name_or_id) or named.get(name_key(name_or_id)):
            return video
        known = ", ".join(video.name for video in self.videos[:20]) or "none yet"
        raise NotFoundError(f"The workspace has no video {name_or_id!r}. Its videos: {known}.")

    def footage(self, video: Video) -> Footage:
        # A path inside the workspace is stored relative to it, so that the folder can be moved.
        path = self.folder / video.path if video.path else None
        size = (video.width, video.height) if video.width and video.height else None
        return Footage(video.frame_count, size, video.fps, path)

    def basis(self, video: Video) -> Basis:
        return self.catalog.get(Basis, video.basis_id)

    def bases(self, video: Video) -> list[Basis]:
        """Every basis that this video has been scored on, oldest first."""
        return self.catalog.of_video(Basis, video.id)

    def detection_sets(self, video: Video) -> list[Detections]:
        return self.catalog.of_video(Detections, video.id)

    def runs(self, video: Video) -> list[Run]:
        return self.catalog.of_video(Run, video.id)
