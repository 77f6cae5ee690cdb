import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from uwdash.detect.detector import DetectorConfig, detect
from uwdash.detect.safe_import import import_extra, import_ultralytics, load_yolo
from uwdash.errors import InputError
from uwdash.resources import DEMO_DATA
from uwdash.video import probe


class TouchesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def run_python(code):
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("YOLO", "ULTRA", "OMP"))}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=plain)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_missing_package_names_the_extra():
    with pytest.raises(InputError, match="`detect` extra"):
        import_extra("uwdash_has_no_such_package")


def test_the_stages_load_without_pytorch():
    run_python(
        "import sys\n"
        "from uwdash.detect import appearance, camera, detector, motion, training, yolo\n"
        "detector.DetectorConfig().fingerprint(), appearance.fingerprint('colour-texture')\n"
        "assert 'torch' not in sys.modules"
    )


def test_the_import_is_offline_silent_and_leaves_the_process_as_it_was():
    pytest.importorskip("torch")
    printed = run_python(
        "import os, cv2, numpy, torch\n"
        "from uwdash.detect.safe_import import import_ultralytics\n"
        "cv2.setNumThreads(3); torch.set_num_threads(5)\n"
        "utils = import_ultralytics().utils\n"
        "utils.torch_utils.select_device('cpu'); utils.LOGGER.error('on stderr')\n"
        "assert (cv2.getNumThreads(), torch.get_num_threads()) == (3, 5)\n"
        "assert 'OMP_NUM_THREADS' not in os.environ and cv2.legacy.TrackerMedianFlow_create()\n"
        "assert str(numpy.array([0.5])) == '[0.5]'\n"
        "assert utils.SAFE_LOAD and not utils.ONLINE and not utils.AUTOINSTALL\n"
        "assert 'uwdash' in str(utils.SETTINGS_FILE)"
    )
    assert printed == ""


@pytest.mark.parametrize("saved_by", ["torch", "pickle"])
def test_weights_never_run_code(tmp_path, monkeypatch, saved_by):
    torch = pytest.importorskip("torch")
    marker, weights = tmp_path / "ran", tmp_path / "weights.pt"
    if saved_by == "torch":
        torch.save({"model": TouchesAFile(marker)}, weights)
    else:
        weights.write_bytes(pickle.dumps({"model": TouchesAFile(marker)}, protocol=2))
    import_ultralytics()
    # As in a notebook that imported ultralytics before uwdash.
    monkeypatch.setattr("ultralytics.nn.tasks.SAFE_LOAD", False)
    with pytest.raises(InputError, match="safe to load"):
        load_yolo(weights)
    assert not marker.exists()

    pickle.loads(pickle.dumps(TouchesAFile(marker)))
    assert marker.exists()


def test_weights_are_refused_where_safe_loading_would_turn_itself_off(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    import_ultralytics()
    monkeypatch.setattr("ultralytics.nn.tasks._SafeLoad.SUPPORTED", False)
    with pytest.raises(InputError, match="Upgrade"):
        load_yolo(tmp_path / "weights.pt")


@pytest.mark.parametrize("name", ["cut.pt", "cut.onnx"])
def test_a_damaged_model_gets_a_plain_message(tmp_path, name):
    pytest.importorskip("torch")
    (tmp_path / name).write_bytes(b"PK\x03\x04 and no more")
    footage = probe(DEMO_DATA / "fish-pass" / "video.mp4")
    with pytest.raises(InputError, match=name):
        detect(footage, DetectorConfig(model=str(tmp_path / name)), [1])
