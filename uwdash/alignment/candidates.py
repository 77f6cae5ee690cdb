"""The image sizes and frame rates that a file may have been made for."""

from uwdash.boxes import Boxes
from uwdash.footage import Footage

# fmt: off
COMMON_SIZES = (
    (640, 360), (640, 480), (720, 480), (720, 486), (720, 576), (854, 480), (800, 600), (960, 540),
    (1024, 576), (1024, 768), (1280, 720), (1280, 960), (1440, 1080), (1920, 1080), (2048, 1080),
    (1920, 1440), (2560, 1440), (2704, 1520), (3840, 2160), (4096, 2160), (5312, 2988),
)
# fmt: on
_NETWORK_SIZES = ((416, 416), (512, 512), (640, 640), (1024, 1024), (1280, 1280))
_COMMON_RATES = (1, 2, 3, 5, 6, 10, 12, 15, 24, 25, 30000 / 1001, 30, 50, 60000 / 1001, 60)


def scales(boxes: Boxes, footage: Footage) -> list[tuple[float, float]]:
    """Factors for x and y, starting with no change."""
    found = [(1.0, 1.0)]
    if footage.size:
        width, height = footage.size
        sizes = [boxes.stated.size, (1, 1), *COMMON_SIZES, *_NETWORK_SIZES]
        found += [(width / size[0], height / size[1]) for size in sizes if size]
    found += [(factor, factor) for factor in (2, 0.5, 4, 0.25, 1.5, 2 / 3, 3, 1 / 3, 4 / 3, 0.75)]
    return list(dict.fromkeys(found))


def rate_factors(boxes: Boxes, footage: Footage) -> list[float]:
    """The video's rate over each rate that the file may count at, starting with no change."""
    whole = [factor for n in (2, 3, 4, 5, 6, 10) for factor in (n, 1 / n)]
    rates = [footage.fps / rate for rate in (boxes.stated.fps, *_COMMON_RATES) if rate]
    factors = [1.0]
    for factor in (*whole, *rates):
        # 29.97 against 30 shows only in a long video. In a short one it would mimic an offset.
        is_new = all(abs(factor / known - 1) * footage.frame_count > 3 for known in factors)
        if is_new and 1e-3 < factor < 1e3:
            factors.append(factor)
    return factors
