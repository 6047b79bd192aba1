"""The clips: a travelling walk on flat feet, a run in place, and an idle. Each ends on the pose that it starts with."""

import math

import numpy as np
from figures import Figure
from maths import X, Y, Z, Array, cross, ease, euler, frame, length, spline, turn, unit, vec, wave
from skeleton import BALL_AHEAD, BALL_HEIGHT, SIDES, Pose, Skeleton, place

FPS = 30


def set_leg(f: Figure, skeleton: Skeleton, pose: Pose, s: str, ankle: Array, foot: Array) -> None:
    """Two-bone IK, with the knee over the foot."""
    hip = place(skeleton, pose)[f"upper_leg.{s}"][1]
    reach = length(ankle - hip)
    if reach >= f.leg:
        raise ValueError(f"{f.name}: a leg of {f.leg:.3f} m cannot reach {reach:.3f} m")
    line = unit(ankle - hip)
    ahead = unit(cross(foot @ X, -line))
    along = (reach**2 + f.thigh**2 - f.shin**2) / (2 * reach)
    knee = hip + line * along + ahead * math.sqrt(f.thigh**2 - along**2)
    hinge = cross(-line, ahead)
    for part, bone in (("upper_leg", knee - hip), ("lower_leg", ankle - knee)):
        pose.turns[f"{part}.{s}"] = frame(bone, hinge) @ frame(-Y, X).T
    pose.turns[f"foot.{s}"] = foot


def set_arm(f: Figure, pose: Pose, s: str, swing: float, elbow: float, spread: float = 0) -> None:
    """From hanging at the side: `swing` is forwards, and `spread` outwards."""
    x, chest = SIDES[s], pose.turns["chest"]
    clear_of_body = 8 + 28 * (f.girth - 1)
    pose.turns[f"shoulder.{s}"] = chest @ turn(Y, -x * swing * 0.15) @ turn(Z, -x * 6)
    upper = chest @ turn(X, -swing) @ turn(Z, -x * (90 - clear_of_body - spread)) @ turn(X, 14)
    pose.turns[f"upper_arm.{s}"] = upper
    pose.turns[f"lower_arm.{s}"] = upper @ turn(Y, -x * elbow)
    pose.turns[f"hand.{s}"] = upper @ turn(Y, -x * (elbow + 4)) @ turn(Z, -x * 6)


def set_trunk(pose: Pose, hips: Array, chest: Array, head: Array) -> None:
    """Each is yaw, lean and roll. The joints between share the difference."""
    for key, share in (("hips", 0), ("spine1", 0.3), ("spine2", 0.65), ("chest", 1)):
        pose.turns[key] = euler(*(hips + (chest - hips) * share))
    pose.turns["neck"] = euler(*((chest + head) / 2))
    pose.turns["head"] = euler(*head)


def walk(f: Figure, skeleton: Skeleton) -> list[Pose]:
    """Two strides. The feet never tip, which is what `foot_roll` is there to mend."""
    period, down = 32, 19
    stride = 1.08 * f.leg
    poses = []
    for index in range(2 * period + 1):
        # The clip starts with the left foot under the body.
        phase = (index + 10) / period
        mid_stance = phase - down / period / 2
        travel = Z * stride * index / period
        height = f.leg * (0.967 + 0.019 * wave(2 * mid_stance))
        hips = skeleton["hips"].position + travel + vec(0.022 * f.leg * wave(mid_stance - 0.03), height - f.leg, 0)
        pose = Pose(hips, root=travel)
        set_trunk(
            pose,
            vec(-6 * wave(phase - 0.03), 2, 3 * wave(mid_stance + 0.1)),
            vec(5 * wave(phase - 0.03), 3 + 0.8 * wave(2 * phase - 0.1), -1.2 * wave(mid_stance + 0.1)),
            vec(1 * wave(phase - 0.1), 1 + 0.6 * wave(2 * phase - 0.25), 0),
        )
        for s, x in SIDES.items():
            lag = 0 if s == "l" else period // 2
            steps, at = divmod(index + 10 - lag, period)
            swing = max(at - down, 0) / (period - down)
            z = stride * (steps + (lag + down / 2 - 10) / period + ease(swing)) - 0.01 * f.leg
            lift = 0.085 * f.leg * math.sin(math.pi * swing**0.85)
            set_leg(f, skeleton, pose, s, vec(x * f.hip_width * 0.85, f.ankle + lift, z), turn(Y, x * 5))
            own = phase - lag / period
            set_arm(f, pose, s, -3 - 19 * wave(own - 0.04), 22 - 12 * wave(own - 0.1))
        poses.append(pose)
    return poses


def running_foot(f: Figure, phase: float, down: float, sweep: float) -> Array:
    """The ball's height and distance ahead, and the foot's lean, at a phase that is 0 on landing."""

    def planted(at: float) -> Array:
        return vec(
            BALL_HEIGHT * f.foot,
            BALL_AHEAD * f.foot + sweep * (0.36 - at / down),
            48 * max(at / down - 0.3, 0) ** 1.6 / 0.7**1.6,
        )

    if phase <= down:
        return planted(phase)
    swing = [(0.46, 0.13, -0.46, 78), (0.6, 0.27, -0.34, 82), (0.74, 0.24, 0.12, 38), (0.89, 0.11, 0.47, -2)]
    keys = [(at, planted(at)) for at in (down - 0.02, down)]
    keys += [(at, vec(up * f.leg, (ahead - 0.16) * f.leg + BALL_AHEAD * f.foot, lean)) for at, up, ahead, lean in swing]
    return spline(keys + [(1 + at, planted(at)) for at in (0, 0.02)], phase)


def run(f: Figure, skeleton: Skeleton) -> list[Pose]:
    period, down = 22, 7 / 22
    poses = []
    for index in range(period + 1):
        phase = (index + 3) / period
        mid_stance = phase - down * 0.45
        bounce = vec(0.012 * wave(mid_stance), -0.07 - 0.036 * wave(2 * mid_stance), 0) * f.leg
        pose = Pose(skeleton["hips"].position + bounce)
        set_trunk(
            pose,
            vec(-7 * wave(phase + 0.1), 8, 3.5 * wave(mid_stance)),
            vec(12 * wave(phase + 0.1), 11 + 1.5 * wave(2 * mid_stance), -1.5 * wave(mid_stance)),
            vec(2 * wave(phase), 3 + wave(2 * mid_stance - 0.2), 0),
        )
        for s, x in SIDES.items():
            own = ((index + 3 + (0 if s == "l" else period // 2)) % period) / period
            up, ahead, lean = running_foot(f, own, down, 0.86 * f.leg)
            foot = euler(x * 4, lean)
            to_ball = skeleton[f"toes.{s}"].position - skeleton[f"foot.{s}"].position
            set_leg(f, skeleton, pose, s, vec(x * f.hip_width * 0.7, up, ahead) - foot @ to_ball, foot)
            pose.turns[f"toes.{s}"] = euler(x * 4, lean * ease((own - down) / 0.2))
            set_arm(f, pose, s, -8 - 36 * wave(own + 0.1), 88 - 14 * wave(own + 0.05), 4)
        poses.append(pose)
    return poses


def idle(f: Figure, skeleton: Skeleton) -> list[Pose]:
    """One slow shift of weight, and two breaths."""
    period = 120
    poses = []
    for index in range(period + 1):
        sway, breath = wave(index / period - 0.25), wave(2 * index / period)
        pose = Pose(skeleton["hips"].position + vec(0.018 * sway, -0.018 + 0.002 * breath, 0.012) * f.leg)
        set_trunk(
            pose,
            vec(1.5 * sway, 1, 1.6 * sway),
            vec(-sway, 1 - breath, -sway),
            vec(2 * wave(index / period - 0.4), 1 + 0.5 * breath, 0),
        )
        for s, x in SIDES.items():
            set_leg(f, skeleton, pose, s, vec(x * f.hip_width * 1.3, f.ankle, x * 0.015), turn(Y, x * 9))
            set_arm(f, pose, s, -1 + 1.5 * x * sway, 15 + 1.5 * breath, 0.7 * breath)
        poses.append(pose)
    return poses


def rest(f: Figure, skeleton: Skeleton) -> Pose:
    turns = {f"upper_arm.{s}": turn(Z, -x * f.arm_drop_deg) for s, x in SIDES.items()}
    return Pose(np.copy(skeleton["hips"].position), turns)
