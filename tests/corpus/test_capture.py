"""Capture from video and from noisy sensors: its floor, its up axis, its contacts and its heading."""

import re
import subprocess
import unittest

import numpy as np
from creatures import write_glb
from harness import PROGRAM, PROJECT, RIGS, measure
from scipy.spatial.transform import Rotation
from test_odd_builds import person
from test_rigs import STOCKY, TALL, Motion
from test_wild import REPORTED, WILD, WildCase, add_keys, pitched, read_glb, turns


def soles(motion, step=1):
    return motion.skin(step)[:, :, 1].min(axis=1)


def lean_deg(motion):
    trunk = motion.path("neck_01") - motion.path("pelvis")
    return np.degrees(np.arccos(trunk[:, 1] / np.linalg.norm(trunk, axis=1)))


class Bvh:
    """The sample walk as a BVH file of no known maker, whose rows can be edited."""

    def __init__(self, case):
        text = case.bake(TALL, None, "--clip", "walk", suffix=".bvh").read_text()
        self.head, motion = text.split("MOTION")
        lines = motion.strip().splitlines()
        self.rate = lines[1]
        self.rows = np.loadtxt(lines[2:])
        channels = re.findall(r"(?:ROOT|JOINT) (\S+)[^C]*CHANNELS \d+ (.*)", self.head)
        self.columns = [(joint, name) for joint, names in channels for name in names.split()]

    def of(self, joint, kind):
        return [i for i, (own, name) in enumerate(self.columns) if own == joint and name.endswith(kind)]

    def turn(self, joint, before=None, after=None):
        columns = self.of(joint, "rotation")
        order = "".join(self.columns[i][1][0] for i in columns)
        turned = (before or Rotation.identity()) * Rotation.from_euler(order, self.rows[:, columns], degrees=True)
        self.rows[:, columns] = (turned * (after or Rotation.identity())).as_euler(order, degrees=True)

    def write(self, path):
        rows = "\n".join(" ".join(f"{value:.5f}" for value in row) for row in self.rows)
        path.write_text(f"{self.head}MOTION\nFrames: {len(self.rows)}\n{self.rate}\n{rows}\n")
        return path


class Floors(WildCase):
    def test_a_run_under_its_floor_gives_the_same_poses(self):
        sunk, plain = self.onto(REPORTED / "sunk_run.glb", STOCKY), self.onto(TALL, STOCKY, "run")
        self.assertLess(np.abs(sunk.world - plain.world)[:, :, :3, 3].max(), 0.002)

    def test_a_run_under_its_floor_is_raised_on_its_own_skeleton_too(self):
        sunk, plain = self.onto(REPORTED / "sunk_run.glb", TALL), self.onto(TALL, TALL, "run")
        self.assertLess(np.abs(sunk.skin(2) - plain.skin(2)).max(), 0.01)

    def test_a_whole_scene_in_the_axes_of_a_tilted_camera_walks_on_the_level(self):
        document, binary = read_glb(TALL)
        camera = {"children": document["scenes"][0]["nodes"], "translation": [0, -1, 4], **pitched(160)}
        document["scenes"][0]["nodes"] = [len(document["nodes"])]
        document.update(nodes=document["nodes"] + [camera], animations=document["animations"][:1])
        write_glb(self.folder / "camera.glb", document, binary)
        walk, plain = self.onto(self.folder / "camera.glb", STOCKY), self.onto(TALL, STOCKY, "walk")
        self.assertLess(np.abs(soles(walk, 4)).max(), 0.01)
        self.assertLess(np.abs(lean_deg(walk) - lean_deg(plain)).max(), 3)

    def test_a_swimmer_under_the_floor_keeps_its_pose_and_is_not_stood_up(self):
        swimmer = self.built(person())
        add_keys(swimmer, "Hips", "translation", [(0, -0.5 + 0.002 * f, 0.03 * f) for f in range(20)])
        add_keys(swimmer, "Hips", "rotation", [Rotation.from_euler("x", 85, True).as_quat()] * 20)
        for foot in ("LeftFoot", "RightFoot"):
            add_keys(swimmer, foot, "rotation", [Rotation.from_euler("x", 55, True).as_quat()] * 20)
        np.testing.assert_allclose(lean_deg(self.onto(swimmer, STOCKY)), 85, atol=8)

    def test_hips_that_never_move_drop_in_a_squat(self):
        squat = self.onto(REPORTED / "still_hips_squat.bvh", STOCKY)
        self.assertLess(np.abs(soles(squat, 3)).max(), 0.01)
        self.assertGreater(np.ptp(squat.path("pelvis")[:, 1]), 0.15)
        self.assertLessEqual(lean_deg(squat).max(), 23.5)

    def test_a_dancer_from_video_keeps_a_foot_down(self):
        self.assertLess(np.abs(soles(self.onto(WILD / "video_dance.bvh", TALL), 5)).max(), 0.03)

    def test_still_hips_travel_if_asked(self):
        walk = Bvh(self)
        places = walk.of("Hips", "position")
        way = np.ptp(walk.rows[:, places[2]]) / 100
        walk.rows[:, places] = 0
        config = {"layers": [{"type": "root_motion", "mode": "from_feet"}]}
        hips = Motion(self.bake(walk.write(self.folder / "still.bvh"), config)).path("Hips")
        self.assertAlmostEqual(hips[-1, 2] - hips[0, 2], way, delta=0.1 * way)


class Feet(WildCase):
    def test_contacts_are_found_in_noise(self):
        layers = [{"type": "smooth"}, {"type": "body_contact"}, {"type": "foot_roll"}]
        clean = measure.Clip.load(str(self.bake(REPORTED / "noisy_walk.bvh", {"layers": layers[:1]})), RIGS["tall"])
        for config in ({"layers": layers}, None):
            baked = self.bake(REPORTED / "noisy_walk.bvh", config, "--target", STOCKY)
            figures = measure.motion(clean, measure.Clip.load(str(baked), RIGS["stocky"], clean.fps), False)
            self.assertLess(figures["slide_cm_s"], 4, config)

    def test_twice_the_rate_is_planted_alike(self):
        plain = self.onto(TALL, STOCKY, "walk")
        dense = self.onto(self.bake(TALL, None, "--clip", "walk", "--fps", "60"), STOCKY)
        self.assert_within(1000 * np.linalg.norm((dense.world - plain.world)[:, :, :3, 3], axis=2).max(), 10, True)

    def test_a_walk_in_another_direction_is_planted_alike(self):
        walk, aside = Bvh(self), Rotation.from_euler("y", 90, degrees=True)
        plain = self.onto(walk.write(self.folder / "plain.bvh"), STOCKY).path("pelvis")
        places = walk.of("Hips", "position")
        walk.rows[:, places] = aside.apply(walk.rows[:, places])
        walk.turn("Hips", before=aside)
        turned = self.onto(walk.write(self.folder / "turned.bvh"), STOCKY).path("pelvis")
        self.assertLessEqual(1000 * np.linalg.norm(turned - aside.apply(plain), axis=1).max(), 1)

    def test_a_zero_pose_with_raised_toes_does_not_put_the_target_on_tiptoe(self):
        walk = Bvh(self)
        plain = self.onto(walk.write(self.folder / "plain.bvh"), STOCKY)
        raised = Rotation.from_euler("x", -45, degrees=True)
        for side in ("Left", "Right"):
            def turned(match):
                return match[1] + " ".join(map(str, raised.apply([float(x) for x in match[2].split()])))
            walk.head = re.sub(rf"(JOINT {side}ToeBase\s*{{\s*OFFSET )(.*)", turned, walk.head)
            walk.turn(f"{side}Foot", after=raised.inv())
            walk.turn(f"{side}ToeBase", before=raised)
        baked = self.onto(walk.write(self.folder / "raised.bvh"), STOCKY)
        self.assertLess(np.degrees((turns(baked, "foot_l") * turns(plain, "foot_l").inv()).magnitude()).mean(), 3)

    def test_a_long_kneel_does_not_put_the_walk_before_it_on_tiptoe(self):
        walk = Bvh(self)
        plain = self.onto(walk.write(self.folder / "plain.bvh"), STOCKY)
        steps = walk.rows
        walk.rows = np.repeat(steps[-1:], 3 * len(steps), axis=0)
        walk.rows[:, walk.of("Hips", "Yposition")] *= 0.56
        for side in ("Left", "Right"):
            for joint, pitch in (("UpLeg", 0), ("Leg", 95), ("Foot", -65), ("ToeBase", 0)):
                walk.rows[:, walk.of(side + joint, "rotation")] = 0
                walk.turn(side + joint, after=Rotation.from_euler("x", pitch, degrees=True))
        walk.rows = np.concatenate([steps, walk.rows])
        baked = self.onto(walk.write(self.folder / "kneels.bvh"), STOCKY)
        first = slice(len(steps) // 2)
        apart = turns(baked, "foot_l")[first] * turns(plain, "foot_l")[first].inv()
        self.assertLess(np.degrees(apart.magnitude()).mean(), 3)


class Rotations(WildCase):
    def test_rotations_that_only_put_the_joints_in_their_places_are_refitted(self):
        bvh = Bvh(self)
        # As in CMU's skeleton, the collar bones start on the spine, so their places do not show how it is turned.
        bvh.head = re.sub(r"(Shoulder\s+{\s+OFFSET) \S+ (\S+) \S+", r"\1 0 \2 0", bvh.head)
        plain = self.onto(bvh.write(self.folder / "plain.bvh"), STOCKY)
        self.assertNotIn("do not fit", self.baked_notes(self.folder / "plain.bvh"))
        # Each bone is twisted about itself, and its child is twisted back.
        for side, degrees in (("Left", 80), ("Right", -60)):
            for bone, child, axis in (("UpLeg", "Leg", "y"), ("Leg", "Foot", "y"), ("Arm", "ForeArm", "x")):
                twist = Rotation.from_euler(axis, degrees, degrees=True)
                bvh.turn(side + bone, after=twist)
                bvh.turn(side + child, before=twist.inv())
        knees = self.onto(bvh.write(self.folder / "knees.bvh"), STOCKY)
        for bone, limit in (("thigh_l", 20), ("calf_r", 20), ("head", 0.5)):
            self.assertLess(np.degrees((turns(plain, bone) * turns(knees, bone).inv()).magnitude()).max(), limit, bone)
        # The chest turns one way, and all that hangs from it turns back to where it was.
        twist = Rotation.from_euler("y", 70, degrees=True)
        bvh.turn("Spine2", after=twist)
        for child in ("Neck", "LeftShoulder", "RightShoulder"):
            bvh.turn(child, before=twist.inv())
        loose = self.onto(bvh.write(self.folder / "loose.bvh"), STOCKY)
        self.assertIn("do not fit", self.baked_notes(self.folder / "loose.bvh"))
        for bone in ("pelvis", "spine_03", "thigh_l", "calf_r"):
            self.assertLess(np.degrees((turns(plain, bone) * turns(loose, bone).inv()).magnitude()).max(), 20, bone)
        # An arm that is nearly straight does not show its twist, but its hand is where it was.
        self.assertLess(np.linalg.norm(plain.path("hand_l") - loose.path("hand_l"), axis=1).max(), 0.03)

    def baked_notes(self, source):
        command = [PROGRAM, "bake", source, "--target", STOCKY, "-o", self.folder / "noted.glb", "--no-cache"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr


class Headings(WildCase):
    def test_a_roll_to_the_side_does_not_turn_the_root(self):
        roll = Motion(self.bake(REPORTED / "side_roll.glb", {"layers": [{"type": "root_motion"}]}))
        self.assertLess(np.degrees(turns(roll, "root").magnitude()).max(), 2)

    def test_a_cycle_goes_straight_ahead_wherever_the_actor_walked_and_looked(self):
        walk = Bvh(self)
        aside = Rotation.from_euler("y", 43, degrees=True)
        places = walk.of("Hips", "position")
        walk.rows[:, places] = aside.apply(walk.rows[:, places]) + [120, 0, -80]
        walk.turn("Hips", before=aside)
        walk.turn("Head", before=aside.inv())
        cycle = self.bake(walk.write(self.folder / "aside.bvh"), PROJECT / "configs/walk_cycle.json")
        root = Motion(cycle).path("root")
        self.assertLess(abs(np.degrees(np.arctan2(root[-1, 0], root[-1, 2]))), 2)


if __name__ == "__main__":
    unittest.main()
