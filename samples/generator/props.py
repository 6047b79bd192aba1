"""Writes the props that the ready configs use: stairs to walk up, and a rail to hold. Run it from anywhere."""

import base64
import json
import struct
from pathlib import Path

Corner = tuple[float, float, float]
RISE_M, TREAD_M, STAIRS = 0.12, 0.5, 4
# Two triangles for each face of a box whose corners are numbered by their bits for x, y and z.
FACES = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]


def box(low: Corner, high: Corner) -> list[Corner]:
    corners = [((low, high)[i & 1][0], (low, high)[i >> 1 & 1][1], (low, high)[i >> 2][2]) for i in range(8)]
    return [corners[i] for a, b, c, d in FACES for i in (a, b, c, a, c, d)]


def write(name: str, points: list[Corner], translation: Corner) -> None:
    data = b"".join(struct.pack("<3f", *point) for point in points)
    stored = list(struct.iter_unpack("<3f", data))
    bounds = {key: [pick(p[axis] for p in stored) for axis in range(3)] for key, pick in (("min", min), ("max", max))}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0, "translation": translation}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "target": 34962}],
        "buffers": [
            {"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
    }
    (Path(__file__).resolve().parents[1] / f"{name}.gltf").write_text(json.dumps(document) + "\n")


def main() -> None:
    stairs = box((-1, -0.1, -1), (1, 0, 4))
    for step in range(STAIRS):
        stairs += box((-1, RISE_M * step, 0.55 + TREAD_M * step), (1, RISE_M * (step + 1), 4))
    write("stairs", stairs, (0, 0, 0))
    write("rail", box((-0.02, -0.02, -1.5), (0.02, 0.02, 1.5)), (-0.36, 1.1, 1))


if __name__ == "__main__":
    main()
