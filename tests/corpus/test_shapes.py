"""Roles are still found when the joints' names say nothing."""

import json
import random
import unittest

from harness import RIGS, Case, corpus_files

# Not the hips: only a name tells them from a parent in the same place.
JUDGED = ("head", "_upper_leg", "_lower_leg", "_foot", "_upper_arm", "_lower_arm", "_hand", "spine")


class Shapes(Case):
    def test_every_rig_with_its_names_scrambled(self):
        for file, rig in ((f, r) for f, r in corpus_files() if r in RIGS):
            with self.subTest(file=file.name):
                copy = self.bake(file, suffix=".gltf")
                document = json.loads(copy.read_text())
                document.pop("extensions", None)
                numbers = random.Random(1).sample(range(1000, 10000), len(document["nodes"]))
                names = {f"q{number}": node.get("name") for number, node in zip(numbers, document["nodes"])}
                for name, node in zip(names, document["nodes"]):
                    node["name"] = name
                copy.write_text(json.dumps(document))
                found = json.loads(self.run_program("inspect", copy, "--json"))["rig"]
                found = {role: [names[j] for j in v] if isinstance(v, list) else names[v] for role, v in found.items()}
                expected = {role: joint for role, joint in RIGS[rig].items() if role.endswith(JUDGED)}
                self.assertEqual({role: found.get(role) for role in expected}, expected)


if __name__ == "__main__":
    unittest.main()
