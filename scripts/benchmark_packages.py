"""Compares the Python and WebAssembly packages with the C++ that they are made from, by processor time."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from benchmark import CORPUS, PROGRAM, PROJECT, Command, bake, row, run

CALL = PROJECT / "build/bin/rigbake_bench_call"
NPM_PACKAGE = PROJECT / "build-wasm/package"
TURNS = 5
# The first calls are left out: during them, V8 is still optimising the WebAssembly on another thread.
WARM_UP_SHARE = 0.7


def calls(rounds: int, *command: str | Path) -> list[float]:
    output = subprocess.run([*command, str(rounds)], check=True, stdout=subprocess.PIPE).stdout
    return [float(line) for line in output.split()[int(WARM_UP_SHARE * rounds) :]]


def whole_run(command: Command) -> list[float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(command)
    return [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before]


def compare(work: str, ours: Callable[[], list[float]], other: Callable[[], list[float]], most: float | None) -> None:
    turns = [(ours(), other()) for _ in range(TURNS)]
    own, native = (1000 * statistics.median(time for times in side for time in times) for side in zip(*turns))
    row(work, own, native, "ms", most)


def compare_packages(name: str, source: Path, target: Path, rounds: int, folder: Path) -> None:
    compare(
        f"Python, {name}; the C++ call",
        lambda: calls(rounds, sys.executable, PROJECT / "tests/bench/call.py", source, target),
        lambda: calls(rounds, CALL, "bake", source, target),
        1.1,
    )
    compare(
        f"WebAssembly, {name}; the C++ call",
        lambda: calls(rounds, "node", PROJECT / "bindings/npm/test/call.mjs", NPM_PACKAGE, source, target),
        lambda: calls(rounds, CALL, "encode", source, target),
        2.5,
    )
    words: Command = [*bake(source, folder / "out.glb", config=None)[1:], "--target", target]
    compare(
        f"npm's command from a cold start, {name}; the program",
        lambda: whole_run(["node", NPM_PACKAGE / "cli.js", *words]),
        lambda: whole_run([PROGRAM, *words]),
        None,
    )


def main() -> None:
    if not CORPUS.is_dir():
        sys.exit("error: set RIGBAKE_SHARED to the folder that holds corpus/")
    print("| Work; compared to | rigbake | Compared to | Ratio | Goal, at most |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        (wheel,) = (PROJECT / "dist").glob("rigbake-*.whl")
        zipfile.ZipFile(wheel).extractall(folder)
        os.environ["PYTHONPATH"] = folder
        hero = CORPUS / "mesh2motion/human_male.glb"
        for name, clip, rounds in (("a walk", "07_01_walk.fbx", 80), ("a long capture", "01_01_jumps_turn.fbx", 20)):
            compare_packages(name, CORPUS / "cmu-fbx" / clip, hero, rounds, Path(folder))


if __name__ == "__main__":
    main()
