"""The layers keep the performance, make no pose that a body cannot, and say what they gave up."""

import importlib
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, SHARED, Case, Scene, measure
from scipy.ndimage import maximum_filter1d

body, likeness, vary = (importlib.import_module(name) for name in ("body", "likeness", "vary"))
LIBRARY = (CORPUS / "quaternius-ual/ual_standard.gltf", "rigify")
MALE = (CORPUS / "mesh2motion/human_male.glb", "unreal-names")
BIPED = (CORPUS / "rocketbox/male_adult_17.fbx", "biped")
KNIGHT = (CORPUS / "kaykit/knight.glb", "kaykit")
STOCKY = (PROJECT / "samples/stocky.glb", "stocky")
TALL = PROJECT / "samples/tall.glb"
# Expected failures, whose figures and causes are in docs/accuracy.md.
KINKED = {"Death_A", "Walking_Backwards"}


class Performance(Case):
    def onto(self, source, clip, target, config=None):
        baked = self.bake(source, config, "--clip", clip, "--target", target[0])
        return measure.Clip.load(str(baked), RIGS[target[1]])

    def own(self, character, clip, *layers):
        baked = self.bake(character[0], {"layers": list(layers)}, "--clip", clip)
        return measure.Clip.load(str(baked), RIGS[character[1]])

    def changed(self, source, clip, target):
        return likeness.likeness(self.onto(source, clip, target, {"layers": []}), self.onto(source, clip, target))

    def missed(self):
        return self.report["clips"][0].get("missed_goals", [])

    def fat(self):
        vary.vary(MALE[0], RIGS[MALE[1]], 4, True, self.folder / "fat.glb")
        return self.folder / "fat.glb", MALE[1]

    def test_a_cartoon_stays_itself_on_a_person(self):
        self.assertLess(self.changed(KNIGHT[0], "Sit_Floor_Idle", MALE)["trunk_deg"], 15)
        self.assertLess(self.changed(KNIGHT[0], "Running_A", STOCKY)["snap_deg"], 15)

    def test_the_floor_under_a_cartoons_run_goes_as_fast_as_a_persons_feet(self):
        for clip in ("Running_A", "Running_B", "Walking_B"):
            plain, baked = (self.onto(KNIGHT[0], clip, MALE, config) for config in ({"layers": []}, None))
            with self.subTest(clip):
                self.assertEqual(self.missed(), [])
                self.assertLess(np.ptp((baked.path("hips") - plain.path("hips"))[:, 2]), 0.05)
                self.assertLess(likeness.likeness(plain, baked)["knee_deg"], 15)

    def test_a_cartoon_that_climbs_onto_a_chair_lifts_no_person_into_the_air(self):
        plain, baked = (self.onto(KNIGHT[0], "Sit_Chair_Down", MALE, config) for config in ({"layers": []}, None))
        self.assertLess(np.abs(baked.path("hips") - plain.path("hips"))[:, 1].max(), 0.1)

    def test_a_foot_that_dips_into_the_ground_is_not_swung_off_its_path(self):
        plain, baked = (self.onto(LIBRARY[0], "Jump_Start", MALE, config) for config in ({"layers": []}, None))
        for side in measure.SIDES:
            legs = (clip.segment(side, "upper_leg", "foot") for clip in (plain, baked))
            self.assertLess(measure.angle(*legs).max(), 10)

    def test_no_clip_of_a_library_gains_a_kink_in_a_leg(self):
        """A kink is a second difference at 30 fps, above the largest of the plain transfer's within a frame of it."""
        roles = [f"{side}_{part}" for side in measure.SIDES for part in ("lower_leg", "foot", "toes")]
        for library in (LIBRARY[0], CORPUS / "mesh2motion/human_addon_animations.glb", KNIGHT[0]):
            scenes = [Scene(self.bake(library, config, "--target", MALE[0])) for config in ({"layers": []}, None)]
            nodes = [scenes[0].names.index(RIGS[MALE[1]][role]) for role in roles]
            for clip in (clip for clip in scenes[0].clips if len(scenes[0].times(clip, 30)) > 2):
                paths = (scene.world(clip, scene.times(clip, 30))[..., :3, 3][:, nodes] for scene in scenes)
                plain, baked = (np.linalg.norm(np.diff(path, 2, axis=0), axis=-1) for path in paths)
                with self.subTest(clip):
                    self.assert_within(1000 * (baked - maximum_filter1d(plain, 3, axis=0)).max(), 50, clip in KINKED)

    def test_a_toe_that_catches_the_ground_in_a_swing_is_no_step(self):
        self.onto(KNIGHT[0], "Walking_A", MALE)
        swing = range(17, 29)  # Of the left foot, whose long shoe scrapes the floor.
        steps = [step for step in self.report["clips"][0]["contacts"] if step["foot"] == "left"]
        self.assertEqual([step for step in steps if step["start_frame"] in swing], [])

    def test_a_jog_gains_no_limp(self):
        self.assertLessEqual(self.changed(CORPUS / "ozz-pab/jog.fbx", "*", BIPED)["limp_deg"], 2)

    def test_a_sprinters_hips_do_not_follow_a_toe_that_grazes_the_ground(self):
        plain, baked = (self.onto(LIBRARY[0], "Sprint_Loop", MALE, config) for config in ({"layers": []}, None))
        self.assertLess(np.ptp((baked.path("hips") - plain.path("hips"))[:, 1]), 0.03)

    def test_a_bulky_body_keeps_its_pose_and_opens_its_arms(self):
        fat = self.fat()
        self.assertLess(self.changed(LIBRARY[0], "Pistol_Idle_Loop", fat)["arm_deg"], 45)
        plain, baked = (self.onto(LIBRARY[0], "Idle_Loop", KNIGHT, config) for config in ({"layers": []}, None))
        inside = [body.inside_percent(body.load_body(clip), np.arange(0, 40, 10)) for clip in (plain, baked)]
        self.assertGreater(inside[0], 30)
        self.assertLess(inside[1], 10)

    def test_an_arm_that_is_deep_in_a_thigh_comes_out_where_the_source_has_it(self):
        vary.vary(BIPED[0], RIGS[BIPED[1]], 47, False, self.folder / "varied.glb")
        library = CORPUS / "mesh2motion/human_addon_animations.glb"
        baked = self.onto(library, "Meditate", (self.folder / "varied.glb", BIPED[1]))
        self.assertLess(body.inside_percent(body.load_body(baked), np.arange(0, 30, 10)), 4)

    def test_a_roll_that_a_cartoon_can_hardly_make_is_solved_to_the_end(self):
        self.assertLess(self.changed(LIBRARY[0], "Roll", KNIGHT)["trunk_deg"], 25)

    def test_a_contact_that_is_given_up_is_reported(self):
        self.onto(LIBRARY[0], "Idle_Loop", KNIGHT)
        wrists = [miss for miss in self.missed() if miss["joint"].startswith("wrist")]
        self.assertGreater(max(miss["size"] for miss in wrists), 50)
        self.assertTrue(all(miss["layer"] == "body_contact" and miss["time"] >= 0 for miss in wrists))

    def test_a_hand_that_is_given_only_a_place_keeps_a_wrist(self):
        def wrist(**keys):
            effector = {"type": "effector", "joint": "right_hand", "position": [-0.25, 1.75, 0.12], **keys}
            clip = self.onto(LIBRARY[0], "Idle_Loop", MALE, {"layers": [effector]})
            self.assertEqual(self.missed(), [])
            knuckle = clip.world[:, clip.scene.names.index("middle_01_r"), :3, 3]
            return measure.angle(clip.segment("right", "lower_arm", "hand"), knuckle - clip.path("right_hand")).max()

        self.assertLess(wrist(), 85)
        self.assertLess(wrist(reach_rotation=0), 30)
        self.assertGreater(wrist(rotation={"axis": [0, 1, 0], "degrees": 0}), 110)

    def test_aim_keeps_the_knight_out_of_the_ground(self):
        for clip in ("Lie_Idle", "Death_A", "Death_B"):
            for target in ({"point": [3, 1.6, 2]}, {"yaw": -60, "pitch": -30}):
                plain, aimed = self.own(KNIGHT, clip), self.own(KNIGHT, clip, {"type": "aim", "target": target})
                before, after = (self.lowest_helmet(own) for own in (plain, aimed))
                with self.subTest(clip=clip, target=target):
                    self.assertLess((np.minimum(before, 0) - after).max(), 0.01)

    @staticmethod
    def lowest_helmet(clip):
        node = clip.scene.names.index("Knight_Helmet")
        primitive = clip.scene.doc["meshes"][clip.scene.nodes[node]["mesh"]]["primitives"][0]
        points = clip.scene.accessor(primitive["attributes"]["POSITION"])
        return (clip.world[:, node, 1, :3] @ points.T).min(axis=1) + clip.world[:, node, 1, 3]

    def test_the_middle_aim_offset_is_its_base(self):
        baked = self.bake(LIBRARY[0], {"layers": [{"type": "aim_offsets"}]}, "--clip", "Pistol_Idle_Loop")
        base, middle = (Scene(baked).world(f"Pistol_Idle_Loop{end}", np.zeros(1)) for end in ("", "_yaw0_pitch0"))
        np.testing.assert_allclose(middle, base, atol=1e-5)

    def test_a_cartwheel_stands_on_flat_still_palms(self):
        for target in (MALE, BIPED):
            clip = self.onto(SHARED / "cases/wild/cmu_cartwheel.fbx", "*", target)
            skin = body.load_body(clip)
            for side in measure.SIDES:
                down = skin.lowest(f"{side}_hand") < 0.005
                wrist = clip.path(f"{side}_hand")[down]
                steps = np.linalg.norm(np.diff(wrist[:, ::2], axis=0), axis=1)
                with self.subTest(target=target[1], side=side):
                    self.assertGreater(down.sum(), 4)
                    self.assertLess(np.median(wrist[:, 1]), 0.05)
                    self.assert_within(1000 * np.median(steps), 1)
            # Whenever both feet are up, a palm is down.
            palms = np.minimum(*(clip.path(f"{side}_hand")[:, 1] for side in measure.SIDES))
            self.assertLess(palms[skin.lowest("left_foot", "right_foot") > 0.7].max(), 0.06)

    def test_two_hands_keep_their_grip(self):
        for target in (MALE, BIPED, STOCKY, self.fat()):
            clip = self.onto(LIBRARY[0], "Pistol_Idle_Loop", target)
            axes = measure.rotations(clip.world[:, clip.node("right_hand")])
            grip = np.einsum("fi,fij->fj", clip.path("left_hand") - clip.path("right_hand"), axes)
            with self.subTest(target=target[0].name):
                self.assertLess(np.linalg.norm(np.ptp(grip, axis=0)), 0.002)

    def test_a_ceiling_or_a_lintel_is_no_floor(self):
        level = self.own((TALL, "tall"), "walk", {"type": "foot_roll"})
        for name in ("room.obj", "lintel.obj"):
            ground = {"mesh": str(SHARED / "cases/files" / name)}
            for layers in (["foot_roll"], ["body_contact", "foot_roll"]):
                walk = self.own((TALL, "tall"), "walk", *({"type": kind, "ground": ground} for kind in layers))
                with self.subTest(name, layers=layers):
                    self.assertLess(np.abs(walk.path("hips") - level.path("hips"))[:, 1].max(), 0.05)
                    self.assertEqual(self.report["clips"][0]["added_faults"] + self.missed(), [])

    def test_a_longer_stride_does_not_bob(self):
        source = (self.bake(CORPUS / "cmu-fbx/07_01_walk.fbx", {"source": {"skip_frames": 1}}), "cmu")
        plain, warped = self.own(source, "*"), self.own(source, "*", {"type": "warp", "stride": 1.3})
        height = (warped.path("hips") - plain.path("hips"))[:, 1] * plain.scale()
        frames = np.arange(len(height))
        bob = np.ptp(height - np.polyval(np.polyfit(frames, height, 1), frames))  # Its floor slopes.
        print("stride 1.3: the hips bob by", 1000 * bob, "mm, and", 1000 * np.ptp(height), "with the floor's slope")
        self.assert_within(1000 * bob, 45, missed=True)


if __name__ == "__main__":
    unittest.main()
