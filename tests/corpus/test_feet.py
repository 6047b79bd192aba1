"""foot_roll does no harm, clears the ground, follows terrain and takes drift out. It prints its figures."""

import base64
import importlib
import json
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, SHARED, Case, Scene, measure

body = importlib.import_module("body")
FOOT_ROLL = {"layers": [{"type": "foot_roll"}]}
LIBRARIES = [
    ("kaykit/knight.glb", "kaykit"),
    ("quaternius-ual/ual_standard.gltf", "rigify"),
    ("mesh2motion/human_addon_animations.glb", "unreal-names"),
]
GAITS = ["cmu-fbx/07_01_walk.fbx", "cmu-fbx/09_11_run.fbx", "cmu-bvh/131_01_start_walk_stop.bvh"]
GAITS += ["cmu-bvh/131_02_start_walk_stop_metres.bvh", "ozz-pab/walk.fbx", "ozz-pab/jog.fbx", "ozz-pab/run.fbx"]
TARGETS = [("mesh2motion/human_male.glb", "unreal-names"), ("mesh2motion/human_kenney.glb", "kenney")]
TARGETS += [("rocketbox/male_adult_17.fbx", "biped")]
LEG_JOINTS = [f"{side}_{part}" for side in ("left", "right") for part in ("upper_leg", "lower_leg", "foot", "toes")]
# Expected failures, whose figures and causes are in docs/accuracy.md.
MISSED = {("Sit_Floor_Down", "hips_bob_mm"), ("Running_A", "second_run_mm")}
RUNS = ("Running_A", "Running_Strafe_Left", "Running_Strafe_Right")
MISSED |= {(clip, "added_turn_deg") for clip in (*RUNS, "Throw")}
MISSED |= {(file, "unreal-names") for file in ("131_01_start_walk_stop.bvh", "131_02_start_walk_stop_metres.bvh")}


def turns(clip, role):
    """The joint's turn against its parent from each frame to the next."""
    node = clip.node(role)
    parent, own = (measure.rotations(clip.world[:, n]) for n in (clip.scene.parent[node], node))
    local = parent.transpose(0, 2, 1) @ own
    return measure.degrees_between(local[1:], local[:-1])


def added_turn(source, baked):
    worst = 0
    for role in (r for r in LEG_JOINTS if r in source.rig and len(source.world) > 1):
        nearby = np.lib.stride_tricks.sliding_window_view(np.pad(turns(source, role), 2), 5).max(axis=1)
        worst = max(worst, (turns(baked, role) - nearby).max())
    return worst


def stairs(rise):
    return lambda x, z: rise * np.floor((z - 0.13) / 0.32)


TERRAINS = {
    "ramp up": lambda x, z: np.tan(np.radians(20)) * np.maximum(z - 0.4, 0),
    "ramp down": lambda x, z: -np.tan(np.radians(20)) * z,
    "rough": lambda x, z: 0.04 * np.sin(5 * z + 1) * np.cos(4 * x) + 0.015 * np.sin(11 * z + 7 * x),
    **{f"stairs {rise}": stairs(rise) for rise in (0.1, -0.1, 0.17, -0.17)},
}


class Feet(Case):
    def write_terrain(self, height):
        """A grid whose rows are doubled at each stair's edge, so that risers are upright."""
        edges = 0.13 + 0.32 * np.arange(-4, 12)
        zs = np.sort(np.concatenate([np.arange(-1.005, 3.6, 0.02), edges - 1e-5, edges + 1e-5]))
        x, z = np.meshgrid(np.arange(-0.6, 0.61, 0.03), zs)
        grid = np.stack([x, height(x, z), z], axis=-1).astype("<f4")
        a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
        points = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
        document = json.loads((PROJECT / "samples/stairs.gltf").read_text())
        document["accessors"][0].update(count=len(points), min=points.min(0).tolist(), max=points.max(0).tolist())
        document["bufferViews"][0]["byteLength"] = document["buffers"][0]["byteLength"] = points.nbytes
        document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(points).decode()
        (self.folder / "terrain.gltf").write_text(json.dumps(document))
        return str(self.folder / "terrain.gltf")

    def test_it_does_no_harm_to_a_library_and_a_second_run_does_nothing(self):
        worst = {"hips_bob_mm": 0, "added_turn_deg": 0, "second_run_mm": 0}
        for file, rig in LIBRARIES:
            once = self.bake(CORPUS / file, FOOT_ROLL)
            scenes = [Scene(path) for path in (CORPUS / file, once, self.bake(once, FOOT_ROLL))]
            for name in scenes[0].clips:
                fps = scenes[1].key_rate(name) or 30
                times = scenes[1].times(name, fps)
                source, first, second = (measure.Clip(s, s.world(name, times), RIGS[rig], fps) for s in scenes)
                to_mm = 1000 * source.scale()
                figures = {
                    "hips_bob_mm": to_mm * np.ptp(first.path("hips")[:, 1] - source.path("hips")[:, 1]),
                    "added_turn_deg": added_turn(source, first),
                    "second_run_mm": to_mm * np.linalg.norm((first.world - second.world)[..., :3, 3], axis=-1).max(),
                }
                worst = {key: max(value, figures[key]) for key, value in worst.items()}
                for key, limit in zip(figures, (30, 10, 2)):
                    with self.subTest(file=file, clip=name, figure=key):
                        self.assert_within(figures[key], limit, (name, key) in MISSED)
        print("harm", worst)

    def test_no_sole_drags(self):
        worst = 0
        for file in GAITS:
            for target, rig in TARGETS:
                baked = self.bake(CORPUS / file, None, "--target", CORPUS / target)
                drag = body.drag(measure.Clip.load(str(baked), RIGS[rig]))["drag_mm"]
                worst = max(worst, drag)
                with self.subTest(file=file, target=target):
                    self.assert_within(drag, 25, (file.split("/")[1], rig) in MISSED)
        print("drag_mm", worst)

    def test_a_level_walk_goes_over_terrain(self):
        for sample in ("tall", "stocky"):
            for name, height in TERRAINS.items():
                config = {"layers": [{"type": "foot_roll", "ground": {"mesh": self.write_terrain(height)}}]}
                scene = Scene(self.bake(PROJECT / f"samples/{sample}.glb", config, "--clip", "walk"))
                skin = np.array([scene.skinned_vertices(pose) for pose in scene.world(0, scene.times(0, 30))])
                above = skin[..., 1] - height(skin[..., 0], skin[..., 2])
                left = scene.skinned_vertices(scene.world(None, np.zeros(1))[0])[:, 0] > 0
                hover = max(
                    above[step["start_frame"] : step["end_frame"] + 1, left == (step["foot"] == "left")].min(1).max()
                    for step in self.report["clips"][0]["contacts"]
                )
                ankles = [scene.names.index(RIGS[sample][f"{side}_foot"]) for side in measure.SIDES]
                steps = np.diff(scene.world(0, scene.times(0, 30))[..., :3, 3][:, ankles], axis=0)
                # A foot that is caught for a frame, and then makes it up, changes its speed by twice that speed.
                stumble = np.linalg.norm(np.diff(steps, axis=0), axis=-1).max() / np.percentile(steps[..., 2], 90)
                print(sample, name, f"stumble {stumble:.2f}")
                print(sample, name, f"inside {-1000 * above.min():.1f} mm, planted sole above {1000 * hover:.1f} mm")
                with self.subTest(sample=sample, terrain=name):
                    self.assert_within(-1000 * above.min(), 10)
                    self.assertLessEqual(hover, 0.015)
                    self.assertLess(stumble, 2)

    def test_a_drifting_floor_is_taken_out(self):
        file, rig = TARGETS[0]
        baked = self.bake(SHARED / "cases/real/rokoko_dance.bvh", None, "--target", CORPUS / file)
        clip = measure.Clip.load(str(baked), RIGS[rig])
        lowest = np.array([clip.scene.skinned_vertices(pose)[:, 1].min() for pose in clip.world[::3]])
        seconds = [part.min() for part in np.array_split(lowest, round(len(clip.world) / clip.fps))]
        print("drift: the body is at most", 1000 * np.abs(seconds).max(), "mm off the floor at its lowest in a second")
        self.assertLess(np.abs(seconds).max(), 0.02)

    def test_feet_hold_still_on_a_ladder(self):
        file, rig = TARGETS[0]
        scene = Scene(self.bake(SHARED / "cases/real/ladder.bvh", None, "--target", CORPUS / file))
        report = self.report["clips"][0]
        clip = measure.Clip(scene, scene.world(0, scene.times(0, report["fps"])), RIGS[rig], report["fps"])
        heights, drifts = [], []
        for step in report["contacts"]:
            path = clip.path(step["foot"] + "_toes")
            heights.append(path[(step["start_frame"] + step["end_frame"]) // 2, 1])
            for phase in (p for p in step["phases"] if p["phase"] == "ball"):
                drifts.append(np.ptp(path[phase["start_frame"] : phase["end_frame"] + 1, ::2], axis=0).max())
        self.assertLessEqual(1000 * max(drifts), 2)
        print("ladder", np.round(heights, 2))
        self.assertGreaterEqual(len(set(np.round(np.array(heights) / 0.2))), 3)


if __name__ == "__main__":
    unittest.main()
