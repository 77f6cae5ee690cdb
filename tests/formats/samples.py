"""Small files and tables that the format tests share."""

import zipfile

import numpy as np

from uwdash.boxes import Boxes


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def save_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def species(boxes):
    return [boxes.species_names[code] for code in boxes.species]


def records(boxes):
    """Frame, id, corners, confidence and species of each box, in a fixed order."""
    ids = map(boxes.id_name, boxes.id.tolist())
    corners = (np.round(boxes.xyxy, 6) + 0).tolist()
    columns = boxes.frame.tolist(), ids, corners, boxes.confidence.tolist(), species(boxes)
    return sorted(zip(*columns, strict=True))


def school(names=("Aegina", "Peniagone sp. A"), **details):
    """Two animals. The first is lost for two frames, and the second changes its name."""
    return Boxes.of(
        frame=[1, 2, 5, 2, 3],
        xyxy=np.array([10.25, 20, 50.5, 80]) + np.arange(5)[:, None] * 7,
        id=[4, 4, 4, 10**12, 10**12],
        confidence=[1, 0.5, 0.25, 0, 0.875],
        species=[0, 0, 0, len(names) - 1, 0],
        species_names=names,
        **details,
    )


def voc(*animals, size=(200, 100)):
    objects = "".join(
        f"\n<object><name>{name}</name><confidence>0.5</confidence><bndbox><xmin>{x}</xmin>"
        f"<ymin>10</ymin><xmax>{x + 20}</xmax><ymax>30</ymax></bndbox></object>"
        for name, x in animals
    )
    sides = f"<width>{size[0]}</width><height>{size[1]}</height>"
    return f"<annotation><size>{sides}</size>{objects}</annotation>"
