"""Public characters that were once misread, and small built ones with the same kinds of oddity."""

import json
import struct
import subprocess
import unittest

import numpy as np
from creatures import Creature, write_glb
from harness import PROGRAM, SHARED
from naming_schemes import ANKLE, ARM, BALL, CHEST, CROWN, HEAD, HIP, HIPS, KNEE, NECK, ORIGIN, PALM, TIP, WRIST
from scipy.spatial.transform import Rotation
from test_odd_builds import person
from test_rigs import HORSE, STOCKY, TALL, Motion, RigCase

WILD, REPORTED, FILES = (SHARED / "cases" / name for name in ("wild", "reported", "files"))


def read_glb(path):
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:20 + size]), data[28 + size:]


def rename(source, path, name_for):
    document, binary = read_glb(source)
    for i, node in enumerate(document["nodes"]):
        node["name"] = name_for(i, node.get("name", ""))
    write_glb(path, document, binary)
    return path


def add_keys(path, name, kind, values):
    """Adds a channel at 30 fps to the file's first clip."""
    document, binary = read_glb(path)
    clip = document.setdefault("animations", [{"name": "clip", "channels": [], "samplers": []}])[0]
    times = np.arange(len(values)) / 30
    for array, shape in ((times, "SCALAR"), (values, f"VEC{len(values[0])}")):
        data = np.array(array, "<f4").tobytes()
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)})
        view = len(document["bufferViews"]) - 1
        document["accessors"].append({"bufferView": view, "componentType": 5126, "count": len(array), "type": shape})
        binary += data
    last = len(document["accessors"]) - 1
    document["accessors"][last - 1].update(min=[0], max=[times[-1]])
    node = [node.get("name") for node in document["nodes"]].index(name)
    clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": kind}})
    clip["samplers"].append({"input": last - 1, "output": last})
    document["buffers"][0]["byteLength"] = len(binary)
    write_glb(path, document, binary)


def legless():
    return (
        Creature(("Left", "Right"))
        .chain("", "~Root,Hips,Chest,Neck,Head", ORIGIN, HIPS, CHEST, NECK, HEAD, CROWN)
        .chain("Chest", "@Shoulder,@Arm,@ForeArm,@Hand", *ARM)
    )


def turns(motion, name):
    return Rotation.from_matrix(motion.world[:, motion.nodes(name)[0], :3, :3])


def in_axes_of(motion, joint, name):
    world = motion.world
    return np.linalg.inv(world[:, motion.nodes(joint)[0]]) @ world[:, motion.nodes(name)[0]]


class WildCase(RigCase):
    def roles(self, path):
        return json.loads(self.run_program("inspect", path, "--json"))["rig"]

    def said(self, path):
        return subprocess.run([PROGRAM, "inspect", path], capture_output=True, text=True, check=True).stderr

    def built(self, creature, name="built"):
        return creature.write(self.folder / f"{name}.glb")

    def assert_walks_on_the_floor(self, target, share=0.01):
        """Returns the walk. Its skin is on the floor to within `share` of its height, and it goes to +Z."""
        walk = self.onto(TALL, target, "walk")
        skin = walk.skin(4)
        self.assertLess(np.abs(skin[:, :, 1].min(axis=1)).max(), share * np.ptp(skin[0, :, 1]))
        self.assertGreater((skin[-1] - skin[0]).mean(axis=0)[2], 0.25 * np.ptp(skin[0, :, 1]))
        return walk


class PublicRigs(WildCase):
    def test_the_floor_is_where_a_viewer_shows_the_whole_skin(self):
        self.assert_walks_on_the_floor(WILD / "cyberpunk_character.glb")

    def test_a_leg_of_three_segments_has_its_knee_at_the_first_fold(self):
        self.assertEqual(self.roles(WILD / "mech_george.glb")["left_lower_leg"], "MidLeg.L")
        self.assert_walks_on_the_floor(WILD / "mech_george.glb")

    def test_dinosaurs_walk_on_their_back_legs_and_swing_their_arms(self):
        self.assertEqual(self.roles(WILD / "velociraptor.glb")["left_upper_leg"], "BackUpLeg.L")
        self.assert_walks_on_the_floor(WILD / "velociraptor.glb")
        walk = self.onto(TALL, WILD / "kaiju.glb", "walk")
        arm = walk.path("Hand_L") - walk.path("Front_Leg_Upper_L")
        self.assertLess(arm[:, 1].max(), -0.2)
        self.assertGreater(np.ptp(arm[:, 2]), 0.1)

    def test_a_finger_is_no_hand(self):
        self.assertNotIn("left_hand", self.roles(WILD / "astronaut_panda.glb"))

    def test_a_sideways_hip_bone_is_not_the_thigh(self):
        self.assertEqual(self.roles(WILD / "triceratops.glb")["left_upper_leg"], "BackUpLeg.L")
        walk = self.onto(HORSE, WILD / "triceratops.glb", "Walk")
        skin, floor = walk.skin(3), walk.scene.skinned_vertices(walk.rest[0])[:, 1].min()
        self.assertLess(np.abs(skin[:, :, 1].min(axis=1) - floor).max(), 0.01 * np.ptp(skin[0, :, 1]))

    def test_names_that_say_nothing_give_the_same_legs(self):
        for name in ("cyberpunk_character", "mech_george", "velociraptor", "triceratops"):
            with self.subTest(name):
                source = WILD / f"{name}.glb"
                names = [node.get("name") for node in read_glb(source)[0]["nodes"]]
                found = self.roles(rename(source, self.folder / "nameless.glb", lambda i, _: f"n{i}"))
                for role in ("left_upper_leg", "right_lower_leg"):
                    self.assertEqual(names[int(found[role][1:])], self.roles(source)[role])

    def test_fingers_are_found_however_they_are_counted(self):
        for name, thumb, index, toes in (("makehuman", "finger1-1.L", "finger2-1.L", "toe1-1.L"),
                                         ("xsens", "LeftFirstMC", "LeftSecondPP", "LeftToe")):
            roles = self.roles(FILES / f"{name}.gltf")
            self.assertEqual((roles["left_thumb"][0], roles["left_index"][0], roles["left_toes"]), (thumb, index, toes))
            self.assertEqual(len(roles["left_little"]), 3)
        self.assertEqual(self.roles(FILES / "synty.gltf")["left_toes"], "Ball_L")


class BuiltRigs(WildCase):
    def test_one_low_knee_does_not_outweigh_the_names_and_feet(self):
        low = legless().chain("Hips", "@UpLeg,@Leg,@Foot", HIP, (0.1, 0.3, -0.09), ANKLE, TIP)
        self.assert_walks_on_the_floor(self.built(low))
        self.assertEqual(self.said(self.built(low)), "")

    def test_a_body_that_shows_no_front_is_warned_of(self):
        plain = (
            Creature()
            .chain("", "a,b,c", HIPS, CHEST, HEAD, CROWN)
            .chain("b", "d@,e@,f@", (0.2, 1.4, 0), (0.5, 1.4, 0), (0.8, 1.4, 0), (0.9, 1.4, 0))
            .chain("a", "g@,h@,i@", HIP, (0.1, 0.5, 0), ANKLE, (0.1, 0, 0))
        )
        nameless = rename(self.built(plain), self.folder / "nameless.glb", lambda i, _: f"n{i}")
        self.assertIn("which way the character faces", self.said(nameless))

    def test_a_skin_that_was_bound_elsewhere_stands_and_faces_as_its_nodes_have_it(self):
        odd, turn = person(), Rotation.from_euler("y", 90, degrees=True)
        odd.bones = {name: (above, *(None if p is None else turn.apply(p) + [0, 2, 0] for p in line))
                     for name, (above, *line) in odd.bones.items()}
        document, binary = read_glb(self.built(odd))
        nodes = {node["name"]: node for node in document["nodes"]}
        nodes["Root"].update(translation=[0, 0, 0], rotation=list(turn.inv().as_quat()))
        nodes["LeftArm"]["rotation"] = list(Rotation.from_euler("x", 40, degrees=True).as_quat())
        write_glb(self.folder / "bound.glb", document, binary)
        self.assert_walks_on_the_floor(self.folder / "bound.glb")

    def test_a_heel_that_carries_the_foot_is_the_ankle(self):
        heeled = legless().chain("Hips", "@UpLeg,@Leg,@Heel,@Foot,@Toe", HIP, KNEE, ANKLE, (0.1, 0.04, 0.06), BALL, TIP)
        roles = self.roles(self.built(heeled))
        self.assertEqual((roles["left_foot"], roles["left_toes"]), ("LeftHeel", "LeftToe"))

    def test_a_foot_in_four_segments_has_its_toes_at_the_ball(self):
        points = HIP, KNEE, ANKLE, (0.1, 0.07, 0), (0.1, 0.05, 0.06), BALL, TIP
        for names in ("@Ankle,@Subtalar,@MidFoot,@Ball", "@Ankle,@Subtalar,@Midtarsal,@Metatarsal",
                      "@FootAnkle,@FootSubtalar,@FootTransverse,@FootBall"):
            roles = self.roles(self.built(legless().chain("Hips", "@UpLeg,@Leg," + names, *points)))
            joints = names.replace("@", "Left").split(",")
            self.assertEqual((roles["left_foot"], roles["left_toes"]), (joints[0], joints[-1]))

    def test_peg_legs_reach_the_floor(self):
        for end in ("~@Foot", "~@Leg_end"):
            with self.subTest(end):
                pegs = legless().chain("Hips", "@UpLeg,@Leg," + end, HIP, KNEE, (0.1, 0, 0), ORIGIN)
                self.assert_walks_on_the_floor(self.built(pegs))

    def test_a_nameless_robot_with_every_limb_on_one_joint_is_a_humanoid(self):
        robot = (
            Creature()
            .chain("", "a,b", HIPS, HEAD, CROWN)
            .chain("a", "d@,e@,f@", (0.25, 1.4, 0), (0.3, 1.1, -0.03), (0.32, 0.85, 0), (0.32, 0.75, 0))
            .chain("a", "g@,h@", HIP, KNEE, ANKLE)
            .chain("", "i@", ANKLE, TIP)
        )
        nameless = rename(self.built(robot), self.folder / "nameless.glb", lambda i, _: f"n{i}")
        self.assert_walks_on_the_floor(nameless)
        self.assertIn("left_hand", self.roles(nameless))

    def test_a_root_with_weights_stays_a_root_on_the_ground(self):
        odd = person(top="Root")
        odd.box = lambda head, tip, box=odd.box: box(*np.array([head, tip]) + (ORIGIN if head.any() else HIPS))
        self.assertEqual(self.roles(self.built(odd))["root"], "Root")
        root = self.onto(TALL, self.built(odd), "walk", {"layers": [{"type": "root_motion"}]}).path("Root")
        self.assertLess(np.abs(root[:, 1]).max(), 0.001)
        self.assertGreater(root[-1, 2], 1.5)


class OtherJoints(WildCase):
    def test_a_prop_moves_in_the_hands_own_axes(self):
        source = Motion(REPORTED / "weapon_t_pose.glb")
        baked = self.onto(REPORTED / "weapon_t_pose.glb", REPORTED / "weapon_a_pose.glb", config={"layers": []})
        # Here the hands point the same way, so a change against the hand is the same in the world.
        changes = []
        for motion, hand in ((source, "RightHand"), (baked, "hand_r")):
            node, prop = motion.nodes(hand)[0], motion.nodes("weapon_r")[0]
            carried = motion.world[:, node] @ np.linalg.inv(motion.rest[0, node]) @ motion.rest[0, prop]
            changes.append(turns(motion, "weapon_r") * Rotation.from_matrix(carried[:, :3, :3]).inv())
        self.assertGreater(np.degrees(changes[0].magnitude()).max(), 30)
        self.assertLess(np.degrees((changes[0] * changes[1].inv()).magnitude()).max(), 3)

    def test_a_prop_that_is_keyed_to_a_hand_stays_in_the_targets(self):
        source = self.bake(TALL, None, "--clip", "walk", "--target",
                           self.built(person().chain("Root", "~Sword", (1, 0, 1), ORIGIN), "actor"))
        walk = Motion(source)
        hand = walk.world[:, walk.nodes("LeftHand")[0]]
        add_keys(source, "Sword", "translation", hand[:, :3] @ [0.07, 0, 0, 1])
        add_keys(source, "Sword", "rotation", turns(walk, "LeftHand").as_quat())
        for parent, place in (("Root", (1, 0, 1)), ("Hips", (0.2, 1, 0)), ("LeftHand", PALM)):
            target = person().chain(parent, "~sword", place, ORIGIN)
            target.bones = {name: (above, head * [1.3, 0.8, 1], None if tip is None else tip * [1.3, 0.8, 1])
                            for name, (above, head, tip) in target.bones.items()}
            grip = in_axes_of(self.onto(source, self.built(target)), "LeftHand", "sword")
            self.assertLess(np.ptp(grip[:, :3], axis=0).max(), 0.002, parent)
            self.assertLess(np.linalg.norm(grip[0, :3, 3]), 0.1, parent)

    def test_twist_goes_on_past_a_whole_turn(self):
        source = self.built(person(), "spinner")
        add_keys(source, "LeftHand", "rotation", Rotation.from_euler("x", np.arange(0, 500, 10), True).as_quat())
        target = person("Paw").chain("@ForeArm", "@ForeArmTwist", (0.61, 1.42, -0.005), WRIST)
        twist = turns(self.onto(source, self.built(target), config={"layers": []}), "LeftForeArmTwist")
        np.testing.assert_allclose(np.degrees((twist[1:] * twist[:-1].inv()).magnitude()), 5, atol=0.3)

    def test_the_jaw_opens_or_is_named(self):
        baked = self.onto(REPORTED / "jaw_source.glb", REPORTED / "jaw_target.glb")
        jaw = Rotation.from_matrix(in_axes_of(baked, "head", "jaw")[:, :3, :3])
        rest = Rotation.from_quat(baked.scene.nodes[baked.nodes("jaw")[0]].get("rotation", [0, 0, 0, 1]))
        self.assertAlmostEqual(np.degrees((jaw * rest.inv()).magnitude()).max(), 25, delta=0.5)
        self.onto(REPORTED / "jaw_source.glb", STOCKY)
        self.assertRegex(" ".join(self.report["warnings"]), 'drive nothing on the target: "Jaw"')

    def test_morphs_are_paired_by_like_names_and_by_the_map(self):
        def peaks(target, config=None):
            scene = self.onto(REPORTED / "morphs.glb", target, config=config).scene
            clip = scene.doc["animations"][0]
            sampler = next(c["sampler"] for c in clip["channels"] if c["target"]["path"] == "weights")
            return scene.accessor(clip["samplers"][sampler]["output"]).reshape(-1, 3).max(axis=0)

        np.testing.assert_allclose(peaks(REPORTED / "morphs_capitalised.glb"), [1, 0.8, 0.6], atol=0.01)
        first = read_glb(REPORTED / "morphs.glb")[0]["meshes"][-1]["extras"]["targetNames"][0]
        document, binary = read_glb(REPORTED / "morphs_capitalised.glb")
        document["meshes"][-1]["extras"]["targetNames"][0] = "other"
        write_glb(self.folder / "other.glb", document, binary)
        self.assertEqual(peaks(self.folder / "other.glb")[0], 0)
        self.assertIn(f'"{first}"', " ".join(self.report["warnings"]))
        self.assertAlmostEqual(peaks(self.folder / "other.glb", {"retarget": {"map": {first: "other"}}})[0], 1, 2)


if __name__ == "__main__":
    unittest.main()
