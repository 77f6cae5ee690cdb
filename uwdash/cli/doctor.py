"""Checks an installation, and prints the repair."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from uwdash.cli import options

PIP = f'"{sys.executable}" -m pip'
REINSTALL = f"In the project's folder: {PIP} install --force-reinstall ."
OPENCV_BUILDS = "opencv-python opencv-python-headless opencv-contrib-python"
REPAIR_OPENCV = (
    f"{PIP} uninstall -y {OPENCV_BUILDS}\n"
    f"    {PIP} install --force-reinstall --no-deps opencv-contrib-python-headless"
)


def doctor(folder: options.WorkspaceOption = None) -> None:
    """Check the installation, and say how to repair it."""
    from importlib.util import find_spec

    checks: list[tuple[str, Callable[[], str], str]] = [
        ("Visual trackers", _opencv, REPAIR_OPENCV),
        ("Video", _video, f"{PIP} install --force-reinstall av"),
        ("Compiled code", _compiled, f"{PIP} install --force-reinstall numba"),
        ("Pages and demo", _resources, REINSTALL),
        ("Workspace", lambda: _workspace(folder), "Choose another folder with --workspace."),
    ]
    if find_spec("ultralytics"):
        checks.append(("Detectors", _detectors, f"{PIP} install --upgrade torch torchvision"))
    broken = False
    for name, check, repair in checks:
        try:
            print(f"ok      {name}: {check()}")
        except Exception as error:  # A broken library can raise anything.
            broken = True
            print(f"BROKEN  {name}: {error}\n  Repair:\n    {repair}")
    for extra, module in (("detect", "ultralytics"), ("cluster", "distributed")):
        if not find_spec(module):
            print(f"absent  The optional {extra} extra. The README says how to add it.")
    raise typer.Exit(broken)


def _opencv() -> str:
    import cv2

    if not hasattr(getattr(cv2, "legacy", None), "TrackerMedianFlow_create"):
        raise RuntimeError("another build of OpenCV has replaced the one with the trackers")
    return f"OpenCV {cv2.__version__}"


def _video() -> str:
    import av
    import numpy as np

    from uwdash.video import read_frames
    from uwdash.video.encode import VideoWriter

    with TemporaryDirectory() as folder:
        file = Path(folder) / "check.mp4"
        with VideoWriter(file, (64, 64), 30) as writer:
            writer.write(np.zeros((64, 64, 3), np.uint8))
        [_] = read_frames(file)
    return f"PyAV {av.__version__} writes and reads H.264"


def _compiled() -> str:
    import numba

    import uwdash

    detections = uwdash.Boxes.of([1, 2], [[0, 0, 10, 10]] * 2)
    if len(uwdash.track(detections, "bytetrack")) != len(detections):
        raise RuntimeError("ByteTrack lost a box that stands still")
    return f"Numba {numba.__version__} runs ByteTrack"


def _resources() -> str:
    from uwdash.resources import DEMO_DATA, PAGES

    if not ((PAGES / "compare.py").is_file() and any(DEMO_DATA.glob("*/video.mp4"))):
        raise RuntimeError(f"files are missing from {PAGES.parent}")
    return str(PAGES.parent)


def _workspace(folder: Path | None) -> str:
    import shutil

    from uwdash.workspace import Workspace

    workspace = Workspace(folder)
    free = shutil.disk_usage(workspace.folder).free / 1e9
    return f"{workspace.folder}, {len(workspace.videos)} videos, {free:,.0f} GB free"


def _detectors() -> str:
    import torch

    from uwdash.detect.safe_import import import_ultralytics

    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "no CUDA device"
    return f"ultralytics {import_ultralytics().__version__}, PyTorch {torch.__version__}, {device}"
