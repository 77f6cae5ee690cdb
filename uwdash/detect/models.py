"""Model names and their files: the operator's model folder, Hugging Face, or a path."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

from uwdash.detect.safe_import import import_extra
from uwdash.errors import InputError
from uwdash.hashing import file_stamp, hash_file, library_version

Kind = Literal["detector", "appearance"]

MOTION = "motion"
COLOUR_TEXTURE = "colour-texture"
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "detector": (".pt", ".onnx"),
    "appearance": (".safetensors", ".onnx"),
}
_WEIGHTS = (*SUFFIXES["detector"], *SUFFIXES["appearance"])
_PART = r"\w[\w.-]{0,95}"
_HUB_NAME = re.compile(rf"({_PART}/{_PART})(?::({_PART}(?:/{_PART})*))?", re.ASCII)


def model_folder() -> Path:
    """Where the operator keeps models. It need not exist yet."""
    return Path(os.environ.get("UWDASH_MODELS") or user_data_path("uwdash") / "models").expanduser()


def local_models(kind: Kind) -> list[str]:
    """The names of the files in the model folder that can be a model of this kind."""
    files = model_folder().glob("[!.]*")
    return sorted(f.name for f in files if f.suffix.lower() in SUFFIXES[kind] and f.is_file())


def is_shareable_name(name: str) -> bool:
    """Whether a web user may give this name: it reaches no file outside the model folder."""
    return name in (MOTION, COLOUR_TEXTURE, *_all_local_models()) or hub_name(name) is not None


def hub_name(name: str) -> tuple[str, str | None] | None:
    """The repository and file of `owner/model` or `owner/model:file`. None for anything else."""
    found = _HUB_NAME.fullmatch(name)
    if found is None or (found[2] is None and name.lower().endswith(_WEIGHTS)):
        return None
    return found[1], found[2]


def model_file(name: str, kind: Kind) -> Path:
    """The weights that a name stands for, downloaded once if they are on Hugging Face."""
    if hub := hub_name(name):
        file = hub[1] or _only_weights(hub[0], kind)
        _check_suffix(file, kind)
        return hub_file(hub[0], file)
    _check_suffix(name, kind)
    if (path := local_file(name)) is None:
        held = ", ".join(local_models(kind)) or "none"
        raise InputError(f"There is no model file {name!r}. Models in the model folder: {held}.")
    return path


def local_file(name: str) -> Path | None:
    """The file of this name in the model folder, else the file at this path."""
    if hub_name(name) or not name.lower().endswith(_WEIGHTS):
        return None
    path = model_folder() / name if name in _all_local_models() else Path(name).expanduser()
    return path.absolute() if path.is_file() else None


def hub_file(repository: str, file: str) -> Path:
    """A downloaded copy is used as it is, so that results stay the same and work at sea."""
    hub = import_extra("huggingface_hub")
    try:
        cached = hub.try_to_load_from_cache(repository, file)
        return Path(cached if isinstance(cached, str) else hub.hf_hub_download(repository, file))
    except Exception as error:  # Its HTTP library's errors share no base with its own.
        raise InputError(_unreachable(f"{repository}:{file}")) from error


def content_hash(file: Path) -> str:
    return _content_hash(file, file_stamp(file))


def library_versions(*distributions: str) -> str:
    """For a fingerprint. Reading a version imports nothing."""
    return ",".join(f"{name}={library_version(name)}" for name in distributions)


def _all_local_models() -> list[str]:
    return [name for kind in SUFFIXES for name in local_models(kind)]


@lru_cache(maxsize=256)
def _content_hash(file: Path, stamp: str) -> str:
    return hash_file(file)


def _check_suffix(name: str, kind: Kind) -> None:
    if not name.lower().endswith(SUFFIXES[kind]):
        built_in = MOTION if kind == "detector" else COLOUR_TEXTURE
        raise InputError(
            f"{name!r} is no {kind} model. Give {built_in!r}, a {' or '.join(SUFFIXES[kind])} "
            "file, or a Hugging Face name such as owner/model."
        )


def _only_weights(repository: str, kind: Kind) -> str:
    """The repository's one file of the most wanted type."""
    files = _repository_files(repository)
    for suffix in SUFFIXES[kind]:
        fitting = sorted(file for file in files if file.lower().endswith(suffix))
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(
                f"{repository} holds several models ({', '.join(fitting[:8])}). "
                f"Name one, as in {repository}:{fitting[0]}."
            )
    raise InputError(f"{repository} holds no {' or '.join(SUFFIXES[kind])} file.")


def _repository_files(repository: str) -> list[str]:
    """Asked once and remembered, so that a downloaded model needs no network."""
    hub = import_extra("huggingface_hub")
    try:
        listing = hub.cached_assets_path("uwdash", repository.replace("/", "--")) / "files.txt"
        if not listing.is_file():
            listing.write_text("\n".join(hub.list_repo_files(repository)), "utf-8")
        return listing.read_text("utf-8").splitlines()
    except Exception as error:
        raise InputError(_unreachable(repository)) from error


def _unreachable(name: str) -> str:
    return (
        f"Could not get {name} from Hugging Face. Check the name and the network, "
        "or put the file in the model folder."
    )
