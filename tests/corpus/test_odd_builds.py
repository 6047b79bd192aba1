"""A person who is built, saved or captured in an odd way moves as the plain one does, or the bake says why not."""

import json
import re
import subprocess
import unittest

import numpy as np
from creatures import Creature
from disguise import Rig
from harness import CORPUS, PROGRAM
from naming_schemes import ANKLE, ARM, BALL, CHEST, CROWN, HEAD, HIP, HIPS, KNEE, LEG, NECK, ORIGIN, PALM, RIBS, TIP
from test_rigs import ODD, STOCKY, TALL, RigCase

CAPTURE = CORPUS / "cmu-bvh/131_01_start_walk_stop.bvh"


def person(hand="Hand", top="~Root"):
    return (
        Creature(("Left", "Right"))
        .chain("", top, ORIGIN, (0, 0.05, 0))
        .chain("Root", "Hips,Spine,Chest,Neck,Head", HIPS, RIBS, CHEST, NECK, HEAD, CROWN)
        .chain("Chest", f"@Shoulder,@Arm,@ForeArm,@{hand}", *ARM)
        .chain("Hips", "@UpLeg,@Leg,@Foot,@ToeBase", *LEG)
    )


class OddBuilds(RigCase):
    def written(self, creature, name="odd"):
        return creature.write(self.folder / f"{name}.glb")

    def test_a_hand_with_an_odd_name_is_found_by_its_place(self):
        plain = self.onto(ODD / "bow.glb", self.written(person(), "plain")).skin(5)
        for name in ("Palm", "Mitt"):
            self.assertLess(np.abs(self.onto(ODD / "bow.glb", self.written(person(name))).skin(5) - plain).max(), 1e-4)

    def test_a_skinned_prop_that_hangs_from_the_root_goes_with_the_part_that_holds_it(self):
        armed = person().chain("Root", "Wand", PALM, (0.8, 1.42, 0.5)).chain("Root", "Hat", CROWN, (0, 1.95, 0))
        walk = self.onto(TALL, self.written(armed), "walk")
        for prop, part in (("Wand", "LeftHand"), ("Hat", "Head")):
            self.assertLess(np.ptp(np.linalg.norm(walk.path(prop) - walk.path(part), axis=1)), 0.001)

    def test_a_weighted_joint_above_the_hips_leaves_no_skin_behind(self):
        odd = person(top="Root")
        odd.box = lambda head, tip, box=odd.box: box(*np.array([head, tip]) + (ORIGIN if head.any() else HIPS))
        walk = self.onto(TALL, self.written(odd), "walk")
        self.assertLess(np.ptp(walk.skin()[-1, :, 2]), 1.2)
        self.assertGreater(walk.path("Hips")[-1, 2], 1.5)

    def test_uneven_scale_above_the_skeleton_does_not_sink_the_soles(self):
        for scale in ([1, 1.3, 1], [1.2, 0.8, 0.9]):
            rig = Rig(STOCKY)
            top = rig.add("Squash", np.eye(4), None)
            rig.parents[min(rig.bones, key=rig.depth)] = top
            rig.write(self.folder / "odd.glb", {top: scale})
            for clip in ("walk", "idle"):
                lowest = self.onto(TALL, self.folder / "odd.glb", clip).skin()[:, :, 1].min(axis=1)
                self.assertLess(np.abs(lowest).max(), 0.005, (scale, clip))

    def test_stubs_with_detached_feet_do_not_turn_a_walk_into_leaps(self):
        stubs = (
            Creature(("Left", "Right"))
            .chain("", "~Root,Hips,Spine,Neck,Head", ORIGIN, (0, 0.3, 0), (0, 0.5, 0), (0, 0.9, 0), (0, 1, 0), CROWN)
            .chain("Spine", "@Arm,@ForeArm,@Hand", (0.2, 0.85, 0), (0.35, 0.85, -0.01), (0.5, 0.85, 0), (0.6, 0.85, 0))
            .chain("Hips", "@UpLeg,@Leg", (0.1, 0.28, 0), (0.1, 0.18, 0.005), ANKLE)
            .chain("Root", "@Foot,@ToeBase", ANKLE, BALL, TIP)
        )
        source = self.bake(TALL, None, "--clip", "walk", "--target", self.written(stubs))
        self.assertLess(self.onto(source, STOCKY).skin()[:, :, 1].min(axis=1).max(), 0.02)

    def test_capture_that_is_upside_down_is_stood_up(self):
        head, motion = CAPTURE.read_text().split("MOTION")
        head = head.replace("ROOT", "ROOT Camera\n{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\nJOINT", 1)
        lines = motion.strip().splitlines()
        frames = lines[:2] + ["180 0 0 " + line for line in lines[2:]]
        (self.folder / "inverted.bvh").write_text(head + "}\nMOTION\n" + "\n".join(frames) + "\n")
        plain, inverted = (self.onto(file, TALL) for file in (CAPTURE, self.folder / "inverted.bvh"))
        for joint in ("Head", "LeftHand", "RightFoot"):
            self.assertLess(np.abs(plain.path(joint) - inverted.path(joint))[:, 1].max(), 0.005)


class Advice(RigCase):
    def said(self, source, target, config=None):
        (self.folder / "c.json").write_text(json.dumps(config or {}))
        command = [PROGRAM, "bake", source, "--target", target, "-c", "c.json", "-o", "a.glb"]
        return subprocess.run(command, capture_output=True, text=True, cwd=self.folder).stderr

    def advice(self, error, blank, answers):
        """The config that ends an error, with its blanks filled in."""
        answers = iter(answers)
        lines = re.search(r'error: .* as ("\w+": {.*})', error)[1]
        return json.loads("{" + re.sub(blank, lambda _: next(answers), lines) + "}")

    def test_skin_that_the_body_does_not_carry_is_named_under_the_targets_name(self):
        target = person().chain("", "Statue", (3, 0, 0), (3, 2, 0)).write(self.folder / "target.glb")
        self.assertRegex(self.said(TALL, target), r'warning: .* of the skin of \S*target.glb is on "Statue"')

    def test_what_the_target_loses_is_said_under_its_name(self):
        lines = self.said(TALL, CORPUS / "rocketbox/male_adult_17.fbx").splitlines()
        named = {line.split(": ")[1].split("/")[-1] for line in lines if "texture" in line}
        self.assertEqual(named, {"male_adult_17.fbx"})

    def test_a_wrong_reference_pose_is_refused_and_the_advice_mends_it(self):
        pushup = self.bake(CORPUS / "mesh2motion/human_addon_animations.glb", None, "--clip", "Pushup")
        advice = self.advice(self.said(pushup, TALL, {"source": {"rest_frame": 0}}), "FILE", [pushup.name])
        mended, plain = (self.onto(pushup, TALL, config=config).skin(9) for config in (advice, None))
        self.assertLess(np.abs(mended - plain).max(), 0.001)

    def test_the_lines_in_the_error_for_missing_roles_give_a_right_result(self):
        odd = (
            Creature()
            .chain("", "a,b,c", HIPS, CHEST, HEAD, CROWN)
            .chain("a", "d,e,f", HIP, KNEE, ANKLE, TIP)
            .chain("a", "g,h,i", *np.array([HIP, KNEE, ANKLE, TIP]) * [-1, 1, 1])
            .chain("i", "stick,tip", (-0.1, 0.1, 0.1), (-0.1, 0.6, 0.6), (-0.1, 0.9, 0.6))
        ).write(self.folder / "odd.glb")
        walk = self.onto(TALL, odd, "walk", self.advice(self.said(TALL, odd), "JOINT", "adefghi"))
        self.assertGreater(walk.path("a")[-1, 2], 1.5)
        self.assertLess(np.abs(walk.skin()[:, :, 1].min(axis=1)).max(), 0.005)


if __name__ == "__main__":
    unittest.main()
