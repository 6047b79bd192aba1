"""Writes a figure, with its clips, as GLB."""

import json
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from body import Body, Surface, smooth_normals
from figures import Figure
from maths import Array, quaternion, vec
from motion import FPS
from skeleton import Pose, Skeleton, place

Json = dict[str, Any]
COMPONENTS = {"u1": 5121, "<u2": 5123, "<f4": 5126}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963


@dataclass
class Buffer:
    data: bytearray = field(default_factory=bytearray)
    views: list[Json] = field(default_factory=list)
    accessors: list[Json] = field(default_factory=list)

    def add(self, rows: Any, kind: str = "<f4", target: int | None = None) -> int:
        # Rounded, so that the last bits of another machine's sines seldom change the file.
        values = (np.round(np.array(rows, dtype=np.float64), 7) + 0.0).astype(kind).reshape(len(rows), -1)
        self.views.append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes}
            | ({"target": target} if target else {})
        )
        self.data += values.tobytes() + bytes(-values.nbytes % 4)
        accessor = {
            "bufferView": len(self.views) - 1,
            "componentType": COMPONENTS[kind],
            "count": len(values),
            "type": TYPES[values.shape[1]],
        }
        if values.shape[1] in (1, 3):
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        self.accessors.append(accessor)
        return len(self.accessors) - 1


def local_transforms(skeleton: Skeleton, pose: Pose) -> list[tuple[Array, Array]]:
    """Each joint's translation and quaternion in its parent's axes."""
    world = {key: (turned @ skeleton[key].axes, position) for key, (turned, position) in place(skeleton, pose).items()}
    result = []
    for key, joint in skeleton.items():
        axes, origin = world[joint.parent] if joint.parent else (np.eye(3), vec(0, 0, 0))
        result.append((axes.T @ (world[key][1] - origin), quaternion(axes.T @ world[key][0])))
    return result


def primitive(buffer: Buffer, skeleton: Skeleton, rest: Pose, surface: Surface, material: int) -> Json:
    placed, keys = place(skeleton, rest), list(skeleton)
    points, joints, weights = [], [], []
    for point, shares in zip(surface.points, surface.weights):
        moved = [w * (placed[k][0] @ (point - skeleton[k].position) + placed[k][1]) for k, w in shares.items()]
        points.append(np.sum(moved, axis=0))
        kept = [(keys.index(k), w) for k, w in shares.items() if w > 1e-6]
        joints.append([j for j, _ in kept] + [0] * (4 - len(kept)))
        weights.append([w / sum(w for _, w in kept) for _, w in kept] + [0.0] * (4 - len(kept)))
    attributes = {
        "POSITION": buffer.add(points, target=VERTICES),
        "NORMAL": buffer.add(smooth_normals(points, surface.triangles), target=VERTICES),
        "JOINTS_0": buffer.add(joints, "u1", VERTICES),
        "WEIGHTS_0": buffer.add(weights, target=VERTICES),
    }
    corners = [corner for triangle in surface.triangles for corner in triangle]
    return {"attributes": attributes, "indices": buffer.add(corners, "<u2", INDICES), "material": material}


def animation(buffer: Buffer, skeleton: Skeleton, name: str, poses: list[Pose]) -> Json:
    times = buffer.add([index / FPS for index in range(len(poses))])
    frames = [local_transforms(skeleton, pose) for pose in poses]
    channels: list[Json] = []
    samplers: list[Json] = []
    for node, key in enumerate(skeleton):
        rotations = [frame[node][1] for frame in frames]
        for i in range(1, len(rotations)):
            rotations[i] = rotations[i] if rotations[i] @ rotations[i - 1] >= 0 else -rotations[i]
        tracks = {"rotation": rotations} | (
            {"translation": [frame[node][0] for frame in frames]} if key in ("root", "hips") else {}
        )
        for path, values in tracks.items():
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": times, "output": buffer.add(values)})
    return {"name": name, "channels": channels, "samplers": samplers}


def inverse_binds(skeleton: Skeleton, rest: Pose) -> list[Array]:
    matrices = []
    for key, (turned, position) in place(skeleton, rest).items():
        matrix = np.eye(4)
        matrix[:3, :3] = (turned @ skeleton[key].axes).T
        matrix[:3, 3] = -matrix[:3, :3] @ position
        matrices.append(matrix.T.flatten())
    return matrices


def describe(
    buffer: Buffer, f: Figure, skeleton: Skeleton, body: Body, rest: Pose, clips: dict[str, list[Pose]]
) -> Json:
    keys = list(skeleton)
    nodes: list[Json] = []
    for joint, (translation, rotation) in zip(skeleton.values(), local_transforms(skeleton, rest)):
        if joint.parent:
            nodes[keys.index(joint.parent)].setdefault("children", []).append(len(nodes))
        nodes.append(
            {
                "name": joint.name,
                "translation": (translation.round(7) + 0.0).tolist(),
                "rotation": (rotation.round(8) + 0.0).tolist(),
            }
        )
    primitives = [primitive(buffer, skeleton, rest, surface, i) for i, surface in enumerate(body.values())]
    return {
        "asset": {"version": "2.0", "generator": "rigbake samples"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": f.name, "mesh": 0, "skin": 0}],
        "meshes": [{"name": f.name, "primitives": primitives}],
        "materials": [
            {
                "name": name,
                "pbrMetallicRoughness": {
                    "baseColorFactor": [*f.colours[name], 1],
                    "metallicFactor": 0,
                    "roughnessFactor": 0.75,
                },
            }
            for name in body
        ],
        "skins": [
            {"joints": list(range(len(nodes))), "inverseBindMatrices": buffer.add(inverse_binds(skeleton, rest))}
        ],
        "animations": [animation(buffer, skeleton, name, poses) for name, poses in clips.items()],
    }


def pack(buffer: Buffer, document: Json) -> bytes:
    stored = {"accessors": buffer.accessors, "bufferViews": buffer.views, "buffers": [{"byteLength": len(buffer.data)}]}
    text = json.dumps(document | stored, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.data), b"BIN") + buffer.data
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def encode(f: Figure, skeleton: Skeleton, body: Body, rest: Pose, clips: dict[str, list[Pose]]) -> bytes:
    buffer = Buffer()
    return pack(buffer, describe(buffer, f, skeleton, body, rest, clips))
