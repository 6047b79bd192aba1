"""A figure's joints in a T-pose, and poses of them.

Joints are keyed by part, with ".l" or ".r" for a side. A pose gives each joint's turn from the T-pose in the world, so
it does not depend on the figure's bone axes.
"""

from dataclasses import dataclass, field

import numpy as np
from figures import Figure
from maths import X, Y, Z, Array, frame, vec

SIDES = {"l": 1.0, "r": -1.0}
# Shares of the foot's length.
HEEL_BEHIND = 0.23
BALL_AHEAD = 0.51
BALL_HEIGHT = 0.07


@dataclass(frozen=True)
class Joint:
    name: str
    parent: str | None
    position: Array
    axes: Array


Skeleton = dict[str, Joint]


@dataclass
class Pose:
    """A joint with no turn of its own goes with its parent."""

    hips: Array
    turns: dict[str, Array] = field(default_factory=dict)
    root: Array = field(default_factory=lambda: vec(0, 0, 0))


def build_skeleton(f: Figure) -> Skeleton:
    joints: Skeleton = {}

    def add(key: str, parent: str | None, position: Array, along: Array) -> None:
        part, _, side = key.partition(".")
        name = f.names[part].format(Side="Left" if side == "l" else "Right", s=side)
        axes = np.roll(frame(along, Y if abs(along[2]) > 0.5 else Z), f.bone_axis, axis=1)
        joints[key] = Joint(name, parent, position, np.eye(3) if part == "root" else axes)

    def up(share: float, z: float = 0) -> Array:
        return vec(0, f.hip_height + f.torso * share, z)

    if f.has_root:
        add("root", None, vec(0, 0, 0), Y)
    add("hips", "root" if f.has_root else None, up(0.08), Y)
    add("spine1", "hips", up(0.24), Y)
    add("spine2", "spine1", up(0.46), Y)
    add("chest", "spine2", up(0.68), Y)
    add("neck", "chest", up(1, -0.015), Y)
    add("head", "neck", up(1) + Y * f.neck, Y)
    for s, x in SIDES.items():
        add(f"eye.{s}", "head", joints["head"].position + vec(x * 0.135, 0.36, 0.345) * f.head, Z)
        arm = up(0.86, -0.01) + X * x * f.shoulder_width
        add(f"shoulder.{s}", "chest", up(0.9) + X * x * 0.03, X * x)
        add(f"upper_arm.{s}", f"shoulder.{s}", arm, X * x)
        hip = up(0) + X * x * f.hip_width
        add(f"upper_leg.{s}", "hips", hip, -Y)
        if f.has_twist_joints:
            add(f"arm_twist.{s}", f"upper_arm.{s}", arm + X * x * f.upper_arm / 2, X * x)
            add(f"leg_twist.{s}", f"upper_leg.{s}", hip - Y * f.thigh / 2, -Y)
        above_elbow, above_knee = ("arm_twist", "leg_twist") if f.has_twist_joints else ("upper_arm", "upper_leg")
        add(f"lower_arm.{s}", f"{above_elbow}.{s}", arm + X * x * f.upper_arm, X * x)
        add(f"hand.{s}", f"lower_arm.{s}", arm + X * x * (f.upper_arm + f.lower_arm), X * x)
        add(f"lower_leg.{s}", f"{above_knee}.{s}", hip - Y * f.thigh, -Y)
        ball = vec(x * f.hip_width, BALL_HEIGHT * f.foot, BALL_AHEAD * f.foot)
        add(f"foot.{s}", f"lower_leg.{s}", hip - Y * f.leg, ball - hip + Y * f.leg)
        add(f"toes.{s}", f"foot.{s}", ball, Z)
    return joints


def place(skeleton: Skeleton, pose: Pose) -> dict[str, tuple[Array, Array]]:
    """Each joint's turn from the T-pose, and its position, in the world."""
    placed: dict[str, tuple[Array, Array]] = {}
    for key, joint in skeleton.items():
        if key in ("root", "hips") or joint.parent is None:
            placed[key] = (pose.turns.get(key, np.eye(3)), pose.root if key == "root" else pose.hips)
        else:
            above, origin = placed[joint.parent]
            offset = joint.position - skeleton[joint.parent].position
            placed[key] = (pose.turns.get(key, above), origin + above @ offset)
    return placed
