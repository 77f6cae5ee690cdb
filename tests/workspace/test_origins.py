"""Truth that began as a run's tracks is recognised, without anyone's saying so."""

from dataclasses import replace

import pytest

from tests.workspace.samples import add_scene, request, write_scene
from uwdash import read_boxes, write_boxes
from uwdash.jobs.runner import Runner
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_results, set_truth
from uwdash.workspace.results import tracks_of, truth_of


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origins")
    workspace = Workspace(folder / "workspace")
    video = add_scene(workspace, write_scene(folder / "reef"))
    with Runner(workspace) as runner:
        runner.run(request("bytetrack", "remora", "sort"))
    basis = workspace.basis(video)
    tracks = {run.tracker: tracks_of(workspace, run, basis) for run in workspace.runs(video)}
    return workspace, video, truth_of(workspace, basis), tracks


def origin(tracked, truth, **said):
    workspace, video, *_ = tracked
    return workspace.basis(set_truth(workspace, video, truth, **said)).truth_made_from


@pytest.mark.parametrize(
    ("tracker", "format"), [("bytetrack", "cvat"), ("remora", "viame"), ("sort", "mot")]
)
def test_an_export_with_half_its_boxes_corrected(tracked, tmp_path, tracker, format):
    tracks = tracked[3][tracker]
    corrected = replace(tracks, xyxy=tracks.xyxy + 3.0 * (tracks.frame % 2)[:, None])
    write_boxes(corrected, tmp_path / "corrected", format)
    assert origin(tracked, read_boxes(tmp_path / "corrected")) == tracker


def test_what_the_user_says_stands_and_outlives_a_correction(tracked):
    tracks = tracked[3]["remora"]
    assert origin(tracked, tracks[:-1], made_from="another") == "another"
    assert origin(tracked, tracks[:-2]) == "another"


def test_drawn_truth_has_no_origin_even_after_a_run_has_copied_it(tracked):
    workspace, video, truth, _ = tracked
    assert origin(tracked, truth[:-1]) is None
    add_results(workspace, video, "copy", truth)
    assert origin(tracked, truth[:-2]) is None
    assert origin(tracked, truth[:0]) is None
