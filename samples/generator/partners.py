"""Two figures who face each other, with clips in which they touch: a handshake, a hand on a shoulder and a high five.

Each is posed in its own axes, in which the other stands at +Z.
"""

import copy
import math

import numpy as np
from figures import Figure
from glb import Buffer, Json, animation
from maths import X, Y, Z, Array, ease, length, quaternion, turn, vec
from motion import set_arm, set_leg, set_trunk
from skeleton import SIDES, Pose, Skeleton
from whole_body import reach

FRAMES = 60
APART_M = 0.8
NAMES = ("Ann", "Bob")
# The right hand's turn from the T-pose, and the way from its wrist to the middle of its palm.
HANGING = turn(X, -12) @ turn(Z, 86)
TO_PALM = vec(-0.06, -0.016, 0)


def between(a: Array, b: Array, share: float) -> Array:
    q = quaternion(b @ a.T)
    q = q if q[3] >= 0 else -q
    result: Array = turn(q[:3], math.degrees(2 * math.atan2(length(q[:3]), q[3])) * share) @ a
    return result


def standing(f: Figure, skeleton: Skeleton, ahead: float) -> Pose:
    pose = Pose(skeleton["hips"].position + vec(0, -0.018, 0.012) * f.leg + Z * ahead)
    set_trunk(pose, vec(0, 1, 0), vec(0, 1, 0), vec(0, 1, 0))
    for s, x in SIDES.items():
        set_leg(f, skeleton, pose, s, vec(x * f.hip_width * 1.3, f.ankle, ahead), turn(Y, x * 9))
        set_arm(f, pose, s, -1, 15)
    return pose


def touching(f: Figure, skeleton: Skeleton, ahead: float, palm: Array, hand: Array, share: float, arc: Array) -> Pose:
    """The right palm is `share` of the way from the figure's side to its goal, on a path that bows out by `arc`."""
    pose = standing(f, skeleton, ahead)
    side = vec(-0.25, f.hip_height - 0.05, ahead + 0.06)
    wrist = side + (palm - hand @ TO_PALM - side) * share + arc * math.sin(math.pi * share)
    reach(f, skeleton, pose, "r", wrist, vec(-0.4, -1, -0.6))
    pose.turns["hand.r"] = between(HANGING, hand, share)
    return pose


def held(index: int, rise: int) -> float:
    return ease(min(index, FRAMES - index) / rise)


def handshake(f: Figure, skeleton: Skeleton) -> tuple[list[Pose], list[Pose]]:
    hand = turn(X, 22) @ turn(Z, 90) @ turn(Y, 90)
    poses = []
    for index in range(FRAMES + 1):
        pump = 0.03 * math.sin(2 * math.pi * (index - 18) / 12) * ease(min(index - 18, 42 - index) / 4)
        palm = vec(0, 1.12 + pump, APART_M / 2)
        poses.append(touching(f, skeleton, 0, palm, hand, held(index, 18), X * -0.04))
    return poses, poses


def hand_on_shoulder(f: Figure, skeleton: Skeleton) -> tuple[list[Pose], list[Pose]]:
    ahead, hand = 0.14, turn(X, -12) @ turn(Y, 90)
    palm = vec(-0.17, 1.467, APART_M - ahead - 0.03)
    poses = [touching(f, skeleton, ahead, palm, hand, held(i, 20), vec(-0.05, 0.12, -0.04)) for i in range(FRAMES + 1)]
    return poses, [standing(f, skeleton, ahead)] * (FRAMES + 1)


def high_five(f: Figure, skeleton: Skeleton) -> tuple[list[Pose], list[Pose]]:
    hand, palm = turn(X, -104) @ turn(Y, 90), vec(0, 1.72, APART_M / 2 - 0.002)
    poses = [touching(f, skeleton, 0.04, palm, hand, held(i, 28), vec(-0.1, 0, 0.03)) for i in range(FRAMES + 1)]
    return poses, poses


def add_partner(buffer: Buffer, document: Json, f: Figure, skeleton: Skeleton) -> None:
    """Turns the document of one figure with no clips into that of the two."""
    *joints, mesh = document["nodes"]
    (skin,) = document["skins"]
    nodes: list[Json] = []
    for i, name in enumerate(NAMES):
        for joint in copy.deepcopy(joints):
            if "children" in joint:
                joint["children"] = [child + i * len(joints) for child in joint["children"]]
            nodes.append(joint | {"name": f"{name}:{joint['name']}"})
    document["scenes"][0]["nodes"] = list(range(len(nodes), len(nodes) + 2 * len(NAMES)))
    for i, name in enumerate(NAMES):
        place = {"translation": [0, 0, APART_M * (i - 0.5)], "rotation": [0, i, 0, 1 - i]}
        nodes += [{"name": name, "children": [i * len(joints)]} | place, mesh | {"name": f"{name}:body", "skin": i}]
    document["nodes"] = nodes
    document["skins"] = [skin | {"joints": (np.array(skin["joints"]) + i * len(joints)).tolist()} for i in (0, 1)]
    for make in (handshake, hand_on_shoulder, high_five):
        first, second = make(f, skeleton)
        clip = animation(buffer, skeleton, make.__name__, first)
        other = clip if second is first else animation(buffer, skeleton, "", [second[0]])
        skipped = 0 if second is first else len(clip["samplers"])
        clip["channels"] = clip["channels"] + [
            {"sampler": c["sampler"] + skipped, "target": c["target"] | {"node": c["target"]["node"] + len(joints)}}
            for c in other["channels"]
        ]
        clip["samplers"] += [] if second is first else other["samplers"]
        document["animations"].append(clip)
