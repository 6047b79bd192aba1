"""Clips in which more than the feet touch something: a push-up, a sleeper and crossed arms. Each of them loops."""

import math
from collections.abc import Callable
from functools import partial

from body import Body
from figures import Figure
from maths import X, Y, Z, Array, cross, euler, frame, length, turn, unit, vec, wave
from motion import set_leg, set_trunk
from skeleton import SIDES, Pose, Skeleton, place

PERIOD = 48


def lowest(skeleton: Skeleton, body: Body, pose: Pose, *joints: str) -> float:
    """The height of the lowest skin that mostly follows these joints."""
    placed = place(skeleton, pose)
    return min(
        sum(w * float(placed[j][1][1] + placed[j][0][1] @ (point - skeleton[j].position)) for j, w in weights.items())
        for surface in body.values()
        for point, weights in zip(surface.points, surface.weights)
        if sum(weights.get(joint, 0) for joint in joints) > 0.5
    )


def angle_of_rest(height: Callable[[float], float], clear: float, sunk: float) -> float:
    """The angle, between one that is clear of the floor and one that is not, at which a part just lies on it."""
    for _ in range(12):
        middle = (clear + sunk) / 2
        clear, sunk = (middle, sunk) if height(middle) > 0 else (clear, middle)
    return clear


def reach(f: Figure, skeleton: Skeleton, pose: Pose, s: str, wrist: Array, elbow_towards: Array) -> None:
    """Two-bone IK for an arm."""
    shoulder = place(skeleton, pose)[f"upper_arm.{s}"][1]
    distance, line = length(wrist - shoulder), unit(wrist - shoulder)
    outwards = unit(elbow_towards - line * float(line @ elbow_towards))
    along = (distance**2 + f.upper_arm**2 - f.lower_arm**2) / (2 * distance)
    elbow = shoulder + line * along + outwards * math.sqrt(f.upper_arm**2 - along**2)
    for part, bone in (("upper_arm", elbow - shoulder), ("lower_arm", wrist - elbow)):
        pose.turns[f"{part}.{s}"] = frame(bone, cross(outwards, line)) @ frame(X * SIDES[s], -Y * SIDES[s]).T


def push_up(f: Figure, skeleton: Skeleton, body: Body) -> list[Pose]:
    poses = []
    for index in range(PERIOD + 1):
        lean = 79.5 - 5 * wave(index / PERIOD)
        pose = Pose(vec(0, 0, 0))
        set_trunk(pose, vec(0, lean, 0), vec(0, lean, 0), vec(0, lean - 15, 0))
        for s in SIDES:
            pose.turns |= {f"upper_leg.{s}": euler(0, lean - 3), f"lower_leg.{s}": euler(0, lean + 3)}
            pose.turns |= {f"foot.{s}": euler(0, 72), f"toes.{s}": euler(0, 15)}
        toes = place(skeleton, pose)["toes.l"][1]
        pose.hips = vec(0, -lowest(skeleton, body, pose, "foot.l", "toes.l"), -f.leg - toes[2])
        for s, x in SIDES.items():
            pose.turns[f"hand.{s}"] = turn(Y, -x * 80)
            wrist = place(skeleton, pose)[f"hand.{s}"][1][1] - lowest(skeleton, body, pose, f"hand.{s}")
            reach(f, skeleton, pose, s, vec(x * 1.6 * f.shoulder_width, wrist, 0.7 * f.torso), vec(x, 0.5, -1))
        poses.append(pose)
    return poses


def sleep(f: Figure, skeleton: Skeleton, body: Body) -> list[Pose]:
    """On the back, with the head, the heels and the hands on the floor."""
    still = Pose(vec(0, 0, 0), {"hips": euler(0, -90)})
    still.hips = Y * -lowest(skeleton, body, still, "hips", "spine1", "spine2", "chest")

    def lower(joint: str, spread: Array, ends: tuple[str, ...], degrees: float) -> float:
        still.turns[joint] = turn(X, degrees - 90) @ spread
        return lowest(skeleton, body, still, *ends)

    angle_of_rest(partial(lower, "neck", euler(), ("head",)), 30, -30)
    for s, x in SIDES.items():
        angle_of_rest(partial(lower, f"upper_leg.{s}", turn(Z, x * 5), (f"foot.{s}", f"lower_leg.{s}")), -20, 20)
        angle_of_rest(partial(lower, f"upper_arm.{s}", turn(Z, -x * 68), (f"hand.{s}", f"lower_arm.{s}")), -20, 30)
    roll = [turn(Z, 8 * wave(index / PERIOD)) for index in range(PERIOD + 1)]
    return [Pose(still.hips, still.turns | {"head": turned @ still.turns["neck"]}) for turned in roll]


def crossed_arms(f: Figure, skeleton: Skeleton, _: Body) -> list[Pose]:
    poses = []
    for index in range(PERIOD + 1):
        breath = wave(index / PERIOD)
        pose = Pose(skeleton["hips"].position + vec(0, -0.018, 0.012) * f.leg)
        set_trunk(pose, vec(0, 1, 0), vec(0, -1 - breath, 0), vec(0, 1, 0))
        chest, middle = place(skeleton, pose)["chest"]
        for s, x in SIDES.items():
            set_leg(f, skeleton, pose, s, vec(x * f.hip_width * 1.3, f.ankle, 0), turn(Y, x * 9))
            pose.turns[f"shoulder.{s}"] = chest @ turn(Y, -x * 12)
            reach(f, skeleton, pose, s, middle + chest @ vec(-x * 0.05, x * 0.04 - 0.08, 0.17), vec(x, -1, 0.4))
        poses.append(pose)
    return poses
