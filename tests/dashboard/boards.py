"""Workspaces with runs to compare."""

from dataclasses import replace

from uwdash.analysis.leaderboard import leaderboard
from uwdash.demo import make_scene
from uwdash.footage import Footage
from uwdash.jobs.requests import RescoreRequest
from uwdash.sequences import Sequence
from uwdash.workspace.library import add_detections, add_sequence, set_truth

HOSTILE = ("*Aegina* sp._1_", "$a$", "<b>x</b>", "![x](x.png)", "=1+1", ":tada: www.x.org -> y")


def add_boxes(workspace, name, truth=None, detections=None, frames=None, simulated=False):
    """A sequence with no video."""
    frames = frames or max(boxes.last_frame for boxes in (truth, detections) if boxes is not None)
    sequence = Sequence(name, Footage(frames, (960, 540), 30), simulated=simulated)
    video = add_sequence(workspace, sequence)
    if detections is not None:
        add_detections(workspace, video, "det", detections)
    return video if truth is None else set_truth(workspace, video, truth)


def add_made(workspace, name, seed=1, frames=120, truth=True, simulated=False, **details):
    scene = make_scene("benthic-transect", seed, frames, **details)
    return add_boxes(
        workspace, name, scene.truth if truth else None, scene.detections, frames, simulated
    )


def with_names(boxes, names):
    spare = boxes.species_names[len(names) :]
    return replace(boxes, species_names=(*names, *spare))


def board_of(workspace, *names, **details):
    videos = [workspace.video(name) for name in names] or workspace.videos
    return leaderboard(workspace, [workspace.basis(video) for video in videos], **details)


def scored_board(runner, *names, **details):
    board = board_of(runner.workspace, *names, **details)
    pairs = tuple((result.run.id, result.basis.id) for result in board.unscored)
    assert runner.run(RescoreRequest(pairs=pairs, scoring=board.scoring)).status == "done"
    return board_of(runner.workspace, *names, **details)


def labels(entries):
    return sorted(entry.label for entry in entries)
