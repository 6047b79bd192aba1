"""Rigs as they are made in a hurry: limbs of one bone, no feet, misspelt and mirrored names, bones placed by eye."""

import unittest

import numpy as np
from creatures import Creature, write_glb
from harness import PROJECT
from naming_schemes import ANKLE, ARM, CHEST, COLLAR, CROWN, ELBOW, HEAD, HIP, HIPS, KNEE, LEG, NECK, ORIGIN
from naming_schemes import RIBS, SHOULDER, TIP, WRIST
from scipy.spatial.transform import Rotation
from test_odd_builds import person
from test_rigs import HORSE, STOCKY, TALL, Motion
from test_wild import WildCase, add_keys, in_axes_of, legless, read_glb, rename

SOLE = (0.1, 0, 0)
HANGING = ((0.3, 1.42, 0), (0.32, 0.8, 0))


def blocky(leg="@Leg", points=(HIP, SOLE)):
    return (
        Creature(("Left", "Right"), 0.09)
        .chain("", "Body,Head", HIPS, NECK, CROWN)
        .chain("Body", "@Arm", *HANGING)
        .chain("Body", leg, *points)
    )


def add_box(document, parent, name, translation, scale=(1, 1, 1)):
    """The file's first box again, about its own start, as a rigid mesh. Returns its node."""
    points = {**document["accessors"][0], "count": 8}
    document["accessors"] += [points, {**document["accessors"][3], "count": 36}]
    last = len(document["accessors"]) - 1
    document["meshes"].append({"primitives": [{"attributes": {"POSITION": last - 1}, "indices": last}]})
    node = {"name": name, "mesh": len(document["meshes"]) - 1, "translation": list(translation), "scale": list(scale)}
    holder = next(own for own in document["nodes"] if own["name"] == parent)
    holder.setdefault("children", []).append(len(document["nodes"]))
    document["nodes"].append(node)
    return node


class SimpleCase(WildCase):
    def nameless(self, creature):
        return rename(self.built(creature), self.folder / "nameless.glb", lambda i, _: f"n{i}")

    def assert_swings(self, walk, joint, least_deg=15):
        axis = walk.world[:, walk.nodes(joint)[0], :3, 1]
        self.assertGreater(np.degrees(np.ptp(np.arctan2(axis[:, 2], axis[:, 1]))), least_deg)


class OneBoneLimbs(SimpleCase):
    def test_they_swing_on_the_floor_and_the_file_gains_no_joint(self):
        for leg, points in (("@Leg", (HIP, SOLE)), ("@Leg,~@Leg_end", (HIP, SOLE, ORIGIN)),
                            ("@Leg,@Foot", (HIP, ANKLE, TIP))):
            with self.subTest(leg):
                creature = blocky(leg, points)
                walk = self.assert_walks_on_the_floor(self.built(creature))
                self.assertEqual(len(walk.scene.nodes), len(creature.bones) + 2)
                for joint in ("LeftLeg", "RightArm"):
                    self.assert_swings(walk, joint)
                for child in [name for name in ("LeftLeg_end", "LeftFoot") if name in creature.bones]:
                    self.assertLess(np.ptp(in_axes_of(walk, "LeftLeg", child)[:, :3, 3], axis=0).max(), 0.001)
                self.assertIn("is a limb of one bone", self.said(self.built(creature)))

    def test_they_are_found_with_no_names(self):
        self.assert_walks_on_the_floor(self.nameless(blocky().chain("Head", "Nose", HEAD, (0, 1.6, 0.4))))

    def test_they_are_found_on_rigid_parts_with_no_skeleton(self):
        creature = Creature(radius=0.1).chain("", "Body", (0, 1, 0), (0, 0.1, 0))
        document, binary = read_glb(self.built(creature))
        del document["skins"]
        document.update(nodes=[{"name": "Model"}], scenes=[{"nodes": [0]}])
        for name, x, y in (("Torso", 0, 1.6), ("Head", 0, 2.5), ("LeftLeg", 0.1, 0.9), ("RightLeg", -0.1, 0.9),
                           ("LeftArm", 0.3, 1.6), ("RightArm", -0.3, 1.6)):
            document["nodes"][0].setdefault("children", []).append(len(document["nodes"]))
            document["nodes"].append({"name": name, "translation": [x, y, 0]})
            add_box(document, name, "cube", (0, -1, 0))
        write_glb(self.folder / "parts.glb", document, binary)
        self.assert_swings(self.onto(TALL, self.folder / "parts.glb", "walk"), "LeftLeg")

    def test_they_are_a_source_take_a_root_and_read_their_own_config(self):
        rooted = {"layers": [{"type": "foot_roll"}, {"type": "root_motion"}],
                  "retarget": {"rig": {"left_upper_leg": "LeftLeg", "right_upper_leg": "RightLeg", "head": "Head"}}}
        source = self.bake(TALL, rooted, "--clip", "walk", "--target", self.built(blocky()))
        self.assertGreater(Motion(source).path("root")[-1, 2], 1.5)
        self.assertLess(np.abs(self.onto(source, STOCKY).skin(4)[:, :, 1].min(axis=1)).max(), 0.02)

    def test_feet_and_hands_that_float_step_and_swing(self):
        sprite = Creature(("Left", "Right"), 0.08).chain("", "Body,Head", (0, 0.6, 0), (0, 1.2, 0), (0, 1.6, 0.1))
        sprite.chain("Body", "@Hand", (0.5, 0.9, 0), (0.6, 0.8, 0))
        sprite.chain("", "@Foot", (0.15, 0.08, 0), (0.15, 0.08, 0.2))
        walk = self.assert_walks_on_the_floor(self.built(sprite))
        for end in ("Foot", "Hand"):
            self.assertGreater(np.ptp((walk.path(f"Left{end}") - walk.path(f"Right{end}"))[:, 2]), 0.2)

    def test_an_animal_walks_on_four_of_them(self):
        pig = Creature(radius=0.06).chain("", "Body,Head", (0, 0.55, -0.4), (0, 0.6, 0.45), (0, 0.7, 0.8))
        for name, z in (("FrontLeg.@", 0.35), ("BackLeg.@", -0.35)):
            pig.chain("Body", name, (0.15, 0.5, z), (0.15, 0, z))
        walk = self.onto(HORSE, self.built(pig), "Walk")
        self.assertLess(np.abs(walk.skin(3)[:, :, 1].min(axis=1)).max(), 0.015)
        self.assert_swings(walk, "FrontLeg.L")


class Stumps(SimpleCase):
    def test_a_boot_on_the_shin_stays_out_of_the_floor_and_its_knee_does_not_snap(self):
        leg = (0.25, 0.95, 0), (0.25, 0.5, 0.01), (0.25, 0, 0), ORIGIN
        wide = legless().chain("Hips", "@UpLeg,@Leg,~@Leg_end", *leg)

        def boot(head, tip):
            box = Creature(radius=0.15).box(head, tip)
            box[(box[:, 1] < 0.1) & (box[:, 2] > 0), 2] += 0.25
            return box

        wide.box = boot
        walk = self.assert_walks_on_the_floor(self.built(wide))
        thigh, shin = (walk.world[:, walk.nodes(name)[0], :3, 1] for name in ("LeftUpLeg", "LeftLeg"))
        knee = np.degrees(np.arccos(np.clip((thigh * shin).sum(axis=1), -1, 1)))
        self.assertLess(knee.max(), 75)
        self.assertEqual([text for text in self.report["warnings"] if "added" in text], [])

    def test_a_leg_that_ends_in_a_point_reaches_the_floor(self):
        def spike(head, tip):
            box = Creature().box(head, tip)
            box[5:, 1] += 0.2 if tip[1] == 0 else 0
            return box

        spiked = legless().chain("Hips", "@UpLeg,@Leg,~@Leg_end", HIP, KNEE, SOLE, ORIGIN)
        spiked.box = spike
        self.assert_walks_on_the_floor(self.built(spiked))


class Names(SimpleCase):
    def test_a_bone_with_an_unknown_name_is_found_between_known_ones(self):
        for names, points in (("@Shoulder,@Bizep,@Forearm,@Palm", ((0.08, 1.42, 0), *ARM[1:])),
                              ("@Shoulder,@Arm,@Underside,@Hand", ARM), ("@Bizep,@Forearm", ARM[1:4])):
            with self.subTest(names):
                body = Creature(("Left", "Right")).chain("", "Hips,Chest,Head", HIPS, CHEST, HEAD, CROWN)
                body.chain("Chest", names, *points).chain("Hips", "@UpLeg,@Leg,@Foot,@Toe", *LEG)
                roles = self.roles(self.built(body))
                places = [tuple(body.bones[roles[role]][1]) for role in ("left_upper_arm", "left_lower_arm")]
                self.assertEqual(places, [SHOULDER, ELBOW])

    def test_a_mesh_that_is_named_as_a_hand_is_no_joint(self):
        body = Creature(("Left", "Right")).chain("", "Hips,Chest,Head", HIPS, CHEST, HEAD, CROWN)
        body.chain("Chest", "@Arm,@ForeArm", *ARM[1:4]).chain("Hips", "@UpLeg,@Leg,@Foot,@Toe", *LEG)
        document, binary = read_glb(self.built(body))
        document["nodes"][-1].update(name="LeftHand", translation=WRIST)
        write_glb(self.folder / "meshed.glb", document, binary)
        self.assertNotIn("left_hand", self.roles(self.folder / "meshed.glb"))

    def test_sides_that_are_named_as_on_the_screen_give_way_or_are_doubted(self):
        for points, said in (((HIP, KNEE, ANKLE, TIP), "against its name"), ((HIP, KNEE, ANKLE, SOLE), "disagree")):
            body = Creature(("Right", "Left")).chain("", "Hips,Chest,Head", HIPS, CHEST, HEAD, CROWN)
            body.chain("Chest", "@Arm,@ForeArm,@Hand", *ARM[1:]).chain("Hips", "@UpLeg,@Leg,@Foot", *points)
            self.assertIn(said, self.said(self.built(body)))

    def test_a_body_with_no_legs_does_not_walk_on_its_arms(self):
        ghost = Creature().chain("", "Body,Chest,Head", ORIGIN, (0, 0.3, 0), (0, 0.6, 0), (0, 1.2, 0))
        ghost.chain("Body", "UpperArm.@,LowerArm.@,~LowerArm.@_end",
                    (0.3, 0.45, 0), (0.5, 0.3, 0), (0.7, 0.15, 0), ORIGIN)
        built = self.built(ghost)
        self.assertNotIn("left_upper_leg", self.roles(built))
        self.assertIn("it has no legs", self.said(built))
        walk = self.onto(TALL, built, "walk")
        self.assertEqual(len(walk.scene.nodes), len(ghost.bones) + 2)
        self.assertGreater(np.ptp(walk.path("Body")[:, 2]), 0.5)

    def test_a_collar_bone_with_no_name_is_not_the_upper_arm(self):
        body = Creature().chain("", "a,b,c", HIPS, CHEST, HEAD, CROWN).chain("a", "d@,e@,f@,g@", *LEG)
        body.chain("b", "h@,i@,j@", COLLAR, SHOULDER, ELBOW, (0.9, 1.42, 0))
        roles = self.roles(self.built(body))
        self.assertEqual((roles["left_upper_arm"], roles["left_lower_arm"]), ("iL", "jL"))


class Builds(SimpleCase):
    def test_a_tree_that_starts_at_the_chest_has_its_hips_at_the_pelvis(self):
        body = Creature(("Left", "Right")).chain("", "Back3,Back2,Back1", (0, 1.4, 0), RIBS, HIPS, (0, 0.9, 0))
        body.chain("Back3", "Neck,Head", NECK, HEAD, CROWN).chain("Back3", "@Shoulder,@Arm,@ForeArm,@Hand", *ARM)
        target = self.built(body.chain("Back1", "@UpLeg,@Leg,@Foot,@Toe", *LEG))
        roles = self.roles(target)
        self.assertEqual((roles["hips"], roles["spine"]), ("Back1", ["Back2", "Back3"]))
        self.assert_walks_on_the_floor(target)

    def test_bones_that_were_placed_by_eye_still_give_a_reference_pose(self):
        uneven = person()
        for name, shift in (("LeftLeg", (0, 0, 0.06)), ("LeftHand", (-0.1, 0, 0.2))):
            parent, head, tip = uneven.bones[name]
            uneven.bones[name] = (parent, head + shift, tip)
        self.assertNotIn("not neutral", self.run_program("inspect", self.built(uneven)))

    def test_a_second_foot_bone_at_the_heel_does_not_turn_the_foot_round(self):
        heeled = legless().chain("Hips", "@UpLeg,@Leg,@Foot1,@Foot2", HIP, KNEE, ANKLE, (0.1, 0.02, -0.02), TIP)
        walk = self.assert_walks_on_the_floor(self.built(heeled))
        self.assertGreater(walk.world[:, walk.nodes("LeftFoot1")[0], 0, 0].min(), 0.9)

    def test_bones_that_all_hang_from_the_root_are_joined_by_their_axes(self):
        # The tail runs from its tip inwards, and its end is nearer to a leg than to the rest of it.
        tail = (0.06, 0.45, -0.12), (0, 0.7, -0.4), (0, 1.02, -0.3), HIPS
        flat = person().chain("Root", "T0,T1,T2", *tail)
        document, binary = read_glb(self.built(flat))
        names = list(flat.bones)
        binds = np.tile(np.eye(4), (len(names), 1, 1))
        for i, (_, head, tip) in enumerate(flat.bones.values()):
            along = [0, 1, 0] if tip is None else (tip - head) / np.linalg.norm(tip - head)
            across = np.cross([0, 1, 0], along) + [1e-9, 0, 0]
            turn = Rotation.from_rotvec(across / np.linalg.norm(across) * np.arccos(along[1]))
            document["nodes"][i] = {"name": names[i], "translation": list(head), "rotation": list(turn.as_quat())}
            binds[i, :3] = np.c_[turn.as_matrix(), head]
        document["nodes"][0]["children"] = list(range(1, len(names)))
        matrices = np.linalg.inv(binds).transpose(0, 2, 1).astype("<f4").tobytes()
        write_glb(self.folder / "flat.glb", document, binary[:-len(matrices)] + matrices)
        walk = self.onto(TALL, self.folder / "flat.glb", "walk")
        self.assertLess(np.ptp(in_axes_of(walk, "Hips", "T0"), axis=0).max(), 0.001)

    def test_a_shoe_that_is_skinned_to_a_control_stays_on_the_foot(self):
        walk = self.onto(TALL, self.built(person().chain("Hips", "@Control", ANKLE, TIP)), "walk")
        self.assertLess(np.ptp(in_axes_of(walk, "LeftFoot", "LeftControl"), axis=0).max(), 0.001)

    def test_a_back_that_carries_no_legs_is_not_the_neck(self):
        dog = Creature().chain("", "~All", (0, 0.5, 0), ORIGIN)
        dog.chain("All", "Body,Neck,Head", (0, 0.6, -0.4), (0, 0.6, 0.4), (0, 0.8, 0.5), (0, 0.8, 0.7))
        for names, z in (("a@,b@,c@", 0.35), ("d@,e@,f@", -0.35)):
            dog.chain("All", names, (0.1, 0.55, z), (0.1, 0.3, z + 0.04), (0.1, 0.05, z), (0.1, 0.02, z + 0.08))
        self.assertEqual(self.roles(self.built(dog))["neck"], ["Neck"])

    def test_a_prop_that_would_drag_through_the_floor_is_carried_higher(self):
        document, binary = read_glb(self.built(person()))
        add_box(document, "LeftHand", "Gun", (0.56, 0, 0), (16, 1, 1))
        write_glb(self.folder / "armed.glb", document, binary)
        walk = self.onto(TALL, self.folder / "armed.glb", "walk")
        muzzle = walk.world[:, walk.nodes("Gun")[0]] @ [0.035, 0, 0, 1]
        self.assertGreater(muzzle[:, 1].min(), 0)


class Capture(SimpleCase):
    def test_hips_that_start_far_from_a_still_root_do_not_change_the_size(self):
        text = self.bake(TALL, None, "--clip", "walk", suffix=".bvh").read_text()
        head, frames = text.split("Frame Time:")
        head = head.replace("ROOT", "ROOT stage\n{\nOFFSET 0 0 0\nCHANNELS 1 Yrotation\nJOINT", 1)
        before, _, after = head.partition("CHANNELS 6")
        before = before[:before.rindex("OFFSET")] + "OFFSET 0 95 -450\n"
        lines = frames.splitlines()
        rooted = self.folder / "rooted.bvh"
        rooted.write_text(before + "CHANNELS 6" + after.replace("MOTION", "}\nMOTION") + "Frame Time:" + lines[0]
                          + "".join(f"\n0 {line}" for line in lines[1:]))
        self.assertIn("a unit of 0.01 m", self.said(rooted))

    def test_a_take_whose_range_misses_its_keys_plays_them(self):
        second = 46186158000
        stop = f'P: "LocalStop", "KTime", "Time", "",{second}'
        text = (PROJECT / "tests/fuzz/features.fbx").read_text()
        late = self.folder / "late.fbx"
        late.write_text(text.replace(stop, f'P: "LocalStart", "KTime", "Time", "",{9 * second}\n{stop}0'))
        self.assertIn("lie outside its range", self.said(late))

    def test_a_collar_bone_that_is_spun_about_itself_does_not_shrug(self):
        steep = person().chain("Chest", "@Shoulder", (0.02, 1.25, 0), SHOULDER)
        document, binary = read_glb(self.built(steep))
        document["nodes"][-1] = {"name": "Skin"}
        spun = self.folder / "spun.glb"
        write_glb(spun, document, binary)
        bone = np.subtract(SHOULDER, (0.02, 1.25, 0))
        spin = Rotation.from_rotvec(bone / np.linalg.norm(bone) * np.radians(160))
        add_keys(spun, "LeftShoulder", "rotation", [spin.as_quat()] * 8)
        add_keys(spun, "LeftArm", "rotation", [spin.inv().as_quat()] * 8)
        baked = self.onto(spun, TALL, config={"layers": []})
        self.assertAlmostEqual(baked.path("LeftArm")[0, 1], baked.path("RightArm")[0, 1], delta=0.005)


if __name__ == "__main__":
    unittest.main()
