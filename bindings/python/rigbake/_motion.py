"""Skeletons and clips as arrays. Metres, right-handed with +Y up; each transform is in its parent's space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


class Contact(NamedTuple):
    """A part of the body that rests on something, from one frame up to and including another."""

    part: str
    on: str
    start_frame: int
    end_frame: int


class Finding(NamedTuple):
    """A fault of a clip. `is_added` says that its source did not have it."""

    kind: str
    text: str
    joint: str
    time: float | None
    is_added: bool


def _require_shape(what: str, shape: tuple[int, ...], wanted: tuple[int, ...], axes: str) -> None:
    if shape != wanted:
        raise _core.UsageError(f"{what} has the shape {list(shape)}; give [{axes}], which is {list(wanted)}")


def _world_matrices(
    parents: Sequence[int], translations: ArrayLike, rotations: ArrayLike, scales: ArrayLike
) -> Doubles:
    x, y, z, w = np.moveaxis(np.asarray(rotations, np.float64), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.zeros((*x.shape, 4, 4))
    matrices[..., :3, :3] = np.moveaxis(np.array(rows), (0, 1), (-2, -1)) * np.asarray(scales)[..., None, :]
    matrices[..., :3, 3] = translations
    matrices[..., 3, 3] = 1
    for joint, parent in enumerate(parents):
        if parent >= 0:
            matrices[..., joint, :, :] = matrices[..., parent, :, :] @ matrices[..., joint, :, :]
    return matrices


class Skeleton:
    """Joints at rest. A parent is the index of an earlier joint, or -1. By default no joint is turned or scaled."""

    def __init__(
        self,
        names: Sequence[str],
        parents: Sequence[int],
        translations: ArrayLike,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        count = len(names)
        self.names = [str(name) for name in names]
        self.parents = [int(parent) for parent in parents]
        self.translations: Doubles = np.asarray(translations, np.float64)
        self.rotations: Doubles = np.asarray([(0, 0, 0, 1)] * count if rotations is None else rotations, np.float64)
        self.scales: Doubles = np.asarray([(1, 1, 1)] * count if scales is None else scales, np.float64)
        _require_shape("parents", (len(self.parents),), (count,), "joint")
        _require_shape("translations", self.translations.shape, (count, 3), "joint, xyz")
        _require_shape("rotations", self.rotations.shape, (count, 4), "joint, xyzw")
        _require_shape("scales", self.scales.shape, (count, 3), "joint, xyz")

    def __repr__(self) -> str:
        return f"<rigbake.Skeleton of {len(self.names)} joints>"

    def world_matrices(self) -> Doubles:
        """[joint, 4, 4]. A joint's position is `[:3, 3]` of its matrix."""
        return _world_matrices(self.parents, self.translations, self.rotations, self.scales)


class Clip:
    """Motion at a uniform rate. Translations and scales that are not given stay at rest."""

    def __init__(
        self,
        skeleton: Skeleton,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        *,
        fps: float = 30,
        name: str = "clip",
    ) -> None:
        def at_rest(values: Doubles) -> Floats:
            return np.broadcast_to(values.astype(np.float32), (self.frames, *values.shape))

        self.skeleton, self.fps, self.name = skeleton, fps, name
        self.rotations: Floats = np.asarray(rotations, np.float32)
        self.frames: int = self.rotations.shape[0] if self.rotations.ndim > 0 else 0
        self.translations: Floats = (
            at_rest(skeleton.translations) if translations is None else np.asarray(translations, np.float32)
        )
        self.scales: Floats = at_rest(skeleton.scales) if scales is None else np.asarray(scales, np.float32)
        poses = self.frames, len(skeleton.names)
        _require_shape(f"{name}: rotations", self.rotations.shape, (*poses, 4), "frame, joint, xyzw")
        _require_shape(f"{name}: translations", self.translations.shape, (*poses, 3), "frame, joint, xyz")
        _require_shape(f"{name}: scales", self.scales.shape, (*poses, 3), "frame, joint, xyz")
        if not fps > 0:
            raise _core.UsageError(f"{name}: fps is {fps}; give the number of frames in a second")
        # A bake sets these. When the duration is no whole number of frames, the last step is shorter.
        self.duration: float = (self.frames - 1) / fps
        self.contacts: list[Contact] = []
        self.findings: list[Finding] = []

    def __repr__(self) -> str:
        return f"<rigbake.Clip {self.name!r}: {self.frames} frames at {self.fps:g} fps>"

    def world_matrices(self) -> Doubles:
        """[frame, joint, 4, 4]. A joint's position is `[:3, 3]` of its matrix."""
        return _world_matrices(self.skeleton.parents, self.translations, self.rotations, self.scales)


def skeleton_from_core(joints: list[_core.Joint]) -> Skeleton:
    return Skeleton(
        [joint.name for joint in joints],
        [joint.parent for joint in joints],
        [joint.translation for joint in joints],
        [joint.rotation for joint in joints],
        [joint.scale for joint in joints],
    )


def clip_from_core(skeleton: Skeleton, baked: _core.Clip) -> Clip:
    clip = Clip(skeleton, baked.rotations, baked.translations, baked.scales, fps=baked.fps, name=baked.name)
    clip.duration = baked.duration
    clip.contacts = [Contact(c.part, c.on, c.start_frame, c.end_frame) for c in baked.contacts]
    clip.findings = [Finding(f.kind, f.text, f.joint, f.time, f.is_added) for f in baked.findings]
    return clip


def file_of_arrays(name: str, skeleton: Skeleton, clips: list[Clip]) -> _core.File:
    poses = skeleton.translations.tolist(), skeleton.rotations.tolist(), skeleton.scales.tolist()
    joints = [_core.Joint(*joint) for joint in zip(skeleton.names, skeleton.parents, *poses, strict=True)]
    packed = np.ascontiguousarray
    takes = [
        _core.Clip(c.name, c.fps, c.frames, packed(c.translations), packed(c.rotations), packed(c.scales))
        for c in clips
    ]
    return _core.File.of_arrays(name, joints, takes)
