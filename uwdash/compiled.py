"""The decorator for Numba kernels, with a cache that never serves old code."""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_ROOT = Path(__file__).resolve().parent.parent
_CACHE = Path(numba.config.CACHE_DIR or user_cache_path("uwdash") / "compiled")
_IMPORT = re.compile(r"^from (uwdash[\w.]*) import (\w+)?", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, once for an installation."""
    return _compile(function)


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A few lines that are pasted into their callers, so that the call costs nothing.

    They make no array, and so need not count references to those that they are given.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _compile[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    # Numba watches only the function's own file, and so misses a change in a callee.
    folder = _CACHE / _source_key(Path(inspect.getfile(function)))
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        stored = _QuickCache(function)
    finally:
        numba.config.CACHE_DIR = usual
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = stored
    return cast(Function, compiled)


class _QuickCache(FunctionCache):
    """Loads machine code without first importing the whole compiler, and SciPy with it."""

    def load_overload(self, signature: object, context: object) -> object:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _source_key(file: Path) -> str:
    """A hash of this file and of every file of kernels that it imports, at any depth."""
    source = file.read_text("utf-8")
    digest = hashlib.sha256(source.encode())
    for module, name in _IMPORT.findall(source):
        path = _ROOT.joinpath(*module.split("."))
        imported = path / f"{name}.py" if path.is_dir() else path.with_suffix(".py")
        if imported.is_file() and "kernel\ndef " in imported.read_text("utf-8"):
            digest.update(_source_key(imported).encode())
    return digest.hexdigest()[:16]
