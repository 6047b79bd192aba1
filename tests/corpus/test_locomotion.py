"""Cycles that blend and clips that are played in turn, from real files, with the manual's locomotion set."""

import itertools
import json
import shutil
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, SHARED, Case, Scene, measure, recipe, run_script
from scenes import Skin, body_tools, poses
from scipy.spatial.transform import Rotation

MAN = CORPUS / "mesh2motion/human_male.glb"
LIBRARY = CORPUS / "quaternius-ual/ual_standard.gltf"
CAPTURE = CORPUS / "cmu-bvh/131_01_start_walk_stop.bvh"
TALL = PROJECT / "samples/tall.glb"
WALKS = [
    (LIBRARY, "Walk_Loop"),
    (LIBRARY, "Walk_Formal_Loop"),
    (TALL, "walk"),
    (CORPUS / "ozz-pab/walk.fbx", "*"),
    (CORPUS / "cmu-fbx/07_01_walk.fbx", "*"),
    (CAPTURE, "*"),
]
RUNS = [
    (LIBRARY, "Jog_Fwd_Loop"),
    (TALL, "run"),
    (CORPUS / "ozz-pab/jog.fbx", "*"),
    (CORPUS / "cmu-fbx/09_11_run.fbx", "*"),
]
LOOKS = 24


class Cycle:
    """A clip at even shares of its length, as an engine's blend space plays it."""

    def __init__(self, scene, clip, rig):
        self.scene, self.name = scene, f"{scene.path.name}#{clip}"
        self.feet = [Skin(scene, [rig[f"{side}_foot"]]) for side in ("left", "right")]
        times = scene.times(clip, 240)
        world = scene.world(clip, np.linspace(times[0], times[-1], LOOKS, endpoint=False))
        self.local = world.copy()
        for node, parent in scene.parent.items():
            self.local[:, node] = np.linalg.inv(world[:, parent]) @ world[:, node]
        self.heights = self.sole_heights(world)
        self.bears = self.heights < 0.01

    def sole_heights(self, world):
        vertices = [self.scene.skinned_vertices(pose) for pose in world]
        return np.array([[points[foot.own, 1].min() for foot in self.feet] for points in vertices])

    def landing_percent(self):
        """How far from the cycle's start the left sole comes to touch the floor."""
        touches = self.heights[:, 0] < body_tools.TOUCH_M
        lands = np.flatnonzero(touches & ~np.roll(touches, 1)) / LOOKS
        return 100 * np.minimum(lands, 1 - lands).min()

    def blended_mm(self, other):
        """The furthest that a foot which bears in both is from the floor, half way between them."""
        both = self.bears & other.bears
        return 1000 * np.abs(self.half_way_to(other)[both]).max() if both.any(axis=0).all() else np.inf

    def half_way_to(self, other):
        scale = np.linalg.norm(self.local[..., :3, :3], axis=-2, keepdims=True)
        a, b = (Rotation.from_matrix((c.local[..., :3, :3] / scale).reshape(-1, 3, 3)) for c in (self, other))
        local = (self.local + other.local) / 2
        between = a * Rotation.from_rotvec((a.inv() * b).as_rotvec() / 2)
        local[..., :3, :3] = between.as_matrix().reshape(*local.shape[:2], 3, 3) * scale
        pending = [i for i in range(local.shape[1]) if i not in self.scene.parent]
        for node in pending:
            if node in self.scene.parent:
                local[:, node] = local[:, self.scene.parent[node]] @ local[:, node]
            pending += self.scene.nodes[node].get("children", [])
        return self.sole_heights(local)


class Locomotion(Case):
    def assert_they_blend(self, cycles):
        for cycle in cycles:
            with self.subTest(cycle.name):
                self.assert_within(cycle.landing_percent(), 10)
        for a, b in itertools.combinations(cycles, 2):
            with self.subTest(a=a.name, b=b.name):
                self.assert_within(a.blended_mm(b), 30)

    def test_cycles_from_mixed_sources_are_in_phase_and_blend(self):
        config = PROJECT / "configs/walk_cycle.json"
        files = [self.bake(file, config, "--target", MAN, "--clip", clip) for file, clip in WALKS + RUNS]
        cycles = [Cycle(Scene(file), 0, RIGS["unreal-names"]) for file in files]
        walks, (bounding, *runs) = cycles[: len(WALKS)], cycles[len(WALKS):]
        for alike in (walks, runs, [bounding]):
            self.assert_they_blend(alike)
        # Feet that are down for very different shares of a stride are at different places in their stance.
        self.assert_within(max(run.blended_mm(walk) for run in runs for walk in walks), 30, missed=True)
        self.assert_within(max(bounding.blended_mm(other) for other in walks + runs), 30, missed=True)

    def test_blend_spaces_from_two_files_blend(self):
        config = PROJECT / "configs/blend_space.json"
        scenes = [Scene(self.bake(file, config, "--target", MAN, "--clip", clip)) for file, clip in WALKS[0:3:2]]
        self.assert_they_blend([Cycle(scene, clip, RIGS["unreal-names"]) for scene in scenes for clip in scene.clips])

    def test_an_animal_starts_on_its_hind_paw(self):
        horse, fox = CORPUS / "mesh2motion/horse_animations.glb", SHARED / "cases/real/fox_animations.glb"
        for file, rig in ((horse, "m2m-horse"), (fox, "m2m-fox")):
            for side in ("left", "right"):
                scene = Scene(self.bake(file, {"layers": [{"type": "loop", "start_on": side}]}, "--clip", "Walk"))
                clip = measure.Clip(scene, poses(scene, 0, 120), RIGS[rig], 120)
                ahead = (clip.path(f"{side}_foot") - clip.path("hips"))[:, 2]
                # A paw lands when it is about as far ahead as it gets.
                self.assert_within(100 * (ahead.max() - ahead[0]) / np.ptp(ahead), 15)

    def test_the_manuals_locomotion_set(self):
        script = recipe("A locomotion set")
        for name, target, rig in (("stocky", PROJECT / "samples/stocky.glb", "stocky"), ("man", MAN, "unreal-names")):
            with self.subTest(name):
                folder = self.folder / name
                shutil.copytree(PROJECT / "samples", folder / "samples")
                run_script(script.replace("samples/stocky.glb", str(target)), folder)
                scene = Scene(folder / "out/locomotion.glb")
                names = ("walk", "run", "slow", "left", "right", "back")
                self.assertEqual(scene.clips, [f"{clip}-loop" for clip in names])
                self.assert_they_blend([Cycle(scene, clip, RIGS[rig]) for clip in scene.clips[:5]])
                root = scene.names.index("root")
                ends = {clip: poses(scene, clip)[[0, -1], root, :3, 3] for clip in scene.clips}
                np.testing.assert_allclose([start for start, _ in ends.values()], 0, atol=1e-3)
                np.testing.assert_allclose(ends["back-loop"][1], -ends["walk-loop"][1], atol=0.01)


def part(file, clip=None, repeat=1):
    return {"file": str(file), "repeat": repeat} | ({"clip": clip} if clip else {})


class Sequences(Case):
    def play(self, character, parts, rig):
        baked = self.bake(character, {"layers": [{"type": "sequence", "name": "all", "parts": parts}]}, "--strict")
        faults = [finding["kind"] for finding in self.report["clips"][-1]["findings"]]
        self.assertEqual({"pop", "jump", "slide", "drag"} & set(faults), set())
        self.assert_within(body_tools.drag(measure.Clip.load(f"{baked}#all", RIGS[rig]))["drag_mm"], 25)
        return Scene(baked)

    def test_the_feet_stay_planted_through_joins_of_any_sources(self):
        stop = self.bake(CAPTURE, {"layers": [{"type": "trim", "start": 4.5}]})
        idle, walk = part(LIBRARY, "Idle_Loop"), part(LIBRARY, "Walk_Loop", 3)
        sequences = {
            "walk, stop, idle": [walk, part(stop), idle],
            "idle, walk, idle": [idle, part(CORPUS / "ozz-pab/walk.fbx", repeat=2), part(TALL, "idle")],
            "walk, jog, walk": [part(TALL, "walk"), part(CORPUS / "ozz-pab/jog.fbx", repeat=3), walk],
            "stances": [idle, part(LIBRARY, "Sword_Idle"), part(TALL, "idle"), walk],
        }
        for (name, parts), (character, rig) in itertools.product(
            sequences.items(), ((MAN, "unreal-names"), (PROJECT / "samples/stocky.glb", "stocky"))
        ):
            with self.subTest(name, rig=rig):
                scene = self.play(character, parts, rig)
                hips = poses(scene, "all")[:, scene.names.index("pelvis"), :3, 3]
                self.assertLess(measure.angle((hips[-1] - hips[0]) * [1, 0, 1], np.array([0, 0, 1])), 10)

    def test_the_cigarette_fits_on_a_repeated_idle(self):
        repeats = {"layers": [{"type": "sequence", "name": "long_idle", "parts": [{"clip": "Idle_Loop", "repeat": 2}]}]}
        longer = self.bake(LIBRARY, repeats, "--clip", "Idle_Loop")
        self.bake(longer, PROJECT / "configs/cigarette.json", "--clip", "long_idle", "--strict")
        self.assertNotIn("seam", json.dumps(self.report["warnings"]))
        self.assertTrue(self.report["clips"][0]["loops"])


if __name__ == "__main__":
    unittest.main()
