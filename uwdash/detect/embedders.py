"""Neural appearance models: timm backbones, those that uwdash trained, and ONNX files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.config import Config
from uwdash.detect.models import hub_file, hub_name, model_file
from uwdash.detect.safe_import import import_extra
from uwdash.errors import InputError

Crops = NDArray[np.uint8]
METADATA_KEY = "uwdash"
_PERSON_SIZE = (128, 256)


@dataclass(frozen=True)
class Embedder:
    size: tuple[int, int]
    """The width and height of the crops that it takes."""
    embed: Callable[[Crops], NDArray[np.float32]]


class Backbone(Config):
    """How to build a network and feed it. A trained model's file holds this beside its weights."""

    architecture: str = ""
    size: tuple[int, int] = (128, 128)
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)

    def inputs(self, crops: Crops) -> NDArray[np.float32]:
        """BGR crops as standardised RGB planes."""
        mean, std = np.array([self.mean, self.std], np.float32)[..., None, None] * 255
        return (np.ascontiguousarray(crops[..., ::-1].transpose(0, 3, 1, 2)) - mean) / std


def neural_embedder(model: str) -> Embedder:
    file = model_file(model, "appearance")
    return _onnx(file) if file.suffix.lower() == ".onnx" else torch_embedder(*load_network(model))


def best_device() -> str:
    torch = import_extra("torch")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def torch_embedder(network: Any, backbone: Backbone) -> Embedder:
    torch, device = import_extra("torch"), best_device()
    network.to(device).eval()

    def embed(crops: Crops) -> NDArray[np.float32]:
        with torch.inference_mode():
            return network(torch.from_numpy(backbone.inputs(crops)).to(device)).cpu().numpy()

    return Embedder(backbone.size, embed)


def new_network(architecture: str) -> Any:
    """A timm network with random weights and no classifier."""
    timm = import_extra("timm")
    if ":" in architecture or not timm.is_model(architecture):  # A prefix would fetch files.
        raise InputError(f"timm has no architecture {architecture!r}.")
    return timm.create_model(architecture, pretrained=False, num_classes=0)


def load_network(model: str) -> tuple[Any, Backbone]:
    """A network from a safetensors file, which holds numbers only."""
    file = model_file(model, "appearance")
    safetensors = import_extra("safetensors")
    try:
        with safetensors.safe_open(file, "pt") as stored:
            ours = (stored.metadata() or {}).get(METADATA_KEY)
        backbone = Backbone.model_validate_json(ours) if ours else _hub_backbone(model)
        network = new_network(backbone.architecture)
        weights = import_extra("safetensors.torch").load_file(file)
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
    except InputError:
        raise
    except Exception as error:  # A foreign file can fail in any layer of the loader.
        raise InputError(
            f"{model} is neither a timm model nor one that uwdash trained. Export it to ONNX."
        ) from error
    return network, backbone


def backbone_of(architecture: str, settings: dict[str, Any]) -> Backbone:
    """From timm's settings. Animals are small, so crops are too, where the network allows."""
    size = settings["input_size"][:0:-1] if settings.get("fixed_input_size") else Backbone().size
    return Backbone(
        architecture=architecture, size=size, mean=settings["mean"], std=settings["std"]
    )


def _hub_backbone(model: str) -> Backbone:
    hub = hub_name(model)
    if hub is None:
        raise KeyError(METADATA_KEY)
    config = json.loads(hub_file(hub[0], "config.json").read_text("utf-8"))
    return backbone_of(config["architecture"], config["pretrained_cfg"])


def _onnx(file: Path) -> Embedder:
    """A re-identification model such as OSNet: RGB planes in, one vector out."""
    runtime = import_extra("onnxruntime")
    wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
    providers = [name for name in wanted if name in runtime.get_available_providers()]
    options = runtime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = runtime.InferenceSession(file, options, providers)
    except Exception as error:  # Its errors share no base class.
        raise InputError(f"{file.name} is damaged, or is not an ONNX model.") from error
    (entry, *others), output = session.get_inputs(), session.get_outputs()[0]
    shape = [side if isinstance(side, int) else None for side in entry.shape]
    long_sides = [side for side in output.shape[1:] if side != 1]
    if others or len(shape) != 4 or shape[1] != 3 or len(long_sides) > 1:
        raise InputError(
            f"{file.name} is not a re-identification model: it takes {entry.shape} and gives "
            f"{output.shape}, where [batch, 3, height, width] and [batch, features] were expected."
        )
    backbone = Backbone(size=(shape[3] or _PERSON_SIZE[0], shape[2] or _PERSON_SIZE[1]))
    precision = np.float16 if entry.type == "tensor(float16)" else np.float32

    def embed(crops: Crops) -> NDArray[np.float32]:
        batch = shape[0] or len(crops)  # A fixed batch is filled up with repeats.
        inputs = backbone.inputs(crops).astype(precision, copy=False)
        rows = np.resize(np.arange(len(crops)), (-(-len(crops) // batch), batch))
        vectors = [session.run([output.name], {entry.name: inputs[part]})[0] for part in rows]
        return np.concatenate(vectors).reshape(rows.size, -1)[: len(crops)].astype(np.float32)

    return Embedder(backbone.size, embed)
