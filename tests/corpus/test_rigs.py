"""Rigs that are built in unusual ways, and animals, with no config."""

import importlib
import json
import shutil
import subprocess
import unittest

import numpy as np
from disguise import Rig, disguise
from harness import CORPUS, PROGRAM, PROJECT, RIGS, SHARED, Case, Scene, measure

body = importlib.import_module("body")
ODD, REAL = SHARED / "cases/rigs", SHARED / "cases/real"
TALL, STOCKY = PROJECT / "samples/tall.glb", PROJECT / "samples/stocky.glb"
HORSE, FOX = CORPUS / "mesh2motion/horse_animations.glb", CORPUS / "khronos/fox/fox.gltf"


class Motion:
    def __init__(self, path):
        self.scene = Scene(path)
        self.world = self.scene.world(0, self.scene.times(0, 30))
        self.rest = self.scene.world(None, np.zeros(1))

    def nodes(self, name):
        return [i for i, node in enumerate(self.scene.nodes) if node.get("name") == name]

    def path(self, name, world=None):
        return (self.world if world is None else world)[:, self.nodes(name)[0], :3, 3]

    def knee_deg(self, world=None):
        hip, knee, ankle = (self.path(name, world) for name in ("LeftUpLeg", "LeftLeg", "LeftFoot"))
        thigh, shin = knee - hip, ankle - knee
        return np.degrees(np.arctan2(np.cross(thigh, shin)[:, 0], (thigh * shin).sum(axis=1)))

    def skin(self, step=1):
        return np.array([self.scene.skinned_vertices(frame) for frame in self.world[::step]])


class RigCase(Case):
    def onto(self, source, target, clip="*", config=None):
        return Motion(self.bake(source, config, "--target", target, "--clip", clip))

    def refusal(self, source, target):
        command = [PROGRAM, "bake", source, "--target", target, "-o", self.folder / "refused.glb"]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 2, result.stderr)
        return result.stderr


class Hierarchies(RigCase):
    def test_deform_bones_go_together_whatever_they_hang_from(self):
        for name, travel in (("rigify_all_bones", 2.14), ("rigify_deform_only", 2.14), ("flat_hierarchy", 1.88)):
            with self.subTest(name):
                walk = self.onto(TALL, ODD / f"{name}.glb", "walk")
                self.assertAlmostEqual(np.ptp(walk.path("DEF-spine")[:, 2]), travel, delta=0.05)
                bow = self.onto(ODD / "bow.glb", ODD / f"{name}.glb")
                for first, second in (("upper_arm.L", "spine.003"), ("thigh.R", "spine"), ("shoulder.R", "spine.003")):
                    gaps = np.linalg.norm(bow.path(f"DEF-{first}") - bow.path(f"DEF-{second}"), axis=1)
                    self.assertLess(np.ptp(gaps), 0.005)

    @unittest.skipUnless(shutil.which("blender"), "Blender is not installed; scripts/test installs it")
    def test_blenders_own_rigify_exports_move_as_one_body(self):
        script = PROJECT / "tests/corpus/blender_rigify.py"
        command = ["blender", "--background", "--python-exit-code", "1", "--python", script, "--", self.folder]
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        subprocess.run(command, check=True, capture_output=True, env=environment)
        for name in ("all_bones.glb", "deform_only.glb", "all_bones.fbx", "deform_only.fbx"):
            with self.subTest(name):
                roles = json.loads(self.run_program("inspect", self.folder / name, "--json"))["rig"]
                self.assertEqual((roles["hips"], roles["head"]), ("DEF-spine", "DEF-spine.006"))
                bow = self.onto(ODD / "bow.glb", self.folder / name)
                for limb, trunk in (("upper_arm.L", "spine.003"), ("breast.R", "spine.003"), ("thigh.R", "spine")):
                    gaps = np.linalg.norm(bow.path(f"DEF-{limb}") - bow.path(f"DEF-{trunk}"), axis=1)
                    self.assertLess(np.ptp(gaps), 0.005)

    def test_a_disguise_does_not_change_how_the_skin_moves(self):
        plain = {}
        for seed in range(16):
            source, sample = (TALL, STOCKY) if seed % 2 else (STOCKY, TALL)
            if sample not in plain:
                plain[sample] = self.onto(source, sample, "walk").skin(6)
            steps = disguise(sample, self.folder / "disguised.glb", seed)
            with self.subTest(seed=seed, steps=steps):
                skin = self.onto(source, self.folder / "disguised.glb", "walk").skin(6)
                self.assertLess(np.linalg.norm(skin - plain[sample], axis=2).max(), 0.005)

    def test_the_transfer_gives_back_a_clip_on_the_same_bones_under_other_names(self):
        rig = Rig(TALL)
        for node in rig.nodes:
            node["name"] = "Other_" + node["name"]
        rig.write(self.folder / "other.glb")
        moved = self.onto(TALL, self.folder / "other.glb", "walk", {"layers": []})
        original = Motion(self.bake(TALL, None, "--clip", "walk"))
        self.assertLess(np.abs(moved.skin(3) - original.skin(3)).max(), 0.001)

    def test_an_identity_bind_matrix_on_an_unweighted_neck_is_not_believed(self):
        baked = self.onto(CORPUS / "mesh2motion/human_addon_animations.glb", ODD / "identity_bind.glb", "Confused")
        gaps = [np.linalg.norm(baked.path("Head", w) - baked.path("Neck", w), axis=1) for w in (None, baked.rest)]
        self.assertLess(np.abs(gaps[0] - gaps[1]).max(), 0.001)

    def test_one_of_two_characters_is_chosen_and_the_other_named(self):
        two = ODD / "two_characters.glb"
        hips = json.loads(self.run_program("inspect", two, "--json"))["characters"]
        self.assertEqual(len(hips), 2)
        sides = [self.onto(two, STOCKY, config={"source": {"character": h}}).path("pelvis")[0, 0] for h in hips]
        self.assertGreater(abs(sides[0] - sides[1]), 0.3)
        mirrored = Motion(self.bake(two, {"layers": [{"type": "mirror"}]}))
        for node in mirrored.nodes("Hips"):
            self.assertAlmostEqual(mirrored.world[-1, node, 2, 3], 1.88, delta=0.02)

    def test_capture_whose_zero_pose_is_no_body_stands_upright(self):
        dance = self.onto(REAL / "rokoko_dance.bvh", TALL)
        trunk = dance.path("Head") - dance.path("Hips")
        self.assertGreater(np.median(trunk[:, 1] / np.linalg.norm(trunk, axis=1)), 0.95)


class Stances(RigCase):
    def test_high_heels_stay_on(self):
        idle = self.onto(TALL, ODD / "heels.glb", "idle")
        for joint in ("LeftFoot", "LeftToeBase"):
            self.assertLess(np.abs(idle.path(joint) - idle.path(joint, idle.rest))[:, 1].max(), 0.003)

    def test_reverse_knees_walk_forwards_and_stay_reversed(self):
        walk = self.onto(STOCKY, ODD / "reverse_knees.glb", "walk")
        self.assertGreater(walk.path("Hips")[-1, 2], 1.6)
        self.assertLess(walk.knee_deg().max(), 0)

    def test_a_digitigrade_keeps_its_crouch(self):
        idle = self.onto(STOCKY, ODD / "digitigrade.glb", "idle")
        self.assertAlmostEqual(idle.knee_deg().mean(), idle.knee_deg(idle.rest)[0], delta=8)
        self.assertAlmostEqual(idle.path("Hips")[:, 1].mean(), 0.94, delta=0.03)

    def test_both_soles_are_on_the_ground_with_no_neutral_pose(self):
        skin = self.onto(TALL, ODD / "knee_bent.glb", "idle").skin(20)
        for side in (1, -1):
            lowest = np.where(skin[:, :, 0] * side > 0.04, skin[:, :, 1], 1).min(axis=1)
            self.assertLess(np.abs(lowest).max(), 0.002)

    def test_scale_is_carried_by_role(self):
        baked = self.onto(ODD / "swelling.glb", ODD / "renamed.glb")
        roles = json.loads(self.run_program("inspect", ODD / "renamed.glb", "--json"))["rig"]
        sizes = np.linalg.norm(baked.world[:, :, :3, 0], axis=2).max(axis=0)
        self.assertAlmostEqual(sizes[baked.nodes(roles["head"])[0]], 1.5, delta=0.01)
        self.assertAlmostEqual(sizes[baked.nodes(roles["hips"])[0]], 1, delta=0.01)

    def test_per_clip_changes_only_the_clips_that_it_names(self):
        travel = np.ptp(Motion(self.bake(TALL, None, "--clip", "walk")).path("Hips")[:, 2])
        for named, matches in (("run", False), ("walk", True)):
            config = {"retarget": {"per_clip": [{"clips": named, "match_source": True}]}}
            baked = np.ptp(self.onto(TALL, STOCKY, "walk", config).path("pelvis")[:, 2])
            self.assertEqual(abs(baked - travel) < 0.01, matches)


# File, rig, its walk, and whether that is in place.
ANIMALS = [
    (HORSE, "m2m-horse", "Walk", True),
    (FOX, "khronos-fox", "Walk", True),
    (REAL / "fox_animations.glb", "m2m-fox", "Walk", True),
    (REAL / "dog.glb", "m2m-fox", None, True),
    (REAL / "dog_walk_run.bvh", "dog-capture", "*", False),
]


class Animals(RigCase):
    def walks(self, captured):
        """Each pair's names and figures."""
        for source, source_rig, clip, in_place in ANIMALS:
            if clip is None or in_place == captured:
                continue
            plain = measure.Clip.load(str(self.bake(source, None, "--clip", clip)), RIGS[source_rig])
            for target, rig, _, _ in ANIMALS:
                if target != source and target.suffix != ".bvh":
                    baked = self.bake(source, None, "--clip", clip, "--target", target)
                    figures = body.paws(plain, measure.Clip.load(str(baked), RIGS[rig], plain.fps), in_place)
                    yield source.stem, target.stem, figures

    def test_each_is_found_to_have_four_legs(self):
        for file, rig, _, _ in ANIMALS:
            found = json.loads(self.run_program("inspect", file, "--json"))
            with self.subTest(file.name):
                self.assertEqual((found["body"], found["humanoid"]), ("quadruped", False))
                self.assertEqual([found["rig"][r] for r in ("hips", "head")], [RIGS[rig][r] for r in ("hips", "head")])
                self.assertGreater(len(found["rig"]["tail"]), 2)

    def assert_planted(self, figures):
        self.assertLessEqual(figures["sink_mm"], 20)
        self.assertLessEqual(figures["paw_hover_mm"], 25)
        self.assertLessEqual(figures["paw_slide_cm_s"], 5)

    def test_every_keyed_walk_goes_onto_every_other_animal(self):
        for source, target, figures in self.walks(captured=False):
            with self.subTest(source=source, target=target, figures=figures):
                self.assert_planted(figures)
                self.assert_within(100 * (1 - figures["stride_likeness"]), 10)

    def test_a_cycle_whose_ends_nearly_meet_keeps_its_seam(self):
        plain, walk = (self.onto(HORSE, REAL / "dog.glb", "Walk", config) for config in ({"layers": []}, None))
        for paw in ("Front_Leg_Foot_L", "Front_Leg_Foot_R", "Back_Leg_Foot_L", "Back_Leg_Foot_R"):
            gaps = [np.linalg.norm(motion.path(paw)[-1] - motion.path(paw)[0]) for motion in (plain, walk)]
            self.assertLess(gaps[1], gaps[0] + 0.005, paw)
        self.assertEqual(self.report["clips"][0]["added_faults"], [])

    def test_a_captured_dog_is_planted_and_keeps_its_stride_on_every_animal(self):
        for _, target, figures in self.walks(captured=True):
            with self.subTest(target=target, figures=figures):
                self.assert_planted(figures)
                self.assertGreaterEqual(figures["stride_likeness"], 0.9)

    def test_the_error_between_kinds_of_body_says_what_each_is(self):
        self.assertRegex(self.refusal(TALL, HORSE), "tall.glb is a humanoid, and .*glb is a four-legged animal")


if __name__ == "__main__":
    unittest.main()
