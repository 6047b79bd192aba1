"""Looks for a finding of `check` in the clip itself, with the measuring tools and none of rigbake's code."""

import importlib

import numpy as np
from harness import measure

body = importlib.import_module("body")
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


def is_really_there(finding, clip):
    frame = min(round(finding["time"] * clip.fps), len(clip.world) - 1)
    node = clip.scene.names.index(finding["joint"])
    parent = clip.world[:, clip.scene.parent[node]]
    kind, size, has_skin = finding["kind"], finding["size"], bool(clip.scene.doc.get("meshes"))
    if kind == "pop":
        local = measure.rotations(parent).transpose(0, 2, 1) @ measure.rotations(clip.world[:, node])
        turns = measure.degrees_between(local[1:], local[:-1])[max(frame - 2, 0):frame + 2]
        return np.abs(np.diff(turns)).max() > size / 2
    if kind == "stretch":
        lengths = np.linalg.norm(clip.world[:, node, :3, 3] - parent[:, :3, 3], axis=1)
        return 100 * np.ptp(lengths) / np.median(lengths) > size / 2
    if kind == "penetration" and has_skin:
        return -1000 * body.load_body(clip).lowest().min() > size / 2
    if kind == "inside":
        near = np.clip(frame + np.arange(-3, 4, 3), 0, len(clip.world) - 1)
        return body.inside_percent(body.load_body(clip), near) > size / 2
    return kind in ("slide", "hand_slide") and has_skin and skin_slides(clip, node)
