"""Annotation files in and out. A module of this package with a `FORMATS` tuple adds a format."""

from uwdash.formats.core.format import Format, Role, SeveralParts, formats, writable_formats
from uwdash.formats.core.reading import Imported, read_annotations, read_boxes
from uwdash.formats.core.writing import encode_boxes, output_format, write_boxes

__all__ = [
    "Format",
    "Imported",
    "Role",
    "SeveralParts",
    "encode_boxes",
    "formats",
    "output_format",
    "read_annotations",
    "read_boxes",
    "writable_formats",
    "write_boxes",
]
