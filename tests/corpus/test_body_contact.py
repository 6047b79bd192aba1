"""The whole body on other proportions, judged on its skin. With --table it prints each pair's figures."""

import importlib
import json
import subprocess
import sys
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, Case, measure

body = importlib.import_module("body")

LIMITS = {
    "sink_mm": 10,
    "hover_mm": 15,
    "seat_hover_mm": 25,
    "hand_hover_mm": 15,
    "hand_slide_cm_s": 1,
    "inside_percent": 2,
    "touch_gap_mm": 15,
    "pop_deg": 5,
    "limb_direction_deg": 15,
}
SAMPLE = (PROJECT / "samples/whole_body.glb", "tall")
ADD_ON = (CORPUS / "mesh2motion/human_addon_animations.glb", "unreal-names")
LIBRARY = (CORPUS / "quaternius-ual/ual_standard.gltf", "rigify")
WHOLE_SET = {
    ADD_ON: "Pushup, Crawl, Sleeping, Meditate, Kneeling Tired, Tired Hunched, Confused, Dizzy, Shivering, Bow, "
    "Defend, Idle Listening, Two-hand Blast, Backflip",
    LIBRARY: "Death01, Roll, Fixing_Kneeling, Sitting_Idle_Loop, Pistol_Idle_Loop, Pistol_Reload, Crouch_Idle_Loop, "
    "Idle_Loop, Walk_Loop, Walk_Formal_Loop",
}
MAN = (CORPUS / "rocketbox/male_adult_17.fbx", "biped")
STOCKY = (PROJECT / "samples/stocky.glb", "stocky")
LARGE_HEAD = (CORPUS / "mesh2motion/human_kenney.glb", "kenney")
KNIGHT = (CORPUS / "kaykit/knight.glb", "kaykit")
# Expected failures, whose figures and causes are in docs/accuracy.md.
MISSED = {(clip, "kenney", "seat_hover_mm") for clip in ("Tired Hunched", "Fixing_Kneeling")}


def beyond_limits(figures):
    return {name: round(size, 1) for name, size in figures.items() if size > LIMITS[name]}


class BodyContact(Case):
    def measured(self, source, clips, target, config=None):
        """Each clip's figures."""
        flags = [word for clip in clips for word in ("--clip", clip)]
        baked = self.bake(source[0], config, "--target", target[0], *flags)
        for clip in clips:
            before = measure.Clip.load(f"{source[0]}#{clip}", RIGS[source[1]])
            yield clip, body.contact(before, measure.Clip.load(f"{baked}#{clip}", RIGS[target[1]], before.fps))

    def test_the_samples_fit_a_stocky_body(self):
        for clip, figures in self.measured(SAMPLE, ["push_up", "sleep", "crossed_arms"], STOCKY):
            with self.subTest(clip):
                self.assertEqual(beyond_limits(figures), {})

    def test_the_sample_is_what_its_generator_writes(self):
        subprocess.run([sys.executable, "-B", PROJECT / "samples/generator/generate.py", self.folder], check=True)
        for clip in ("push_up", "sleep", "crossed_arms"):
            a, b = (measure.Clip.load(f"{file}#{clip}") for file in (SAMPLE[0], self.folder / "whole_body.glb"))
            np.testing.assert_allclose(a.world, b.world, atol=1e-3)

    def test_a_plain_transfer_does_not(self):
        figures = dict(self.measured(SAMPLE, ["push_up", "crossed_arms"], STOCKY, {"layers": []}))
        self.assertIn("sink_mm", beyond_limits(figures["push_up"]))
        self.assertIn("inside_percent", beyond_limits(figures["crossed_arms"]))

    def test_library_clips_fit_a_stocky_body(self):
        for clip, figures in self.measured(ADD_ON, ["Pushup", "Sleeping", "Confused"], STOCKY):
            with self.subTest(clip):
                self.assertEqual(beyond_limits(figures), {})

    def whole_set(self, target):
        for source, clips in WHOLE_SET.items():
            yield from self.measured(source, clips.split(", "), target)

    def test_the_whole_set_fits_three_bodies(self):
        for target in (MAN, STOCKY, LARGE_HEAD):
            for clip, figures in self.whole_set(target):
                for name, size in figures.items():
                    with self.subTest(clip=clip, target=target[1], figure=name):
                        self.assert_within(size, LIMITS[name], (clip, target[1], name) in MISSED)

    def test_the_whole_set_stays_above_the_ground_and_mostly_outside_a_knight(self):
        pairs = [figures for _, figures in self.whole_set(KNIGHT)]
        self.assertLessEqual(max(figures["sink_mm"] for figures in pairs), 25)
        self.assertLessEqual(np.mean([figures["inside_percent"] for figures in pairs]), 12)

    def test_the_report_lists_what_bears(self):
        self.bake(SAMPLE[0], None, "--target", STOCKY[0], "--clip", "push_up")
        contacts = self.report["clips"][0]["body_contacts"]
        found = {(c["part"], c["on"], c["start_frame"], c["end_frame"]) for c in contacts}
        self.assertEqual(found, {("left_hand", "ground", 0, 48), ("right_hand", "ground", 0, 48)})

    def test_a_chair_is_at_its_scaled_height_and_sitting_down_ends_as_sitting_begins(self):
        def seat_legs(file, rig, clip, frame):
            posed = body.load_body(measure.Clip.load(f"{file}#{clip}", RIGS[rig]))
            skin = posed.skin("trunk", "left_upper_leg", "right_upper_leg")[frame] / posed.scale
            mid_thigh = (posed.clip.path("left_upper_leg") + posed.clip.path("left_lower_leg"))[frame, 2] / 2
            return skin[skin[:, 2] < mid_thigh, 1].min() * posed.clip.scale()

        wanted = seat_legs(*LIBRARY, "Sitting_Idle_Loop", 0)
        plain = self.bake(LIBRARY[0], {"layers": []}, "--target", STOCKY[0], "--clip", "Sitting_Idle_Loop")
        self.assertLess(seat_legs(plain, STOCKY[1], "Sitting_Idle_Loop", 0), wanted - 0.04)
        for target, rig in (MAN, STOCKY, LARGE_HEAD):
            baked = self.bake(LIBRARY[0], None, "--target", target, "--clip", "Sitting_*", "--clip", "Crouch_Idle_Loop")
            seated = {c["name"] for c in self.report["clips"] if '"support"' in json.dumps(c.get("body_contacts"))}
            self.assertEqual(seated, {f"Sitting_{name}" for name in ("Enter", "Exit", "Idle_Loop", "Talking_Loop")})
            heights = [seat_legs(baked, rig, *moment) for moment in (("Sitting_Idle_Loop", 0), ("Sitting_Enter", -1))]
            self.assertAlmostEqual(heights[0], wanted, delta=0.025, msg=rig)
            self.assertAlmostEqual(*heights, delta=0.005, msg=rig)

    def test_loops_still_loop(self):
        baked = self.bake(SAMPLE[0], None, "--target", LARGE_HEAD[0])
        for clip in ("push_up", "sleep", "crossed_arms"):
            world = measure.Clip.load(f"{baked}#{clip}").world
            np.testing.assert_allclose(world[0, :, :3, 3], world[-1, :, :3, 3], atol=1e-3, err_msg=clip)

    def test_contacts_are_carried_through_a_mirror(self):
        layers = [{"type": "body_contact"}, {"type": "mirror"}]
        flags = ("--target", STOCKY[0], "--clip", "crossed_arms")
        a, b = (str(self.bake(SAMPLE[0], {"layers": order}, *flags)) for order in (layers, layers[::-1]))
        self.assert_within(measure.same(measure.Clip.load(a), measure.Clip.load(b))["position_mm"], 10)

    def test_a_clean_clip_is_left_alone(self):
        for file, clip in ((SAMPLE[0], "crossed_arms"), (SAMPLE[0], "push_up"), (PROJECT / "samples/tall.glb", "walk")):
            baked = self.bake(file, {"layers": [{"type": "body_contact"}]}, "--clip", clip)
            with self.subTest(clip):
                moved = measure.same(measure.Clip.load(f"{file}#{clip}"), measure.Clip.load(str(baked)))
                self.assertLess(moved["position_mm"], 0.5)

    def test_it_can_be_turned_off(self):
        flags = ("--target", STOCKY[0], "--clip", "push_up")
        plain = measure.Clip.load(str(self.bake(SAMPLE[0], {"layers": []}, *flags)))
        for settings in ({"weight": 0}, {"ground": False, "self": False}):
            baked = self.bake(SAMPLE[0], {"layers": [{"type": "body_contact", **settings}]}, *flags)
            self.assertLess(measure.same(plain, measure.Clip.load(str(baked)))["position_mm"], 0.1)


def print_table():
    case = BodyContact()
    case.setUp()
    for target in (MAN, STOCKY, LARGE_HEAD, KNIGHT):
        for clip, figures in case.whole_set(target):
            cells = [f"{figures[name]:.1f}" if name in figures else "-" for name in LIMITS]
            row = [clip, target[0].stem, *cells, ", ".join(beyond_limits(figures))]
            print("| " + " | ".join(row) + " |", flush=True)
    case.doCleanups()


if __name__ == "__main__":
    print_table() if "--table" in sys.argv else unittest.main()
