"""Characters, bakes and their results."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._files import Config, Files, Source, core_config, core_file
from ._motion import Clip, Skeleton, clip_from_core, skeleton_from_core

Format = Literal["glb", "gltf", "fbx", "bvh", "vrma"]


class Character:
    """A target that is read and fitted once, for any number of bakes on any number of threads.

    The `rig`, `character` and `rest_pose` of the config's `retarget` hold for every bake that gives none of them.
    """

    def __init__(self, source: Source, *, config: Config | None = None, files: Files | None = None) -> None:
        self._native = _core.Character(core_file(source, "character", files), core_config(config, files))
        messages = self._native.messages()
        self.warnings: list[str] = messages.warnings
        self.notes: list[str] = messages.notes

    @cached_property
    def skeleton(self) -> Skeleton:
        return skeleton_from_core(self._native.joints())


@dataclass(frozen=True)
class Encoded:
    """`warnings` are those of the bake, and of what the format could not hold."""

    files: dict[str, bytes] = field(repr=False)
    warnings: list[str]

    @property
    def data(self) -> bytes:
        """The one file's bytes. A .gltf and `output.split_clips` give several, which `files` has."""
        if len(self.files) != 1:
            raise _core.UsageError(f"there are several files: {', '.join(self.files)}; take them from `files`")
        return next(iter(self.files.values()))


@dataclass(frozen=True)
class Saved:
    """`warnings` are those of the bake, and of what the format could not hold."""

    paths: list[Path]
    warnings: list[str]


class Result:
    """What `bake` gives. Each part is worked out when it is first asked for."""

    def __init__(self, native: _core.Result) -> None:
        self._native = native

    @cached_property
    def skeleton(self) -> Skeleton:
        return skeleton_from_core(self._native.joints())

    @cached_property
    def clips(self) -> list[Clip]:
        """Their arrays are read-only views of the result's own memory."""
        return [clip_from_core(self.skeleton, clip) for clip in self._native.clips()]

    @property
    def warnings(self) -> list[str]:
        return self._native.messages().warnings

    @property
    def notes(self) -> list[str]:
        return self._native.messages().notes

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `rigbake bake --report` writes, for the bake's format."""
        report: dict[str, Any] = json.loads(self._native.encode("", True, False).report)
        return report

    def previews(self) -> list[str]:
        """For each source, the HTML page of `rigbake bake --preview`."""
        return self._native.encode("", False, True).previews

    def encode(self, format: Format | Literal["vrm"] | None = None) -> Encoded:
        """By default in the bake's format."""
        encoded = self._native.encode(format or "", False, False)
        return Encoded({os.fsdecode(file.name): file.data for file in encoded.files}, encoded.messages.warnings)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Saved:
        """Writes as `rigbake bake -o path` does, in the format of its extension, and never over an input."""
        saved = self._native.save(os.fsencode(path), overwrite)
        return Saved([Path(os.fsdecode(name)) for name in saved.paths], saved.messages.warnings)


def bake(
    source: Source | list[Source] | tuple[Source, ...],
    *,
    target: Character | Source | None = None,
    config: Config | None = None,
    files: Files | None = None,
    clips: str | Sequence[str] = (),
    fps: float | None = None,
    format: Format | None = None,
    measure: bool = True,
    threads: int = 0,
) -> Result:
    """Retargets the clips if there is a target, and applies the config's layers. Several sources are merged.

    `clips` are patterns that select clips. `format` is by default the config's, or else GLB. Without `measure` a bake
    is faster, and has no report or preview. `threads` is by default one a core.
    """
    sources = source if isinstance(source, list | tuple) else [source]
    if target is not None and not isinstance(target, Character):
        target = Character(target, config=config, files=files)
    options = _core.BakeOptions(
        None if target is None else target._native,
        core_config(config, files),
        [clips] if isinstance(clips, str) else list(clips),
        fps,
        format or "",
        measure,
        threads,
    )
    return Result(_core.bake([core_file(each, "clip", files) for each in sources], options))
