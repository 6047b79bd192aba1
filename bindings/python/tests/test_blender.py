import sys
import unittest
from pathlib import Path

import numpy as np
from support import CORPUS, HERO, PROJECT, STOCKY, TALL, WALK, Case, needs_corpus

import rigbake


@unittest.skipUnless(sys.base_prefix == "/usr", "Debian's Blender uses Debian's Python")
class Blender(Case):
    def assert_plays_as_baked(self, character, clip):
        example = PROJECT / "bindings/python/examples/bake_in_blender.py"
        script = "--python-exit-code", "1", "--python", Path(__file__).with_name("in_blender.py")
        words = Path(rigbake.__file__).parents[1], example, character, clip, "bones.npz"
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        self.run_command("blender", "--background", "--factory-startup", *script, "--", *words, env=environment)
        bones = np.load("bones.npz")
        baked = rigbake.bake(clip, target=character, fps=30).clips[0]
        joints = [baked.skeleton.names.index(name) for name in bones["names"]]
        x, y, z = np.moveaxis(baked.world_matrices()[..., :3, 3][:, joints], -1, 0)
        self.assertGreater(np.ptp(z, axis=0).max(), 1, "it walks")
        self.assertLess(np.linalg.norm(bones["places"] - np.stack([x, -z, y], -1), axis=-1).max(), 0.001)

    def test_the_samples(self):
        rigbake.bake(TALL, clips="walk").save("walk.fbx")
        self.assert_plays_as_baked(STOCKY, "walk.fbx")

    @needs_corpus
    def test_real_characters(self):
        for character in (HERO, CORPUS / "rocketbox/male_adult_17.fbx"):
            with self.subTest(character.name):
                self.assert_plays_as_baked(character, WALK)
