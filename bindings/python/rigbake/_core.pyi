from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

class Error(Exception): ...
class UsageError(Error): ...
class FileError(Error): ...

class File:
    @staticmethod
    def on_disk(path: bytes, /) -> File: ...
    @staticmethod
    def beside_disk(name: bytes, data: bytes, /) -> File: ...
    @staticmethod
    def in_memory(name: bytes, data: bytes, read: Callable[[bytes], bytes | None], /) -> File: ...
    @staticmethod
    def of_arrays(name: str, joints: Sequence[Joint], clips: Sequence[Clip], /) -> File: ...

class Messages:
    warnings: list[str]
    notes: list[str]

class EncodedFile:
    name: bytes
    data: bytes

class Encoded:
    files: list[EncodedFile]
    messages: Messages
    report: str
    previews: list[str]

class Saved:
    paths: list[bytes]
    messages: Messages

class Joint:
    name: str
    parent: int
    translation: list[float]
    rotation: list[float]
    scale: list[float]
    def __init__(
        self, name: str, parent: int, translation: Sequence[float], rotation: Sequence[float], scale: Sequence[float], /
    ) -> None: ...

class Contact:
    part: str
    on: str
    start_frame: int
    end_frame: int

class Finding:
    kind: str
    text: str
    joint: str
    time: float | None
    is_added: bool

_Track = NDArray[np.float32]

class Clip:
    name: str
    fps: float
    duration: float
    contacts: list[Contact]
    findings: list[Finding]
    translations: _Track
    rotations: _Track
    scales: _Track
    def __init__(
        self, name: str, fps: float, frames: int, translations: _Track, rotations: _Track, scales: _Track, /
    ) -> None: ...

class Character:
    def __init__(self, file: File, config: File | None, /) -> None: ...
    def joints(self) -> list[Joint]: ...
    def messages(self) -> Messages: ...

class Result:
    def joints(self) -> list[Joint]: ...
    def clips(self) -> list[Clip]: ...
    def messages(self) -> Messages: ...
    def encode(self, format: str, report: bool, preview: bool, /) -> Encoded: ...
    def save(self, path: bytes, overwrite: bool, /) -> Saved: ...

class BakeOptions:
    def __init__(
        self,
        target: Character | None,
        config: File | None,
        clips: Sequence[str],
        fps: float | None,
        format: str,
        measure: bool,
        threads: int,
        /,
    ) -> None: ...

class Report:
    json: str
    passed: bool
    messages: Messages

def bake(sources: Sequence[File], options: BakeOptions, /) -> Result: ...
def inspect(file: File, config: File | None, /) -> Report: ...
def check(file: File, config: File | None, /) -> Report: ...
def diff(golden: File, other: File, position_mm: float, rotation_deg: float, /) -> Report: ...
def version() -> str: ...
