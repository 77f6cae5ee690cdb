"""Streaming a file from a client, or from a listed host, to the workspace's disk."""

import os
import shutil
from collections.abc import AsyncIterable
from pathlib import Path

from anyio import to_thread
from fastapi import HTTPException, Request

from uwdash import limits
from uwdash.ui.site import site
from uwdash.workspace.uploads import check_room, check_size, safe_file_name
from uwdash.workspace.video_files import new_video_folder

WRITE_BYTES = 4 * 2**20

FILE_BODY = {
    "requestBody": {
        "description": "The file itself, as `curl -X POST -T FILE` sends it.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""The OpenAPI description of a route that calls `receive_body`."""


async def receive_body(request: Request, name: str, limit: int = limits.UPLOAD_BYTES) -> Path:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself, not a form: `curl -X POST -T FILE`.")
    size = int(request.headers.get("content-length", 0))
    return await save_stream(request.stream(), name, size, limit)


async def save_stream(chunks: AsyncIterable[bytes], name: str, stated: int, limit: int) -> Path:
    """The file, whole and in a folder of its own. After any failure nothing is left."""
    workspace = site().workspace
    check_size(stated, limit)
    check_room(workspace, stated)
    folder = new_video_folder(workspace)
    draft = folder / ".partial"
    try:
        with draft.open("wb") as file:

            def write(batch: list[bytes]) -> None:
                check_room(workspace, sum(map(len, batch)))
                file.writelines(batch)
                file.flush()

            batch, received, written = [], 0, 0
            async for chunk in chunks:
                batch.append(chunk)
                check_size(received := received + len(chunk), limit)
                if received - written >= WRITE_BYTES:
                    await to_thread.run_sync(write, batch)
                    batch, written = [], received
            await to_thread.run_sync(write, batch)
            await to_thread.run_sync(os.fsync, file.fileno())
        return draft.rename(folder / safe_file_name(name))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
