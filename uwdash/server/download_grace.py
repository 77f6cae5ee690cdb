"""Keeps a page's download from being deleted before the browser has fetched it.

Streamlit sweeps whenever anybody's script ends, and a file that was made for a click goes at the
second sweep. With colleagues on the same server, that can be within milliseconds.
"""

import time
from functools import cache

from streamlit.runtime.media_file_manager import MediaFileManager

SECONDS_BETWEEN_SWEEPS = 60


@cache
def space_out_sweeps() -> None:
    sweep, last = MediaFileManager.remove_orphaned_files, time.monotonic()

    def sweep_if_due(self: MediaFileManager) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_SWEEPS:
            last = time.monotonic()
            sweep(self)

    MediaFileManager.remove_orphaned_files = sweep_if_due  # type: ignore[method-assign]
