"""Boxes as the published scorers take them."""

from typing import Any

import numpy as np

from uwdash.boxes import Boxes


def by_frame(boxes: Boxes, frames: int) -> tuple[list[Any], list[Any]]:
    """Each frame's ids, numbered from 0, and its corners."""
    cuts = boxes.frame.searchsorted(np.arange(2, frames + 1))
    return np.split(np.unique(boxes.id, return_inverse=True)[1], cuts), np.split(boxes.xyxy, cuts)


def trackeval_metrics(iou: float = 0.5) -> list[Any]:
    from trackeval.metrics import CLEAR, HOTA, Identity

    config = {"THRESHOLD": iou, "PRINT_CONFIG": False}
    return [CLEAR(dict(config)), Identity(dict(config)), HOTA()]


def trackeval_data(truth: Boxes, tracks: Boxes) -> dict[str, Any]:
    from trackeval.datasets import MotChallenge2DBox

    frames = max(truth.last_frame, tracks.last_frame)
    truth_ids, truth_corners = by_frame(truth, frames)
    track_ids, track_corners = by_frame(tracks, frames)
    return {
        "num_timesteps": frames,
        "num_gt_dets": len(truth),
        "num_tracker_dets": len(tracks),
        "num_gt_ids": len(np.unique(truth.id)),
        "num_tracker_ids": len(np.unique(tracks.id)),
        "gt_ids": truth_ids,
        "tracker_ids": track_ids,
        "similarity_scores": [
            MotChallenge2DBox._calculate_box_ious(a, b, "x0y0x1y1")
            for a, b in zip(truth_corners, track_corners, strict=True)
        ],
    }


def trackeval_results(truth: Boxes, tracks: Boxes, iou: float = 0.5) -> dict[str, Any]:
    data = trackeval_data(truth, tracks)
    results = [metric.eval_sequence(data) for metric in trackeval_metrics(iou)]
    return {name: value for result in results for name, value in result.items()}
