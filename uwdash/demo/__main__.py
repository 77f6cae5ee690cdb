"""Write the shipped demo again: `python -m uwdash.demo [FOLDER]`."""

import argparse
from pathlib import Path

from uwdash.demo.scene import shipped_scenes
from uwdash.resources import DEMO_DATA

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m uwdash.demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEMO_DATA)
    folder = parser.parse_args().folder
    for scene in shipped_scenes():
        scene.write(folder / scene.kind, compact=True)
