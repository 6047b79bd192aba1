"""Rebuilds a GLB's skeleton in the ways that wild rigs differ, and leaves its skin where it was."""

import json
import random
import struct

import numpy as np
from harness import Scene
from scipy.spatial.transform import Rotation


class Rig:
    """A character as world matrices and parents, which can be edited freely and written back without its clips."""

    def __init__(self, path):
        scene = Scene(path)
        data = path.read_bytes()
        self.binary = bytearray(data[28 + struct.unpack_from("<I", data, 12)[0]:])
        self.doc = json.loads(json.dumps(scene.doc))
        self.doc.pop("animations", None)
        self.nodes = self.doc["nodes"]
        self.world = list(scene.world(None, np.zeros(1))[0])
        self.parents = {child: i for i, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.skin = self.doc["skins"][0]
        self.bones = list(self.skin["joints"])
        binds = scene.accessor(self.skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        self.mesh_to_world = self.world[self.bones[0]] @ binds[0].T
        self.unbound = set()

    def add(self, name, world, parent):
        self.nodes.append({"name": name})
        self.world.append(world.copy())
        self.parents[len(self.nodes) - 1] = parent
        self.skin["joints"].append(len(self.nodes) - 1)
        return len(self.nodes) - 1

    def copy_bones(self, pattern):
        copies = {}
        for bone in sorted(self.bones, key=self.depth):
            parent = copies.get(self.parents.get(bone))
            copies[bone] = self.add(pattern.format(self.nodes[bone]["name"]), self.world[bone], parent)

    def depth(self, node):
        return 0 if node is None else 1 + self.depth(self.parents.get(node))

    def write(self, path, scales=None):
        """`scales` are given to nodes afterwards, and so change all that hangs from them."""
        for node in self.nodes:
            for key in ("children", "translation", "rotation", "scale", "matrix"):
                node.pop(key, None)
        for i, node in enumerate(self.nodes):
            parent = self.parents.get(i)
            local = self.world[i] if parent is None else np.linalg.inv(self.world[parent]) @ self.world[i]
            scale = np.linalg.norm(local[:3, :3], axis=0)
            rotation = Rotation.from_matrix(local[:3, :3] / scale).as_quat()
            node.update(translation=list(local[:3, 3]), rotation=list(rotation), scale=list(scale))
            node["scale"] = (scales or {}).get(i, node["scale"])
            if parent is not None:
                self.nodes[parent].setdefault("children", []).append(i)
        self.doc["scenes"][0]["nodes"] = [i for i in range(len(self.nodes)) if self.parents.get(i) is None]
        binds = [
            np.eye(4) if j in self.unbound else (np.linalg.inv(self.world[j]) @ self.mesh_to_world).T
            for j in self.skin["joints"]
        ]
        views, accessors = self.doc["bufferViews"], self.doc["accessors"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": 64 * len(binds)})
        accessors.append({"bufferView": len(views) - 1, "componentType": 5126, "count": len(binds), "type": "MAT4"})
        self.skin["inverseBindMatrices"] = len(accessors) - 1
        self.skin.pop("skeleton", None)
        binary = self.binary + np.array(binds, "<f4").tobytes()
        self.doc["buffers"][0]["byteLength"] = len(binary)
        text = json.dumps(self.doc).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
        path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)


def rename(rig, rng):
    prefix = rng.choice(["mixamorig3:", "Hero_", "DEF-", "ValveBiped.Bip01_"])
    for node in rig.nodes:
        node["name"] = prefix + node.get("name", "")


def turn_bone_axes(rig, rng):
    for bone in rig.bones:
        rig.world[bone][:3, :3] = rig.world[bone][:3, :3] @ Rotation.random(random_state=rng.randrange(999)).as_matrix()


def use_centimetres(rig, rng):
    for bone in rig.bones:
        rig.world[bone][:3, :3] *= 0.01


def stand_along_z(rig, rng):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    rig.world = [world if "mesh" in node else turn @ world for node, world in zip(rig.nodes, rig.world)]
    rig.mesh_to_world = turn @ rig.mesh_to_world


def add_controls(rig, rng):
    rig.copy_bones("fk_{}")


def add_twin_armature(rig, rng):
    rig.copy_bones("{}")


def split_upper_arms(rig, rng):
    """With a joint that has no weights, and so may have no bind matrix."""
    for bone in rig.bones:
        if any(word in rig.nodes[bone]["name"].lower() for word in ("forearm", "lowerarm_l", "lowerarm_r")):
            upper = rig.parents[bone]
            middle = rig.world[upper].copy()
            middle[:3, 3] = (middle[:3, 3] + rig.world[bone][:3, 3]) / 2
            rig.parents[bone] = rig.add(rig.nodes[upper]["name"] + ".001", middle, upper)
            rig.unbound.add(rig.parents[bone])


def flatten(rig, rng):
    top = rig.add("Armature", np.eye(4), None)
    for bone in rig.bones:
        rig.parents[bone] = top


DISGUISES = [
    split_upper_arms, turn_bone_axes, use_centimetres, add_controls, add_twin_armature, flatten, stand_along_z, rename
]


def disguise(source, path, seed):
    """Writes a random disguise of `source`, and returns the names of its steps."""
    rng = random.Random(seed)
    steps = [step for step in DISGUISES if rng.random() < 0.4]
    rig = Rig(source)
    for step in steps:
        step(rig, rng)
    rig.write(path)
    return [step.__name__ for step in steps]
