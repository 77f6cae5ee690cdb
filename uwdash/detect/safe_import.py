"""The only door to ultralytics: no analytics, no installing, and no code run from weights."""

import logging
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from uwdash.errors import InputError

_SWITCHES = {
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "False",
    "ULTRALYTICS_SAFE_LOAD": "1",
    "YOLO_VERBOSE": "False",
}


def import_extra(name: str) -> ModuleType:
    """A module of the `detect` extra, or a message that says how to get it."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name or name}, which is not installed. "
            "Install uwdash with its `detect` extra, as the README describes."
        ) from None


@cache
def import_ultralytics() -> ModuleType:
    """Import ultralytics, and undo what it does to the rest of the process."""
    import cv2

    # First, or PyTorch would start with the single thread that ultralytics asks for.
    torch = import_extra("torch")
    os.environ.update(_SWITCHES, YOLO_CONFIG_DIR=str(user_cache_path("uwdash") / "ultralytics"))
    threads, openmp = cv2.getNumThreads(), os.environ.get("OMP_NUM_THREADS")
    image_io = cv2.imread, cv2.imwrite, cv2.imshow
    with np.printoptions():
        ultralytics = import_extra("ultralytics")
        import_module("ultralytics.utils")
    cv2.setNumThreads(threads)
    cv2.imread, cv2.imwrite, cv2.imshow = image_io
    if openmp is None:
        os.environ.pop("OMP_NUM_THREADS", None)
    _set("utils.torch_utils", cpu_threads=lambda wanted: torch.get_num_threads())

    # The switches come too late if the user's own program has already imported ultralytics.
    _set("utils.checks", AUTOINSTALL=False, ONLINE=False)
    # Analytics and experiment loggers attach themselves here; training would fetch a font.
    _set("utils.callbacks", add_integration_callbacks=lambda instance: None)
    _set("data.utils", check_font=lambda font: None)
    _keep_paths_whole()
    logger = logging.getLogger("ultralytics")
    logger.handlers[:] = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.ERROR)
    return ultralytics


def load_yolo(file: Path) -> Any:
    """An ultralytics model from a file, which can describe layers and nothing else."""
    ultralytics = import_ultralytics()
    guard = getattr(_set("nn.tasks", SAFE_LOAD=True), "_SafeLoad", None)
    if file.suffix.lower() == ".onnx":
        import_extra("onnxruntime")
    elif not getattr(guard, "SUPPORTED", False):
        raise InputError(
            f"{file.name} was not loaded: these versions of PyTorch and ultralytics would run "
            "any code that it holds. Upgrade both (PyTorch to 2.6 or later), or use an ONNX file."
        )
    try:
        return ultralytics.YOLO(str(file))
    except Exception as error:  # A foreign file can fail in any layer of the loader.
        raise InputError(
            f"{file.name} is not an ultralytics model that is safe to load: it is damaged, comes "
            "from another program, or holds code. Other detectors enter as detection files."
        ) from error


def _keep_paths_whole() -> None:
    """ultralytics drops apostrophes from a model's path, and so finds nothing of O'Brien's."""
    fetch = import_module("ultralytics.utils.downloads").attempt_download_asset

    def find(file: str | Path, *others: Any, **options: Any) -> str:
        return str(file) if Path(file).is_file() else fetch(file, *others, **options)

    _set("utils.downloads", attempt_download_asset=find)


def _set(module_name: str, **values: Any) -> ModuleType:
    module = import_module(f"ultralytics.{module_name}")
    vars(module).update(values)
    return module
