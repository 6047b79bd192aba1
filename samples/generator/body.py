"""A figure's skinned mesh in its T-pose, made of rings joined into tubes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from figures import Figure
from maths import X, Y, Z, Array, cross, ease, frame, length, unit, vec
from skeleton import BALL_AHEAD, HEEL_BEHIND, SIDES, Skeleton

Weights = dict[str, float]
Weigh = Callable[[Array], Weights]
Ring = tuple[Array, float, float]  # Its centre, and its radii along the tube's two cross axes.


@dataclass
class Surface:
    """All that has one material."""

    points: list[Array] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    triangles: list[tuple[int, int, int]] = field(default_factory=list)


Body = dict[str, Surface]


def add_rows(surface: Surface, rows: list[list[Array]], weigh: Weigh) -> None:
    """Joins rows of points into a closed shape whose triangles face outwards."""
    first, around = len(surface.points), len(rows[0])
    points = [p for row in rows for p in row] + [np.mean(rows[0], axis=0), np.mean(rows[-1], axis=0)]
    last_row = (len(rows) - 1) * around
    triangles = []
    for i in range(around):
        k = (i + 1) % around
        triangles += [(len(points) - 2, k, i), (len(points) - 1, last_row + i, last_row + k)]
        for r in range(0, last_row, around):
            triangles += [(r + i, r + k, r + around + k), (r + i, r + around + k, r + around + i)]
    if sum(float(points[a] @ cross(points[b], points[c])) for a, b, c in triangles) < 0:
        triangles = [(a, c, b) for a, b, c in triangles]
    surface.points += points
    surface.weights += [weigh(p) for p in points]
    surface.triangles += [(first + a, first + b, first + c) for a, b, c in triangles]


def add_tube(surface: Surface, rings: list[Ring], u: Array, v: Array, weigh: Weigh, around: int = 14) -> None:
    angles = [2 * math.pi * i / around for i in range(around)]
    rows = [[centre + u * a * math.cos(t) + v * b * math.sin(t) for t in angles] for centre, a, b in rings]
    add_rows(surface, rows, weigh)


def add_egg(surface: Surface, centre: Array, radii: Array, weigh: Weigh, around: int = 10) -> None:
    angles = [math.pi * (i + 0.5) / (around - 3) for i in range(around - 3)]
    rings = [(centre - Y * radii[1] * math.cos(t), radii[0] * math.sin(t), radii[2] * math.sin(t)) for t in angles]
    add_tube(surface, rings, X, Z, weigh, around)


def rigid(joint: str) -> Weigh:
    return lambda _: {joint: 1.0}


def along_chain(skeleton: Skeleton, axis: Array, first: str, bends: list[tuple[str, float]]) -> Weigh:
    """Weight passes from each joint to the next over the given distance on either side of it."""

    def weigh(point: Array) -> Weights:
        weights = {first: 1.0}
        for joint, reach in bends:
            share = ease(0.5 + float(axis @ (point - skeleton[joint].position)) / (2 * reach))
            weights = {key: weight * (1 - share) for key, weight in weights.items()} | {joint: share}
        return {key: weight for key, weight in weights.items() if weight > 0}

    return weigh


def add_trunk(body: Body, f: Figure, skeleton: Skeleton) -> None:
    hips, chest, g = f.hip_width + 0.078 * f.girth, f.shoulder_width - 0.02, f.girth
    weigh = along_chain(skeleton, Y, "hips", [(joint, 0.06) for joint in ("spine1", "spine2", "chest")])

    def rings(rows: list[tuple[float, float, float, float]]) -> list[Ring]:
        return [(vec(0, f.hip_height + f.torso * up, z), wide, deep) for up, wide, deep, z in rows]

    seat = [
        (-0.19, 0.03, 0.04, -0.005),
        (-0.13, hips * 0.7, 0.085 * g, -0.012),
        (-0.02, hips * 0.98, 0.108 * g, -0.014),
    ]
    seat += [(0.1, hips * 0.96, 0.104 * g, -0.006), (0.22, hips * 0.82, 0.088 * g, 0.0)]
    add_tube(body["trousers"], rings(seat), X, Z, weigh, 20)
    shirt = [
        (0.115, hips * 0.96, 0.104 * g, -0.002),
        (0.12, hips * 1.01, 0.112 * g + f.belly / 2, -0.002 + f.belly / 2),
        (0.24, hips * 0.91 + f.belly / 2, 0.102 * g + f.belly, f.belly * 0.8),
        (0.38, hips * 0.86 + f.belly / 2, 0.098 * g + f.belly, 0.004 + f.belly * 0.8),
        (0.54, chest * 0.93, 0.108 * g + f.belly / 3, 0.008 + f.belly / 3),
        (0.70, chest, 0.116 * g, 0.008),
        (0.83, chest * 1.04, 0.102 * g, -0.002),
        (0.93, chest * 1.0, 0.076 * g, -0.012),
        (0.99, chest * 0.62, 0.062 * g, -0.016),
        (1.03, 0.056 * g, 0.052 * g, -0.014),
    ]
    add_tube(body["shirt"], rings(shirt), X, Z, weigh, 20)
    base = skeleton["neck"].position
    neck = [
        (base + vec(0, f.neck * up, 0.014 * up), r * g, r * g)
        for up, r in ((-0.2, 0.052), (0.3, 0.047), (0.7, 0.045), (1.3, 0.048))
    ]
    add_tube(body["skin"], neck, X, Z, along_chain(skeleton, Y, "chest", [("neck", 0.025), ("head", 0.03)]))


def add_head(body: Body, f: Figure, skeleton: Skeleton) -> None:
    h, origin, weigh = f.head, skeleton["head"].position, rigid("head")

    def rings(rows: list[tuple[float, float, float, float]]) -> list[Ring]:
        return [(origin + vec(0, up, z) * h, wide * h, deep * h) for up, wide, deep, z in rows]

    skull = [(-0.17, 0.07, 0.06, 0.24), (-0.12, 0.16, 0.15, 0.19), (0.0, 0.25, 0.27, 0.10), (0.15, 0.295, 0.34, 0.05)]
    skull += [(0.33, 0.315, 0.385, 0.01), (0.5, 0.32, 0.395, 0.0), (0.65, 0.28, 0.35, -0.01), (0.76, 0.18, 0.23, -0.02)]
    add_tube(body["skin"], rings(skull), X, Z, weigh, 20)
    hair = [(0.1, 0.16, 0.1, -0.19), (0.25, 0.29, 0.22, -0.16), (0.42, 0.34, 0.33, -0.10), (0.56, 0.345, 0.405, -0.02)]
    hair += [(0.66, 0.32, 0.40, 0.0), (0.76, 0.25, 0.32, -0.01), (0.83, 0.13, 0.17, -0.02)]
    add_tube(body["hair"], rings(hair), X, Z, weigh, 20)
    nose = [(0.16, 0.03, 0.03, 0.40), (0.19, 0.058, 0.07, 0.40), (0.26, 0.04, 0.06, 0.39), (0.39, 0.022, 0.025, 0.38)]
    add_tube(body["skin"], rings(nose), X, Z, weigh, 8)
    add_egg(body["hair"], origin + vec(0, 0.055, 0.355) * h, vec(0.085, 0.011, 0.028) * h, weigh, 8)
    for s, x in SIDES.items():
        eye = skeleton[f"eye.{s}"].position
        add_egg(body["white"], eye, vec(0.058, 0.042, 0.04) * h, rigid(f"eye.{s}"))
        add_egg(body["hair"], eye + Z * 0.03 * h, vec(0.027, 0.029, 0.016) * h, rigid(f"eye.{s}"), 8)
        add_egg(body["hair"], eye + vec(0, 0.085, 0.012) * h, vec(0.07, 0.013, 0.028) * h, weigh, 8)
        add_egg(body["skin"], origin + vec(x * 0.315, 0.3, 0) * h, vec(0.035, 0.1, 0.06) * h, weigh, 8)


def add_finger(surface: Surface, path: list[Array], radius: float, weigh: Weigh) -> None:
    axes = frame(path[-1] - path[0], Y)
    tip = path[-1] + unit(path[-1] - path[-2]) * radius * 0.7
    rings = [(point, radius * taper, radius * taper) for point, taper in zip([*path, tip], (1.15, 1.0, 0.85, 0.45))]
    add_tube(surface, rings, axes[:, 1], axes[:, 2], weigh, 6)


def add_arm(body: Body, f: Figure, skeleton: Skeleton, s: str) -> None:
    out, g = X * SIDES[s], f.girth
    top, elbow, wrist = (skeleton[f"{part}.{s}"].position for part in ("upper_arm", "lower_arm", "hand"))
    bends = [(f"upper_arm.{s}", 0.05), (f"lower_arm.{s}", 0.04), (f"hand.{s}", 0.02)]
    weigh = along_chain(skeleton, out, f"shoulder.{s}", bends)

    def rings(start: Array, end: Array, rows: list[tuple[float, float]]) -> list[Ring]:
        return [(start + (end - start) * share, r * g, r * g) for share, r in rows]

    sleeve = [(-0.3, 0.04), (-0.12, 0.05), (0.0, 0.052), (0.12, 0.054), (0.3, 0.054), (0.56, 0.050), (0.565, 0.04)]
    add_tube(body["shirt"], rings(top, elbow, sleeve), Y, Z, weigh)
    arm = rings(top, elbow, [(0.5, 0.044), (0.7, 0.042), (0.88, 0.037), (1.0, 0.036)])
    arm += rings(elbow, wrist, [(0.12, 0.038), (0.3, 0.040), (0.6, 0.032), (0.9, 0.025)])
    size = f.lower_arm / 0.26 * g
    arm += [
        (wrist + out * d * size, a * size, b * size)
        for d, a, b in ((0, 0.02, 0.028), (0.03, 0.018, 0.038), (0.075, 0.015, 0.043), (0.098, 0.009, 0.038))
    ]
    add_tube(body["skin"], arm, Y, Z, weigh)
    for across, reach in ((0.03, 0.92), (0.01, 1.0), (-0.01, 0.94), (-0.029, 0.76)):
        knuckle = wrist + (out * 0.085 + Z * across) * size
        curl = [knuckle + (out * d - Y * down) * reach * size for d, down in ((0, 0), (0.045, 0.01), (0.076, 0.032))]
        add_finger(body["skin"], curl, 0.0098 * size, rigid(f"hand.{s}"))
    thumb = [
        wrist + (out * d - Y * down + Z * z) * size
        for d, down, z in ((0.02, 0.004, 0.02), (0.055, 0.018, 0.052), (0.09, 0.03, 0.06))
    ]
    add_finger(body["skin"], thumb, 0.012 * size, rigid(f"hand.{s}"))


def add_leg(body: Body, f: Figure, skeleton: Skeleton, s: str) -> None:
    hip, knee, ankle = (skeleton[f"{part}.{s}"].position for part in ("upper_leg", "lower_leg", "foot"))
    weigh = along_chain(skeleton, -Y, "hips", [(f"upper_leg.{s}", 0.06), (f"lower_leg.{s}", 0.05), (f"foot.{s}", 0.02)])

    def rings(start: Array, end: Array, rows: list[tuple[float, float, float]]) -> list[Ring]:
        return [(start + (end - start) * share + Z * z, r * f.girth, r * f.girth * 1.06) for share, r, z in rows]

    leg = rings(
        hip,
        knee,
        [
            (-0.14, 0.05, -0.005),
            (0, 0.078, -0.006),
            (0.14, 0.084, -0.004),
            (0.4, 0.077, 0.003),
            (0.7, 0.064, 0.004),
            (0.9, 0.056, 0.004),
        ],
    )
    leg += rings(
        knee,
        ankle,
        [
            (0, 0.055, 0.004),
            (0.1, 0.053, 0),
            (0.3, 0.057, -0.008),
            (0.6, 0.046, -0.005),
            (0.87, 0.04, 0),
            (0.875, 0.03, 0),
        ],
    )
    add_tube(body["trousers"], leg, X, Z, weigh)
    add_tube(body["white"], rings(knee, ankle, [(0.8, 0.03, 0), (0.95, 0.031, 0), (1.05, 0.032, 0)]), X, Z, weigh, 10)


def add_shoe(body: Body, f: Figure, skeleton: Skeleton, s: str) -> None:
    """Its sole is flat from the heel's edge to the tip, and it bends just before the ball."""
    middle = X * skeleton[f"foot.{s}"].position[0]
    weigh = along_chain(skeleton, Z, f"foot.{s}", [(f"toes.{s}", 0.05 * f.foot)])
    ball, top, sole = HEEL_BEHIND + BALL_AHEAD, f.ankle * 1.12 / f.foot, 0.055
    # In foot lengths: the distance from the heel, half the width, and the height.
    shape = [
        (0, 0.06, top * 0.7),
        (0.04, 0.115, top * 0.95),
        (0.15, 0.145, top),
        (0.33, 0.15, top),
        (0.47, 0.165, top * 0.8),
    ]
    shape += [(ball - 0.1, 0.185, 0.2), (ball - 0.04, 0.19, 0.18), (ball, 0.19, 0.17), (ball + 0.06, 0.18, 0.16)]
    shape += [(0.9, 0.15, 0.145), (0.97, 0.1, 0.12), (1, 0.05, 0.085)]
    upper, under = [], []
    for along, wide, high in shape:
        base, w = middle + Z * (along - HEEL_BEHIND) * f.foot, wide * math.sqrt(f.girth)
        arch = [(w * math.cos(t), sole + (high - sole) * math.sin(t) ** 0.7) for t in np.linspace(0, 3.14159, 9)]
        upper.append([base + vec(x, y, 0) * f.foot for x, y in arch])
        edge = [
            (w, sole),
            (-w, sole),
            (-w * 1.04, sole / 2),
            (-w * 0.95, 0),
            (0, 0),
            (w * 0.95, 0),
            (w * 1.04, sole / 2),
        ]
        under.append([base + vec(x, y, 0) * f.foot for x, y in edge])
    add_rows(body["shoes"], upper, weigh)
    add_rows(body["white"], under, weigh)


def build_body(f: Figure, skeleton: Skeleton) -> Body:
    body = {material: Surface() for material in f.colours}
    add_trunk(body, f, skeleton)
    add_head(body, f, skeleton)
    for s in SIDES:
        add_arm(body, f, skeleton, s)
        add_leg(body, f, skeleton, s)
        add_shoe(body, f, skeleton, s)
    return body


def smooth_normals(points: list[Array], triangles: list[tuple[int, int, int]]) -> list[Array]:
    sums = [vec(0, 0, 0) for _ in points]
    for a, b, c in triangles:
        normal = cross(points[b] - points[a], points[c] - points[a])
        for corner in (a, b, c):
            sums[corner] += normal
    return [unit(total) if length(total) > 0 else Y for total in sums]
