"""CVAT's XML 1.1, for video and for images: exports of a task, a job or a project."""

from uwdash.formats.core.format import Format
from uwdash.formats.cvat.reader import read
from uwdash.formats.cvat.writer import write

FORMATS = (
    Format("cvat", "CVAT XML", ".xml", lambda f: f.xml_root == "annotations", read, write=write),
)
