"""A clip as AMASS saves one: SMPL's joint rotations and the pelvis's path, with +Z up."""

import math
from pathlib import Path

import numpy as np
from maths import X, Array, length, quaternion, turn
from motion import FPS
from skeleton import Pose, Skeleton, place

# The figure's joints in SMPL's order. SMPL has one more in each hand, which is not turned here.
JOINTS = (
    "hips upper_leg.l upper_leg.r spine1 lower_leg.l lower_leg.r spine2 foot.l foot.r chest toes.l toes.r "
    "neck shoulder.l shoulder.r head upper_arm.l upper_arm.r lower_arm.l lower_arm.r hand.l hand.r"
).split()
SMPL_JOINTS = 24
LEG = 0.79  # Metres, of the skeleton that rigbake puts SMPL rotations on.
Z_UP = turn(X, 90)


def axis_angle(rotation: Array) -> Array:
    q = quaternion(rotation)
    axis: Array = q[:3] * math.copysign(1, q[3])
    return axis * 2 * math.atan2(length(axis), abs(q[3])) / max(length(axis), 1e-12)


def save(path: Path, skeleton: Skeleton, clip: list[Pose]) -> None:
    poses = np.zeros((len(clip), SMPL_JOINTS, 3), np.float32)
    for index, pose in enumerate(clip):
        placed = place(skeleton, pose)
        for joint, key in enumerate(JOINTS):
            parent = skeleton[key].parent
            above = placed[parent][0].T if parent in JOINTS else Z_UP
            poses[index, joint] = axis_angle(above @ placed[key][0])
    scale = LEG / length(skeleton["upper_leg.l"].position - skeleton["foot.l"].position)
    trans = np.array([Z_UP @ pose.hips * scale for pose in clip], np.float32)
    np.savez(path, poses=poses.reshape(len(clip), -1), trans=trans, mocap_framerate=float(FPS))
