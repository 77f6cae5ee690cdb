import json
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scoring.scenes import boxes, random_scene
from uwdash import Boxes, InputError, limits, read_boxes, score
from uwdash.boxes import Stated
from uwdash.frames import FrameRanges
from uwdash.scoring import Line, count, pool
from uwdash.scoring.glossary import CAUSES, GLOSSARY

both_protocols = pytest.mark.parametrize("protocol", ["trackeval", "motmetrics"])


def picked(metrics, names):
    return tuple(metrics[name] for name in names.split())


@both_protocols
def test_empty_water_keeps_its_counts_and_has_no_scores(protocol):
    result = score(boxes(), boxes((1, 1, 0), (2, 1, 0)), protocol=protocol)
    assert picked(result.metrics, "mota motp idf1 hota deta assa loca recall") == (None,) * 8
    assert picked(result.metrics, "fp count_false errors_per_frame precision") == (2, 1, 1, 0)
    assert result.events["cause"].tolist() == ["no truth nearby"] * 2
    assert result.events["true_species"].isna().all()


@both_protocols
def test_a_tracker_that_finds_nothing_scores_zero(protocol):
    metrics = score(boxes((1, 1, 0), (2, 1, 0)), boxes(), protocol=protocol).metrics
    assert picked(metrics, "mota idf1 hota fn ml count_missed") == (0, 0, 0, 2, 1, 1)
    assert picked(metrics, "motp assa loca precision count_precision") == (None,) * 5


@both_protocols
def test_nothing_against_nothing(protocol):
    result = score(Boxes.empty(), Boxes.empty(), protocol=protocol)
    assert result.metrics == pool([])
    assert len(result.events) == len(result.animals) == len(result.tracks) == 0
    assert result.blocks["truth_boxes"] == [0]
    assert result.counts(line=Line(x1=0, y1=0, x2=1, y2=1))["error"]["net"] == 0


@pytest.mark.parametrize("role", ["truth", "tracks"])
def test_bad_ids_are_refused(role):
    def scored(bad):
        return score(**{"truth": boxes((1, 1, 0)), "tracks": boxes((1, 1, 0)), role: bad})

    with pytest.raises(InputError, match=f"Id eel appears more than once in frame 3 of the {role}"):
        scored(boxes((1, 7, 0), (3, 7, 0), (3, 8, 0), (3, 7, 50), id_names={7: "eel"}))
    with pytest.raises(InputError, match=f"2 of the 2 boxes in the {role} have no id"):
        scored(boxes((1, -1, 0), (1, -1, 50)))


def test_files_without_ids_are_refused(public_data):
    folder = public_data / "sequences/deepsea-midwater"
    truth = read_boxes(folder / "gt/gt.txt")
    with pytest.raises(InputError, match="in the tracks have no id"):
        score(truth, read_boxes(folder / "det/det.txt"))


@pytest.mark.parametrize("setting", [{"iou": 0}, {"iou": 50}, {"iou": np.nan}, {"protocol": "x"}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        score(boxes(), boxes(), **setting)


def test_piled_up_boxes_are_refused_past_the_limit(monkeypatch):
    pile = boxes(*[(1, id, 0) for id in range(40)])
    assert score(pile, pile).metrics["tp"] == 40
    monkeypatch.setattr(limits, "OVERLAPPING_PAIRS", 1000)
    with pytest.raises(InputError, match="More than 1,000 pairs"):
        score(pile, pile)


@both_protocols
def test_huge_and_named_ids_reach_the_events_exactly(protocol):
    huge = 2**62 + 1
    truth = boxes((1, huge, 0), (2, huge, 0), (3, huge, 0))
    tracks = boxes((1, 0, 0), (2, 1, 0), id_names={0: "a-1", 1: "b-2"})
    events = score(truth, tracks, protocol=protocol).events
    assert events["kind"].tolist() == ["match", "match", "switch", "miss"]
    assert events["animal"].tolist() == [huge] * 4
    assert events["track_name"].tolist()[:3] == ["a-1", "b-2", "b-2"]
    assert events["previous_track_name"][2] == "a-1"
    assert events["track"].isna().tolist() == [False, False, False, True]


def test_scored_frames_are_those_asked_for_else_stated_else_all():
    tracks = boxes((1, 1, 0), (2, 1, 0), (3, 1, 0), (10, 1, 0))
    rows = [(1, 1, 0), (3, 1, 0), (5, 1, 0)]
    stated = boxes(*rows, stated=Stated(frames=FrameRanges.span(1, 5, 2)))
    names = "frames tp fp fn errors_per_frame"
    assert picked(score(boxes(*rows), tracks).metrics, names) == (10, 2, 2, 1, 0.3)
    assert picked(score(stated, tracks).metrics, names) == (3, 2, 0, 1, 1 / 3)
    assert picked(score(stated, tracks, frames="3, 10-12").metrics, names) == (4, 1, 1, 0, 0.25)
    assert score(stated, tracks, frames="50-60").metrics["tracks"] == 0


@both_protocols
def test_ignored_truth_is_no_miss_and_excuses_one_box(protocol):
    truth = boxes((1, 1, 0, "", 0.9), (1, -1, 50, "", 0), (1, -1, 100, "", 0))
    tracks = boxes((1, 1, 0), (1, 2, 50), (1, 3, 51))
    metrics = score(truth, tracks, protocol=protocol).metrics
    assert picked(metrics, "tp fp fn animals tracks") == (1, 1, 0, 1, 2)


def test_only_annotated_taxa_are_scored():
    truth = boxes((1, 1, 0, "Eel"), (1, 2, 50, "Eel"), (1, 3, 100, "Crab"), (1, 4, 150, "Crab"))
    tracks = boxes(
        (1, 1, 0, "EEL"),
        (1, 2, 50, "Crab"),  # misnamed, but found
        (1, 3, 100, "Eel"),  # on an animal that is not scored
        (1, 4, 200, "Crab"),  # nobody looked for crabs
        (1, 5, 250, "Eel"),
        (1, 6, 300, ""),
    )
    result = score(truth, tracks, taxa=["eel"])
    assert picked(result.metrics, "tp fp fn") == (2, 2, 0)
    assert result.tracks["track"].tolist() == [1, 2, 5, 6]


def test_a_detector_that_only_says_fish_keeps_its_false_positives():
    tracks = boxes((1, 1, 0, "fish"), (1, 2, 50, "fish"))
    result = score(boxes((1, 1, 0, "Eel")), tracks, taxa=["Eel"])
    assert picked(result.metrics, "tp fp") == (1, 1)
    assert result.events.iloc[1][["species", "true_species"]].tolist() == ["fish", "Eel"]


def test_spellings_merge_and_flickering_labels_are_voted():
    truth = boxes(*[(frame, 1, 0, "Peniagone vitrea") for frame in (1, 2, 3)])
    tracks = boxes(
        (1, 1, 0, "Elpidia", 0.3), (2, 1, 0, "PENIAGONE_VITREA", 0.9), (3, 1, 0, "Elpidia", 0.3)
    )
    species = score(truth, tracks, match_species=True).metrics["species"]
    assert list(species) == ["Peniagone vitrea"]
    assert picked(species["Peniagone vitrea"], "found named mota hota") == (3, 3, 1, 1)


def test_an_animal_with_two_names_is_one_animal(public_data):
    truth = read_boxes(public_data / "sequences/deepsea-midwater/gt/gt.txt")
    metrics = score(truth, truth, match_species=True).metrics
    assert picked(metrics, "mota hota count_error") == (1, 1, 0)
    assert sum(species["animals"] for species in metrics["species"].values()) == 57


@both_protocols
def test_found_is_apart_from_named(protocol):
    truth, tracks = boxes((1, 1, 0, "Eel")), boxes((1, 1, 0, "Crab"))
    metrics = score(truth, tracks, protocol=protocol).metrics
    assert picked(metrics, "mota count_error") == (1, 0)
    assert picked(metrics["species"]["Eel"], "tp found named mota count_missed") == (1, 1, 0, 0, 1)
    assert picked(metrics["species"]["Crab"], "fp mota count_false") == (0, None, 1)
    strict = score(truth, tracks, protocol=protocol, match_species=True).metrics
    assert picked(strict, "tp fp fn hota") == (0, 1, 1, 0)


def test_each_cause_of_a_false_positive():
    truth = boxes((1, 1, 0, "Eel"), (1, 2, 100, "Crab"), (2, 1, 0, "Eel"), (2, 2, 100, "Crab"))
    tracks = boxes((1, 1, 0), (1, 2, 1), (1, 3, 106), (2, 1, 30), (2, 4, 109))
    result = score(truth, tracks)
    false = result.events.query("kind == 'false positive'")
    assert false["cause"].tolist() == ["duplicate", "poor fit", "drift", "no truth nearby"]
    assert false["true_species"].tolist() == ["Eel", "Crab", "Eel", "Crab"]
    assert false["nearest_animal"].tolist() == [1, 2, 1, 2]
    assert false["iou"].tolist() == pytest.approx([9 / 11, 4 / 16, 0, 1 / 19])
    assert false["track_x1"].tolist() == [1, 106, 30, 109]
    assert set(false["species"]) == {"unlabelled"}
    assert [result.metrics[key] for key in CAUSES.values()] == [1, 1, 1, 1]


def test_the_only_animal_is_lost_twice_with_no_fragmentation_in_trackeval():
    truth = boxes(*[(frame, 9, 0) for frame in range(1, 6)])
    tracks = boxes((1, 4, 0), (3, 5, 0), (4, 5, 0))
    result = score(truth, tracks)
    assert result.metrics["frag"] == 0
    assert score(truth, tracks, protocol="motmetrics").metrics["frag"] == 1
    columns = "animal first_frame last_frame matched coverage status times_lost switches counted_by"
    assert picked(result.animals.iloc[0], columns) == (
        9,
        1,
        5,
        3,
        0.6,
        "partially tracked",
        2,
        1,
        5,
    )


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.integers(0, 10**6),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["trackeval", "motmetrics"]),
)
def test_tables_species_and_headline_agree(seed, ties, match_species, protocol):
    truth, tracks = random_scene(seed, ties, species=3)
    result = score(truth, tracks, protocol=protocol, match_species=match_species)
    metrics, events = result.metrics, result.events
    assert result.headline | {"species": metrics["species"]} == metrics
    assert pool([json.loads(json.dumps(result.totals, allow_nan=False))]) == metrics
    assert events["frame"].is_monotonic_increasing
    for column, keys in [
        ("kind", {"match": "tp", "false positive": "fp", "miss": "fn", "switch": "idsw"}),
        ("cause", CAUSES),
    ]:
        for label, key in keys.items():
            counted = events["species"][events[column] == label].value_counts()
            assert counted.sum() == metrics[key]
            assert all(counted[name] == row[key] for name, row in metrics["species"].items())
    assert picked(metrics, "truth_boxes track_boxes") == (len(truth), len(tracks))
    assert result.animals["matched"].sum() == result.tracks["matched"].sum() == metrics["tp"]
    assert (result.animals["status"] == "mostly lost").sum() == metrics["ml"]
    assert (result.animals["outcome"] == "missed").sum() == metrics["count_missed"]
    assert (result.tracks["outcome"] == "repeat").sum() == metrics["count_repeat"]


def test_pooling_merges_spellings_under_the_truths():
    guessed = score(boxes(), boxes((1, 1, 0, "SEA_PEN")))
    annotated = score(boxes((1, 1, 0, "Sea pen")), boxes((1, 1, 0, "SEA_PEN")))
    species = pool([guessed.totals, annotated.totals])["species"]
    assert list(species) == ["Sea pen"]
    assert picked(species["Sea pen"], "tp fp mota") == (1, 1, 0)


def test_tables_go_through_parquet_into_duckdb(tmp_path):
    result = score(*random_scene(3, species=2))
    for table in (result.event_columns, result.animal_columns, result.track_columns):
        table.validate(full=True)
        pq.write_table(table, tmp_path / "table.parquet")
        rows = duckdb.connect().read_parquet(str(tmp_path / "table.parquet")).fetchall()
        assert rows == [tuple(row.values()) for row in table.to_pylist()]


def test_every_measure_is_explained():
    metrics = score(*random_scene(0)).metrics
    counts = count(random_scene(0)[1], line=Line(x1=0, y1=0, x2=1, y2=1), area=1)
    measures = {*metrics, *metrics["species"]["species 0"], *counts} - {"species", "max_n_frame"}
    assert measures <= set(GLOSSARY)
    assert GLOSSARY["motp"].help.endswith("Higher is better.")


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys
from uwdash import Boxes
from uwdash.scoring import count, glossary, intervals, pool, score
boxes = Boxes.of([1], [[0, 0, 5, 5]], 1)
pool([]), intervals([]), count(boxes)
assert "numba" not in sys.modules
result = score(boxes, boxes)
result.metrics, result.blocks, result.event_columns, result.animal_columns, result.track_columns
assert not {"pandas", "scipy.optimize", "motmetrics"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
