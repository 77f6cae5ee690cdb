"""Answers that are files."""

import mimetypes
import re
from urllib.parse import quote

from fastapi import Response

from uwdash.boxes import Boxes
from uwdash.formats import encode_boxes, output_format
from uwdash.ui.site import site
from uwdash.workspace.records import Video
from uwdash.workspace.uploads import safe_file_name


def attachment(name: str) -> dict[str, str]:
    """The header that names a download, in plain ASCII and in full."""
    name = safe_file_name(name.replace("/", "_").replace("\\", "_"))
    plain = re.sub(r"[^\w. -]", "_", name, flags=re.ASCII)
    return {
        "content-disposition": f"attachment; filename=\"{plain}\"; filename*=utf-8''{quote(name)}"
    }


def file_download(content: bytes, name: str) -> Response:
    kind = mimetypes.guess_type(safe_file_name(name))[0] or "application/octet-stream"
    return Response(content, media_type=kind, headers=attachment(name))


def boxes_download(boxes: Boxes, video: Video, stem: str, format: str) -> Response:
    chosen = output_format(format)
    content = encode_boxes(boxes, chosen.name, site().workspace.footage(video))
    return file_download(content, f"{stem}{chosen.suffix}")
