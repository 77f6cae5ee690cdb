import numpy as np
import pytest

import uwdash
from uwdash.boxes import Boxes
from uwdash.detect.appearance import DEFAULT_MODEL, describe, fingerprint, resized_crops
from uwdash.errors import InputError
from uwdash.resources import DEMO_DATA
from uwdash.video import probe

TRANSECT = DEMO_DATA / "benthic-transect"


@pytest.fixture(scope="module")
def footage():
    return probe(TRANSECT / "video.mp4")


@pytest.fixture(scope="module")
def animals():
    truth = uwdash.read_boxes(TRANSECT / "gt" / "gt.txt").between(1, 60)
    return truth[truth.frame % 5 == 1]


def recognised(animals, vectors):
    """The share of animals whose nearest vector five frames earlier is their own."""
    earlier, same = animals.frame[:, None] - animals.frame == 5, animals.id[:, None] == animals.id
    nearest = np.where(earlier, vectors @ vectors.T, -1).argmax(axis=1)
    return (animals.id[nearest] == animals.id)[(earlier & same).any(axis=1)].mean()


@pytest.mark.parametrize("scale", [1, 0.5])
def test_the_default_descriptor_recognises_animals(footage, animals, scale):
    vectors = describe(footage, animals, DEFAULT_MODEL, scale)
    assert vectors.dtype == np.float32 and len(vectors) == len(animals)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert recognised(animals, vectors) > 0.9


def test_any_box_gets_a_unit_vector_of_its_own(footage, animals):
    odd = [[-90, -90, -5, -5], [5000, 10, 6000, 20], [10, 10, 10, 10], [0, 0, 1e9, 1e9]]
    vectors = describe(footage, Boxes.of([1] * 5, [*odd, animals.xyxy[0]]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[4] == pytest.approx(describe(footage, animals[:1])[0])
    assert describe(footage, Boxes.empty()).shape == (0, vectors.shape[1])


def test_a_timm_backbone_by_name(footage, animals, backbone):
    assert recognised(animals, describe(footage, animals, backbone)) > 0.8
    assert fingerprint(backbone) != fingerprint(DEFAULT_MODEL)


def write_onnx(path, batch, operation="GlobalAveragePool"):
    helper = pytest.importorskip("onnx").helper
    pytest.importorskip("onnxruntime")
    graph = helper.make_graph(
        [helper.make_node(operation, ["images"], ["features"])],
        "mean colour",
        [helper.make_tensor_value_info("images", 1, [batch, 3, 24, 16])],
        [helper.make_tensor_value_info("features", 1, None)],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    path.write_bytes(model.SerializeToString())
    return str(path)


@pytest.mark.parametrize("batch", ["any", 1, 5])
def test_an_onnx_model_gets_standardised_rgb(footage, animals, tmp_path, batch):
    vectors = describe(footage, animals, write_onnx(tmp_path / "mean.onnx", batch))
    rgb = np.stack(list(resized_crops(footage, animals, (16, 24)))).mean(axis=(1, 2))[:, ::-1]
    expected = (rgb / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    assert vectors == pytest.approx(expected / np.linalg.norm(expected, axis=1)[:, None], abs=1e-4)


def test_a_wrong_model_gets_a_plain_message(footage, animals, tmp_path):
    with pytest.raises(InputError, match="not a re-identification model"):
        describe(footage, animals, write_onnx(tmp_path / "filter.onnx", 1, "Relu"))
    for name in ("cut.onnx", "cut.safetensors"):
        (tmp_path / name).write_bytes(b"cut short")
        with pytest.raises(InputError, match=name):
            describe(footage, animals, str(tmp_path / name))
