"""Motion of the SMPL family, written here by NumPy from the sample walk."""

import json
import pickle
import subprocess
import unittest

import numpy as np
from harness import PROGRAM, PROJECT
from scipy.spatial.transform import Rotation
from test_rigs import STOCKY, TALL, Motion, RigCase

# The sample's joints in SMPL's order, and their parents.
JOINTS = ("Hips LeftUpLeg RightUpLeg Spine LeftLeg RightLeg Spine1 LeftFoot RightFoot Spine2 LeftToeBase RightToeBase "
          "Neck LeftShoulder RightShoulder Head LeftArm RightArm LeftForeArm RightForeArm LeftHand RightHand").split()
PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
Z_UP, CAMERA = (Rotation.from_euler("x", degrees, degrees=True) for degrees in (90, 180))


class Smpl(RigCase):
    def setUp(self):
        super().setUp()
        walk = Motion(self.bake(TALL, None, "--clip", "walk"))
        nodes = [walk.nodes(name)[0] for name in JOINTS]
        self.places = walk.world[:, :, :3, 3][:, nodes]
        self.turns = [Rotation.from_matrix(walk.world[:, n, :3, :3] @ walk.rest[0, n, :3, :3].T) for n in nodes]

    def poses(self, joints, axes=Rotation.identity()):
        own = [(axes if up < 0 else self.turns[up].inv()) * turn for up, turn in zip(PARENTS, self.turns)]
        poses = np.zeros((len(self.places), 3 * joints))
        poses[:, :66] = np.hstack([turn.as_rotvec() for turn in own])
        return poses

    def saved(self, save=np.savez, **arrays):
        save(self.folder / "motion.npz", **arrays)
        return self.folder / "motion.npz"

    def error(self, path):
        result = subprocess.run([PROGRAM, "bake", path, "-o", self.folder / "no.glb"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 3, result.stderr)
        self.assertIn(path.name, result.stderr)
        return result.stderr

    def assert_is_the_walk(self, source, config=None):
        """The bones of the result point as those of the sample's own retarget do, and it walks on the floor."""
        plain, baked = self.onto(TALL, STOCKY, "walk"), self.onto(source, STOCKY, config=config)
        for top, end in (("pelvis", "head"), ("thigh_l", "foot_l"), ("upperarm_r", "hand_r"), ("thigh_l", "thigh_r")):
            a, b = (motion.path(end) - motion.path(top) for motion in (plain, baked))
            cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
            self.assertGreater(cosines.min(), np.cos(np.radians(10)), (top, end))
        self.assertLess(np.abs(baked.skin(4)[:, :, 1].min(axis=1)).max(), 0.01)
        self.assertAlmostEqual(np.ptp(baked.path("pelvis")[:, 2]) / np.ptp(plain.path("pelvis")[:, 2]), 1, delta=0.12)

    def test_the_sample_is_the_walk(self):
        self.assert_is_the_walk(PROJECT / "samples/smpl_walk.npz")

    def test_amass_files_of_each_model(self):
        for joints, save, rate in ((24, np.savez, "mocap_framerate"), (52, np.savez_compressed, "mocap_framerate"),
                                   (55, np.savez, "mocap_frame_rate")):
            with self.subTest(joints):
                self.assert_is_the_walk(self.saved(
                    save, poses=self.poses(joints, Z_UP), trans=Z_UP.apply(self.places[:, 0]), gender="male",
                    markers=np.array([{"never": "unpickled"}], dtype=object), **{rate: 30.0}))

    def test_video_tools_files_in_a_cameras_axes(self):
        for axes in (Rotation.identity(), CAMERA, Rotation.from_euler("x", 200, degrees=True)):
            with self.subTest(axes.as_rotvec(degrees=True)):
                poses = self.poses(22, axes).astype("f4")
                self.assert_is_the_walk(self.saved(global_orient=poses[:, :3], body_pose=poses[:, 3:],
                                                   transl=axes.apply(self.places[:, 0]) + [0, 0.5, 4]))

    def test_every_layout_of_the_numbers_reads_alike(self):
        poses, frames = self.poses(24), len(self.places)
        matrices = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(frames, 24, 3, 3)
        plain = Motion(self.bake(self.saved(poses=poses))).world
        for arrays in ({"poses": np.asfortranarray(poses)}, {"poses": poses.astype(">f4")}, {"poses": poses[None]},
                       {"poses": poses.astype("f2").reshape(frames, 24, 3)},
                       {"global_orient": matrices[:, :1], "body_pose": matrices[:, 1:]}):
            self.assertLess(np.abs(Motion(self.bake(self.saved(**arrays))).world - plain).max(), 0.005)

    def test_hands_and_jaw_go_to_their_joints(self):
        poses, bent = self.poses(22), np.zeros((len(self.places), 45))
        bent[:, 38] = 0.5
        path = self.saved(global_orient=poses[:, :3], body_pose=poses[:, 3:], right_hand_pose=bent,
                          left_hand_pose=bent[:, :12], jaw_pose=bent[:, 36:39] / 2)
        motion = Motion(self.bake(path))
        self.assertIn("left_hand_pose", self.report["warnings"][0])
        for joint, parent, angle in (("right_thumb1", "right_wrist", 0.5), ("jaw", "head", 0.25)):
            own, above = (motion.world[0, motion.nodes(name)[0], :3, :3] for name in (joint, parent))
            self.assertAlmostEqual(Rotation.from_matrix(above.T @ own).magnitude(), angle, 4)
        self.assertEqual(json.loads(self.run_program("inspect", path, "--json"))["rig"]["jaw"], "jaw")

    def test_joint_positions_are_met_and_retargeted(self):
        path, config = self.folder / "joints.npy", {"source": {"recorded_fps": 30}}
        hands = self.places[:, 20:] + (self.places[:, 20:] - self.places[:, 18:20]) / 3
        for places in (self.places, np.hstack([self.places, hands]), self.places * 100):
            np.save(path, places)
            motion = Motion(self.bake(path, config))
            for name, index in (("left_ankle", 7), ("right_wrist", 21), ("head", 15)):
                miss = motion.path(name) - motion.path("pelvis") - self.places[:, index] + self.places[:, 0]
                self.assertLess(np.abs(miss).max(), 0.02, name)
        self.assert_is_the_walk(path, config)

    def test_what_cannot_be_read_says_how_to_save_it(self):
        poses = self.poses(24)
        (self.folder / "motion.pkl").write_bytes(pickle.dumps({"poses": poses}))
        self.assertIn("numpy.savez", self.error(self.folder / "motion.pkl"))
        self.assertIn("never unpickles", self.error(self.saved(poses=np.array([{}], dtype=object))))
        self.assertIn('"betas"', self.error(self.saved(betas=np.zeros(10))))
        self.assertIn("72 numbers", self.error(self.saved(poses=poses[:, :60])))
        self.assertIn("same frames", self.error(self.saved(poses=poses, trans=np.zeros((3, 3)))))
        poses[7, 5] = np.nan
        self.assertIn("row 7", self.error(self.saved(poses=poses)))
        np.save(self.folder / "features.npy", np.zeros((5, 263)))
        self.assertIn("HumanML3D", self.error(self.folder / "features.npy"))


if __name__ == "__main__":
    unittest.main()
