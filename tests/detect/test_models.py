import pytest

from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import hub_name, is_shareable_name, local_models, model_file
from uwdash.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "models"
    folder.mkdir()
    for name in ("fish.pt", "osnet.onnx", "ours.safetensors", "notes.txt", ".hidden.pt"):
        (folder / name).write_text(name)
    (tmp_path / "runs").mkdir()
    for name in ("private.pt", "runs/private.pt", "fish.pt"):
        (tmp_path / name).write_text("outside the folder")
    monkeypatch.setenv("UWDASH_MODELS", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


def test_the_folder_is_listed_by_kind(monkeypatch, tmp_path):
    assert local_models("detector") == ["fish.pt", "osnet.onnx"]
    assert local_models("appearance") == ["osnet.onnx", "ours.safetensors"]
    monkeypatch.setenv("UWDASH_MODELS", str(tmp_path / "not-made-yet"))
    assert local_models("detector") == []


@pytest.mark.parametrize(
    "name", ["motion", "colour-texture", "fish.pt", "timm/resnet18.a1_in1k", "lab/fish:v2/best.pt"]
)
def test_web_users_may_name(name):
    assert is_shareable_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *["private.pt", "runs/private.pt", "runs/private.PT", "../private.pt", "~/private.pt"],
        *[
            "/private.pt",
            "C:\\private.pt",
            "a/b:../../private.pt",
            "../..",
            "a/b\n",
            "",
            "notes.txt",
        ],
    ],
)
def test_web_users_may_not_name(name):
    assert not is_shareable_name(name)


def test_the_folder_comes_before_the_working_directory(folder, tmp_path):
    assert model_file("fish.pt", "detector") == folder / "fish.pt"
    assert model_file("runs/private.pt", "detector") == tmp_path / "runs" / "private.pt"
    assert hub_name("lab/fish:v2/best.pt") == ("lab/fish", "v2/best.pt")


def test_a_wrong_name_says_what_there_is():
    with pytest.raises(InputError, match=r"no model file 'crab.pt'.*fish.pt"):
        model_file("crab.pt", "detector")
    with pytest.raises(InputError, match="no detector model"):
        model_file("ours.safetensors", "detector")


def test_a_hugging_face_name_is_its_one_file_of_the_kind(backbone):
    file = model_file(backbone, "appearance")
    assert file == model_file(f"{backbone}:model.safetensors", "appearance")
    with pytest.raises(InputError, match=r"holds no \.pt or \.onnx file"):
        model_file(backbone, "detector")


def test_a_fingerprint_follows_content_and_what_changes_the_boxes(folder):
    def fingerprint(**values):
        return DetectorConfig(**values).fingerprint()

    first = fingerprint(model="fish.pt")
    (folder / "copy.pt").write_text("fish.pt")
    assert fingerprint(model="copy.pt") == first != fingerprint(model="fish.pt", image_size=320)
    (folder / "fish.pt").write_text("trained again")
    assert fingerprint(model="fish.pt") != first
    assert fingerprint(image_size=320) == fingerprint() != fingerprint(min_size=50)
