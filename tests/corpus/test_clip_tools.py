"""Aim and the clip tools on real rigs and clips."""

import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, SHARED, Case, Scene, measure, whole_clip

LIBRARY = CORPUS / "quaternius-ual/ual_standard.gltf"
AHEAD = np.array([0.0, 0, 1])


def track(scene, clip, joint):
    return whole_clip(scene, clip).world[:, scene.names.index(joint)]


def travel(scene, clip, joint):
    positions = track(scene, clip, joint)[:, :3, 3]
    return (positions[-1] - positions[0]) * [1, 0, 1]


def direction(yaw_deg, pitch_deg):
    yaw, pitch = np.radians([yaw_deg, pitch_deg])
    return np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])


class ClipTools(Case):
    def layers(self, source, *layers, flags=()):
        return Scene(self.bake(source, {"layers": list(layers)}, *flags))

    def barrel(self, scene, clip):
        held = measure.rotations(track(Scene(LIBRARY), "Pistol_Aim_Neutral", "DEF-hand.R"))[0].T @ AHEAD
        return measure.rotations(track(scene, clip, "DEF-hand.R")) @ held

    def test_a_pistol_points_at_its_target(self):
        layer = {"type": "aim", "target": {"yaw": 40, "pitch": 20}, "end": {"joint": "right_hand"}}
        baked = self.layers(LIBRARY, layer, flags=("--clip", "Pistol_Idle_Loop"))
        self.assertLess(measure.angle(self.barrel(baked, "Pistol_Idle_Loop"), direction(40, 20)).max(), 1)

    def test_authored_aim_offsets_reach_their_angles(self):
        poses = [{"clip": f"Pistol_Aim_{name}", "pitch": p} for name, p in (("Neutral", 0), ("Up", 90), ("Down", -90))]
        grid = {"yaw": [0, 90], "pitch": [-90, -40, 80], "name": "{yaw} {pitch}", "poses": poses}
        baked = self.layers(LIBRARY, {"type": "aim_offsets", **grid}, flags=("--clip", "Pistol_Idle_Loop"))
        for yaw in grid["yaw"]:
            for pitch in grid["pitch"]:
                self.assertLess(measure.angle(self.barrel(baked, f"{yaw} {pitch}"), direction(yaw, pitch)).max(), 1)

    def test_only_clips_that_travel_move_their_root(self):
        baked = Scene(self.bake(LIBRARY, PROJECT / "configs/game_ready.json"))
        rest = baked.world(None, np.zeros(1))[0, baked.names.index("root")]
        for clip in self.report["clips"]:
            with self.subTest(clip=clip["name"]):
                root = track(baked, clip["name"], "root")
                if clip["name"].endswith("_RM"):
                    self.assertGreater(travel(baked, clip["name"], "root")[2], 1)
                    root = root[:1]
                self.assertLess(np.abs(root - rest).max(), 1e-3)

    def test_a_stance_that_was_posed_on_the_root_moves_to_the_hips(self):
        source = CORPUS / "kaykit/knight.glb"
        before, baked = Scene(source), self.layers(source, {"type": "root_motion"})
        rest = baked.world(None, np.zeros(1))[0, baked.names.index("root")]
        for clip in ("2H_Ranged_Shoot", "Running_Strafe_Left", "Block", "Lie_Down"):
            self.assertLess(np.abs(track(baked, clip, "root") - rest).max(), 1e-4, clip)
            self.assertLess(np.abs(track(baked, clip, "head")[-1] - track(before, clip, "head")[-1]).max(), 1e-4, clip)
        self.assertGreater(travel(baked, "Dodge_Forward", "root")[2], 0.2)

    def test_a_capture_becomes_a_walk_cycle(self):
        for file, rig in (("cmu-bvh/131_01_start_walk_stop.bvh", "cmu-max"), ("cmu-fbx/07_01_walk.fbx", "cmu")):
            with self.subTest(file=file):
                baked = Scene(self.bake(CORPUS / file, PROJECT / "configs/walk_cycle.json"))
                self.assertTrue(0.9 < self.report["clips"][0]["duration"] < 1.6)
                root = "root" if "root" in baked.names else baked.names[0]
                step = travel(baked, 0, root)
                self.assertLess(np.abs(track(baked, 0, root)[0, :3, 3]).max(), 1e-3)
                self.assertLess(measure.angle(step, AHEAD), 1)
                clip = whole_clip(baked, 0, RIGS[rig])
                moving = np.abs(clip.world[-1] - clip.world[0]).max(axis=(1, 2)) > 1e-6
                seam = clip.world[-1, moving, :3, 3] - clip.world[0, moving, :3, 3] - step
                self.assertLess(np.abs(seam).max(), 2e-3)
                self.assertGreater(step[2], 0.8)

    def test_the_feet_give_back_the_travel_of_a_walk_that_starts_and_stops(self):
        for file in ("cmu-bvh/131_01_start_walk_stop.bvh", "cmu-fbx/07_01_walk.fbx"):
            with self.subTest(file=file):
                # The capture's own feet skate, so they are planted first.
                layers = [{"type": "foot_roll"}, {"type": "root_motion"}]
                rooted = self.bake(CORPUS / file, {"source": {"skip_frames": 1}, "layers": layers})
                still = self.bake(rooted, {"layers": [{"type": "root_motion", "mode": "in_place", "heading": False}]})
                again = self.layers(still, {"type": "root_motion", "mode": "from_feet"})
                wanted = travel(Scene(rooted), 0, "root")
                percent = 100 * np.linalg.norm(travel(again, 0, "root") - wanted) / np.linalg.norm(wanted)
                self.assertLessEqual(percent, 5)

    def test_warp_on_a_capture(self):
        source = self.bake(CORPUS / "cmu-fbx/07_01_walk.fbx", {"source": {"skip_frames": 1}})
        before = whole_clip(Scene(source), 0, RIGS["cmu"])
        hips = RIGS["cmu"]["hips"]
        x, _, z = travel(Scene(source), 0, hips)
        for stride, degrees in ((0.6, 0), (1.3, 0), (0.6, -60), (1.3, 60)):
            with self.subTest(stride=stride, degrees=degrees):
                baked = self.layers(source, {"type": "warp", "stride": stride, "direction_deg": degrees})
                wanted = direction(np.degrees(np.arctan2(x, z)) + degrees, 0) * np.hypot(x, z) * stride
                self.assertLess(np.linalg.norm(travel(baked, 0, hips) - wanted), 0.01 * np.linalg.norm(wanted))
                figures = measure.motion(before, whole_clip(baked, 0, RIGS["cmu"]), False)
                self.assertLess(figures["slide_cm_s"], 1)

    def test_two_characters_are_mirrored_and_looped_each_in_its_place(self):
        source = SHARED / "cases/rigs/two_characters.glb"
        for layer in ({"type": "mirror"}, {"type": "loop"}):
            baked = self.layers(source, layer)
            hips = [node for node, name in enumerate(baked.names) if name == "Hips"]
            ends = whole_clip(baked, 0).world[-1, hips, :3, 3]
            np.testing.assert_allclose(ends[:, 2], [1.88, 1.88], atol=0.01)
            np.testing.assert_allclose(sorted(ends[:, 0]), [0, 2], atol=0.05)

    def test_four_legs(self):
        source, only = CORPUS / "mesh2motion/horse_animations.glb", ("--clip", "Walk")
        before = Scene(self.bake(source, None, *only))
        aimed = self.layers(source, {"type": "aim", "target": {"yaw": 50}}, flags=only)
        head = aimed.names.index("head")
        rest = measure.rotations(aimed.world(None, np.zeros(1))[0, head])
        gaze = measure.rotations(track(aimed, "Walk", "head")) @ rest.T @ AHEAD
        self.assertLess(measure.angle(gaze, direction(50, 0)).max(), 0.1)
        positions = whole_clip(before, "Walk").world[:, :, :3, 3]
        moved = np.abs(whole_clip(aimed, "Walk").world[:, :, :3, 3] - positions).max(axis=(0, 2))
        self.assertGreater(moved[head], 0.05)
        self.assertLess(moved[positions[0, :, 1] < positions[0, head, 1] / 3].max(), 1e-4)
        twice = self.layers(source, {"type": "mirror"}, {"type": "mirror"}, flags=only)
        self.assertLess(np.abs(whole_clip(twice, "Walk").world[:, :, :3, 3] - positions).max(), 1e-4)
        looped = whole_clip(self.layers(source, {"type": "loop"}, flags=only), "Walk").world
        self.assertLess(np.abs(looped[-1] - looped[0]).max(), 1e-4)
        walking = self.layers(source, {"type": "root_motion", "mode": "from_feet"}, flags=only)
        self.assertLess(measure.angle(travel(walking, "Walk", "head"), AHEAD), 3)
        self.assertGreater(travel(walking, "Walk", "head")[2], 0.5)


if __name__ == "__main__":
    unittest.main()
