"""Looks for a finding of `check` in the clip itself, with the measuring tools and none of rigbake's code."""

import importlib

import numpy as np
from harness import measure

body = importlib.import_module("body")
UNDER_JOINT_M = 0.03  # The flesh and the sole under the lowest joint of a foot.
ENDS = ("left_foot", "right_foot", "left_hand", "right_hand")


def skin_slides(clip, node):
    """Whether the skin that touches the ground mostly moves along it, on a still ground or a treadmill."""
    skin = body.load_body(clip).skin(next(role for role in ENDS if clip.node(role) == node))
    heights = np.maximum(skin[1:, :, 1], skin[:-1, :, 1])
    velocities = np.diff(skin[..., [0, 2]], axis=0) * clip.fps
    touching = [v[h < h.min() + 0.01] for v, h in zip(velocities, heights) if h.min() < body.TOUCH_M]
    if not touching:
        return False
    grounds = (0, np.median([v.mean(axis=0) for v in touching], axis=0))
    return all(np.median([np.linalg.norm(v - g, axis=1).min() for v in touching]) > 0.05 for g in grounds)


def soles(clip):
    """With no skin: the height of the lower sole on each frame, for a person's legs."""
    roles = [role for role in clip.rig if role.endswith(("_foot", "_toes"))]
    return np.min([clip.path(role)[:, 1] for role in roles], axis=0) * clip.scale() - UNDER_JOINT_M


def lowest_carried(clip, node):
    """The lowest point of what goes with a node, on each frame, for a person's height."""
    scene = clip.scene
    if "mesh" not in scene.nodes[node]:
        skin = body.load_body(clip)
        at_rest = scene.skinned_vertices(clip.rest())
        bones = np.array(scene.doc["skins"][0]["joints"])
        nearest = np.linalg.norm(at_rest[:, None] - clip.rest()[bones, :3, 3], axis=2).argmin(axis=1)
        return skin.vertices[:, np.isin(bones[nearest], [node, *scene.nodes[node].get("children", [])]), 1].min(axis=1)
    rest = scene.skinned_vertices(clip.rest())
    primitives = scene.doc["meshes"][scene.nodes[node]["mesh"]]["primitives"]
    points = np.vstack([scene.accessor(primitive["attributes"]["POSITION"]) for primitive in primitives])
    heights = (clip.world[:, node, 1, :3] @ points.T).min(axis=1) + clip.world[:, node, 1, 3]
    return (heights - rest[:, 1].min()) * body.STANDARD_HEIGHT_M / np.ptp(rest[:, 1])


def sole_scrapes(clip, node):
    """How far a sole goes, for a person's height, while it is on the ground and moves against the other foot."""
    skin, side = body.load_body(clip), "left" if clip.node("left_foot") == node else "right"
    apart = (clip.path("left_foot") - clip.path("right_foot"))[:, [0, 2]] * skin.scale
    moves = np.linalg.norm(np.diff(apart, axis=0), axis=1)
    return moves[skin.lowest(f"{side}_foot")[1:] < 0.005].sum()


def is_really_there(finding, clip):
    """Whether another measure finds the fault at half of its size or more. One that there is no measure for is not."""
    frame = min(round(finding["time"] * clip.fps), len(clip.world) - 1)
    node = clip.scene.names.index(finding["joint"])
    parent = clip.world[:, clip.scene.parent[node]]
    kind, half, has_skin = finding["kind"], finding["size"] / 2, bool(clip.scene.doc.get("meshes"))
    local = measure.rotations(parent).transpose(0, 2, 1) @ measure.rotations(clip.world[:, node])
    turns = measure.degrees_between(local[1:], local[:-1])
    lengths = np.linalg.norm(clip.world[:, node, :3, 3] - parent[:, :3, 3], axis=1)
    if kind == "pop":
        return np.abs(np.diff(turns[max(frame - 2, 0):frame + 2])).max() > half
    if kind == "jitter":  # It takes two steps, and gets nowhere.
        wasted = turns[1:] + turns[:-1] - measure.degrees_between(local[2:], local[:-2])
        return np.median(wasted[max(frame - 6, 0):frame + 6]) > half
    if kind == "seam":
        return measure.degrees_between(local[0], local[-1]) > half
    if kind == "range":  # No joint of a body turns by more than a third of a turn from its rest.
        rest = measure.rotations(clip.rest())
        return measure.degrees_between(local[frame], rest[clip.scene.parent[node]].T @ rest[node]) > 120 + half
    if kind == "stretch":
        return 100 * np.ptp(lengths) / np.median(lengths) > half
    if kind == "tear":
        return 1000 * np.ptp(lengths) * body.load_body(clip).scale > half
    if kind == "penetration":
        return -1000 * (body.load_body(clip).lowest() if has_skin else soles(clip)).min() > half
    if kind == "floating":
        return 1000 * (body.load_body(clip).lowest() if has_skin else soles(clip))[frame] > half
    if kind == "cloth":
        return -1000 * lowest_carried(clip, node)[frame] > half
    if kind == "drag":
        return 1000 * sole_scrapes(clip, node) > half
    if kind == "inside":
        near = np.clip(frame + np.arange(-3, 4, 3), 0, len(clip.world) - 1)
        return body.inside_percent(body.load_body(clip), near) > half
    return kind in ("slide", "hand_slide") and has_skin and skin_slides(clip, node)
