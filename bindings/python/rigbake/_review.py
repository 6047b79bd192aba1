"""`inspect`, `check` and `diff`."""

import json
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._files import Config, Files, Source, core_config, core_file


@dataclass(frozen=True)
class Review:
    """`report` is what the command prints with --json. A review is true when it has `passed`."""

    passed: bool
    report: dict[str, Any] = field(repr=False)
    warnings: list[str]

    def __bool__(self) -> bool:
        return self.passed


def _review(native: _core.Report) -> Review:
    return Review(native.passed, json.loads(native.json), native.messages.warnings)


def inspect(source: Source, *, config: Config | None = None, files: Files | None = None) -> Review:
    """A file's roles, joints, clips and foot contacts."""
    return _review(_core.inspect(core_file(source, "clip", files), core_config(config, files)))


def check(source: Source, *, config: Config | None = None, files: Files | None = None) -> Review:
    """Judges clips for slide, pops, seams and other faults."""
    return _review(_core.check(core_file(source, "clip", files), core_config(config, files)))


def diff(golden: Source, other: Source, *, position_mm: float = 0.1, rotation_deg: float = 0.05) -> Review:
    """Compares two files by their world poses."""
    first, second = core_file(golden, "clip", None), core_file(other, "clip", None)
    return _review(_core.diff(first, second, position_mm, rotation_deg))
