"""Writing XML that CVAT imports, so that tracks can be corrected there and come back as truth."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from uwdash.boxes import NO_ID, Boxes
from uwdash.formats.core.format import Output
from uwdash.frames import FrameRanges

_NOT_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


def write(boxes: Boxes, output: Output) -> bytes:
    boxes, footage = boxes.renamed(), output.footage
    names = [html.escape(_NOT_IN_XML.sub(" ", name)) for name in boxes.species_names]
    frames = boxes.stated.frames or FrameRanges.span(1, footage.frame_count if footage else 0)
    size = boxes.stated.size or (footage.size if footage else None)
    is_regular = len(frames.ranges) == 1 and frames.contains(boxes.frame).all()
    step = frames.ranges[0][2] if is_regular else 1
    last = footage.frame_count if footage else max(frames.last if frames else 0, boxes.last_frame)
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        "<annotations>",
        "  <version>1.1</version>",
        *_meta(names, frames, size),
        *_tracks(boxes[boxes.id != NO_ID], names, step, last),
        *_images(boxes[boxes.id == NO_ID], names),
        "</annotations>\n",
    ]
    return "\n".join(lines).encode()


def _meta(names: list[str], frames: FrameRanges, size: tuple[int, int] | None) -> Iterator[str]:
    yield "  <meta>\n    <task>\n      <mode>interpolation</mode>"
    if frames:
        step = frames.ranges[0][2] if len(frames.ranges) == 1 else 1
        yield f"      <size>{(frames.last - frames.first) // step + 1}</size>"
        yield f"      <start_frame>{frames.first - 1}</start_frame>"
        yield f"      <stop_frame>{frames.last - 1}</stop_frame>"
        yield f"      <frame_filter>{f'step={step}' if step > 1 else ''}</frame_filter>"
        if len(frames.ranges) > 1:
            yield f"      <annotated_frames>{frames}</annotated_frames>"
    yield "      <labels>"
    yield from (f"        <label><name>{name}</name></label>" for name in names)
    yield "      </labels>"
    if size:
        sides = f"<width>{size[0]}</width><height>{size[1]}</height>"
        yield f"      <original_size>{sides}</original_size>"
    yield "    </task>\n  </meta>"


def _shapes(boxes: Boxes) -> list[tuple[int, str, str, int]]:
    """Each box's frame, its corners and score as XML, and its species."""
    columns = boxes.frame.tolist(), boxes.confidence.tolist(), boxes.species.tolist()
    return [
        (
            frame,
            f'occluded="0" xtl="{x1}" ytl="{y1}" xbr="{x2}" ybr="{y2}" z_order="0"',
            "" if score == 1 else f'<attribute name="score">{score}</attribute>',
            species,
        )
        for frame, score, species, x1, y1, x2, y2 in zip(
            *columns, *boxes.xyxy.T.tolist(), strict=True
        )
    ]


def _tracks(boxes: Boxes, names: list[str], step: int, last: int) -> Iterator[str]:
    """CVAT keeps only key frames, and carries a box on until one says that it is outside."""
    order = np.argsort(boxes.id, kind="stable")
    ids, shapes = boxes.id[order], _shapes(boxes)
    starts = np.unique(ids, return_index=True)[1].tolist()
    for start, end in pairwise([*starts, len(ids)]):
        track = [shapes[row] for row in order[start:end].tolist()]
        label = int(np.bincount(boxes.species[order[start:end]]).argmax())
        yield f'  <track id="{ids[start]}" label="{names[label]}" source="auto">'
        following = [shape[0] for shape in track[1:]] + [last + 1]
        for (frame, corners, inner, species), next_frame in zip(track, following, strict=True):
            if species != label:
                inner += f'<attribute name="species">{names[species]}</attribute>'
            yield f'    <box frame="{frame - 1}" keyframe="1" outside="0" {corners}>{inner}</box>'
            if frame + step < next_frame:
                yield f'    <box frame="{frame + step - 1}" keyframe="1" outside="1" {corners}/>'
        yield "  </track>"


def _images(boxes: Boxes, names: list[str]) -> Iterator[str]:
    """Boxes with no id are shapes on their frames."""
    shapes = _shapes(boxes)
    starts = np.unique(boxes.frame, return_index=True)[1].tolist()
    for start, end in pairwise([*starts, len(boxes)]):
        number = shapes[start][0] - 1
        yield f'  <image id="{number}" name="frame_{number:06}">'
        for _, corners, inner, species in shapes[start:end]:
            yield f'    <box label="{names[species]}" source="auto" {corners}>{inner}</box>'
        yield "  </image>"
