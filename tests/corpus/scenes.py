"""Adds props, hair and skirts to a GLB, and measures the skin of single joints."""

import importlib
import json
import struct

import numpy as np
from creatures import write_glb
from harness import Scene
from scipy.spatial import cKDTree

body_tools = importlib.import_module("body")


class Model:
    """A GLB that nodes and meshes can be added to."""

    def __init__(self, path):
        self.scene = Scene(path)
        data = path.read_bytes()
        self.binary = bytearray(data[28 + struct.unpack_from("<I", data, 12)[0] :])
        self.doc = json.loads(json.dumps(self.scene.doc))
        self.world = list(self.scene.world(None, np.zeros(1))[0])

    def index(self, name):
        return [node.get("name") for node in self.doc["nodes"]].index(name)

    def position(self, name):
        return self.world[self.index(name)][:3, 3]

    def add_node(self, name, position, parent=None):
        """It has its parent's axes."""
        above = np.eye(4) if parent is None else self.world[parent]
        self.world.append(above.copy())
        self.world[-1][:3, 3] = position
        self.doc["nodes"].append({"name": name, "translation": (np.linalg.inv(above) @ [*position, 1])[:3].tolist()})
        holder, key = (self.doc["scenes"][0], "nodes") if parent is None else (self.doc["nodes"][parent], "children")
        siblings = holder.setdefault(key, [])
        siblings.append(len(self.world) - 1)
        return siblings[-1]

    def store(self, values, kind, component=5126):
        values = np.asarray(values, {5126: "<f4", 5123: "<u2"}[component])
        self.binary += bytes(-len(self.binary) % 4)
        self.doc["bufferViews"].append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": values.nbytes})
        self.binary += values.tobytes()
        view = len(self.doc["bufferViews"]) - 1
        bounds = {"min": values.min(0).tolist(), "max": values.max(0).tolist()} if kind == "VEC3" else {}
        accessor = {"bufferView": view, "componentType": component, "count": len(values), "type": kind}
        self.doc["accessors"].append(accessor | bounds)
        return len(self.doc["accessors"]) - 1

    def add_strand(self, name, parent, points, radius, across=None):
        """A chain of joints along the points, with a tube of skin round it. With `across`, the skin is a panel."""
        joints = [self.index(parent)]
        for i, point in enumerate(points[:-1]):
            joints.append(self.add_node(f"{name}{i + 1}", point, joints[-1]))
        joints = joints[1:]
        wide = np.array([radius, 0, 0]) if across is None else across
        deep = np.cross(wide, [0, 1, 0]) * radius / np.linalg.norm(wide)
        ring = np.array([wide, deep, -wide, -deep])
        owners = np.repeat(np.minimum(np.arange(len(points)), len(joints) - 1), 4)
        quads = [(4 * r + i, 4 * r + (i + 1) % 4) for r in range(len(joints)) for i in range(4)]
        attributes = {
            "POSITION": self.store((np.asarray(points)[:, None] + ring).reshape(-1, 3), "VEC3"),
            "JOINTS_0": self.store(np.outer(owners, [1, 0, 0, 0]), "VEC4", 5123),
            "WEIGHTS_0": self.store(np.tile([1, 0, 0, 0], (len(owners), 1)), "VEC4"),
        }
        corners = self.store([c for a, b in quads for c in (a, b, b + 4, a, b + 4, a + 4)], "SCALAR", 5123)
        binds = self.store([np.linalg.inv(self.world[j]).T.flatten() for j in joints], "MAT4")
        self.doc["meshes"].append({"primitives": [{"attributes": attributes, "indices": corners}]})
        self.doc["skins"].append({"joints": joints, "inverseBindMatrices": binds})
        holder = self.add_node(f"{name}_mesh", [0, 0, 0])
        self.doc["nodes"][holder].update(mesh=len(self.doc["meshes"]) - 1, skin=len(self.doc["skins"]) - 1)

    def write(self, path):
        self.binary += bytes(-len(self.binary) % 4)
        self.doc["buffers"][0]["byteLength"] = len(self.binary)
        write_glb(path, self.doc, bytes(self.binary))
        return path


class Skin:
    """The vertices that mostly follow one of `tops` or a joint under it, but none under `without`."""

    def __init__(self, scene, tops, without=()):
        def is_own(node):
            name = scene.names[node]
            return name not in without and (name in tops or (node in scene.parent and is_own(scene.parent[node])))

        self.scene = scene
        own, faces = [], []
        for node in (n for n in scene.nodes if "skin" in n and "mesh" in n):
            wanted = np.array([is_own(joint) for joint in scene.doc["skins"][node["skin"]]["joints"]])
            for primitive in scene.doc["meshes"][node["mesh"]]["primitives"]:
                joints, weights = (scene.accessor(primitive["attributes"][k]) for k in ("JOINTS_0", "WEIGHTS_0"))
                order = scene.accessor(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(len(joints))
                faces.append(order.astype(int).reshape(-1, 3) + sum(map(len, own)))
                own.append((wanted[joints.astype(int)] * weights).sum(axis=1) > 0.5)
        self.own, faces = np.concatenate(own), np.vstack(faces)
        self.faces = faces[self.own[faces].all(axis=1)]

    def vertices(self, pose):
        return self.scene.skinned_vertices(pose)[self.own]

    def triangles(self, pose):
        return self.scene.skinned_vertices(pose)[self.faces]

    def surface(self, pose, count=20000):
        corners = self.triangles(pose)
        area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
        random = np.random.default_rng(0)
        picked = corners[random.choice(len(area), count, p=area / area.sum())]
        return np.einsum("pc,pcx->px", random.dirichlet([1, 1, 1], count), picked)


def gap_mm(a, b):
    """Between two sets of points; infinite if they are far apart."""
    return 1000 * cKDTree(a).query(b, distance_upper_bound=0.05)[0].min()


def depth_mm(points, triangles, surface):
    """How far the deepest of the points is inside a skin, which is given both as triangles and as points."""
    inside = points[body_tools.winding_numbers(points, triangles) > 0.5]
    return 1000 * cKDTree(surface).query(inside)[0].max(initial=0)


def poses(scene, clip, fps=30):
    return scene.world(clip, scene.times(clip, fps))
