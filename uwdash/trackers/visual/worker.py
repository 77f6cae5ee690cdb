"""The process in which OpenCV's trackers run, since some boxes crash or hang them.

It reads its work from standard input, answers on standard output, and ends when its input closes.
"""

import os
import pickle
import sys
import threading
import time
from typing import BinaryIO

import cv2

from uwdash.errors import InputError
from uwdash.trackers.visual.engine import Engine
from uwdash.trackers.visual.plan import Outcome, Pulse

_PULSE_SECONDS = 0.25


def main() -> None:
    # Whatever a tracker prints must not end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    lock = threading.Lock()

    def send(message: Outcome | Pulse | InputError) -> None:
        with lock:
            pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()

    def beat() -> None:
        while True:
            time.sleep(_PULSE_SECONDS)
            send(engine.pulse())

    cv2.setNumThreads(1)
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_caller, args=(sys.stdin.buffer,), daemon=True).start()
    engine = Engine(*work)
    send(engine.pulse())
    threading.Thread(target=beat, daemon=True).start()
    try:
        for outcome in engine.outcomes():
            send(outcome)
    except InputError as error:
        send(error)
    os._exit(0)


def _end_with_caller(work: BinaryIO) -> None:
    os.read(work.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main()
