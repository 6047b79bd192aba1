"""A figure with a ponytail that no clip animates, and a cup on a stand for it to pick up."""

from body import Body, Surface, add_tube, along_chain, rigid, smooth_normals
from figures import Figure
from glb import INDICES, VERTICES, Buffer, Json
from maths import X, Y, Z, Array, vec
from skeleton import Joint, Skeleton

# In heads, from the head joint: each joint's height and distance behind, and the hair's radius there.
STRAND = [(0.5, 0.44, 0.07), (0.3, 0.66, 0.13), (-0.08, 0.76, 0.14), (-0.48, 0.78, 0.12), (-0.88, 0.8, 0.09)]
TIP = (-1.3, 0.8, 0.02)
CUP_AT = vec(0.4, 1.0, 0.32)


def add_ponytail(f: Figure, skeleton: Skeleton, body: Body) -> None:
    rings = [(skeleton["head"].position + vec(0, up, -back) * f.head, r * f.head) for up, back, r in [*STRAND, TIP]]
    keys = [f"ponytail{i + 1}" for i in range(len(STRAND))]
    for key, parent, (position, _) in zip(keys, ["head", *keys], rings):
        skeleton[key] = Joint(key.capitalize(), parent, position, skeleton["head"].axes)
    rows = [rings[0]]
    for (a, wide), (b, wider) in zip(rings, rings[1:]):
        rows += [((a + b) / 2, (wide + wider) / 2), (b, wider)]
    weigh = along_chain(skeleton, -Y, keys[0], [(key, 0.02) for key in keys[1:]])
    add_tube(body["hair"], [(centre, r, r) for centre, r in rows], X, Z, weigh, 8)


def add_turned(buffer: Buffer, document: Json, name: str, at: Array, outline: list[tuple[float, float]]) -> None:
    """A node with a round mesh, from the heights and radii of its outline."""
    surface = Surface()
    add_tube(surface, [(Y * height, r, r) for height, r in outline], X, Z, rigid(name), 12)
    attributes = {
        "POSITION": buffer.add(surface.points, target=VERTICES),
        "NORMAL": buffer.add(smooth_normals(surface.points, surface.triangles), target=VERTICES),
    }
    corners = buffer.add([corner for triangle in surface.triangles for corner in triangle], "<u2", INDICES)
    document["scenes"][0]["nodes"].append(len(document["nodes"]))
    document["nodes"].append({"name": name, "mesh": len(document["meshes"]), "translation": at.round(7).tolist()})
    document["meshes"].append({"name": name, "primitives": [{"attributes": attributes, "indices": corners}]})


def add_cup(buffer: Buffer, document: Json) -> None:
    top = CUP_AT[1] - 0.06
    add_turned(buffer, document, "cup", CUP_AT, [(-0.06, 0.03), (0.06, 0.04)])
    outline = [(0, 0.1), (0.02, 0.015), (top - 0.03, 0.015), (top - 0.01, 0.09), (top, 0.09)]
    add_turned(buffer, document, "stand", CUP_AT * vec(1, 0, 1), outline)
