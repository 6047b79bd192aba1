"""Props and partners on real characters, with the manual's shot."""

import shutil
import unittest

import numpy as np
from harness import CORPUS, PROJECT, RIGS, Case, Scene, measure, recipe, run_script, validator_errors
from scenes import Model, Skin, gap_mm, body_tools, depth_mm, poses

SAMPLES = PROJECT / "samples"
MAN = (CORPUS / "mesh2motion/human_male.glb", RIGS["unreal-names"])
TALL = (SAMPLES / "tall.glb", RIGS["tall"])
STOCKY = (SAMPLES / "stocky.glb", RIGS["stocky"])
# The frames on which the two touch.
TOUCHES = {"handshake": (18, 27, 33, 42), "hand_on_shoulder": (20, 40), "high_five": (28, 32)}


class Partners(Case):
    def assert_they_touch(self, first, second):
        """Each is a scene, and the names of its right hand, its right forearm and its hips."""
        hands = [Skin(scene, [hand]) for scene, hand, _, _ in (first, second)]
        body = Skin(second[0], [second[3]], [second[2]])
        for clip, frames in TOUCHES.items():
            worlds = [poses(scene, clip) for scene, *_ in (first, second)]
            touched = body if clip == "hand_on_shoulder" else hands[1]
            for frame in frames:
                a, b = (world[frame] for world in worlds)
                hand, skin = hands[0].surface(a, 3000), touched.surface(b, 60000 if touched is body else 3000)
                with self.subTest(clip=clip, frame=frame):
                    self.assert_within(gap_mm(hand, skin), 15)
                    self.assert_within(depth_mm(hand[:100], touched.triangles(b), skin), 15)

    def test_a_tall_and_a_short_character_in_files_of_their_own(self):
        small = self.bake(MAN[0], {"source": {"height_m": 1.3}})
        for ann, bob in ((TALL, STOCKY), (STOCKY, TALL), (MAN, (small, MAN[1])), ((small, MAN[1]), TALL)):
            halves = []
            for name, (own, rig), (other, _) in (("Ann", ann, bob), ("Bob", bob, ann)):
                config = {"source": {"character": f"{name}:Hips"}, "retarget": {"partner": {"target": str(other)}}}
                baked = self.bake(SAMPLES / "partners.glb", config, "--target", own, "--strict")
                halves.append((Scene(baked), rig["right_hand"], rig["right_lower_arm"], rig["hips"]))
            with self.subTest(ann=ann[0].name, bob=bob[0].name):
                self.assert_they_touch(*halves)

    def test_two_characters_in_one_target_need_no_config(self):
        model = Model(SAMPLES / "partners.glb")
        model.doc["nodes"][model.index("Bob")]["scale"] = [0.72] * 3
        target = model.write(self.folder / "two.glb")
        scene = Scene(self.bake(SAMPLES / "partners.glb", None, "--target", target, "--strict"))
        joints = ("RightHand", "RightForeArm", "Hips")
        self.assert_they_touch(*[(scene, *(f"{name}:{joint}" for joint in joints)) for name in ("Ann", "Bob")])


class Shot(Case):
    def man_with_props(self):
        model = Model(MAN[0])
        model.add_node("cup", Model(SAMPLES / "ponytail.glb").position("cup"))
        hair = [model.position("head") + [0, 0.12 - 0.12 * i, -0.13 - 0.04 * min(i, 2)] for i in range(5)]
        model.add_strand("Ponytail", "head", hair, 0.02)
        return model.write(self.folder / "man.glb"), MAN[1]

    def test_the_manuals_shot(self):
        for name, (star, rig), (guest, guest_rig) in (
            ("samples", (SAMPLES / "ponytail.glb", RIGS["tall"]), STOCKY),
            ("corpus", self.man_with_props(), MAN),
        ):
            with self.subTest(name):
                folder = self.folder / name
                shutil.copytree(SAMPLES, folder / "samples")
                script = recipe("A shot").replace("samples/ponytail.glb", str(star))
                run_script(script.replace("samples/stocky.glb", str(guest)), folder)
                self.assertEqual(validator_errors(folder / "out/shot.glb"), set())
                self.assert_it_plays(Scene(folder / "out/shot.glb"), rig, Scene(folder / "out/guest.glb"), guest_rig)

    def assert_it_plays(self, scene, rig, guest, guest_rig):
        clip, theirs = measure.Clip(scene, poses(scene, "shot"), rig, 30), poses(guest, "greet")
        self.assertLess(clip.path("hips")[0, 2], -1.5)
        self.assertLess(np.abs(clip.path("hips")[150, [0, 2]]).max(), 0.1)
        self.assert_within(body_tools.drag(clip)["drag_mm"], 25)
        turned = clip.world[:, clip.node("head"), :3, :3] @ np.linalg.inv(clip.rest()[clip.node("head"), :3, :3])
        self.assertLess(turned[75, 0, 2], -0.5)
        self.assertGreater(turned[126, 0, 2], 0.5)

        cup = clip.world[:, scene.names.index("cup"), :3, 3]
        self.assertGreater(cup[183, 1] - cup[0, 1], 0.18)
        self.assert_within(1000 * np.linalg.norm(cup[-1] - cup[0]), 5)
        self.assert_within(1000 * np.abs(np.diff(cup, 2, axis=0)).max(), 5)
        holding = Skin(scene, [rig["left_hand"]]).surface(clip.world[183])
        self.assert_within(gap_mm(holding, cup[183:184] + [0.04, 0, 0]), 5)

        hand, other = Skin(scene, [rig["right_hand"]]), Skin(guest, [guest_rig["right_hand"]])
        forearm = Skin(guest, [guest_rig["right_lower_arm"]], [guest_rig["right_hand"]])
        for frame in (245, 254, 261, 270):
            own, pose = hand.surface(clip.world[frame], 3000), theirs[frame]
            self.assert_within(gap_mm(own, other.surface(pose, 3000)), 15)
            self.assert_within(depth_mm(own[:100], forearm.triangles(pose), forearm.surface(pose, 3000)), 15)

        hair = np.linalg.inv(clip.world[:, clip.node("head")]) @ clip.world[:, scene.names.index("Ponytail4")]
        self.assertGreater(np.ptp(hair[:, :3, 3], axis=0).max(), 0.05)


if __name__ == "__main__":
    unittest.main()
