"""Drawing a video's exclusion zones on one of its frames."""

from functools import lru_cache
from pathlib import Path

import streamlit as st

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.figures.frames import extent
from uwdash.ui.changes import change_button
from uwdash.ui.components import component
from uwdash.ui.scored import other_videos
from uwdash.ui.site import can_change, route_url, site
from uwdash.ui.text import plain
from uwdash.workspace.library import change_basis
from uwdash.workspace.records import Video
from uwdash.zones import Zone, outside_zones

_MOST_DOTS = 4000


def edit_zones(video: Video) -> None:
    workspace = site().workspace
    basis, footage, boxes = workspace.basis(video), workspace.footage(video), _boxes_of(video)
    zones: list[Zone] = st.session_state.setdefault(f"zones-{basis.id}", list(basis.zones))
    key = f"zone-canvas-{video.id}"
    picture, controls = st.columns([2, 1])
    with controls:
        st.markdown(
            "Drag to draw a rectangle. For another shape, click its corners and then the first one "
            "again. A box whose centre lies in a zone is left out of detections, tracks and truth."
        )
        has_image = footage.video is not None and footage.video.exists()
        frame = st.number_input("Frame", 1, video.frame_count, step=10) if has_image else None
        _list_zones(zones)
        _add_by_numbers(zones, extent(boxes, footage))
        if boxes:
            inside = len(boxes) - len(outside_zones(boxes, zones))
            st.caption(f"Each dot is a box's centre. The zones hold {inside:,} of {len(boxes):,}.")
        _offer_to_save(video, zones)
    with picture:
        component(Path(__file__))(
            key=key,
            data={
                "image": frame and route_url(f"/api/videos/{video.id}/frames/{frame}"),
                "size": extent(boxes, footage),
                "dots": _dots(boxes),
                "zones": [zone.points for zone in zones],
                "editable": can_change(),
            },
            on_drawn_change=lambda: _add(zones, st.session_state[key]["drawn"]),
        )


def _boxes_of(video: Video) -> Boxes:
    """Boxes that show where a detector is fooled: detections, else a detector's tracks."""
    workspace = site().workspace
    if sets := workspace.detection_sets(video):
        return workspace.artifacts.boxes("inputs", sets[-1].boxes)
    if runs := [run for run in workspace.runs(video) if run.done and not run.zones]:
        return workspace.artifacts.boxes("tracks", runs[-1].tracks)
    truth = workspace.basis(video).truth
    return workspace.artifacts.boxes("inputs", truth) if truth else Boxes.empty()


@lru_cache(4)
def _dots(boxes: Boxes) -> list[list[int]]:
    return list(boxes.centres[:: len(boxes) // _MOST_DOTS + 1].round().astype(int).tolist())


def _add(zones: list[Zone], points: object) -> None:
    try:
        zones.append(Zone.checked(points=points))
    except InputError:
        st.toast("A zone needs at least three corners that are not in one line.")


def _list_zones(zones: list[Zone]) -> None:
    for place, zone in enumerate(zones):
        across, down = zip(*zone.points, strict=True)
        reach = f"x {min(across):g} to {max(across):g}, y {min(down):g} to {max(down):g}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Zone {place + 1}** :gray[{plain(reach)}]", width="stretch")
            if can_change():
                st.button(
                    "Remove",
                    f"remove-zone-{place}",
                    on_click=zones.remove,
                    args=[zone],
                    size="small",
                )


def _add_by_numbers(zones: list[Zone], size: tuple[int, int]) -> None:
    with st.popover("Add by numbers", disabled=not can_change()), st.form("zone", border=False):
        sides = {"Left": 0, "Top": 0, "Right": size[0], "Bottom": size[1] // 10}
        left, top, right, bottom = (st.number_input(side, value=n) for side, n in sides.items())
        if st.form_submit_button("Add the rectangle"):
            _add(zones, [(left, top), (right, top), (right, bottom), (left, bottom)])
            st.rerun()


def _offer_to_save(video: Video, zones: list[Zone]) -> None:
    workspace = site().workspace
    basis, others = workspace.basis(video), other_videos(video, same_size=True)

    def save() -> str:
        for one in (video, *others):
            change_basis(workspace, one, zones=tuple(zones))
        del st.session_state[f"zones-{basis.id}"]
        return "The zones are saved."

    changed = tuple(zones) != basis.zones
    change_button("Save the zones", save, not (changed or others), type="primary")
    if others:
        st.caption("These zones take the place of those that the other videos have.")
    if changed and workspace.runs(video):
        st.caption("New zones need new runs. Earlier runs stay, with the zones that they saw.")
