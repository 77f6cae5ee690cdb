"""Cards with a picture of each false track, or each animal that was missed or switched."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from uwdash.analysis.drilldown import CORNERS, Errors
from uwdash.analysis.flags import LONGEST_NOTE, flagged_tracks
from uwdash.analysis.gallery import Card, cards
from uwdash.analysis.labels import video_label
from uwdash.analysis.playback import frame_size
from uwdash.species import UNLABELLED
from uwdash.ui import view
from uwdash.ui.components import component
from uwdash.ui.flagging import change_flag
from uwdash.ui.site import can_change, route_url, site
from uwdash.ui.text import plain

CARDS_ON_PAGE = 24
_ORDERS = {"errors": "Most errors first", "time": "In order of time"}
# For each kind of error: whose cards they are, and the error's name in the singular and plural.
_WORDS = {
    "fp": ("Tracks with false positives", "false box", "false boxes"),
    "fn": ("Animals that were missed", "miss", "misses"),
    "idsw": ("Animals that changed track", "switch", "switches"),
}


def show_gallery(errors: Errors) -> None:
    individuals = errors.individuals()
    starts = range(0, len(individuals), CARDS_ON_PAGE)
    pages = {
        page: f"{start + 1:,} to {min(start + CARDS_ON_PAGE, len(individuals)):,}"
        for page, start in enumerate(starts, 1)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = f"{_WORDS[errors.metric][0]}: {len(individuals):,}"
        st.subheader(title, anchor=False, width="stretch")
        if view.choose("Order", "order", _ORDERS, resets=["page"], width=180) == "time":
            individuals = individuals.sort_values(["video", "first"], kind="stable")
        page = view.choose("Cards", "page", pages, width=160)
    shown = cards(errors, individuals.iloc[starts[page - 1] :][:CARDS_ON_PAGE])
    for problem in dict.fromkeys(filter(None, (card.no_picture for card in shown))):
        st.caption(f"{plain(problem)} A card then shows where its box lies in the frame.")
    _draw(errors, {f"{card.result.run.id} {card.id}": card for card in shown}, page, len(pages))


def _draw(errors: Errors, shown: dict[str, Card], page: int, pages: int) -> None:
    def take_flags() -> None:
        for key, note in st.session_state["gallery"]["flagged"].items():
            if errors.metric == "fp" and (card := shown.get(key)):
                change_flag(card.result.run, card.id, note)

    clicked = component(Path(__file__))(
        key="gallery",
        data={
            "cards": [_describe(errors, card, shown) | {"key": key} for key, card in shown.items()],
            "flags": errors.metric == "fp",
            "canFlag": can_change(),
            "longestNote": LONGEST_NOTE,
            "page": page,
            "pages": pages,
        },
        on_opened_change=lambda: None,
        on_flagged_change=take_flags,
        on_page_change=lambda: view.put(page=st.session_state["gallery"]["page"]),
    )
    if card := shown.get(clicked.opened):
        place = {"run": errors.entry.id, "video": card.result.video.id, "frame": card.frame}
        view.go("review", **place, **{_role(errors): card.id})


def _role(errors: Errors) -> str:
    return "track" if errors.metric == "fp" else "animal"


def _crop_url(card: Card, shown: dict[str, Card]) -> str:
    """It names all the cards that share this keyframe, so that the server decodes once."""
    group = [c for c in shown.values() if c.result is card.result and c.keyframe == card.keyframe]
    corners = dict(zip(CORNERS, zip(*(c.box for c in group), strict=True), strict=True))
    query = {"frame": [c.frame for c in group], **corners, "index": group.index(card)}
    return route_url(f"/api/review/videos/{card.result.video.id}/crop?{urlencode(query, True)}")


def _describe(errors: Errors, card: Card, shown: dict[str, Card]) -> dict[str, Any]:
    workspace, video = site().workspace, card.result.video
    noun = _WORDS[errors.metric][1 + (card.errors > 1)]
    frames = f"frames {card.first:,} to {card.last:,}"
    facts = [card.cause, frames if card.errors > 1 else f"frame {card.first:,}"]
    if errors.metric == "fp":
        facts[0] += f" · conf. {card.confidence:.2f}"
    flag = flagged_tracks(workspace, card.result.run).get(card.id)
    return {
        "title": f"{_role(errors).capitalize()} {card.name}",
        "count": f"{card.errors:,} {noun}",
        "species": card.species,
        "italic": card.species != UNLABELLED,
        "facts": facts + [video_label(video)] * (len(errors.results) > 1 or video.simulated),
        "frame": card.frame,
        "picture": None if card.no_picture else _crop_url(card, shown),
        "box": card.box,
        "size": frame_size(workspace, card.result),
        "note": flag.note if flag and errors.metric == "fp" else None,
    }
