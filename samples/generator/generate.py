#!/usr/bin/python3
"""Writes tall.glb and stocky.glb to a folder: by default, samples/. Needs NumPy."""

import sys
from pathlib import Path

import motion
from body import build_body
from figures import STOCKY, TALL
from glb import encode
from skeleton import build_skeleton


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    folder.mkdir(parents=True, exist_ok=True)
    for figure in (TALL, STOCKY):
        skeleton = build_skeleton(figure)
        clips = {clip.__name__: clip(figure, skeleton) for clip in (motion.walk, motion.run, motion.idle)}
        data = encode(figure, skeleton, build_body(figure, skeleton), motion.rest(figure, skeleton), clips)
        (folder / f"{figure.name}.glb").write_bytes(data)


if __name__ == "__main__":
    main()
