"""A button that sends a whole folder through an upload box.

The browser reads it with the user's own rights, so the server needs no access to their disk.
"""

from pathlib import Path

from uwdash.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from uwdash.ui.components import component
from uwdash.ui.components.upload import upload
from uwdash.ui.site import can_change
from uwdash.workspace.arrivals import ANNOTATION_SUFFIXES, NOTE_SUFFIXES
from uwdash.workspace.unpacking import FOLDER_SUFFIX


def upload_files_or_folder(label: str, key: str, with_footage: bool) -> list[Path]:
    """Of a folder, only annotations are sent, and footage if that is wanted."""
    files = upload(label, key, multiple=True)
    wanted = {*ANNOTATION_SUFFIXES, *NOTE_SUFFIXES}
    if with_footage:
        wanted |= VIDEO_SUFFIXES | IMAGE_SUFFIXES
    if can_change():
        data = {"box": key, "suffix": FOLDER_SUFFIX, "wanted": sorted(wanted)}
        component(Path(__file__))(key=f"{key}-folder", data=data)
    return files
