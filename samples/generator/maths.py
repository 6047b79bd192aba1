"""Vectors and rotation matrices. Metres and degrees; +X is the character's left, +Y up and +Z forward."""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def vec(x: float, y: float, z: float) -> Array:
    return np.array([x, y, z], dtype=np.float64)


X, Y, Z = vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)


def length(v: Array) -> float:
    return float(np.linalg.norm(v))


def unit(v: Array) -> Array:
    return v / length(v)


def cross(a: Array, b: Array) -> Array:
    return vec(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def turn(axis: Array, degrees: float) -> Array:
    x, y, z = unit(axis)
    k = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle = math.radians(degrees)
    result: Array = np.eye(3) + math.sin(angle) * k + (1 - math.cos(angle)) * k @ k
    return result


def euler(yaw: float = 0, lean: float = 0, roll: float = 0) -> Array:
    """Turns to the left, leans forward, and tips to the right."""
    return turn(Y, yaw) @ turn(X, lean) @ turn(Z, roll)


def frame(first: Array, second: Array) -> Array:
    """Right-handed axes: `first`, what is left of `second` across it, and their cross product."""
    a = unit(first)
    b = unit(second - a * float(a @ second))
    return np.column_stack([a, b, cross(a, b)])


def quaternion(m: Array) -> Array:
    """As x, y, z, w: the largest row of the outer product of the quaternion with itself."""
    trace = float(np.trace(m))
    skew = vec(m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1])
    outer = np.zeros((4, 4))
    outer[:3, :3] = m + m.T + np.eye(3) * (1 - trace)
    outer[3, :3] = outer[:3, 3] = skew
    outer[3, 3] = 1 + trace
    return unit(outer[int(np.argmax(np.round(np.diag(outer), 9)))])


def ease(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)


def wave(phase: float) -> float:
    """A cosine with a period of 1."""
    return math.cos(2 * math.pi * phase)


def spline(keys: list[tuple[float, Array]], time: float) -> Array:
    """A Catmull-Rom curve through timed points. The first and last only set the slopes beside them."""
    i = max(k for k in range(1, len(keys) - 2) if k == 1 or keys[k][0] <= time)
    (t0, p0), (t1, p1), (t2, p2), (t3, p3) = keys[i - 1 : i + 3]
    u = (time - t1) / (t2 - t1)
    out, into = (p2 - p0) * (t2 - t1) / (t2 - t0), (p3 - p1) * (t2 - t1) / (t3 - t1)
    result: Array = p1 + (p2 - p1) * ease(u) + out * u * (u - 1) ** 2 + into * u * u * (u - 1)
    return result
