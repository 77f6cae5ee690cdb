"""Read damaged copies of a file of each format: `python -m tests.formats.fuzz FOLDER ROUNDS`."""

import json
import random
import re
import resource
import sys
from pathlib import Path

import numpy as np

from tests.formats.samples import save, school, voc
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats import encode_boxes, read_boxes, writable_formats

MEMORY_BYTES = 2 * 2**30
ODD_VALUES = [
    *(
        b"",
        b"-1",
        b"0",
        b"1e999",
        b"1e300",
        b"NaN",
        b"9" * 30,
        b"0.5",
        b"null",
        b"true",
        b"[]",
        b"{}",
    ),
    *(b'"', b'"x"', b",", b";", b"\n", b"\r", b"<", b"&", b"\0", b"\xff", "²".encode(), b"\\ud800"),
]


def seeds():
    footage = Footage(9, (64, 48), 5)
    files = {
        f"{name}{format.suffix}": encode_boxes(school(), name, footage)
        for name, format in writable_formats().items()
    }
    features = [{"frame": n, "bounds": [0, 0, 5, 5], "interpolate": True} for n in (0, 3)]
    event = {"bounding_box": dict.fromkeys(["x", "y", "width", "height"], 5), "frame_num": 1}
    documents = {
        "dive.json": {"tracks": {"1": {"features": features, "confidencePairs": [["cod", 1]]}}},
        "f1.json": ["visualevents", [["visualevent", event | {"uuid": "a", "confidence": 90}]]],
        "coco.json": {
            "categories": [{"id": 1, "name": "cod"}],
            "images": [{"id": 1, "frame_id": 0, "width": 8, "height": 8}],
            "annotations": [{"image_id": 1, "track_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}],
        },
    }
    files |= {name: json.dumps(document).encode() for name, document in documents.items()}
    yolo = b"0 0.5 0.5 0.1 0.1 3\n1 0.2 0.2 0.1 0.1 4\n"
    return files | {"f1.xml": voc(("cod", 3), ("eel", 9)).encode(), "f1.txt": yolo}


def damage(data, rng):
    words = list(re.finditer(rb'[\w.-]+|"[^"]*"|\[[^][]*\]', data))
    start, end = rng.choice(words).span() if words else (0, 0)
    at = rng.randrange(len(data) + 1)
    return rng.choice(
        [
            *[data[:start] + rng.choice(ODD_VALUES) + data[end:]] * 4,
            data[:at],
            data[:at] + rng.randbytes(1) + data[at + 1 :],
            data[:at] + data[start:],
        ]
    )


def main(folder, rounds):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    rng, results, refusals = random.Random(rounds), 0, 0
    for name, clean in seeds().items():
        for _ in range(rounds):
            data = damage(damage(clean, rng) if rng.random() < 0.3 else clean, rng)
            role = rng.choice([None, "truth", "tracks", "detections"])
            try:
                boxes = read_boxes(save(folder / name, data), Footage(54, (32, 24)), role=role)
            except InputError:
                refusals += 1
                continue
            except BaseException as error:
                error.add_note(f"{name}: {data!r}")
                raise
            assert np.isfinite(boxes.xyxy).all() and (boxes.frame >= 1).all(), data
            assert ((boxes.confidence >= 0) & (boxes.confidence <= 1)).all(), data
            results += 1
    print(results, refusals)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
