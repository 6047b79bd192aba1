"""Public characters that were once misread, and small built ones with the same kinds of oddity."""

import json
import struct
import subprocess
import unittest

import numpy as np
from creatures import Creature, pony, write_glb
from harness import PROGRAM, SHARED
from naming_schemes import ANKLE, ARM, BALL, CHEST, CROWN, HEAD, HIP, HIPS, KNEE, NECK, ORIGIN, PALM, TIP, WRIST
from scipy.spatial.transform import Rotation
from test_odd_builds import person
from test_rigs import HORSE, STOCKY, TALL, Motion, RigCase

WILD, REPORTED, FILES = (SHARED / "cases" / name for name in ("wild", "reported", "files"))
DOG_LEG = ((0.55, 0), (0.3, 0.04), (0.05, 0), (0.02, 0.08))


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


def pitched(degrees):
    return {"rotation": list(Rotation.from_euler("x", degrees, degrees=True).as_quat())}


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


class Readings(WildCase):
    def nameless(self, creature):
        """The roles, by their true names, that are found when the file has none; and that file."""
        path = rename(self.built(creature), self.folder / "nameless.glb", lambda i, _: f"n{i}")
        names = list(creature.bones) + ["Armature"]
        return {role: names[int(n[1:])] for role, n in self.roles(path).items() if isinstance(n, str)}, path

    def test_a_limb_is_the_best_of_its_readings(self):
        pelvis = (0.03, 1, 0)
        for names, points, leg in (
            ("@Hip,@Leg,@Knee,@Ankle", (pelvis, HIP, KNEE, ANKLE, TIP), ["Leg", "Knee", "Ankle"]),
            ("@Leg0,@Leg1,@Leg2,@Leg3", (pelvis, HIP, KNEE, ANKLE, TIP), ["Leg1", "Leg2", "Leg3"]),
            ("@Leg1,@Leg2,@Leg3", (HIP, KNEE, ANKLE, TIP), ["Leg1", "Leg2", "Leg3"]),
            ("~@Hip,@Leg,@Shin,@Foot", ((0, 1, 0.5), HIP, KNEE, ANKLE, TIP), ["Leg", "Shin", "Foot"]),
        ):
            with self.subTest(names):
                built = self.built(legless().chain("Hips", names, *points))
                roles = self.roles(built)
                self.assertEqual([roles[f"left_{part}"][4:] for part in ("upper_leg", "lower_leg", "foot")], leg)
                self.assertEqual(self.said(built), "")

    def test_two_readings_that_are_close_are_both_named(self):
        second = [np.array(point) - [0, 0.25, 0] for point in ARM[1:]]
        four_arms = person().chain("Spine", "@Arm2,@ForeArm2,@Hand2", *second)
        self.assertIn('"LeftArm" is taken for left_upper_arm, but "LeftArm2" fits', self.said(self.built(four_arms)))

    def test_legs_that_were_read_unalike_are_warned_of(self):
        odd = person()
        odd.bones["LeftLeg"] = ("LeftUpLeg", np.array([0.1, 0.72, 0.01]), np.array(ANKLE))
        self.assertIn('"LeftUpLeg" and "RightUpLeg" are taken for a pair', self.said(self.built(odd)))

    def test_a_knee_behind_the_line_of_its_leg_does_not_turn_the_leg_round(self):
        low = legless().chain("Hips", "@UpLeg,@Leg,@Foot", HIP, (0.1, 0.3, -0.09), ANKLE, TIP)
        walk = self.onto(TALL, self.built(low), "walk")
        for bone in ("LeftUpLeg", "RightLeg"):
            self.assertGreater(turns(walk, bone).apply([1, 0, 0])[:, 0].min(), 0.9)

    def test_legs_with_no_foot_joint_walk_and_the_file_gains_no_joint(self):
        stumps = legless().chain("Hips", "@UpLeg,@Leg", HIP, KNEE, (0.1, 0, 0))
        roles, nameless = self.nameless(stumps)
        self.assertEqual((roles["left_lower_leg"], roles.get("left_foot")), ("LeftLeg", None))
        for target in (nameless, self.built(stumps)):
            walk = self.assert_walks_on_the_floor(target)
            self.assertEqual(len(walk.scene.nodes), len(stumps.bones) + 2)
        self.assertIn('"LeftLeg" has no foot joint', self.said(target))
        self.assertEqual(json.loads(self.run_program("inspect", target, "--json"))["body"], "humanoid")

    def test_legs_with_no_foot_joint_are_a_source_too_and_take_layers(self):
        stumps = Creature(("Left", "Right")).chain("", "Hips,Chest,Head", HIPS, CHEST, HEAD, CROWN)
        stumps.chain("Chest", "@Arm,@ForeArm", *ARM[1:4]).chain("Hips", "@UpLeg,@Leg", HIP, KNEE, (0.1, 0, 0))
        rooted = {"layers": [{"type": "foot_roll"}, {"type": "root_motion"}]}
        source = self.bake(TALL, rooted, "--clip", "walk", "--target", self.built(stumps))
        source = source.rename(self.folder / "stumps.glb")
        self.assertGreater(Motion(source).path("root")[-1, 2], 1.5)
        self.run_program("check", source)
        for walk in (self.onto(source, STOCKY), Motion(self.bake(source, {"layers": [{"type": "foot_roll"}]}))):
            self.assertLess(np.abs(walk.skin(4)[:, :, 1].min(axis=1)).max(), 0.02)

    def test_long_arms_are_not_the_legs_of_a_body_with_no_foot_joints(self):
        ape = (
            Creature()
            .chain("", "a,b,c", (0, 0.7, 0), CHEST, HEAD, (0, 1.7, 0.2))
            .chain("b", "d@,e@,f@", (0.3, 1.4, 0), (0.4, 1, -0.1), (0.4, 0.6, 0.1), (0.4, 0.5, 0.1))
            .chain("a", "g@,h@", (0.12, 0.7, 0), (0.12, 0.4, 0.04), (0.12, 0, 0))
        )
        roles = self.nameless(ape)[0]
        self.assertEqual((roles["left_upper_leg"], roles["left_upper_arm"], roles["head"]), ("gL", "dL", "c"))

    def test_an_animal_with_no_paw_joints_walks_head_first(self):
        goat = (
            Creature()
            .chain("", "a,b,c,d", (0, 0.8, -0.5), (0, 0.82, 0.3), (0, 0.85, 0.5), (0, 1.1, 0.7), (0, 1.05, 0.95))
            .chain("b", "e@,f@,g@", (0.15, 0.75, 0.4), (0.15, 0.5, 0.33), (0.15, 0.28, 0.4), (0.15, 0, 0.4))
            .chain("a", "h@,i@,j@", (0.15, 0.75, -0.5), (0.15, 0.52, -0.4), (0.15, 0.3, -0.6), (0.15, 0, -0.52))
        )
        roles, nameless = self.nameless(goat)
        self.assertEqual((roles["left_upper_leg"], roles["left_upper_arm"]), ("hL", "eL"))
        self.assertLess(np.abs(self.onto(HORSE, nameless, "Walk").skin(3)[:, :, 1].min(axis=1)).max(), 0.015)

    def test_the_halves_of_a_trunk_are_no_pair_of_legs(self):
        newt = Creature().chain("", "a", (0, 0.24, 0), (0, 0.3, 0))
        newt.chain("a", "b,t", *((0, 0.25, -z) for z in (0.2, 0.4, 0.6)))
        newt.chain("a", "c,Head", *((0, 0.24, z) for z in (0.2, 0.4, 0.6)))
        for girdle, names, z in (("b", "d@,e@,f@", -0.2), ("c", "g@,h@,i@", 0.2)):
            newt.chain(girdle, names, (0.16, 0.24, z), (0.3, 0.24, z), (0.3, 0.02, z), (0.36, 0.02, z + 0.03))
        roles = self.roles(self.built(newt))
        self.assertEqual((roles["left_upper_leg"], roles["left_upper_arm"]), ("dL", "gL"))

    def test_a_paw_with_no_weights_is_found_as_its_twin_is(self):
        lame = pony()
        for name in ("IKBackLeg.R", "FFB.R"):
            lame.bones[name] = (*lame.bones[name][:2], None)
        roles = self.nameless(lame)[0]
        self.assertEqual((roles["right_upper_leg"], roles["right_foot"]), ("BackLeg.R", "IKBackLeg.R"))

    def test_toes_that_hang_side_by_side_from_the_shin_go_together(self):
        bird = legless().chain("Hips", "@UpLeg,@Leg", HIP, KNEE, ANKLE)
        for toe, x in (("a", 0.1), ("b", 0.05), ("c", 0.15)):
            bird.chain("@Leg", f"@{toe.upper()}1,@{toe.upper()}2", (x, 0.08, 0), (x, 0.03, 0.12), (x, 0.02, 0.2))
        walk = self.assert_walks_on_the_floor(self.built(bird))
        self.assertLess(np.ptp(in_axes_of(walk, "LeftA1", "LeftC1"), axis=0).max(), 0.001)

    def test_a_body_with_no_arms_has_a_head(self):
        armless = Creature().chain("", "a,b,c,d", HIPS, CHEST, NECK, HEAD, CROWN)
        self.assertEqual(self.nameless(armless.chain("a", "e@,f@,g@", HIP, KNEE, ANKLE, TIP))[0]["head"], "d")

    def test_long_ears_are_not_arms(self):
        hare = person().chain("Head", "@A,@B,@C", (0.06, 1.8, 0), (0.15, 2.2, 0), (0.25, 2.6, 0), (0.3, 2.7, 0))
        roles = self.nameless(hare)[0]
        self.assertEqual((roles["left_upper_arm"], roles["head"]), ("LeftArm", "Head"))

    def test_a_face_shows_the_front_of_a_body_whose_legs_do_not(self):
        for ahead in (1, -1):
            plain = (
                Creature()
                .chain("", "a,b,c", HIPS, CHEST, HEAD, (0, 1.7, 0.25 * ahead))
                .chain("b", "d@,e@,f@", (0.2, 1.4, 0), (0.5, 1.4, 0), (0.8, 1.4, 0), (0.9, 1.4, 0))
                .chain("a", "g@,h@,i@", HIP, (0.1, 0.5, 0), ANKLE, (0.1, 0, 0))
            )
            roles, nameless = self.nameless(plain)
            self.assertEqual(roles["left_upper_leg"], "gL" if ahead > 0 else "gR")
            self.assertNotIn("warning", self.said(nameless))

    def posed(self, creature, **changes):
        document, binary = read_glb(self.built(creature))
        for node in document["nodes"]:
            node.update(changes.get(node["name"], {}))
        write_glb(self.folder / "posed.glb", document, binary)
        return self.folder / "posed.glb"

    def test_an_animal_that_sits_up_is_read_as_it_was_bound(self):
        dog = (
            Creature(("Left", "Right"))
            .chain("", "Hips,Chest,Neck,Head", (0, 0.6, -0.4), (0, 0.6, 0),
                   (0, 0.65, 0.4), (0, 0.8, 0.5), (0, 0.8, 0.7))
            .chain("Hips", "Tail", (0, 0.6, -0.45), (0, 0.5, -0.7))
            .chain("Chest", "@Arm,@ForeArm,@Hand", *((0.1, y, 0.3 + z) for y, z in DOG_LEG))
            .chain("Hips", "@UpLeg,@Leg,@Foot", *((0.1, y, -0.4 + z) for y, z in DOG_LEG))
        )
        sitting = self.posed(dog, Chest=pitched(-80), LeftUpLeg=pitched(-25), LeftArm=pitched(20))
        self.assertEqual(json.loads(self.run_program("inspect", sitting, "--json"))["body"], "quadruped")

    def test_bones_that_share_a_props_skin_go_together(self):
        archer = person().chain("Root", "Bow", PALM, (0.8, 1.42, 0.5))
        document, binary = read_glb(self.built(archer.chain("Root", "String", (0.8, 1.42, 0.5), (0.8, 1.42, 1))))
        # The last vertex of the string is shared with the bow.
        binary, last = bytearray(binary), len(archer.bones) - 1
        joints, weights = (view["byteOffset"] + view["byteLength"] for view in document["bufferViews"][1:3])
        binary[joints - 8:joints] = struct.pack("<4H", last, last - 1, 0, 0)
        binary[weights - 16:weights] = struct.pack("<4f", 0.7, 0.3, 0, 0)
        write_glb(self.folder / "archer.glb", document, bytes(binary))
        walk = self.onto(TALL, self.folder / "archer.glb", "walk")
        self.assertLess(np.ptp(in_axes_of(walk, "Bow", "String"), axis=0).max(), 0.001)

    def test_a_prop_that_was_bound_far_away_is_held_as_the_nodes_show_it(self):
        armed = person().chain("Root", "Wand", (2, 0.5, 1), (2, 0.5, 1.5))
        target = self.posed(armed, Wand={"translation": PALM}, RightArm=pitched(40), RightUpLeg=pitched(20))
        walk = self.onto(TALL, target, "walk")
        self.assertLess(np.linalg.norm(walk.path("Wand") - walk.path("LeftHand"), axis=1).max(), 0.07)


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
