"""What the benchmarks share: timing, the public data, and tables for the docs."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC_DATA = Path(os.environ.get("UWDASH_TEST_DATA", ROOT.parent / "shared" / "data"))
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
"""For peers whose dependencies clash with ours. `make benchmarks` installs them."""


@dataclass(frozen=True)
class Table:
    title: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        return f"## {self.title}\n\n{self.method}\n\n{body}\n"


def best_seconds(rivals: Mapping[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Each rival's best warm time. They take turns, so that a busy moment hits all alike."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds + 1):
        for name, work in rivals.items():
            start = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - start)
    return best
