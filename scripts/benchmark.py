"""Runs each benchmark in turns with what it is compared to, and prints their ratios. Arguments choose groups."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
PROGRAM = PROJECT / "build/bin/rigbake"
BENCH = PROJECT / "build/bin/rigbake_bench"
FEET_AND_AIM = PROJECT / "tests/release/configs/walk_and_look.json"
BODY_FEET_AND_AIM = PROJECT / "configs/walk_and_look.json"
CORPUS = Path(os.environ.get("RIGBAKE_SHARED", "unset")) / "corpus"
# A float translation and rotation for each joint of tests/bench/capture.cpp that moves.
TRACK_BYTES_A_FRAME = 66 * 7 * 4

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status != 0:
        sys.exit(f"error: {' '.join(map(str, command))} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def in_turns(rounds: int, *commands: Command) -> list[Cost]:
    """The median of each. Taking turns spreads a busy machine's slow spells over all of them."""
    costs = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(c.seconds for c in own), statistics.median(c.peak_mb for c in own))
        for own in zip(*costs)
    ]


def row(work: str, ours: float, other: float, unit: str, most: float | None) -> None:
    goal = "" if most is None else f"{most:.3g}" + ("" if ours / other <= most else ", missed")
    print(f"| {work} | {ours:.3g} {unit} | {other:.3g} {unit} | {ours / other:.2f} | {goal} |", flush=True)


def bake(source: Path, output: Path, *flags: str, config: Path | None = FEET_AND_AIM) -> Command:
    command: Command = [PROGRAM, "bake", source, "-o", output, "-q", *(flags or ("-j", "1", "--no-cache"))]
    return command if config is None else [*command, "-c", config]


def capture(path: Path, frames: int, fps: int = 30, clips: int = 1) -> Path:
    run([BENCH, "write", path, str(frames), str(fps), str(clips)])
    return path


def peers(folder: Path) -> None:
    if not CORPUS.is_dir():
        print("skipped the peers: set RIGBAKE_SHARED to the folder that holds corpus/", file=sys.stderr)
        return
    jumps, knight, output = CORPUS / "cmu-fbx/01_01_jumps_turn.fbx", CORPUS / "kaykit/knight.glb", folder / "out.glb"
    bvh = CORPUS / "cmu-bvh/131_02_start_walk_stop_metres.bvh"
    target: Command = ["--target", CORPUS / "mesh2motion/human_male.glb"]
    theirs = folder / "peer.glb"  # So that neither pays for deleting what the other wrote.
    convert: Command = ["assimp", "export", jumps, theirs]
    pairs: list[tuple[str, Command, Command, float]] = [
        ("FBX to GLB; `assimp export`", bake(jumps, output, config=None), convert, 12),
        ("Retarget, foot roll and aim; `assimp export`", [*bake(jumps, output), *target], convert, 7),
        ("The same with `body_contact`", [*bake(jumps, output, config=BODY_FEET_AND_AIM), *target], convert, 5),
        ("Foot roll and aim on 76 clips; `gltfpack`", bake(knight, output),
         ["gltfpack", "-noq", "-kn", "-i", knight, "-o", theirs], 1.2),
        ("BVH to GLB; `assimp export`", bake(bvh, output, config=None), ["assimp", "export", bvh, theirs], 6),
    ]
    for work, own, peer, times_as_fast in pairs:
        ours, other = in_turns(41, own, peer)
        row(work, 1000 * ours.seconds, 1000 * other.seconds, "ms", 1 / times_as_fast)


def layers(folder: Path) -> None:
    flags = ["repetitions=15", "min_time=0.1", "enable_random_interleaving=true", f"out={folder / 'layers.json'}"]
    subprocess.run([BENCH, *(f"--benchmark_{flag}" for flag in flags)], check=True, capture_output=True)
    results = json.loads((folder / "layers.json").read_text())["benchmarks"]
    micros = {result["name"]: 1e6 / max(result["items_per_second"], 1e-9) for result in results}
    for name, most in (("aim", 0.5), ("foot_roll", 1.5), ("solver", None)):
        ours, baseline = micros[f"{name}_median"], micros["forward_kinematics_median"]
        row(f"`{name}`, a frame; forward kinematics", ours, baseline, "µs", most)


def springs(folder: Path) -> None:
    contacts = [{"type": "body_contact"}, {"type": "foot_roll"}]
    commands: list[Command] = []
    for name, own in (("swung", [*contacts, {"type": "spring"}]), ("rigid", contacts)):
        (folder / f"{name}.json").write_text(json.dumps({"layers": own}))
        command = bake(PROJECT / "samples/stocky.glb", folder / "out.glb", config=folder / f"{name}.json")
        commands.append([*command, "--target", PROJECT / "samples/ponytail.glb"])
    swung, rigid = in_turns(41, *commands)
    row("A retarget with `spring`; without it", 1000 * swung.seconds, 1000 * rigid.seconds, "ms", 4 / 3)


def scaling(folder: Path) -> None:
    for what, sizes in (("frames", ((3000, 1), (30000, 1))), ("clips", ((300, 10), (300, 100)))):
        files = [capture(folder / f"{frames}_{clips}.glb", frames, clips=clips) for frames, clips in sizes]
        small, large = in_turns(7, *(bake(file, folder / "out.glb") for file in files))
        row(f"Ten times the {what}: time", large.seconds, small.seconds, "s", 12)
        row(f"Ten times the {what}: memory", large.peak_mb, small.peak_mb, "MB", 12)


def threads(folder: Path) -> None:
    clip = capture(folder / "ten_minutes.fbx", 600 * 30)
    target = ("--target", str(PROJECT / "samples/stocky.glb"), "--no-cache")
    one, two = in_turns(
        7, *(bake(clip, folder / "out.glb", "-j", count, *target, config=BODY_FEET_AND_AIM) for count in "12")
    )
    row("One clip of ten minutes on two threads; on one", two.seconds, one.seconds, "s", 1 / 1.6)


def hour(folder: Path) -> None:
    frames = 3600 * 120
    for suffix in ("glb", "fbx"):
        cost = run(bake(capture(folder / f"hour.{suffix}", frames, 120), folder / "out.glb"))
        raw_gb = frames * TRACK_BYTES_A_FRAME / 2**30
        row(f"An hour at 120 fps from {suffix.upper()}; its raw tracks", cost.peak_mb / 1024, raw_gb, "GB", 3)


def batch(folder: Path) -> None:
    clip = capture(folder / "clip.fbx", 600)
    for count in (40, 400):
        (folder / str(count)).mkdir()
        for number in range(count):
            shutil.copy(clip, folder / str(count) / f"{number}.fbx")
    one, two, again, few = in_turns(
        3,
        bake(folder / "400", folder / "out", "-j", "1", "--force"),
        bake(folder / "400", folder / "out", "-j", "2", "--force"),
        bake(folder / "400", folder / "out", "-j", "2"),
        bake(folder / "40", folder / "few", "-j", "2", "--force"),
    )
    row("400 files on two threads; on one", two.seconds, one.seconds, "s", 1 / 1.7)
    row("The same files unchanged; a cold run", again.seconds, two.seconds, "s", 0.05)
    row("Memory for 400 files; for 40", two.peak_mb, few.peak_mb, "MB", None)


def main() -> None:
    groups: list[Callable[[Path], None]] = [peers, layers, springs, scaling, threads, hour, batch]
    names = [group.__name__ for group in groups]
    if not set(sys.argv[1:]) <= set(names):
        sys.exit(f"error: the groups are {', '.join(names)}")
    print("| Work; compared to | rigbake | Compared to | Ratio | Goal, at most |\n|---|---|---|---|---|")
    for group in groups:
        if group.__name__ in (sys.argv[1:] or names):
            with tempfile.TemporaryDirectory() as folder:
                group(Path(folder))


if __name__ == "__main__":
    main()
