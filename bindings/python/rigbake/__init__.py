"""Retargets FBX and glTF character animation, and bakes procedural layers into it.

    hero = rigbake.Character("hero.glb")
    result = rigbake.bake("walk.fbx", target=hero, config={"layers": [{"type": "foot_roll"}]})
    result.clips[0].rotations  # [frame, joint, xyzw]
    result.save("out.glb")
"""

from . import _core
from ._bake import Character, Encoded, Format, Result, Saved, bake
from ._core import Error, FileError, UsageError
from ._files import Config, File, Files, Source, smpl_clip
from ._motion import Clip, Contact, Finding, Skeleton
from ._review import Review, check, diff, inspect

__version__ = _core.version()
__all__ = [
    "Character",
    "Clip",
    "Config",
    "Contact",
    "Encoded",
    "Error",
    "File",
    "FileError",
    "Files",
    "Finding",
    "Format",
    "Result",
    "Review",
    "Saved",
    "Skeleton",
    "Source",
    "UsageError",
    "bake",
    "check",
    "diff",
    "inspect",
    "smpl_clip",
]
