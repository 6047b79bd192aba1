"""FBX is read as Autodesk's SDK reads it, and written back to the same poses."""

import json
import unittest

from harness import SHARED, Case, Scene, measure


class Conformance(Case):
    def check(self, folder, count):
        files = sorted((SHARED / "fbx-conformance" / folder).glob("*.fbx"))
        self.assertGreaterEqual(len(files), count)
        for file in files:
            reference = json.loads(file.with_suffix(".json").read_text())
            for source in (file, self.bake(file, suffix=".fbx")):
                with self.subTest(file=file.name, rewritten=source != file):
                    output = self.bake(source)
                    result = measure.poses(reference, Scene(output))
                    output.unlink()
                    self.assertTrue(result["within_tolerance"], result)

    def test_core(self):
        self.check("core", 59)

    def test_extended(self):
        self.check("extended", 22)

    def test_version6(self):
        self.check("version6", 19)


if __name__ == "__main__":
    unittest.main()
