"""What the pages' upload box calls. Programs use `POST /api/videos` instead."""

from fastapi import APIRouter, Request

from uwdash.server.receiving import receive_body
from uwdash.ui.site import site
from uwdash.workspace.uploads import check_room, check_size, drop_upload, uploaded_file

router = APIRouter(prefix="/uploads", include_in_schema=False)


@router.post("/check", status_code=204)
def check_upload(size: int) -> None:
    """Asked first, since a browser reads no answer until it has sent the whole file."""
    check_size(size)
    check_room(site().workspace, size)


@router.post("", status_code=201)
async def upload(request: Request, filename: str) -> dict[str, str]:
    return {"id": (await receive_body(request, filename)).parent.name}


@router.delete("/{id}", status_code=204)
def remove_upload(id: str) -> None:
    if file := uploaded_file(site().workspace, id):
        drop_upload(site().workspace, file)
