from dataclasses import replace

import numpy as np
import pytest

import uwdash
from tests.dashboard.boards import add_boxes, add_made, board_of, scored_board
from tests.workspace.samples import request
from uwdash.analysis.findings import findings, suspect_species
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.workspace.library import add_results, set_truth

SCENE = make_scene("benthic-transect", 1, 120)


def said(board):
    return {finding.topic: str(finding) for finding in findings(board)}


def suspect(truth, detections, tracker):
    species = uwdash.score(truth, uwdash.track(detections, tracker)).metrics["species"]
    return suspect_species(species, ("fp_no_truth", "fp_duplicate", "fp_drift"))


@pytest.mark.parametrize("kind", ["benthic-transect", "fish-pass"])
@pytest.mark.parametrize("seed", range(100, 106))
def test_a_planted_species_is_named_and_no_other(kind, seed):
    clean = make_scene(kind, seed, 600)
    name = clean.truth.species_names[seed % len(clean.truth.species_names)]
    planted = make_scene(kind, seed, 600, false_positive_species=name)
    for tracker in ("bytetrack", "ocsort"):
        assert suspect(clean.truth, clean.detections, tracker) is None
        assert suspect(planted.truth, planted.detections, tracker) == name


def test_a_detector_with_one_name_for_everything_accuses_no_species():
    scene = make_scene("benthic-transect", 0, 600, false_positive_species="Elpidia")
    for name in ("fish", "Elpidia"):
        names = (name,) * len(scene.detections.species_names)
        assert suspect(scene.truth, replace(scene.detections, species_names=names), "sort") is None


def test_the_sentence_gives_the_species_shares(workspace, runner):
    add_made(workspace, "planted", 0, 600, false_positive_species="Elpidia")
    add_made(workspace, "clean", 0, 600)
    runner.run(request("bytetrack", "sort", strides=(1, 5), videos=("planted", "clean")))
    assert "species" not in said(board_of(workspace, "clean"))
    [finding] = [f for f in findings(board_of(workspace, "planted")) if f.species]
    of, total = finding.entry.species["Elpidia"], finding.entry.metrics
    assert str(finding).startswith(
        f"Elpidia makes up {of['truth_boxes'] / total['truth_boxes']:.0%} of the true boxes, "
        f"but {of['fp'] / total['fp']:.0%} of the false positives"
    )


def test_a_fault_that_the_winner_hides_is_named_from_another_tracker(workspace, runner):
    video = add_made(workspace, "reef", 0, 600, false_positive_species="Elpidia")
    add_results(workspace, video, "perfect", make_scene("benthic-transect", 0, 600).truth)
    runner.run(request("sort"))
    sentences = said(scored_board(runner))
    assert sentences["best"].startswith("perfect (imported) has the best HOTA, 1.000")
    assert "of the false positives of SORT" in sentences["species"]


def test_short_footage_and_identical_output_claim_no_difference(workspace, runner):
    video = add_made(workspace, "reef")
    runner.run(request("bytetrack", "sort"))
    assert "too short to say" in said(board_of(workspace))["best"]
    for name in ("a", "b"):
        add_results(workspace, video, name, SCENE.truth)
    set_truth(workspace, video, SCENE.truth, made_from="a")
    sentences = said(scored_board(runner))
    assert sentences["best"].endswith("a (imported) and b (imported) gave identical tracks.")
    assert "the truth began as this tracker's output" in sentences["caution"]


def test_a_winner_that_loses_on_one_video_is_pointed_out(workspace, runner):
    short = SCENE.truth.between(1, 30)
    for name, truth, winner in (("benthic", SCENE.truth, "a"), ("midwater", short, "b")):
        video = add_boxes(workspace, name, truth)
        for tracker in "ab":
            add_results(workspace, video, tracker, truth[(truth.id > 2) | (tracker == winner)])
    sentences = said(scored_board(runner))
    assert sentences["best"].startswith("a (imported)")
    assert sentences["videos"].startswith("On midwater, b (imported) leads: HOTA 1.000")


def test_empty_water_and_empty_output(workspace, runner):
    water = add_boxes(workspace, "water", Boxes.empty(), frames=120)
    add_results(workspace, water, "noisy", SCENE.truth)
    add_results(workspace, water, "quiet", SCENE.truth[np.arange(3)])
    assert said(scored_board(runner))["best"].endswith("quiet (imported) has the fewest: 3.")
    add_made(workspace, "reef")
    runner.run(request("sort", parameters={"min_confidence": 1}))
    assert said(board_of(workspace, "reef"))["caution"].startswith("No run found any animal")
