"""The samples are what their generator writes, and are valid glTF."""

import subprocess
import sys
import unittest

import numpy as np
from harness import PROJECT, Case, Scene, validator_errors

SAMPLES = PROJECT / "samples"


class Samples(Case):
    def test_they_match_the_generator(self):
        subprocess.run([sys.executable, "-B", SAMPLES / "generator/generate.py", self.folder], check=True)
        for name in ("tall.glb", "stocky.glb", "ponytail.glb", "partners.glb"):
            committed, fresh = Scene(SAMPLES / name), Scene(self.folder / name)
            self.assertEqual(committed.names, fresh.names)
            for index in range(len(fresh.doc["accessors"])):
                np.testing.assert_allclose(committed.accessor(index), fresh.accessor(index), atol=1e-5)
        with np.load(SAMPLES / "smpl_walk.npz") as committed, np.load(self.folder / "smpl_walk.npz") as fresh:
            self.assertEqual(committed.files, fresh.files)
            for name in fresh.files:
                np.testing.assert_allclose(committed[name], fresh[name], atol=1e-5)

    def test_they_are_valid_and_small(self):
        for file in SAMPLES.rglob("*.glb"):
            self.assertEqual(validator_errors(file), set())
        self.assertLess(sum(file.stat().st_size for file in SAMPLES.rglob("*") if file.is_file()), 3e6)


if __name__ == "__main__":
    unittest.main()
