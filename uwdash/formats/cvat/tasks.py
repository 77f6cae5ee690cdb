"""What a CVAT export says about its videos."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from uwdash.boxes import Stated
from uwdash.formats.core.rows import stated_frames, stated_size
from uwdash.frames import FrameRanges


@dataclass(frozen=True)
class Task:
    id: str | None = None
    """Set where the export holds other tasks too."""
    offset: int = 0
    """What a project export has added to the task's frame numbers."""
    stated: Stated = field(default_factory=Stated)


def tasks_in(meta: Element) -> dict[str, Task]:
    """The export's videos by name."""
    tasks = meta.findall("project/tasks/task")
    if not tasks:
        only = next((found for found in meta if found.tag in ("task", "job")), meta)
        return {"": Task(stated=_stated(only, meta))}
    names = Counter(task.findtext("name") for task in tasks)
    offsets: Counter[str] = Counter()
    found = {}
    for task in sorted(tasks, key=lambda task: _number(task, "id")):
        id, name = task.findtext("id", "").strip(), task.findtext("name")
        subset = task.findtext("subset") or "default"
        title = name if name and names[name] == 1 else f"{name} ({id})"
        found[title] = Task(id if len(tasks) > 1 else None, offsets[subset], _stated(task, meta))
        offsets[subset] += _number(task, "start_frame") + _step(task) * _number(task, "size")
    return found


def _number(task: Element, tag: str) -> int:
    return int((task.findtext(tag) or "").strip() or 0)


def _step(task: Element) -> int:
    found = re.search(r"step\s*=\s*([0-9]+)", task.findtext("frame_filter") or "")
    return max(int(found[1]), 1) if found else 1


def _stated(task: Element, meta: Element) -> Stated:
    sizes = [*task.findall("original_size"), *meta.findall("original_size")]
    size = stated_size(sizes[0].findtext("width"), sizes[0].findtext("height")) if sizes else None
    if ours := task.findtext("annotated_frames"):
        return Stated(_counted_from_zero(stated_frames(ours)), size)
    first, step, count = _number(task, "start_frame"), _step(task), _number(task, "size")
    # Datumaro writes a stop_frame that is one too high, and old exports write 0.
    ends = [first + (count - 1) * step] if count else []
    if stop := _number(task, "stop_frame"):
        ends.append(stop)
    return Stated(FrameRanges.span(first, min(ends), step) if ends else None, size)


def _counted_from_zero(frames: FrameRanges) -> FrameRanges:
    return FrameRanges(tuple((first - 1, last - 1, step) for first, last, step in frames.ranges))
