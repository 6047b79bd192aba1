"""What may be given as a file or a config."""

import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._motion import Clip, Skeleton, file_of_arrays

Files: TypeAlias = Mapping[str, bytes] | Callable[[str], bytes | None]
"""The files that another file names, by name. A function may be called from any thread, and gives None for no file."""


@dataclass(frozen=True)
class File:
    """Bytes with a name, which messages use and clips may be named after. `files` has their buffers and textures."""

    name: str
    data: bytes = field(repr=False)
    files: Files | None = field(default=None, repr=False)


Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | File | Clip | Skeleton
Config: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | bytes | File


def smpl_clip(*, fps: float | None = None, name: str = "smpl", **arrays: ArrayLike) -> File:
    """A source from SMPL's arrays, under the names that an .npz has them by: `poses` and `trans`, or `joints`."""
    named: dict[str, Any] = {**arrays} if fps is None else {**arrays, "mocap_framerate": fps}
    archive = io.BytesIO()
    np.savez(archive, **named)
    return File(f"{name}.npz", archive.getvalue())


def _in_memory(name: str, data: bytes, files: Files | None) -> _core.File:
    def read(wanted: bytes) -> bytes | None:
        if files is None:
            return None
        found = files.get(os.fsdecode(wanted)) if isinstance(files, Mapping) else files(os.fsdecode(wanted))
        return None if found is None else bytes(memoryview(found))

    return _core.File.in_memory(os.fsencode(name), data if isinstance(data, bytes) else bytes(memoryview(data)), read)


def core_file(source: Source, name: str, files: Files | None) -> _core.File:
    """`name` is for a source that has none. Bytes reach the disk only through `files`."""
    if isinstance(source, str | os.PathLike):
        return _core.File.on_disk(os.fsencode(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return _in_memory(name, bytes(source), files)
    if isinstance(source, File):
        return _in_memory(source.name, source.data, files if source.files is None else source.files)
    if isinstance(source, Clip):
        return file_of_arrays(source.name or name, source.skeleton, [source])
    if isinstance(source, Skeleton):
        return file_of_arrays(name, source, [])
    raise TypeError(f"the {name} is a {type(source).__name__}; give a path, bytes, a File, a Clip or a Skeleton")


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"the config holds a {type(value).__name__}, which JSON has no form for")


def core_config(config: Config | None, files: Files | None) -> _core.File | None:
    """A mapping or a text is the caller's own, so without `files` it names files on disk."""
    if config is None:
        return None
    if isinstance(config, Mapping):
        text = json.dumps(config, default=_plain)
    elif isinstance(config, str) and config.lstrip().startswith(("{", "// ", "/*")):
        text = config
    else:
        return core_file(config, "config", files)
    if files is None:
        return _core.File.beside_disk(b"config", text.encode())
    return _in_memory("config", text.encode(), files)
