"""Contacts and performance together, by scorecard.py. $RIGBAKE_SEED chooses other generated bodies."""

import importlib
import os
import unittest
from pathlib import Path

from harness import PROGRAM, Case

scorecard = importlib.import_module("scorecard")
SEED = int(os.environ.get("RIGBAKE_SEED", "23"))
# This capture's floor rises by 7 cm along the walk. The bake takes that out, which the figure counts as bobbing.
SLOPING_FLOOR = ("07_01_walk.fbx", "hips_bob_mm")


class Scorecard(Case):
    def misses(self, kind):
        """For each pair, its source's file and the figures that are over their limits."""
        found = []
        for source, target in scorecard.SETS[kind](self.folder, SEED):
            over = scorecard.misses(Path(PROGRAM), kind, source, target)
            found.append((source.file.name, over))
            if over:
                print(f"{source.file.name}#{source.clip} onto {target.file.name}: {over}")
        return found

    def assert_goal(self, kind, overs, missed=False):
        failing = 100 * sum(map(bool, overs)) / len(overs)
        print(f"{kind}: {len(overs) - sum(map(bool, overs))} of {len(overs)}")
        self.assert_within(failing, round(100 * (1 - scorecard.GOALS[kind])), missed)

    def test_gait(self):
        found = self.misses("gait")
        with self.subTest("as the scorecard counts"):
            self.assert_goal("gait", [over for _, over in found], missed=True)
        with self.subTest("but for the sloping floor"):
            self.assert_goal("gait", [[key for key in over if (file, key) != SLOPING_FLOOR] for file, over in found])

    def test_body(self):
        self.assert_goal("body", [over for _, over in self.misses("body")])

    def test_stylised(self):
        self.assert_goal("stylised", [over for _, over in self.misses("stylised")])


if __name__ == "__main__":
    unittest.main()
