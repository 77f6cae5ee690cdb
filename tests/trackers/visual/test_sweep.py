import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from pebble import ProcessPool

import uwdash
from benchmarks.plain_loop import plain_loop
from tests.conftest import ROOT
from tests.trackers.visual.scenes import TRACKERS, same
from uwdash import limits
from uwdash.demo import make_scene
from uwdash.errors import InputError
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.registry import all_trackers, get_tracker
from uwdash.trackers.visual.sweep import sweep
from uwdash.video import probe


@pytest.fixture
def faulty_trackers(tmp_path, monkeypatch):
    info = tmp_path / "faulty-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[uwdash.trackers]\nx = tests.trackers.visual.faulty\n")
    monkeypatch.syspath_prepend(tmp_path)
    all_trackers.cache_clear()
    yield
    all_trackers.cache_clear()
    get_tracker.cache_clear()


def test_the_same_boxes_alone_or_in_a_sweep(squares):
    configs = [squares.config(name, stride) for name in TRACKERS for stride in (5, 10)]
    outcomes = squares.outcomes(configs, cores=3)
    for name, outcome in zip(TRACKERS, outcomes[1::2], strict=True):
        alone = uwdash.track(squares.truth, name, stride=10, video=squares.footage.video)
        assert same(alone, outcome.tracks), name


def test_short_cuts_give_the_plain_loops_boxes(tmp_path):
    scene = make_scene("benthic-transect", seed=3, frames=24, size=(960, 540), in_view=4)
    footage = probe(scene.write(tmp_path) / "video.mp4")
    grid = [(name, stride, 1) for name in ("medianflow", "kcf", "mosse") for stride in (1, 10)]
    grid += [("medianflow", 20, 0.25), ("kcf", 2, 0.5), ("tld", 10, 0.125)]
    configs = [TrackConfig(tracker=t, stride=s, scale=k).resolved(footage) for t, s, k in grid]
    for outcome in sweep(footage, [(config, scene.detections) for config in configs]):
        config = configs[outcome.index]
        plain = plain_loop(footage, config, scene.detections)
        assert len(plain) > 24 and same(outcome.tracks, plain), config


def test_each_run_is_charged_all_the_work_that_it_shares(squares):
    configs = [squares.config("kcf"), squares.config("kcf", min_length=2), squares.config("mosse")]
    first, second, quick = squares.outcomes(configs)
    assert first.decode_seconds == second.decode_seconds == quick.decode_seconds > 0
    assert min(first.track_seconds, second.track_seconds) > quick.track_seconds > 0


def test_empty_water_is_not_decoded_and_a_damaged_frame_costs_only_its_runs(squares, tmp_path):
    shutil.copytree(squares.footage.video, tmp_path / "dive")
    (tmp_path / "dive" / "9.bmp").write_bytes(b"")
    scene = replace(squares, footage=probe(tmp_path / "dive"))
    configs = [scene.config(stride=2, max_missed=0), scene.config(max_missed=None)]
    early, whole = scene.outcomes(configs, scene.truth.between(1, 3))
    assert early.tracks.last_frame == 4
    assert whole.error == "9.bmp cannot be read as an image."


def test_a_crash_or_an_error_costs_only_its_own_run(squares, faulty_trackers):
    names = ("mosse", "crashing", "raising", "printing")
    good, crashed, raised, printed = squares.outcomes([squares.config(name) for name in names])
    assert len(good.tracks) == 24 and same(good.tracks, printed.tracks)
    assert crashed.tracks is None and crashed.error.startswith("The tracker crashed (exit code")
    assert raised.tracks is None and "KeyError('gone')" in raised.error
    with pytest.raises(InputError, match="crashed"):
        uwdash.track(squares.truth, "crashing", video=squares.footage.video)


@pytest.mark.parametrize("fault", ["hanging", "freezing"])
def test_a_hang_costs_only_its_own_run(squares, faulty_trackers, monkeypatch, fault):
    if fault == "freezing" and os.name == "nt":
        pytest.skip("It calls POSIX sleep().")
    monkeypatch.setattr(limits, "TRACKER_STEP_SECONDS", 3)
    runs = [(squares.config(name), squares.truth) for name in ("mosse", fault)]
    fractions = []
    outcomes = {o.index: o for o in sweep(squares.footage, runs, fractions.append, cores=2)}
    assert len(outcomes[0].tracks) == 24 and "hung" in outcomes[1].error
    assert len(fractions) > 4 and fractions == sorted(fractions) and fractions[-1] == 1


def sweepers(process):
    return [child for child in process.children(True) if "visual.worker" in str(child.cmdline())]


def test_cancelling_ends_the_process(squares, faulty_trackers):
    def cancel(fraction):
        if sweepers(psutil.Process()):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(sweep(squares.footage, [(squares.config("hanging"), squares.truth)], cancel))
    assert not sweepers(psutil.Process())


def test_a_killed_caller_leaves_nothing_behind(squares, faulty_trackers, tmp_path):
    script = f"""
from uwdash import Boxes
from uwdash.trackers.core.pipeline import TrackConfig, footage_of, track_footage
boxes = Boxes.of([1], [[20, 20, 64, 64]])
footage = footage_of(boxes, {str(squares.footage.video)!r})
config = TrackConfig(tracker="hanging")
track_footage(boxes, footage, config, lambda done: done and print(flush=True))
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        children = sweepers(psutil.Process(caller.pid))
        caller.kill()
    assert children
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_script_needs_no_main_guard(squares, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('a stray file was imported')")
    (tmp_path / "scripts").mkdir()
    script = tmp_path / "scripts" / "study.py"
    script.write_text(
        "import uwdash\nboxes = uwdash.Boxes.of([1], [[20, 20, 64, 64]])\n"
        f"print(len(uwdash.track(boxes, 'kcf', stride=20, video={str(squares.footage.video)!r})))"
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path).split() == [b"12"]


def test_a_daemonic_worker_can_sweep(squares):
    with ProcessPool(1, context=multiprocessing.get_context("spawn")) as pool:
        [outcome] = pool.schedule(squares.outcomes, [[squares.config()]]).result()
    assert len(outcome.tracks) == 24


def test_a_grid_larger_than_one_process_takes(squares):
    configs = [squares.config(min_overlap=overlap) for overlap in np.linspace(0.1, 0.5, 130)]
    outcomes = squares.outcomes(configs)
    assert [outcome.index for outcome in outcomes] == [*range(130)]
    assert all(same(outcome.tracks, outcomes[0].tracks) for outcome in outcomes)
