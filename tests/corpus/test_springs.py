"""Hair, skirts and tails on real characters and clips, and a VRM's own spring bones against three-vrm."""

import json
import subprocess
import unittest
from functools import partial
from pathlib import Path

import numpy as np
from harness import CORPUS, PROJECT, SHARED, TOOLS, Case, Scene, measure
from scenes import Model, Skin, body_tools, poses

PONYTAIL = PROJECT / "samples/ponytail.glb"
LIBRARY = CORPUS / "quaternius-ual/ual_standard.gltf"
ADDON = CORPUS / "mesh2motion/human_addon_animations.glb"
CONTACTS = [{"type": "body_contact"}, {"type": "foot_roll"}]
SWUNG = {"layers": [*CONTACTS, {"type": "spring"}]}
STRAND = [f"Ponytail{i}" for i in range(1, 6)]


def dressed_man(path):
    """With long hair and a skirt of eight panels, whose names say nothing."""
    model = Model(CORPUS / "mesh2motion/human_male.glb")
    head, hips = model.position("head"), model.position("pelvis")
    path_behind = ((0.12, -0.13), (0, -0.19), (-0.15, -0.22), (-0.3, -0.23), (-0.5, -0.23))
    hair = [head + [0, up, back] for up, back in path_behind]
    model.add_strand("a", "head", hair, 0.02)
    for i in range(8):
        out = np.array([np.sin(i * np.pi / 4), 0, 0.85 * np.cos(i * np.pi / 4)])
        strip = [hips + out * (0.2 + 0.03 * k) + [0, 0.02 - 0.14 * k, 0.03] for k in range(4)]
        model.add_strand(f"b{i}_", "pelvis", strip, 0.006, np.cross([0, 1, 0], out) * 0.09)
    return model.write(path)


def spring_bones_1(model, centre=False):
    joint = {"hitRadius": 0.02, "stiffness": 0.7, "gravityPower": 0.15, "gravityDir": [0, -1, 0], "dragForce": 0.25}
    plane = {"specVersion": "1.0", "shape": {"plane": {"offset": [0.05, 0, 0], "normal": [-1, 0, 0]}}}
    capsule = {"offset": [0, -0.1, 0], "tail": [0, 0.15, 0], "radius": 0.15}
    colliders = [
        {"node": model.index("Head"), "shape": {"sphere": {"offset": [0, 0.07, 0.01], "radius": 0.12}}},
        {"node": model.index("Spine2"), "shape": {"capsule": capsule}},
        {
            "node": model.index("Spine2"),
            "shape": {"sphere": {"radius": 0}},
            "extensions": {"VRMC_springBone_extended_collider": plane},
        },
    ]
    spring = {"joints": [joint | {"node": model.index(name)} for name in STRAND], "colliderGroups": [0]}
    spring |= {"center": model.index("Hips")} if centre else {}
    extension = {"specVersion": "1.0", "colliders": colliders, "colliderGroups": [{"colliders": [0, 1, 2]}]}
    return {"VRMC_springBone": extension | {"springs": [spring]}}


def spring_bones_0(model):
    group = {"stiffiness": 0.5, "gravityPower": 0.3, "dragForce": 0.3, "hitRadius": 0.03, "center": -1}
    group |= {"gravityDir": {"x": 0, "y": -1, "z": 0}, "bones": [model.index(STRAND[0])], "colliderGroups": [0]}
    sphere = {"node": model.index("Spine2"), "colliders": [{"offset": {"x": 0, "y": 0.1, "z": 0.06}, "radius": 0.14}]}
    return {"VRM": {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": [sphere]}}}


class Springs(Case):
    def test_hair_hangs_in_a_bow_and_lies_on_the_floor_in_a_death(self):
        man = dressed_man(self.folder / "man.glb")
        for target, top, tip in ((PONYTAIL, "Ponytail1", "Ponytail5"), (man, "a1", "a4")):
            with self.subTest(target=target.name):
                scene = Scene(self.bake(LIBRARY, SWUNG, "--target", target, "--clip", "Death01"))
                hair, world = Skin(scene, [top]), poses(scene, 0, 24)
                self.assert_within(-1000 * min(hair.vertices(pose)[:, 1].min() for pose in world), 30)
                self.assert_within(1000 * np.ptp(world[-6:, scene.names.index(tip), :3, 3], axis=0).max(), 5)
        # With nothing in its way, to show the gravity alone.
        falls = {"layers": [{"type": "spring", "collide": False}]}
        scene = Scene(self.bake(ADDON, falls, "--target", PONYTAIL, "--clip", "Bow"))
        world = poses(scene, "Bow")[:, :, :3, 3]
        deepest = world[:, scene.names.index("Head"), 1].argmin()
        lower = world[deepest, scene.names.index("Ponytail5")] - world[deepest, scene.names.index("Ponytail3")]
        self.assert_within(measure.angle(lower, np.array([0, -1, 0])), 30)

    def test_chains_stay_out_of_the_body_and_never_move_it(self):
        target = dressed_man(self.folder / "man.glb")
        tops = ["a1", *(f"b{i}_1" for i in range(8))]
        for source, clip in ((LIBRARY, "Walk_Loop"), (LIBRARY, "Jog_Fwd_Loop"), (LIBRARY, "Sitting_Enter")):
            with self.subTest(clip=clip):
                rigid = Scene(self.bake(source, {"layers": CONTACTS}, "--target", target, "--clip", clip))
                scene = Scene(self.bake(source, SWUNG, "--target", target, "--clip", clip))
                world, body = poses(scene, clip), slice(len(Scene(CORPUS / "mesh2motion/human_male.glb").names))
                np.testing.assert_array_equal(world[:, body], poses(rigid, clip)[:, body])
                moved = np.abs(world - poses(rigid, clip)).max(axis=(0, 2, 3))
                self.assertGreater(min(moved[scene.names.index(top)] for top in tops), 0.01)
                # The skin at the top of a chain is where the body has it.
                loose = Skin(scene, [top[:-1] + "2" for top in tops])
                solid = Skin(scene, ["pelvis"], [*tops, "lowerarm_l", "lowerarm_r"])
                inside = [
                    body_tools.winding_numbers(loose.vertices(pose), solid.triangles(pose)) > 0.5
                    for pose in world[:: len(world) // 5]
                ]
                self.assert_within(100 * np.mean(inside), 2)

    def test_a_tail_swings_only_if_the_clip_leaves_it_still(self):
        kaiju = SHARED / "cases/wild/kaiju.glb"
        rigid = Scene(self.bake(LIBRARY, {"layers": CONTACTS}, "--target", kaiju, "--clip", "Walk_Loop"))
        scene = Scene(self.bake(LIBRARY, SWUNG, "--target", kaiju, "--clip", "Walk_Loop"))
        moved = np.abs(poses(scene, 0) - poses(rigid, 0)).max(axis=(0, 2, 3))
        self.assertEqual({name.split("_")[0] for name, size in zip(scene.names, moved) if size > 1e-6}, {"Tail"})
        horse = CORPUS / "mesh2motion/horse_animations.glb"
        scene = Scene(self.bake(horse, {"layers": [{"type": "spring"}]}, "--clip", "Walk"))
        tip = scene.names.index("tail_4")
        np.testing.assert_allclose(poses(scene, "Walk", 24)[:, tip], poses(Scene(horse), "Walk", 24)[:, tip], atol=1e-4)

    def test_a_vrms_own_spring_bones_swing_as_in_three_vrm(self):
        moving = self.bake(ADDON, {"layers": []}, "--fps", "60", "--target", PONYTAIL, "--clip", "Dance Reach Hip")
        (clip,) = Scene(moving).clips
        # Cut, so that it is no loop, and starts from rest as three-vrm does.
        layers = [{"type": "retime", "speed": {"keys": [{"time": 0, "value": 0.05}, {"time": 0.1, "value": 1}]}}]
        moving = self.bake(moving, {"layers": [*layers, {"type": "trim", "end": 2}]})
        versions = {"1.0": spring_bones_1, "centre": partial(spring_bones_1, centre=True), "0.x": spring_bones_0}
        for name, make in versions.items():
            with self.subTest(name):
                model = Model(moving)
                for animation in model.doc["animations"]:
                    strand = [model.index(joint) for joint in STRAND]
                    animation["channels"] = [c for c in animation["channels"] if c["target"]["node"] not in strand]
                model.doc["extensions"] = make(model)
                model.doc["extensionsUsed"] = list(model.doc["extensions"])
                vrm = model.write(self.folder / "vrm.glb")
                command = ["node", Path(__file__).with_name("swing_in_three.mjs"), TOOLS, vrm, clip, STRAND[-1]]
                theirs = np.array(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))
                scene = Scene(self.bake(vrm, {"layers": [{"type": "spring"}]}))
                tip = scene.names.index(STRAND[-1])
                ours, rigid = (poses(own, clip, 60)[: len(theirs), tip, :3, 3] for own in (scene, Scene(vrm)))
                self.assertGreater(np.linalg.norm(theirs - rigid, axis=1).max(), 0.05)
                self.assert_within(1000 * np.linalg.norm(ours - theirs, axis=1).max(), 5)


if __name__ == "__main__":
    unittest.main()
