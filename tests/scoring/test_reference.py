import json

import pytest

from uwdash import read_boxes, score


@pytest.mark.parametrize("protocol", ["trackeval", "motmetrics"])
def test_every_published_case(public_data, protocol):
    cases = json.loads((public_data / "reference/scores.json").read_text())
    assert len(cases) >= 14
    for case in cases:
        truth, tracks = (read_boxes(public_data / case[role]) for role in ("truth", "tracks"))
        result = score(truth, tracks, iou=case["iou"], protocol=protocol)
        metrics = result.metrics
        ours = {name: metrics[name] for name in case[protocol]}
        assert ours == pytest.approx(case[protocol], abs=1e-9), (case["name"], case["iou"])

        kinds = result.events["kind"].value_counts()
        for kind, name in [
            ("match", "tp"),
            ("false positive", "fp"),
            ("miss", "fn"),
            ("switch", "idsw"),
        ]:
            by_species = sum(species[name] for species in metrics["species"].values())
            assert kinds[kind] == by_species == metrics[name]
