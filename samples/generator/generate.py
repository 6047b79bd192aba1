#!/usr/bin/python3
"""Writes the sample characters to a folder: by default, samples/. Needs NumPy."""

import sys
from pathlib import Path

import motion
import smpl
import whole_body
from body import build_body
from figures import STOCKY, TALL
from glb import Buffer, describe, encode, pack
from partners import add_partner
from ponytail import add_cup, add_ponytail
from skeleton import build_skeleton


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    folder.mkdir(parents=True, exist_ok=True)
    for figure in (TALL, STOCKY):
        skeleton = build_skeleton(figure)
        clips = {clip.__name__: clip(figure, skeleton) for clip in (motion.walk, motion.run, motion.idle)}
        data = encode(figure, skeleton, build_body(figure, skeleton), motion.rest(figure, skeleton), clips)
        (folder / f"{figure.name}.glb").write_bytes(data)
    skeleton = build_skeleton(TALL)
    body = build_body(TALL, skeleton)
    makers = (whole_body.push_up, whole_body.sleep, whole_body.crossed_arms)
    clips = {clip.__name__: clip(TALL, skeleton, body) for clip in makers}
    (folder / "whole_body.glb").write_bytes(encode(TALL, skeleton, body, motion.rest(TALL, skeleton), clips))
    smpl.save(folder / "smpl_walk.npz", skeleton, motion.walk(TALL, skeleton))

    buffer = Buffer()
    document = describe(buffer, TALL, skeleton, body, motion.rest(TALL, skeleton), {})
    add_partner(buffer, document, TALL, skeleton)
    (folder / "partners.glb").write_bytes(pack(buffer, document))

    add_ponytail(TALL, skeleton, body)
    clips = {clip.__name__: clip(TALL, skeleton) for clip in (motion.walk, motion.run, motion.idle)}
    buffer = Buffer()
    document = describe(buffer, TALL, skeleton, body, motion.rest(TALL, skeleton), clips)
    add_cup(buffer, document)
    (folder / "ponytail.glb").write_bytes(pack(buffer, document))


if __name__ == "__main__":
    main()
