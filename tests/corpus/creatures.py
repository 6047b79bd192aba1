"""Builds skinned characters from a few lines each: a box round every bone, and nodes with no rotation."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

Point = tuple[float, float, float]
CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
FACES = np.array([(0, 1, 2), (0, 2, 3), (4, 6, 5), (4, 7, 6)] + [
    face for i in range(4) for face in ((i, i + 4, (i + 1) % 4), ((i + 1) % 4, i + 4, (i + 1) % 4 + 4))
])


class Creature:
    """It faces +Z and stands on y = 0. In a name, @ stands for each of `sides`, and a leading ~ means no skin."""

    def __init__(self, sides: tuple[str, str] = ("L", "R"), radius: float = 0.035) -> None:
        self.sides, self.radius = sides, radius
        self.bones: dict[str, tuple[str, np.ndarray, np.ndarray | None]] = {}

    def chain(self, parent: str, names: str, *points: Point) -> "Creature":
        """Bones that hang from each other, between the points of the left one. The last point is the chain's tip."""
        for side, sign in zip(self.sides, (1, -1)) if "@" in names else [("", 1)]:
            above, line = parent.replace("@", side), np.array(points, float) * [sign, 1, 1]
            for i, name in enumerate(names.replace("@", side).split(",")):
                self.bones[name.lstrip("~")] = (above, line[i], None if name[0] == "~" else line[i + 1])
                above = name.lstrip("~")
        return self

    def box(self, head: np.ndarray, tip: np.ndarray) -> np.ndarray:
        along = (tip - head) / np.linalg.norm(tip - head)
        across = np.cross(along, [0, 1, 0] if abs(along[0]) > 0.7 else [1, 0, 0])
        across /= np.linalg.norm(across)
        ring = np.array([a * across + b * np.cross(along, across) for a, b in CORNERS]) * self.radius
        return np.maximum(np.vstack([head + ring, tip + ring]), [-np.inf, 0, -np.inf])

    def write(self, path: Path) -> Path:
        names = list(self.bones)
        nodes: list[dict[str, Any]] = [{"name": name} for name in names]
        boxes, owners = [], []
        for i, (parent, head, tip) in enumerate(self.bones.values()):
            nodes[i]["translation"] = list(head - self.bones[parent][1] if parent else head)
            if parent:
                nodes[names.index(parent)].setdefault("children", []).append(i)
            if tip is not None:
                boxes.append(self.box(head, tip))
                owners += [[i, 0, 0, 0]] * 8
        binds = np.tile(np.eye(4), (len(names), 1, 1))
        binds[:, 3, :3] = [-head for _, head, _ in self.bones.values()]
        points = np.vstack(boxes).astype("<f4")
        arrays = [
            (points, "VEC3", 5126),
            (np.array(owners, "<u2"), "VEC4", 5123),
            (np.array([[1, 0, 0, 0]] * len(owners), "<f4"), "VEC4", 5126),
            (np.concatenate([FACES.ravel() + 8 * i for i in range(len(boxes))]).astype("<u4"), "SCALAR", 5125),
            (binds.astype("<f4"), "MAT4", 5126),
        ]
        binary, views, accessors = b"", [], []
        for i, (array, kind, component) in enumerate(arrays):
            views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes})
            accessors.append({"bufferView": i, "componentType": component, "count": len(array), "type": kind})
            binary += array.tobytes()
        accessors[0].update(min=points.min(axis=0).tolist(), max=points.max(axis=0).tolist())
        tops = [i for i, name in enumerate(names) if not self.bones[name][0]]
        document = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [len(nodes), len(nodes) + 1]}],
            "nodes": nodes + [{"name": "Armature", "children": tops}, {"name": "Skin", "mesh": 0, "skin": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "indices": 3}]}],
            "skins": [{"joints": list(range(len(names))), "inverseBindMatrices": 4}],
            "buffers": [{"byteLength": len(binary)}],
            "bufferViews": views,
            "accessors": accessors,
        }
        write_glb(path, document, binary)
        return path


def write_glb(path: Path, document: dict[str, Any], binary: bytes) -> None:
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)


def pony() -> Creature:
    """Hooves that are IK controls, a front knee that bends forwards, and a body joint under the belly."""
    return (
        Creature()
        .chain("", "~Body", (0, 0.4, 0))
        .chain("Body", "Back,Torso,Torso2", (0, 1.2, -0.6), (0, 1.1, -0.25), (0, 1.1, 0.1), (0, 1.15, 0.6))
        .chain("Torso2", "Neck1,Neck2,Head", (0, 1.15, 0.6), (0, 1.4, 0.8), (0, 1.65, 1), (0, 1.45, 1.35))
        .chain("Back", "Tail1,Tail2,Tail3", (0, 1.2, -0.6), (0, 1.25, -0.8), (0, 1, -0.9), (0, 0.6, -0.9))
        .chain("Torso2", "FrontShoulder.@,FrontUpperLeg.@,FrontLowerLeg.@",
               (0.08, 0.94, 0.55), (0.17, 0.95, 0.55), (0.17, 0.5, 0.57), (0.17, 0.15, 0.53))
        .chain("Back", "BackShoulder.@,BackLeg.@,BackUpperLeg.@,BackLowerLeg.@",
               (0.04, 1.14, -0.5), (0.17, 1.15, -0.5), (0.17, 0.85, -0.38), (0.17, 0.52, -0.72), (0.17, 0.15, -0.7))
        .chain("", "IKFrontLeg.@,FF.@", (0.17, 0.15, 0.53), (0.17, 0.05, 0.57), (0.17, 0.02, 0.64))
        .chain("", "IKBackLeg.@,FFB.@", (0.17, 0.15, -0.7), (0.17, 0.05, -0.66), (0.17, 0.02, -0.59))
        .chain("Body", "~PoleTarget.@", (0.17, 0.4, 1.3))
    )


def piglet() -> Creature:
    """Four like legs of three bones on one joint, no shoulder blades, and names that say nothing."""
    return (
        Creature()
        .chain("", "n0,n1,n2", (0, 0.5, 0), (0, 0.52, 0.35), (0, 0.56, 0.48), (0, 0.5, 0.75))
        .chain("n0", "n3,n4", (0, 0.55, -0.38), (0, 0.6, -0.46), (0, 0.55, -0.54))
        .chain("n0", "n5,n6,n7", (0.13, 0.44, 0.28), (0.13, 0.25, 0.24), (0.13, 0.05, 0.28), (0.13, 0.02, 0.35))
        .chain("n0", "n8,n9,n10", (0.13, 0.44, -0.28), (0.13, 0.25, -0.24), (0.13, 0.05, -0.28), (0.13, 0.02, -0.21))
        .chain("n0", "n11,n12,n13", (-0.13, 0.44, 0.28), (-0.13, 0.25, 0.24), (-0.13, 0.05, 0.28), (-0.13, 0.02, 0.35))
        .chain("n0", "n14,n15,n16",
               (-0.13, 0.44, -0.28), (-0.13, 0.25, -0.24), (-0.13, 0.05, -0.28), (-0.13, 0.02, -0.21))
    )


def hyena() -> Creature:
    """A person's names, a tree that starts at the chest, long front legs, and hind ones of six bones."""
    return (
        Creature(("Left", "Right"))
        .chain("", "Spine2,Neck,Head", (0, 0.95, 0.2), (0, 1, 0.42), (0, 1.12, 0.62), (0, 1.05, 0.9))
        .chain("Spine2", "Spine1,Hips", (0, 0.95, 0.19), (0, 0.8, -0.15), (0, 0.72, -0.42))
        .chain("Hips", "Tail,Tail1", (0, 0.72, -0.42), (0, 0.62, -0.58), (0, 0.4, -0.66))
        .chain("Spine2", "@Shoulder,@Arm,@ForeArm,@Hand,@HandToe,@HandClaw", (0.06, 1, 0.25), (0.12, 0.8, 0.38),
               (0.12, 0.5, 0.28), (0.12, 0.2, 0.3), (0.12, 0.06, 0.32), (0.12, 0.03, 0.38), (0.12, 0.02, 0.43))
        .chain("Hips", "@UpLeg,@UpLeg1,@Leg,@Foot,@ToeBase,@Claw", (0.11, 0.68, -0.36), (0.11, 0.56, -0.3),
               (0.11, 0.44, -0.24), (0.11, 0.24, -0.44), (0.11, 0.06, -0.41), (0.11, 0.03, -0.35), (0.11, 0.02, -0.3))
    )


def spider() -> Creature:
    creature = Creature().chain("", "Thorax,Head", (0, 0.25, -0.2), (0, 0.25, 0.3), (0, 0.25, 0.5))
    for i, z in enumerate((0.9, 0.3, -0.3, -0.9)):
        points = (0.1, 0.25, z / 4), (0.5, 0.55, z / 2), (0.85, 0.3, 0.8 * z), (1, 0.03, z), (1.02, 0, z)
        creature.chain("Thorax", f"Femur{i}.@,Tibia{i}.@,Tarsus{i}.@,Claw{i}.@", *points)
    return creature


def hen() -> Creature:
    return (
        Creature(radius=0.015)
        .chain("", "Hips,Spine,Neck,Head", (0, 0.4, -0.1), (0, 0.45, 0), (0, 0.55, 0.15), (0, 0.7, 0.2), (0, 0.7, 0.3))
        .chain("Hips", "Thigh.@,Shin.@,Foot.@,Toe.@",
               (0.06, 0.38, -0.06), (0.06, 0.27, 0), (0.06, 0.14, -0.07), (0.06, 0.01, -0.03), (0.06, 0.01, 0.06))
        .chain("Spine", "Wing1.@,Wing2.@,Wing3.@",
               (0.05, 0.52, 0.1), (0.2, 0.52, 0.08), (0.36, 0.52, 0.1), (0.5, 0.5, 0))
    )
