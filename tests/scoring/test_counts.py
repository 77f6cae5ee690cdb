from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from benchmarks.scoring_peers import trackeval_data
from tests.scoring.scenes import boxes, random_scene
from uwdash import Boxes, InputError, score
from uwdash.scoring import Line, count

DOWNWARDS = Line(x1=100, y1=0, x2=100, y2=50, dead_band=5)


def path(*centres, id=1):
    corners = [(x - 5, y - 5, x + 5, y + 5) for x, y in centres]
    return Boxes.of(range(1, len(centres) + 1), corners, id)


def test_count_outcomes_follow_their_definition():
    pytest.importorskip("trackeval")
    for seed in range(60):
        truth, tracks = random_scene(seed)
        data = trackeval_data(truth, tracks)
        shared = np.zeros((data["num_gt_ids"], data["num_tracker_ids"]))
        sharing, lengths = np.zeros((2, data["num_tracker_ids"]))
        frames = zip(data["gt_ids"], data["tracker_ids"], data["similarity_scores"], strict=True)
        for animals, ids, overlap in frames:
            shared[np.ix_(animals, ids)] += overlap >= 0.2
            sharing[ids] += (overlap >= 0.2).any(0)
            lengths[ids] += 1
        false = sharing < lengths / 2
        gains = (shared + 1e-6 * (shared > 0))[:, ~false]
        true = np.count_nonzero(gains[linear_sum_assignment(gains, maximize=True)])
        expected = [true, (~false).sum() - true, false.sum(), len(shared) - true]
        metrics = score(truth, tracks).metrics
        assert [
            metrics[f"count_{kind}"] for kind in ("true", "repeat", "false", "missed")
        ] == expected
        assert metrics["count_error"] == sum(expected[1:])
        assert metrics["count_f1"] == pytest.approx(2 * true / sum(shared.shape))


def test_mistakes_that_cancel_are_still_errors():
    truth = boxes(*[(frame, id, 50 * id) for frame in (1, 2, 3) for id in (1, 2)])
    loose = [(1, 1, 56), (2, 1, 56), (3, 2, 50)]
    result = score(truth, boxes(*loose))
    assert result.counts()["error"]["individuals"] == 0
    assert result.metrics["count_error"] == 2
    assert result.tracks["outcome"].tolist() == ["true", "repeat"]


@pytest.mark.parametrize(("strays", "outcome"), [(1, "true"), (2, "false")])
def test_a_track_is_false_only_under_half(strays, outcome):
    tracks = boxes((1, 1, 0), *[(2 + n, 1, 99) for n in range(strays)])
    assert score(boxes((1, 1, 0)), tracks).tracks["outcome"].tolist() == [outcome]


def test_max_n_mean_count_and_density():
    for seed in range(20):
        tracks = random_scene(seed, species=3)[1]
        counts = count(tracks, frames="1-40", area=2.5)
        groups = [(counts, tracks)] + [
            (counts["species"][tracks.species_names[code]], tracks[tracks.species == code])
            for code in set(tracks.species)
        ]
        for ours, group in groups:
            frame, most = Counter(group.frame.tolist()).most_common(1)[0]
            assert (ours["max_n"], ours["max_n_frame"]) == (most, frame)
            assert ours["mean_count"] == len(group) / 40
            assert ours["individuals"] == ours["density"] * 2.5 == len(set(group.id))


@pytest.mark.parametrize(
    ("centres", "up", "down"),
    [
        ([(80, 20), (120, 20)], 1, 0),
        ([(120, 20), (100, 20), (80, 20)], 0, 1),
        ([(80, 20), (103, 20), (97, 20), (103, 20), (97, 20), (120, 20)], 1, 0),
        ([(80, 20), (104, 20), (80, 20)], 0, 0),
        ([(80, 20), (120, 20), (80, 20)], 1, 1),
        ([(80, 70), (120, 70)], 0, 0),
        ([(80, 20), (98, 60), (102, 60), (120, 20)], 0, 0),
        ([(102, 20), (120, 20)], 0, 0),
    ],
)
def test_crossings(centres, up, down):
    counts = count(path(*centres), line=DOWNWARDS)
    assert (counts["up"], counts["down"], counts["net"]) == (up, down, up - down)


def test_up_is_upwards_on_a_line_drawn_left_to_right():
    rising = path((50, 100), (50, 0))
    assert count(rising, line=Line(x1=0, y1=40, x2=100, y2=60))["net"] == 1
    assert count(rising, line=Line(x1=100, y1=60, x2=0, y2=40))["net"] == -1


def test_a_broken_track_loses_its_crossing_and_the_error_says_so():
    truth = boxes((1, 1, 60, "Coho"), (2, 1, 130, "Coho"))
    tracks = boxes((1, 1, 60, "COHO"), (2, 2, 130, "COHO"), (2, 3, 300, "Pink"))
    counts = score(truth, tracks).counts(line=DOWNWARDS, area=2)
    assert counts["truth"]["species"]["Pink"]["max_n_frame"] is None
    assert counts["error"]["species"]["Coho"] == {
        **{"individuals": 1, "max_n": 0, "mean_count": 0, "density": 0.5},
        **{"up": -1, "down": 0, "net": -1},
    }
    assert counts["error"]["max_n"] == counts["error"]["species"]["Pink"]["individuals"] == 1


def test_a_bad_line_or_area_is_refused():
    with pytest.raises(InputError, match="two different ends"):
        Line.checked(x1=1, y1=1, x2=1, y2=1)
    for area in (0, -1, np.nan, np.inf):
        with pytest.raises(InputError, match="area"):
            count(boxes(), area=area)
