"""Every source on every target, with no config. With --table it prints the figures instead of judging them."""

import sys
import unittest
from pathlib import Path

from harness import CORPUS, RIGS, Case, measure

# File, rig, clip, whether it is in place, and whether it is a run or a jog.
SOURCES = [
    ("cmu-fbx/07_01_walk.fbx", "cmu", "", False, False),
    ("cmu-fbx/09_11_run.fbx", "cmu", "", False, True),
    ("cmu-fbx/01_01_jumps_turn.fbx", "cmu", "", False, False),
    ("cmu-bvh/131_01_start_walk_stop.bvh", "cmu-max", "", False, False),
    ("cmu-bvh/131_02_start_walk_stop_metres.bvh", "cmu-max", "", False, False),
    ("animated-drawings/cmu_jumping_jacks.bvh", "cmu-max", "", False, False),
    ("animated-drawings/fair_jumping.bvh", "fair", "", False, False),
    ("ozz-pab/walk.fbx", "pab", "", False, False),
    ("ozz-pab/jog.fbx", "pab", "", False, True),
    ("ozz-pab/run.fbx", "pab", "", False, True),
    ("ozz-pab/locomotions.fbx", "pab", "walk", False, False),
    ("ozz-pab/locomotions.fbx", "pab", "jog", False, True),
    ("ozz-pab/locomotions.fbx", "pab", "run", False, True),
    ("ozz-pab/crackhead.fbx", "pab", "", False, False),
    ("ozz-pab/crossarms.fbx", "pab", "", False, False),
    ("quaternius-ual/ual_standard.gltf", "rigify", "Walk_Loop", True, False),
    ("quaternius-ual/ual_standard.gltf", "rigify", "Walk_Formal_Loop", True, False),
    ("quaternius-ual/ual_standard.gltf", "rigify", "Jog_Fwd_Loop", True, True),
]
# File, rig, and limits: on the mesh in mm, on added knee pop and on leg direction in degrees.
TARGETS = [
    ("mesh2motion/human_male.glb", "unreal-names", 10, 5, 8),
    ("mesh2motion/human_kenney.glb", "kenney", 10, 12, 8),
    ("kaykit/knight.glb", "kaykit", 25, None, 15),
    ("rocketbox/male_adult_17.fbx", "biped", 10, 5, 8),
    ("ozz-pab/arnaud.fbx", "pab", 10, 5, 8),
]
# body_contact opens the arms where the body is in the way, which on these is by any amount.
BULKY = ("kaykit", "kenney")

# Expected failures, whose figures and causes are in docs/accuracy.md.
MISSED = {
    ("fair_jumping", "mesh_above_ground_mm"): ("human_kenney", "male_adult_17"),
}


class Retarget(Case):
    def pairs(self):
        """Each pair's name, figures and limits."""
        for source, source_rig, clip, in_place, runs in SOURCES:
            flags = ["--clip", clip] if clip else []
            plain = self.bake(CORPUS / source, {"output": {"meshes": False}}, *flags)
            for target, rig, mesh, pop, leg in TARGETS:
                baked = self.bake(CORPUS / source, None, "--target", CORPUS / target, *flags)
                before = measure.Clip.load(str(plain), RIGS[source_rig])
                figures = measure.motion(before, measure.Clip.load(str(baked), RIGS[rig], before.fps), in_place)
                limits = {
                    "slide_cm_s": 3 if runs else 1,
                    "mesh_below_ground_mm": mesh,
                    "mesh_above_ground_mm": mesh,
                    "knee_pop_deg": figures["source_knee_pop_deg"] + pop if pop else None,
                    "arm_direction_deg": None if rig in BULKY else 10,
                    "leg_direction_deg": leg,
                }
                yield f"{Path(source).stem} {clip}".strip(), Path(target).stem, figures, limits

    def test_every_pair_is_within_its_limits(self):
        worst = {}
        self.addCleanup(print, "worst", worst)
        for source, target, figures, limits in self.pairs():
            figures["added_pop_deg"] = figures["knee_pop_deg"] - figures["source_knee_pop_deg"]
            for name in (n for n in [*limits, "added_pop_deg"] if n in figures):
                own = worst.setdefault(target, {})
                own[name] = max(own.get(name, 0), round(float(figures[name]), 1))
            for name, limit in limits.items():
                # A running contact can be too short to judge.
                if limit is not None and (name != "slide_cm_s" or figures["planted_steps"]):
                    with self.subTest(source=source, target=target, figure=name):
                        self.assert_within(figures[name], limit, target in MISSED.get((source, name), ()))

    def test_the_plain_transfer_keeps_the_directions_of_the_arms(self):
        for source, source_rig, clip, _, _ in SOURCES:
            flags = ["--clip", clip] if clip else []
            plain = self.bake(CORPUS / source, {"output": {"meshes": False}}, *flags)
            before = measure.Clip.load(str(plain), RIGS[source_rig])
            for target, rig, *_ in TARGETS:
                copied = self.bake(CORPUS / source, {"layers": []}, "--target", CORPUS / target, *flags)
                errors = measure.limb_errors(before, measure.Clip.load(str(copied), RIGS[rig], before.fps))
                with self.subTest(source=source, target=target):
                    self.assertLessEqual(errors["arm_direction_deg"], 3)

    def test_a_clip_on_its_own_skeleton_is_unchanged(self):
        for source, clip in (
            ("cmu-fbx/07_01_walk.fbx", "*"),
            ("ozz-pab/walk.fbx", "*"),
            ("animated-drawings/fair_jumping.bvh", "*"),
            ("kaykit/knight.glb", "Death_A"),
            ("quaternius-ual/ual_standard.gltf", "Roll_RM"),
        ):
            plain = self.bake(CORPUS / source, None, "--clip", clip)
            baked = self.bake(CORPUS / source, {"layers": []}, "--clip", clip, "--target", CORPUS / source)
            with self.subTest(source):
                self.assertLess(measure.same(*(measure.Clip.load(str(p)) for p in (plain, baked)))["position_mm"], 0.1)


def print_table():
    case = Retarget()
    case.setUp()
    for source, target, figures, limits in case.pairs():
        cells = [f"{figures[name]:.1f}" if name in figures else "-" for name in limits]
        cells = [
            f"**{c}**" if c != "-" and limit and float(c) > limit else c for c, limit in zip(cells, limits.values())
        ]
        cells[3] = f"{figures['source_knee_pop_deg']:.1f} → {cells[3]}"
        print("| " + " | ".join([source, target, *cells]) + " |", flush=True)
    case.doCleanups()


if __name__ == "__main__":
    print_table() if "--table" in sys.argv else unittest.main()
