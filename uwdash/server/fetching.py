"""Downloading a video, from the hosts that the operator has listed and no others."""

from pathlib import Path

import httpx
from fastapi import HTTPException

from uwdash import limits
from uwdash.errors import InputError
from uwdash.server.receiving import save_stream
from uwdash.ui.site import site
from uwdash.workspace.allowed import NotAllowedError

REDIRECTS = 5
SILENT_SECONDS = 60
PORTS = {"http": 80, "https": 443}


async def fetch(link: str) -> Path:
    try:
        return await _download(httpx.URL(link))
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"The link is not a valid URL: {error}") from None
    except httpx.HTTPError as error:
        reason = str(error) or "The host did not answer in time."
        raise HTTPException(502, f"The video could not be downloaded. {reason}") from None


def _check_url(url: httpx.URL) -> None:
    """A listed `host` allows any of its ports, and `host:port` that one alone."""
    if url.scheme not in PORTS:
        raise NotAllowedError(f"Only http and https links are downloaded, not {url.scheme}.")
    host = f"[{url.host}]" if ":" in url.host else url.host
    listed = {entry.lower() for entry in site().settings.allowed_hosts}
    if not listed & {host, f"{host}:{url.port or PORTS[url.scheme]}"}:
        raise NotAllowedError(
            f"This server does not download from {url.netloc.decode()}. Its operator can list a "
            "host with --allow-host."
        )


async def _download(url: httpx.URL) -> Path:
    # Raw bytes are saved, so a small answer cannot unpack into a huge one.
    headers = {"accept-encoding": "identity"}
    async with httpx.AsyncClient(headers=headers, timeout=SILENT_SECONDS) as client:
        request = client.build_request("GET", url)
        for _ in range(REDIRECTS + 1):
            _check_url(request.url)
            response = await client.send(request, stream=True)
            try:
                if not response.next_request:
                    return await _save(response, url.path)
            finally:
                await response.aclose()
            request = response.next_request
    raise HTTPException(502, f"The link is redirected more than {REDIRECTS} times.")


async def _save(response: httpx.Response, name: str) -> Path:
    if response.status_code != 200:
        answer = f"{response.url.host} answered {response.status_code}"
        raise HTTPException(502, f"The video could not be downloaded: {answer}.")
    size = int(response.headers.get("content-length", 0))
    return await save_stream(response.aiter_raw(), name, size, limits.UPLOAD_BYTES)
