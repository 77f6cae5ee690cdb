"""Which column of a table holds what, going by the names in its header."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from uwdash.files import VIDEO_SUFFIXES
from uwdash.formats.core.numerals import is_number

# The names that each column goes by, the most telling first.
_NAMES = {
    "frame": "frame framenumber frameno framenum framenr frameid frameindex frameidx",
    "id": "trackid trackerid trackingid trackletid trackuuid track tracknumber tracknum trackno "
    "animalid fishid individualid individual objectid objid instanceid targetid identity id uuid",
    "species": "species speciesname scientificname taxon concept classname label labelname "
    "category class cls classid categoryid name",
    "confidence": "confidence conf score confidencescore probability prob notignored",
    "ignored": "ignore ignored iscrowd",
    "video": "video videoname videofile videopath videoid sequence clip",
    "file": "filename file filepath path source",
    # In ImageJ's tables, BX and BY are the corner, and X and Y the centroid.
    "left": "x1 xmin xtl tlx left bbleft bboxleft bboxx bbx boxx topleftx bx x",
    "top": "y1 ymin ytl tly top bbtop bboxtop bboxy bby boxy toplefty by y",
    "right": "x2 xmax xbr brx right bottomrightx xx",
    "bottom": "y2 ymax ybr bry bottom bottomrighty xy yy",
    "width": "bbwidth bboxwidth bboxw bbw boxw boxwidth bw w width",
    "height": "bbheight bboxheight bboxh bbh boxh boxheight bh h height",
    "centre x": "cx xc xcenter xcentre centerx centrex",
    "centre y": "cy yc ycenter ycentre centery centrey",
}

has_other_unit = re.compile(r"%|[(\[]\s*([mcuµμ]?m|deg|°|percent)\s*[)\]]", re.I).search
"""Whether a column's name says that it is not in pixels."""


def plain(cell: str) -> str:
    """A column's name without its case, punctuation and unit."""
    cell = re.sub(r"[(\[]\s*cent(er|re)\b", "centre(", cell.lower())
    return re.sub(r"\(.*|\[.*|[\W_]px$|[\W_]", "", cell)


def positions(header: list[str], sample: Sequence[list[str]] = ()) -> dict[str, int]:
    """The column for each key that has one. The first rows settle what the names leave open."""
    names = [plain(cell) for cell in header]
    found = {
        key: [at for name in wanted.split() for at, own in enumerate(names) if own == name]
        for key, wanted in _NAMES.items()
    }

    def cells(at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in sample]

    found["video"] += [at for at in found.pop("file") if _are_videos(cells(at))]
    if species := found["species"]:
        spelled = [at for at in species if _spell_out(cells(at), cells(species[0]))]
        found["species"] = spelled or species
    return {
        key: min(columns, key=lambda at: bool(has_other_unit(header[at])))
        for key, columns in found.items()
        if columns
    }


def _are_videos(files: list[str]) -> bool:
    """A column of file names may as well name each frame's image."""
    return any(PurePath(file).suffix.lower() in VIDEO_SUFFIXES for file in files)


def _spell_out(names: list[str], classes: list[str]) -> bool:
    """Whether each class number has a name of its own, as in YOLO's `class` and `name`."""
    pairs = set(zip(names, classes, strict=True))
    are_names = all(name and not is_number(name) and is_number(number) for name, number in pairs)
    return are_names and len(pairs) == len(set(names)) == len(set(classes))
