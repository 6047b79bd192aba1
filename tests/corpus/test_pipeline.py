"""A whole library in one run, key reduction, `mirror` and `check`, on real files."""

import hashlib
import json
import shutil
import subprocess
import unittest

from harness import CORPUS, PROGRAM, RIGS, Case, Scene, corpus_files, measure, whole_clip
from test_layers import GAITS

# Small ones, so that four runs over the library stay short.
ORIGINALS = (
    "cmu-fbx/09_11_run.fbx",
    "animated-drawings/cmu_jumping_jacks.bvh",
    "ozz-pab/walk.fbx",
    "ozz-pab/jog.fbx",
    "khronos/cesium_man.gltf",
)


def hashes(folder):
    return {f.relative_to(folder): hashlib.sha1(f.read_bytes()).digest() for f in folder.rglob("*.glb")}


class Pipeline(Case):
    def test_a_thousand_files_with_ten_broken(self):
        library, broken = self.folder / "in", set()
        for number in range(1000):
            original = CORPUS / ORIGINALS[number % len(ORIGINALS)]
            file = library / f"set {number % 7}" / f"{number}{original.suffix}"
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, file)
            if number % 101 == 0:
                file.write_bytes(original.read_bytes()[: 900 * (number // 101)])
                broken.add(str(file))
        config, report = self.folder / "config.json", self.folder / "report.json"
        config.write_text('{"layers": [{"type": "foot_roll"}], "output": {"meshes": false, "format": "glb"}}')

        def run(output, *flags):
            command = [PROGRAM, "bake", library, "-c", config, "-o", self.folder / output, *flags]
            return subprocess.run(command, capture_output=True, text=True)

        result = run("eight", "-j", "8", "--report", report)
        self.assertEqual(result.returncode, 3)
        self.assertIn("990 baked, 0 cached, 10 failed", result.stderr)
        failed = [f for f in json.loads(report.read_text())["files"] if f["status"] == "failed"]
        self.assertEqual({f["input"] for f in failed if f["error"].startswith(f["input"] + ": ")}, broken)
        self.assertIn("0 baked, 990 cached, 10 failed", run("eight").stderr)
        run("one", "-j", "1")
        for shard in ("1/3", "2/3", "3/3"):
            run("shards", "--shard", shard)
        expected = hashes(self.folder / "eight")
        self.assertEqual(len(expected), 990)
        self.assertEqual(hashes(self.folder / "one"), expected)
        self.assertEqual(hashes(self.folder / "shards"), expected)

    def test_key_reduction_keeps_its_bound_with_few_keys(self):
        for name in ("walk", "jog", "run", "crackhead", "crossarms"):
            with self.subTest(name):
                file = CORPUS / f"ozz-pab/{name}.fbx"
                full = whole_clip(Scene(self.bake(file)), 0)
                reduced = Scene(self.bake(file, {"output": {"tolerance_mm": 1}}))
                change = reduced.world(0, full.scene.times(0, full.fps)) - full.world
                levers = 0.03 / (full.world[..., :3, :3] ** 2).sum(-2, keepdims=True) ** 0.5
                moves = [change[..., :3, 3:] + sign * change[..., :3, :3] * levers for sign in (-1, 0, 1)]
                error_mm = 1000 * max((move**2).sum(-2).max() for move in moves) ** 0.5
                keys = sum(
                    reduced.doc["accessors"][s["input"]]["count"] for s in reduced.doc["animations"][0]["samplers"]
                )
                hips = full.scene.names.index("Hips")
                joints = [hips]
                for joint in joints:
                    joints += full.scene.nodes[joint].get("children", [])
                share = keys / (3 * len(joints) * len(full.world))
                print(f"{name}: {error_mm:.3f} mm with {share:.1%} of the keys")
                self.assertLessEqual(error_mm, 1)
                self.assertLessEqual(share, 0.15)

    def test_mirroring_twice_changes_nothing(self):
        config = {"layers": [{"type": "mirror"}, {"type": "mirror"}]}
        for file in (f for f, rig in corpus_files() if rig in RIGS and self.run_program("inspect", f).count(" fps")):
            with self.subTest(file.name):
                self.run_program("diff", file, self.bake(file, config))

    def check(self, *arguments):
        result = subprocess.run([PROGRAM, "check", "--json", *arguments], capture_output=True, text=True)
        return [clip for file in json.loads(result.stdout)["files"] for clip in file["clips"]]

    def test_check_passes_clean_professional_clips(self):
        self.assertEqual([clip["name"] for clip in self.check(CORPUS / "ozz-pab") if not clip["passed"]], [])

    def test_check_ranks_slide_as_the_measuring_tool_does(self):
        figures = []
        for file, name, rig, _ in GAITS:
            output = self.bake(CORPUS / file, None, "--clip", name or "*")
            clips = [measure.Clip.load(str(output), RIGS[rig]) for _ in range(2)]
            theirs = measure.motion(*clips, bool(name)).get("slide_cm_s")
            if theirs is not None:
                figures.append((self.check(output)[0]["quality"]["slide_cm_s"], theirs, name or file))
        print([(round(ours, 1), round(theirs, 1), name) for ours, theirs, name in figures])
        # Figures within a fifth, or 0.5 cm/s, of each other are a tie.
        swapped = [(a, b) for a in figures for b in figures if a[1] > 1.2 * b[1] + 0.5 and a[0] <= b[0]]
        self.assertGreater(len(figures), 10)
        # The two disagree on these in-place clips (docs/regression.md), so each is an expected failure.
        missed = {"Crouch_Fwd_Loop", "Jog_Fwd_Loop"}
        self.assertEqual([(a, b) for a, b in swapped if not missed & {a[2], b[2]}], [])
        for name in missed:
            with self.subTest(name):
                self.assert_within(sum(name in (a[2], b[2]) for a, b in swapped), 0, missed=True)


if __name__ == "__main__":
    unittest.main()
