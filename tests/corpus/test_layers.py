"""Roles, foot roll and aim on real rigs and clips. It prints the figures of docs/accuracy.md."""

import json
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, Case, Scene, corpus_files, measure, validator_errors, whole_clip

FOOT_ROLL = {"layers": [{"type": "foot_roll"}]}
# File, clip, rig, and the limit on slide.
GAITS = [
    ("cmu-fbx/07_01_walk.fbx", "", "cmu", 1),
    ("cmu-fbx/09_11_run.fbx", "", "cmu", 3),
    ("cmu-fbx/01_01_jumps_turn.fbx", "", "cmu", 1),
    ("cmu-bvh/131_01_start_walk_stop.bvh", "", "cmu-max", 1),
    ("cmu-bvh/131_02_start_walk_stop_metres.bvh", "", "cmu-max", 1),
    ("animated-drawings/cmu_jumping_jacks.bvh", "", "cmu-max", 1),
    ("ozz-pab/walk.fbx", "", "pab", 1),
    ("ozz-pab/jog.fbx", "", "pab", 3),
    ("ozz-pab/crackhead.fbx", "", "pab", 1),
    ("ozz-pab/crossarms.fbx", "", "pab", 1),
    ("quaternius-ual/ual_standard.gltf", "Walk_Loop", "rigify", 1),
    ("quaternius-ual/ual_standard.gltf", "Walk_Formal_Loop", "rigify", 1),
    ("quaternius-ual/ual_standard.gltf", "Crouch_Fwd_Loop", "rigify", 1),
    ("quaternius-ual/ual_standard.gltf", "Jog_Fwd_Loop", "rigify", 3),
    ("quaternius-ual/ual_standard.gltf", "Sprint_Loop", "rigify", 3),
]
# Files whose nodes hold no neutral pose, by rig, and one that does.
NEUTRAL = {"pab": CORPUS / "ozz-pab/arnaud.fbx", "kenney": CORPUS / "mesh2motion/human_kenney.glb"}
UNLABELLED_PEOPLE = ("cesium_man", "blender_293_barbarian_7400_binary")


class Layers(Case):
    def test_every_rig_is_detected_and_no_other_creature(self):
        for file, rig in corpus_files():
            with self.subTest(file=file.name):
                found = json.loads(self.run_program("inspect", file, "--json"))
                self.assertEqual(found["humanoid"], rig in RIGS or file.stem in UNLABELLED_PEOPLE)
                self.assertEqual({role: found["rig"].get(role) for role in RIGS.get(rig, {})}, RIGS.get(rig, {}))

    def test_foot_roll(self):
        for file, clip, rig, slide in GAITS:
            with self.subTest(file=file, clip=clip):
                flags = ["--clip", clip] if clip else []
                source = measure.Clip.load(str(self.bake(CORPUS / file, None, *flags)), RIGS[rig])
                baked = measure.Clip.load(str(self.bake(CORPUS / file, FOOT_ROLL, *flags)), RIGS[rig], source.fps)
                result = measure.motion(source, baked, bool(clip))
                print(file, clip, {key: round(float(value), 1) for key, value in result.items()})
                self.assertLess(result["slide_cm_s"], slide)
                self.assertLess(result["knee_pop_deg"], result["source_knee_pop_deg"] + 5)
                self.assertLess(result["leg_direction_deg"], 5)
                for key in ("mesh_below_ground_mm", "mesh_above_ground_mm") if clip else ():
                    self.assertLess(result[key], 10)

    def test_a_second_foot_roll_leaves_walks_runs_and_jumps_alone(self):
        for file, clip, rig, _ in GAITS:
            with self.subTest(file=file, clip=clip):
                once = self.bake(CORPUS / file, FOOT_ROLL, "--clip", clip or "*")
                a, b = (whole_clip(Scene(path), 0, RIGS[rig]) for path in (once, self.bake(once, FOOT_ROLL)))
                self.assertLess(measure.same(a, b)["position_mm"] * a.scale(), 2)

    def test_swimming_and_falling_are_left_alone(self):
        for file, clips in (
            ("quaternius-ual/ual_standard.gltf", ("Swim*", "Jump_Loop")),
            ("kaykit/knight.glb", ("Lie_Idle", "Jump_Idle")),
        ):
            flags = [word for clip in clips for word in ("--clip", clip)]
            self.assertEqual(*(self.bake(CORPUS / file, config, *flags).read_bytes() for config in (None, FOOT_ROLL)))

    def test_aim_on_every_clip_of_every_humanoid(self):
        worst, stopped = {"gaze_miss_deg": 0, "feet_moved_mm": 0}, []
        for file, rig in ((f, r) for f, r in corpus_files() if r in RIGS):
            source = Scene(self.bake(file))
            if not source.clips:
                continue
            first = whole_clip(source, 0, RIGS[rig])
            target = first.path("head")[-1] + np.array([2, 0.5, 3]) / first.scale()
            config = {"layers": [{"type": "aim", "target": {"point": target.tolist()}}]}
            if rig == "pab":
                config["source"] = {"rest_pose": str(NEUTRAL[rig])}
            baked, neutral = Scene(self.bake(file, config)), Scene(NEUTRAL[rig]) if rig in NEUTRAL else None
            for index, name in enumerate(source.clips):
                misses = self.report["clips"][index].get("missed_goals", [])
                reported = max((miss["size"] for miss in misses if miss["unit"] != "mm"), default=0)
                stopped.append(reported > 0)
                with self.subTest(file=file.name, clip=name):
                    result = measure.aim(
                        whole_clip(source, index, RIGS[rig]), whole_clip(baked, index, RIGS[rig]), target, neutral
                    )
                    worst = {key: max(value, result[key]) for key, value in worst.items()}
                    # Past a person's reach the gaze stops, and the report says by how much.
                    self.assertAlmostEqual(result["gaze_miss_deg"], reported, delta=1 if reported else 0.1)
                    self.assertLess(result["feet_moved_mm"], 0.01)
        print("aim", worst, f"stopped in {sum(stopped)} of {len(stopped)} clips")
        self.assertLess(np.mean(stopped), 0.25)

    def test_aim_on_four_legs(self):
        for file, spine, head in (
            ("khronos/fox/fox.gltf", ["b_Neck_04"], "b_Head_05"),
            ("mesh2motion/horse_animations.glb", ["spine_5", "spine_6"], "head"),
        ):
            with self.subTest(file=file):
                baked = Scene(
                    self.bake(
                        CORPUS / file,
                        {"layers": [{"type": "aim", "target": {"yaw": 50}, "spine": spine, "forward": [0, 0, 1]}]},
                    )
                )
                node = baked.names.index(head)
                rest = measure.rotations(baked.world(None, np.zeros(1))[0, node])
                gaze = measure.rotations(whole_clip(baked, "Walk").world[:, node]) @ rest.T @ [0, 0, 1]
                self.assertLess(
                    measure.angle(gaze, np.array([np.sin(np.radians(50)), 0, np.cos(np.radians(50))])).max(), 0.1
                )

    def test_walk_and_look(self):
        config = PROJECT / "configs/walk_and_look.json"
        file = CORPUS / "cmu-fbx/07_01_walk.fbx"
        source = measure.Clip.load(str(self.bake(file)), RIGS["cmu"])
        output = self.bake(file, config)
        report = self.report["clips"][0]
        self.assertEqual(validator_errors(output), set())
        self.assertLess(measure.motion(source, measure.Clip.load(str(output), RIGS["cmu"]), False)["slide_cm_s"], 1)
        whole_steps = [
            [p["phase"] for p in c["phases"]]
            for c in report["contacts"]
            if c["start_frame"] > 1 and c["end_frame"] < 316
        ]
        self.assertEqual(whole_steps, [["heel", "flat", "ball", "toe"]] * 3)
        # The target goes with the character, so it is checked where the report gives it.
        for frame, key in ((1, "first_target"), (-1, "last_target")):
            clip = whole_clip(Scene(output), 0, RIGS["cmu"])
            clip.world = clip.world[[frame]]
            self.assertLess(measure.aim(clip, clip, np.array(report["aim"][key]))["gaze_miss_deg"], 0.1)

        knight = CORPUS / "kaykit/knight.glb"
        output = self.bake(knight, config)
        self.assertEqual(validator_errors(output), set())
        self.assertEqual(Scene(output).clips, Scene(knight).clips)
        stopped = [clip for clip in self.report["clips"] if clip["aim"]["gaze_miss_deg"] > 0.1]
        self.assertLess(len(stopped), len(self.report["clips"]) / 4)
        for clip in stopped:
            self.assertIn("aim", [miss["layer"] for miss in clip.get("missed_goals", [])], clip["name"])


if __name__ == "__main__":
    unittest.main()
