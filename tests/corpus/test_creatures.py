"""Characters that are built here: one person under each well-known tool's names, and animals of other builds."""

import json
import unittest

import creatures
import numpy as np
from naming_schemes import LANDMARKS, SCHEMES, finger
from test_rigs import HORSE, REAL, TALL, RigCase


class Built(RigCase):
    def build(self, make):
        path = make().write(self.folder / f"{make.__name__}.glb")
        return path, json.loads(self.run_program("inspect", path, "--json"))


class Schemes(Built):
    def test_every_scheme_has_its_roles_at_the_same_places_and_walks_alike(self):
        first = None
        for scheme in SCHEMES:
            with self.subTest(scheme.__name__):
                path, found = self.build(scheme)
                walk, roles = self.onto(TALL, path, "walk"), found["rig"]
                for role, place in LANDMARKS.items():
                    np.testing.assert_allclose(walk.path(roles[role], walk.rest)[0], place, atol=1e-4, err_msg=role)
                for index, name in enumerate(("thumb", "index", "middle", "ring", "little")):
                    places = [walk.path(joint, walk.rest)[0] for joint in roles[f"left_{name}"]]
                    np.testing.assert_allclose(places, finger(index)[1:4], atol=1e-4, err_msg=name)
                paths = np.array([walk.path(roles[role]) for role in LANDMARKS])
                first = paths if first is None else first
                self.assert_within(1000 * np.linalg.norm(paths - first, axis=2).max(), 20)
                self.assertEqual(self.report["warnings"], [])


class OtherAnimals(Built):
    ROLES = {
        creatures.pony: ("Head", "BackLeg.L", "IKBackLeg.L", "FrontUpperLeg.L", "IKFrontLeg.L"),
        creatures.piglet: ("n2", "n8", "n10", "n5", "n7"),
        creatures.hyena: ("Head", "LeftUpLeg", "LeftToeBase", "LeftArm", "LeftHandToe"),
    }

    def test_each_is_found_and_walks_whole_on_the_ground(self):
        for make, joints in self.ROLES.items():
            path, found = self.build(make)
            roles = ("head", "left_upper_leg", "left_foot", "left_upper_arm", "left_hand")
            self.assertEqual((found["body"], *(found["rig"][role] for role in roles)), ("quadruped", *joints))
            for source in (HORSE, REAL / "fox_animations.glb"):
                with self.subTest(make.__name__, source=source.name):
                    walk = self.onto(source, path, "Walk")
                    off_ground = 1000 * np.abs(walk.skin(2)[:, :, 1].min(axis=1)).max()
                    self.assert_within(off_ground, 5, missed=source == HORSE and make != creatures.piglet)
                    for top, paw in (joints[1:3], joints[3:5]):
                        leg = walk.path(paw) - walk.path(top)
                        standing = np.linalg.norm(walk.path(paw, walk.rest) - walk.path(top, walk.rest))
                        self.assertLess(np.linalg.norm(leg, axis=1).max(), 1.25 * standing)
                        self.assertGreater(np.ptp(leg[:, 2]), 0.25 * standing)

    def test_the_trunk_pitches_with_a_slope(self):
        pitches = []
        for rise in (0, 0.2):
            config = {"layers": [{"type": "foot_roll", "ground": {"normal": [0, 1, -rise]}}]}
            walk = self.onto(HORSE, self.build(creatures.pony)[0], "Walk", config)
            trunk = (walk.path("FrontUpperLeg.L") - walk.path("BackLeg.L")).mean(axis=0)
            pitches.append(np.arctan2(trunk[1], trunk[2]))
        self.assertAlmostEqual(pitches[1] - pitches[0], np.arctan(0.2), delta=0.03)

    def test_a_bird_and_a_spider_are_refused_as_what_they_are(self):
        for make, kind in ((creatures.hen, "bird"), (creatures.spider, "8 legs")):
            for source in (TALL, HORSE):
                self.assertIn(kind, self.refusal(source, self.build(make)[0]))


if __name__ == "__main__":
    unittest.main()
